"""Checking the options of a selection before any work starts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from moses_base.errors import InputError, PathArg, suggest
from moses_base.progress import log
from moses_ext.selection import DEFAULT_METHOD, METHODS, UNITS
from moses_ext.selection.corpus import Corpus, Integers
from moses_ext.selection.sweep import lines_for

_LEXICON_METHODS = (DEFAULT_METHOD, "mediani")
_BILINGUAL_METHOD = "bilingual-moore-lewis"


@dataclass(frozen=True)
class Size:
    """At most one of these. With none, dev text picks the size."""

    words: int | None
    lines: int | None
    percent: float | None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if len(given) > 1:
            raise InputError(f"give one size only, not {' and '.join(given)}")
        for name, value in given.items():
            if not 0 < value <= (100 if name == "percent" else 2**62):
                span = "above 0 and at most 100" if name == "percent" else "at least 1"
                raise InputError(f"{name} must be {span}, not {value}")

    @property
    def given(self) -> bool:
        """Whether the user chose a size."""
        return any(vars(self).values())

    def line_count(self, pool: Corpus) -> int:
        """The lines asked for, or 0 if the size is in words or not given."""
        return lines_for(self.percent, len(pool)) if self.percent else self.lines or 0

    def cut(self, pool: Corpus, order: Integers) -> Integers:
        """The start of the ranking that has this size."""
        chosen = pool.reaching(order, self.words) if self.words else order[: self.line_count(pool)]
        words = int(pool.lengths[chosen].sum())
        if len(chosen) < self.line_count(pool) or words < (self.words or 0):
            log.warning(
                "only %s lines with %s words can be selected, which is less than was asked for",
                f"{len(chosen):,}",
                f"{words:,}",
            )
        return chosen


def check_method(
    method: str,
    units: str,
    lexicon: PathArg | None,
    embedding_model: PathArg | None,
    in_domain_source: PathArg | None,
) -> None:
    """Refuse unknown names, and inputs that the method needs and lacks or would ignore."""
    if method not in METHODS:
        raise InputError(f"unknown selection method '{method}'; {suggest(method, METHODS)}")
    if units not in UNITS:
        raise InputError(f"unknown units '{units}'; {suggest(units, UNITS)}")
    if lexicon is not None and method not in _LEXICON_METHODS:
        raise InputError(
            f"{method} cannot use a lexicon; choose {' or '.join(_LEXICON_METHODS)}, or enlarge "
            "the in-domain text with `moses-ext paraphrase`"
        )
    if lexicon is not None and units != "words":
        raise InputError(f"a lexicon lists words, so it cannot be used with {units} as units")
    if (method == "embedding") != (embedding_model is not None):
        raise InputError("the embedding method and --embedding-model FOLDER need each other")
    if method == "embedding" and units != "words":
        raise InputError(f"a sentence encoder splits words itself, so it cannot read {units}")
    if method == _BILINGUAL_METHOD and in_domain_source is None:
        raise InputError(
            f"{method} needs both languages; give --in-domain-source and --pool-source"
        )
    if method != _BILINGUAL_METHOD and in_domain_source is not None:
        log.warning("%s scores the target side alone, so the in-domain source is not used", method)


def check_sides(
    in_domain_source: PathArg | None, pool_source: PathArg | None, output_source: PathArg | None
) -> None:
    """The source files of a parallel pool only make sense together."""
    if pool_source is None and (in_domain_source is not None or output_source is not None):
        raise InputError("a source side needs the pool's source text too; give --pool-source")


def check_paths(inputs: Iterable[PathArg | None], outputs: Iterable[PathArg | None]) -> None:
    """Standard input can be read once, and no file may be written twice or over an input."""
    read = [os.fspath(path) for path in inputs if path is not None]
    if read.count("-") > 1:
        raise InputError("only one input can be standard input; name a file for the others")
    taken = {os.path.realpath(path) for path in read if path != "-"}
    for path in outputs:
        if path is None or os.fspath(path) == os.devnull:
            continue
        name = "-" if os.fspath(path) == "-" else os.path.realpath(path)
        if name in taken:
            raise InputError(f"'{os.fspath(path)}' is named twice; give each output its own file")
        taken.add(name)
