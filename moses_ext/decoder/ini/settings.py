"""The options that the embedded decoder understands, checked and typed. Defaults are Moses's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from moses_base.errors import suggest
from moses_ext.decoder.ini.flags import SHORT_FORMS
from moses_ext.decoder.ini.ini import Ini
from phrase_tables.reordering.settings import MAX_SPAN_LIMIT, SPAN_LIMIT

USE_MOSES = "the embedded decoder does not support it; use the moses backend (--backend moses)"
MAX_N_BEST = 100_000
ITG = "itg"  # A search algorithm that Moses does not have.

# Read by the command, by `features.py`, or by both.
_READ_ELSEWHERE = (
    *("config", "input-file", "n-best-list", "show-weights", "threads", "verbose"),
    *("mapping", "decoding-graph-backoff", "feature-overwrite", "weight-overwrite"),
)
_ONLY_ZERO = {
    "input-factors": "factors",
    "output-factors": "factors",
    "inputtype": "lattices, confusion networks or trees",
}
_OLD_FORMAT = ("ttable-file", "lmodel-file", "distortion-file", "weight-t", "weight-l", "weight-d")
_UNSUPPORTED = {
    "weight-file": "sparse features",
    "non-terminals": "a syntax model",
    "max-chart-span": "a syntax model",
}

Parser = Callable[[Sequence[str]], Any]


def _one(values: Sequence[str]) -> str:
    if len(values) != 1:
        raise ValueError("needs one value")
    return values[0]


def number(kind: type, low: float, high: float = 1e9) -> Parser:
    """A parser for one number within limits. It raises ValueError with what is needed."""

    def parse(values: Sequence[str]) -> Any:
        try:
            if low <= (value := kind(_one(values))) <= high:
                return value
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise ValueError(f"needs one {noun} from {low} to {high:,.0f}, not '{' '.join(values)}'")

    return parse


def _switch(values: Sequence[str]) -> bool:
    value = _one(values).lower() if values else "true"
    if value not in ("1", "true", "yes", "y", "0", "false", "no", "n"):
        raise ValueError(f"takes no value, or true or false, not '{value}'")
    return value in ("1", "true", "yes", "y")


def _choice(*names: str, others: str) -> Parser:
    def parse(values: Sequence[str]) -> str:
        if _one(values) not in names:
            raise ValueError(f"is '{values[0]}'; choose from {', '.join(names)}. {others}")
        return values[0]

    return parse


def _option(default: Any, parser: Parser) -> Any:
    return field(default=default, metadata={"parser": parser})


@dataclass(frozen=True)
class Settings:
    """Each field is the Moses option of that name; those for ITG search are our own."""

    distortion_limit: int = _option(-1, number(int, -1))
    search_algorithm: str = _option(
        "0", _choice("0", "1", ITG, others="Syntax models need the moses backend")
    )
    stack: int = _option(200, number(int, 0))
    beam_threshold: float = _option(1e-5, number(float, 0, 1))
    cube_pruning_pop_limit: int = _option(1000, number(int, 1))
    itg_span_limit: int = _option(SPAN_LIMIT, number(int, 1, MAX_SPAN_LIMIT))
    itg_pop_limit: int = _option(20, number(int, 0))
    max_phrase_length: int = _option(20, number(int, 1))
    max_trans_opt_per_coverage: int = _option(5000, number(int, 0))
    # Moses's default is 20, which leaves distinct lists short. Ours are complete.
    n_best_factor: int = _option(0, number(int, 0))
    drop_unknown: bool = _option(False, _switch)
    mark_unknown: bool = _option(False, _switch)
    monotone_at_punctuation: bool = _option(False, _switch)
    minimum_bayes_risk: bool = _option(False, _switch)
    mbr_size: int = _option(200, number(int, 1, 10_000))
    mbr_scale: float = _option(1.0, number(float, 0))
    report_segmentation: bool = _option(False, _switch)
    print_alignment_info: bool = _option(False, _switch)
    print_alignment_info_in_n_best: bool = _option(False, _switch)
    xml_input: str = _option(
        "pass-through",
        _choice(
            *("pass-through", "exclusive", "inclusive", "ignore"),
            others="'constraint' needs the moses backend",
        ),
    )

    @property
    def beam(self) -> float:
        """How far below the best of its stack a hypothesis may score."""
        return math.log(self.beam_threshold) if self.beam_threshold else -math.inf


def search_algorithm(ini: Ini) -> str:
    """As the ini or its flags name it, unchecked."""
    return " ".join(ini.options.get("search-algorithm", ("0",)))


def refuse_itg(ini: Ini) -> None:
    """Raise for a system that Moses cannot run."""
    if search_algorithm(ini) == ITG:
        message = "Moses has no ITG search; use the embedded backend (--backend embedded)"
        raise ini.error(message, "[search-algorithm]")


def refuse_old_format(ini: Ini) -> None:
    """Raise for a moses.ini of before Moses 2.0, which has no [feature] section."""
    for name in _OLD_FORMAT:
        if name in ini.options:
            raise ini.error(
                f"[{name}] belongs to the old ini format; convert the file with Moses's "
                "convert-moses-ini-to-v2.perl, or decode with the moses backend (--backend moses)",
                f"[{name}]",
            )


def read_settings(ini: Ini) -> Settings:
    """The ini's options. One that we do not support is an error, never ignored."""
    refuse_old_format(ini)
    known = {option.name.replace("_", "-"): option for option in fields(Settings)}
    values = {}
    for written, lines in ini.options.items():
        name, place = SHORT_FORMS.get(written, written), f"[{written}]"
        label = place if place in ini.lines else f"-{name}"
        if name in known:
            try:
                values[known[name].name] = known[name].metadata["parser"](lines)
            except ValueError as error:
                raise ini.error(f"{label} {error}", place) from None
        elif name in _UNSUPPORTED or (name in _ONLY_ZERO and lines != ("0",)):
            what = (_UNSUPPORTED | _ONLY_ZERO)[name]
            raise ini.error(f"{label} asks for {what}: {USE_MOSES}", place)
        elif name not in (*_READ_ELSEWHERE, *_ONLY_ZERO):
            hint = suggest(name, [*known, *_READ_ELSEWHERE])
            raise ini.error(f"{label}: {USE_MOSES}, or {hint}", place)
    return Settings(**values)
