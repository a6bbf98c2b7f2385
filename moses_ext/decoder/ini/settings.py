"""These are the options that the embedded decoder understands. Their defaults are Moses's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from moses_base.errors import InputError
from moses_base.progress import log
from moses_ext.decoder.ini.ini import CLASSIFIER, Ini
from moses_ext.decoder.ini.parameters import FALSE_WORDS, SHORT_FORMS, typo_hint
from phrase_tables.reordering.settings import MAX_SPAN_LIMIT, SPAN_LIMIT

USE_MOSES = "the embedded decoder does not support it; use the moses backend (--backend moses)"
MAX_N_BEST = 100_000
MAX_FACTOR = 7  # kMaxFactors in native/options/factors.hh is one more.
ITG = "itg"  # Moses does not have this search algorithm.
TEXT, CONFUSION_NETWORK, LATTICE = "0", "1", "2"  # These are the values of -inputtype.

# The command or the features read these options.
_READ_ELSEWHERE = (
    *("config", "input-file", "n-best-list", "show-weights", "threads", "verbose", "weight-file"),
    *("mapping", "decoding-graph-backoff", "feature-overwrite", "weight-overwrite"),
)
# These ask for what we always do, or concern only Moses's use of memory.
_WITHOUT_EFFECT = (
    *("cube-pruning-deterministic-search", "cube-pruning-waves", "description"),
    *("phrase-drop-allowed", "clean-lm-cache", "minlexr-memory", "minphr-memory", "no-cache"),
)
_OF_SYNTAX = ("non-terminals", "max-chart-span")
OWN_OPTIONS = (
    *("itg-constraint", "itg-span-limit", "itg-pop-limit", "cube-pruning-waves", "imitate-moses"),
)
_OWN_KINDS = (CLASSIFIER, "ClassLM")

Parser = Callable[[Sequence[str]], Any]


def _one(values: Sequence[str]) -> str:
    if len(values) != 1:
        raise ValueError("needs one value")
    return values[0]


def number(kind: type, low: float, high: float = 1e9) -> Parser:
    """Return a parser for one number within limits. It raises ValueError with what is needed."""

    def parse(values: Sequence[str]) -> Any:
        try:
            if low <= (value := kind(_one(values))) <= high:
                return value
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise ValueError(f"needs one {noun} from {low} to {high:,.0f}, not '{' '.join(values)}'")

    return parse


def _numbers(kind: type, low: float, high: float, count: int | None = None) -> Parser:
    def parse(values: Sequence[str]) -> tuple[Any, ...]:
        words = " ".join(values).split()
        if not words or count not in (None, len(words)):
            raise ValueError(f"needs {count or 'some'} numbers")
        return tuple(number(kind, low, high)([word]) for word in words)

    return parse


def switch(values: Sequence[str]) -> bool:
    """Parse a truth value as Moses does. A flag without a value is true."""
    value = _one(values).lower() if values else "true"
    if value not in ("1", "true", "yes", "y", *FALSE_WORDS):
        raise ValueError(f"takes no value, or true or false, not '{value}'")
    return value not in FALSE_WORDS


def _delimiter(values: Sequence[str]) -> str:
    return "" if _one(values) == "none" else values[0]


def _choice(*names: str, others: str = "") -> Parser:
    def parse(values: Sequence[str]) -> str:
        if _one(values) not in names:
            raise ValueError(f"is '{values[0]}'; choose from {', '.join(names)}{others}")
        return values[0]

    return parse


def _option(default: Any, parser: Parser, *, is_list: bool = False) -> Any:
    return field(default=default, metadata={"parser": parser, "is_list": is_list})


def _factors() -> Any:
    return _option((0,), _numbers(int, 0, MAX_FACTOR), is_list=True)


@dataclass(frozen=True)
class Settings:
    """Each field is the Moses option of that name, or one of `OWN_OPTIONS`."""

    inputtype: str = _option(
        TEXT, _choice(TEXT, CONFUSION_NETWORK, LATTICE, others=". Trees need the moses backend")
    )
    input_factors: tuple[int, ...] = _factors()
    factor_delimiter: str = _option("|", _delimiter)
    xml_input: str = _option(
        "pass-through", _choice("pass-through", "exclusive", "inclusive", "constraint", "ignore")
    )
    placeholder_factor: int | None = _option(None, number(int, 0, MAX_FACTOR))
    monotone_at_punctuation: bool = _option(False, switch)

    search_algorithm: str = _option(
        "0", _choice("0", "1", ITG, others=". Syntax models need the moses backend")
    )
    distortion_limit: int = _option(-1, number(int, -1))
    early_distortion_cost: bool = _option(False, switch)
    stack: int = _option(200, number(int, 0))
    beam_threshold: float = _option(1e-5, number(float, 0, 1))
    cube_pruning_pop_limit: int = _option(1000, number(int, 1))
    # This also makes Moses's avoidable search errors. Moses
    # - merges operation sequences only at equal length;
    # - keeps hypotheses apart by their last phrase's start, even when no swap is possible;
    # - pops one cell at a time, and orders hypotheses without their forward reordering;
    # - has no distortion and no reordering in its future cost;
    # - estimates an option without WordTranslationFeature, and a forced one without its source;
    # - ranks a text table's entries before it reads the sparse weights;
    # - applies the beam threshold only to a stack that is over its size.
    imitate_moses: bool = _option(False, switch)
    itg_constraint: bool = _option(False, switch)
    itg_span_limit: int = _option(SPAN_LIMIT, number(int, 1, MAX_SPAN_LIMIT))
    itg_pop_limit: int = _option(20, number(int, 0))
    max_phrase_length: int = _option(20, number(int, 1))
    max_trans_opt_per_coverage: int = _option(5000, number(int, 0))
    drop_unknown: bool = _option(False, switch)

    minimum_bayes_risk: bool = _option(False, switch)
    lminimum_bayes_risk: bool = _option(False, switch)
    consensus_decoding: bool = _option(False, switch)
    mbr_size: int = _option(200, number(int, 1, 10_000))
    mbr_scale: float = _option(1.0, number(float, 0))
    lmbr_pruning_factor: int = _option(30, number(int, 1, 10_000))
    lmbr_p: float = _option(0.8, number(float, 0.001, 1))
    lmbr_r: float = _option(0.6, number(float, 0.001, 1000))
    lmbr_thetas: tuple[float, ...] = _option((), _numbers(float, -1e9, 1e9, count=5), is_list=True)
    lmbr_map_weight: float = _option(0.0, number(float, -1e9))

    output_factors: tuple[int, ...] = _factors()
    output_factor_delimiter: str | None = _option(None, _one)
    report_all_factors: bool = _option(False, switch)
    # Moses's default is 20, which leaves distinct lists short. Ours are complete.
    n_best_factor: int = _option(0, number(int, 0))
    mark_unknown: bool = _option(False, switch)
    unknown_word_prefix: str = _option("UNK", _one)
    unknown_word_suffix: str = _option("", _one)
    report_segmentation: bool = _option(False, switch)
    include_segmentation_in_n_best: bool = _option(False, switch)
    print_alignment_info: bool = _option(False, switch)
    print_alignment_info_in_n_best: bool = _option(False, switch)
    recover_input_path: bool = _option(False, switch)
    output_search_graph: str | None = _option(None, _one)

    @property
    def beam(self) -> float:
        """How far below the best of its stack a hypothesis may score."""
        return math.log(self.beam_threshold) if self.beam_threshold else -math.inf

    @property
    def ngram_gains(self) -> tuple[float, ...]:
        """The gain of lattice MBR for each word, and for a match of each order up to 4."""
        unigram_gain = 1 / (4 * self.lmbr_p)
        return self.lmbr_thetas or (-1, *(unigram_gain / self.lmbr_r**n for n in range(4)))


_OPTIONS = {option.name.replace("_", "-"): option for option in fields(Settings)}


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _label(ini: Ini, written: str) -> str:
    """Return what a message calls an option: its section, or else its flag."""
    return (
        f"[{written}]" if f"[{written}]" in ini.lines else f"-{SHORT_FORMS.get(written, written)}"
    )


def _parse_option(ini: Ini, written: str) -> Any:
    option, values = _OPTIONS[SHORT_FORMS.get(written, written)], ini.options[written]
    label, place = _label(ini, written), f"[{written}]"
    if label == place and len(values) > 1 and not option.metadata["is_list"]:
        message = f"{label} has several lines; as in Moses, only '{values[0]}' counts"
        _warn_once(str(ini.error(message, place)))
        values = values[:1]
    try:
        return option.metadata["parser"](values)
    except ValueError as error:
        raise ini.error(f"{label} {error}", place) from None


def read_option(ini: Ini, name: str) -> Any:
    """Return the value of one option, whatever the others are."""
    given = [written for written in ini.options if SHORT_FORMS.get(written, written) == name]
    return _parse_option(ini, given[-1]) if given else _OPTIONS[name].default


def search_algorithm(ini: Ini) -> str:
    """Return the search algorithm as the ini or its flags name it, unchecked."""
    return " ".join(ini.options.get("search-algorithm", ("0",)))


def refuse_itg(ini: Ini) -> None:
    """Raise for a system that only the embedded decoder can run."""
    remedy = "use the embedded backend (--backend embedded)"
    if search_algorithm(ini) == ITG:
        raise ini.error(f"Moses has no ITG search; {remedy}", "[search-algorithm]")
    if read_option(ini, "itg-constraint"):
        raise ini.error(f"Moses has no -itg-constraint; {remedy}", "[itg-constraint]")
    for feature in ini.features:
        if feature.kind in _OWN_KINDS:
            raise InputError(f"Moses has no {feature.kind}; {remedy}", ini.path, feature.line)


def _refuse_combinations(ini: Ini, settings: Settings) -> None:
    on = {
        name
        for name in _OPTIONS
        if getattr(settings, _OPTIONS[name].name) != _OPTIONS[name].default
    }
    decisions = on & {"minimum-bayes-risk", "lminimum-bayes-risk", "consensus-decoding"}
    if len(decisions) > 1:
        raise InputError(f"-{' and -'.join(sorted(decisions))} are rivals; keep one")
    if settings.search_algorithm == ITG:
        of_stacks = {"inputtype", "early-distortion-cost", "output-search-graph", "imitate-moses"}
        refused = on & {*of_stacks, "lminimum-bayes-risk", "consensus-decoding"}
        if name := min(refused, default=None):
            raise ini.error(f"ITG search has no -{name}; use -search-algorithm 0 or 1", f"[{name}]")
    if settings.inputtype != TEXT and settings.monotone_at_punctuation:
        raise InputError("-monotone-at-punctuation needs text as its input, not a lattice")


def read_settings(ini: Ini) -> Settings:
    """Return the ini's options. One that we do not support is an error, and is never ignored."""
    values = {}
    for written in ini.options:
        name, label = SHORT_FORMS.get(written, written), _label(ini, written)
        if name in _OPTIONS:
            values[_OPTIONS[name].name] = _parse_option(ini, written)
        elif name in _OF_SYNTAX:
            raise ini.error(f"{label} asks for a syntax model: {USE_MOSES}", f"[{written}]")
        elif name not in (*_READ_ELSEWHERE, *_WITHOUT_EFFECT):
            hint = typo_hint(name, _OPTIONS)
            raise ini.error(f"{label}: {USE_MOSES}{hint and f', or {hint}'}", f"[{written}]")
    settings = Settings(**values)
    _refuse_combinations(ini, settings)
    return settings
