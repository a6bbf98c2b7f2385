"""Moses's command line. As in Moses, a flag replaces the section of the same name in the ini."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from moses_base.errors import InputError
from moses_ext.decoder.ini.ini import Ini, parse_arguments, parse_weights

Flags = dict[str, list[str]]

SHORT_FORMS = {
    "b": "beam-threshold",
    "cbp": "cube-pruning-pop-limit",
    "dl": "distortion-limit",
    "du": "drop-unknown",
    "f": "config",
    "i": "input-file",
    "mbr": "minimum-bayes-risk",
    "mp": "monotone-at-punctuation",
    "mu": "mark-unknown",
    "s": "stack",
    "t": "report-segmentation",
    "th": "threads",
    "v": "verbose",
    "xi": "xml-input",
}


def parse_flags(arguments: Sequence[str]) -> Flags:
    """The values of each flag, under its long name. `-name` and `--name` are the same."""
    flags: Flags = {}
    values = None
    for argument in arguments:
        if match := re.fullmatch(r"--?([A-Za-z][\w-]*)(?:=(.*))?", argument):
            name = SHORT_FORMS.get(match[1], match[1])
            values = flags.get(name, []) if name.endswith("-overwrite") else []
            flags[name] = values
            values += filter(None, [match[2]])
        elif values is None:
            raise InputError(f"expected a flag such as -f before '{argument}'")
        elif "\n" in argument:
            values += argument.split()
        else:
            values.append(argument)
    return flags


def _weight_overwrites(values: Sequence[str]) -> dict[str, tuple[float, ...]]:
    words: dict[str, list[str]] = {}
    current = None
    for word in " ".join(values).split():
        if word.endswith("="):
            current = words[word[:-1]] = []
        elif current is None:
            raise InputError(f"-weight-overwrite needs 'Name0= 0.1 0.2 ...', not '{word}'")
        else:
            current.append(word)
    return {name: parse_weights(name, numbers) for name, numbers in words.items()}


def apply_flags(ini: Ini, flags: Mapping[str, Sequence[str]]) -> Ini:
    """The system as the flags change it, with any overwrites of weights and features made."""
    ini = ini.with_options(flags)
    for overwrite in ini.options.get("feature-overwrite", ()):
        name, *words = overwrite.split() or [""]
        if not words:
            raise InputError("-feature-overwrite needs one argument, such as 'Name0 key=value'")
        ini = ini.with_arguments(name, parse_arguments(words, Path()))
    ini = ini.with_weights(_weight_overwrites(ini.options.get("weight-overwrite", ())))
    return ini.with_options({"feature-overwrite": None, "weight-overwrite": None})
