"""Checking the options of a selection before any work starts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from moses_base.errors import InputError, PathArg, suggest
from moses_base.progress import log
from moses_base.writer import check_writable
from moses_ext.selection import DEFAULT_METHOD, METHODS, UNITS
from moses_ext.selection.corpus import Corpus, Integers
from moses_ext.selection.sweep import lines_for

_LEXICON_METHODS = (DEFAULT_METHOD, "mediani")
_BILINGUAL_METHOD = "bilingual-moore-lewis"


def check_method(method: str, units: str, lexicon: bool, encoder: bool, paired: bool) -> None:
    """Refuse unknown names, and inputs that the method needs and lacks, or would ignore."""
    if method not in METHODS:
        raise InputError(f"unknown selection method '{method}'; {suggest(method, METHODS)}")
    if units not in UNITS:
        raise InputError(f"unknown units '{units}'; {suggest(units, UNITS)}")
    if lexicon and method not in _LEXICON_METHODS:
        raise InputError(
            f"{method} cannot use a lexicon; choose {' or '.join(_LEXICON_METHODS)}, or "
            "enlarge the in-domain text with `moses-ext paraphrase`"
        )
    if (method == "embedding") != encoder:
        raise InputError("the embedding method and --embedding-model FOLDER need each other")
    if units != "words" and (lexicon or method == "embedding"):
        raise InputError(f"lexica and sentence encoders work on words, not on {units}")
    if method == _BILINGUAL_METHOD and not paired:
        raise InputError(
            f"{method} needs both languages; give --in-domain-source and --pool-source"
        )


@dataclass(frozen=True)
class Size:
    """At most one of these. With none, dev text picks the size."""

    words: int | None
    lines: int | None
    percent: float | None

    def check(self) -> None:
        """Refuse several sizes, and one out of range."""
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


@dataclass(frozen=True)
class Request:
    """The inputs and options of `select`."""

    in_domain: PathArg
    pool: PathArg
    method: str | None = None
    dev: PathArg | None = None
    lexicon: PathArg | None = None
    words: int | None = None
    lines: int | None = None
    percent: float | None = None
    exclude: Sequence[PathArg] = ()
    skip_bad_encoding: bool = False
    units: str = "words"
    embedding_model: PathArg | None = None
    seed: int = 1
    threads: int | None = None
    in_domain_source: PathArg | None = None
    pool_source: PathArg | None = None

    @property
    def method_name(self) -> str:
        """The method, even if it is the default."""
        return DEFAULT_METHOD if self.method is None else self.method

    @property
    def size(self) -> Size:
        """The size asked for, if any."""
        return Size(self.words, self.lines, self.percent)

    def check(self, outputs: Iterable[PathArg | None]) -> None:
        """Refuse unknown names, options that need or exclude each other, and bad outputs."""
        self.size.check()
        self._check_method()
        self._check_paths([path for path in outputs if path is not None])

    def _check_method(self) -> None:
        method, units = self.method_name, self.units
        paired = None not in (self.in_domain_source, self.pool_source)
        check_method(
            method, units, self.lexicon is not None, self.embedding_model is not None, paired
        )
        if method != _BILINGUAL_METHOD and self.in_domain_source is not None:
            log.warning("%s scores the target side alone; the in-domain source is unused", method)

    def _check_paths(self, outputs: list[PathArg]) -> None:
        """Standard input can be read once, and no file may be written twice or over an input."""
        texts = [self.in_domain, self.pool, self.dev, self.in_domain_source, self.pool_source]
        inputs = [os.fspath(p) for p in (*texts, self.lexicon, *self.exclude) if p is not None]
        if inputs.count("-") > 1:
            raise InputError("only one input can be standard input; name a file for the others")
        taken = {os.path.realpath(path) for path in inputs if path != "-"}
        for path in (os.fspath(output) for output in outputs):
            name = "-" if path == "-" else os.path.realpath(path)
            if name in taken and name != os.devnull:
                raise InputError(f"'{path}' is named twice; give each output its own file")
            taken.add(name)
            check_writable(path)
