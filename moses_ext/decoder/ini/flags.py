"""These functions read Moses's command line. A flag replaces the ini's section of the same name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from moses_base.errors import InputError
from moses_ext.decoder.ini.feature import parse_arguments, parse_feature
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.parameters import OLD_FORMAT, SHORT_FORMS
from moses_ext.decoder.ini.paths import Lookup, absolute
from moses_ext.decoder.ini.weights import parse_weights

__all__ = ["SHORT_FORMS", "Flags", "apply_flags", "parse_flags", "resolved"]

Flags = dict[str, list[str]]

# These options change features and weights. Their values add up when they are repeated.
_CHANGES = (
    *("feature-add", "feature-name-overwrite", "feature-overwrite"),
    *("weight-add", "weight-overwrite"),
)
_KEEP_WEIGHT = "x"
# Each flag of the old format lists the weights of the features of these kinds, in this order.
_OLD_WEIGHT_FLAGS = {
    "weight-d": ("Distortion", "LexicalReordering"),
    "weight-generation": ("Generation",),
    "weight-i": ("InputFeature",),
    "weight-l": (("KENLM", "SRILM", "IRSTLM"),),
    "weight-lr": ("LexicalReordering",),
    "weight-p": ("PhrasePenalty",),
    "weight-t": (("PhraseDictionary", "ProbingPT"),),
    "weight-u": ("UnknownWordPenalty",),
    "weight-w": ("WordPenalty",),
}


def parse_flags(arguments: Sequence[str]) -> Flags:
    """Return the values of each flag, under its long name. `-name` and `--name` are the same."""
    flags: Flags = {}
    values = None
    for argument in arguments:
        if match := re.fullmatch(r"--?([A-Za-z][\w-]*)(?:=(.*))?", argument):
            name = SHORT_FORMS.get(match[1], match[1])
            values = flags.get(name, []) if name in _CHANGES else []
            flags[name] = values
            if match[2]:
                values.append(match[2])
        elif values is None:
            raise InputError(f"expected a flag such as -f before '{argument}'")
        elif "\n" in argument:
            values += argument.split()
        else:
            values.append(argument)
    return flags


def _named_weights(ini: Ini, flag: str) -> dict[str, tuple[float, ...]]:
    """Return the weights that a flag lists as `Name0= 0.1 x ...`, where x keeps a weight."""
    words: dict[str, list[str]] = {}
    name = None
    for word in " ".join(ini.options.get(flag, ())).split():
        if word.endswith("="):
            name = word[:-1]
            words[name] = []
        elif name is None:
            raise InputError(f"-{flag} needs 'Name0= 0.1 0.2 ...', not '{word}'")
        else:
            position, old = len(words[name]), ini.weights.get(name, ())
            is_kept = word == _KEEP_WEIGHT and position < len(old)
            words[name].append(repr(old[position]) if is_kept else word)
    return {name: parse_weights(name, numbers) for name, numbers in words.items()}


def _with_feature_changes(ini: Ini) -> Ini:
    for line in ini.options.get("feature-add", ()):
        added = parse_feature(line, ini.features, Lookup(Path()))
        ini = replace(ini, features=(*ini.features, added))
    kinds = " ".join(ini.options.get("feature-name-overwrite", ())).split()
    if len(kinds) % 2:
        raise InputError("-feature-name-overwrite needs pairs of kinds, such as 'SRILM KENLM'")
    new_kinds = dict(zip(kinds[::2], kinds[1::2], strict=True))
    for feature in ini.features:
        if feature.kind in new_kinds:
            ini = ini.with_replaced(replace(feature, kind=new_kinds[feature.kind]))
    for overwrite in ini.options.get("feature-overwrite", ()):
        name, *words = overwrite.split() or [""]
        if not words:
            raise InputError("-feature-overwrite needs one argument, such as 'Name0 key=value'")
        ini = ini.with_arguments(name, parse_arguments(words, Lookup(Path())))
    return ini


def _with_old_weights(ini: Ini, flag: str, values: Sequence[str]) -> Ini:
    """Apply a flag such as -weight-l. As in Moses, weights past its last value stay."""
    new = list(parse_weights(f"-{flag}", " ".join(values).split()))
    for kinds in _OLD_WEIGHT_FLAGS[flag]:
        for feature in (feature for feature in ini.features if feature.kind.startswith(kinds)):
            old = ini.weights.get(feature.name, ())
            taken, new = new[: len(old)], new[len(old) :]
            if taken:
                ini = ini.with_weights({feature.name: [*taken, *old[len(taken) :]]})
    if new:
        raise InputError(f"-{flag} has {len(new)} weights more than the system's features")
    return ini


def resolved(ini: Ini) -> Ini:
    """Return the system with the changes that sections such as [weight-overwrite] ask for."""
    return apply_flags(ini, {})


def apply_flags(ini: Ini, flags: Mapping[str, Sequence[str]]) -> Ini:
    """Return the system as the flags change it, with all changes of features and weights made."""
    for name in flags:
        if name in ("feature", "weight") or (name in OLD_FORMAT and name not in _OLD_WEIGHT_FLAGS):
            raise InputError(
                f"-{name} is not supported as a flag; use -feature-add, -feature-overwrite or "
                "-weight-overwrite"
            )
    others = {name: values for name, values in flags.items() if name not in _OLD_WEIGHT_FLAGS}
    ini = _with_feature_changes(ini.with_options(others).with_option_paths(absolute))
    for name in (name for name in flags if name in _OLD_WEIGHT_FLAGS):
        ini = _with_old_weights(ini, name, flags[name])
    if defaults := _named_weights(ini, "weight-add"):
        present = {*ini.weights, *ini.all_sparse_weights()}
        ini = ini.with_weights({name: row for name, row in defaults.items() if name not in present})
    ini = ini.with_weights(_named_weights(ini, "weight-overwrite"))
    ini.protect_files()
    return ini.with_options(dict.fromkeys(_CHANGES))
