"""This reads the files of the Paraphrase Database (Ganitkevitch et al. 2013).

A line is `[LABEL] ||| phrase ||| paraphrase ||| name=value ... ||| links`. The features p(e|f) and
p(f|e) are negative natural logarithms, and e is the paraphrase. Version 2.0 calls them -logp(e2|e1)
and -logp(e1|e2).
"""

import math
import re
from collections.abc import Iterable

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_base.reader import squeeze

Probabilities = dict[tuple[str, str], tuple[float, float]]

_LINE_START = re.compile(r"\s*\[[^\s|]+\]\s+\|\|\|")
_NONTERMINAL = re.compile(r"\[\S+,\d\]")
_COSTS = (
    re.compile(r"(?<!\S)(?:p\(e\|f\)|-logp\(e2\|e1\))=(\S*)"),
    re.compile(r"(?<!\S)(?:p\(f\|e\)|-logp\(e1\|e2\))=(\S*)"),
)
_GREATEST_COST = 700  # Beyond it, the probability would round to 0.
_OPPOSED = "Exclusion"  # The relation that version 2.0 gives to opposites.
_ESCAPES = str.maketrans(
    {"|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
    | {"'": "&apos;", '"': "&quot;"}
)


def is_ppdb_line(line: str) -> bool:
    """Return whether the line starts as a rule of the database does."""
    return _LINE_START.match(line) is not None


def _probability(cost_pattern: re.Pattern[str], features: str) -> float:
    found = cost_pattern.search(features)
    cost = float(found[1]) if found else math.nan
    if not math.isfinite(cost):
        raise ValueError
    return math.exp(-min(max(cost, 0), _GREATEST_COST))


def read_ppdb(lines: Iterable[tuple[int, str]], path: PathArg) -> Probabilities:
    """Return p(target|source) and p(source|target) of each pair, from numbered lines.

    A pair stands once for each of its labels, and its most probable line counts. Rules with gaps,
    opposites, and phrases that rewrite to themselves are left out.
    """
    pairs: Probabilities = {}
    left_out = 0
    for number, line in lines:
        if not line.strip():
            continue
        try:
            _, source, target, features, *rest = map(squeeze, line.split("|||"))
            forward, backward = (_probability(cost, features) for cost in _COSTS)
        except ValueError:
            raise InputError(
                "expected PPDB's `[LABEL] ||| phrase ||| paraphrase ||| features`, with numbers "
                "for p(e|f) and p(f|e); the file may be cut off",
                path,
                number,
            ) from None
        has_gap = _NONTERMINAL.search(source) or not (source and target)
        if has_gap or source == target or _OPPOSED in rest:
            left_out += 1
            continue
        pair = source.translate(_ESCAPES), target.translate(_ESCAPES)
        pairs[pair] = max(pairs.get(pair, (0, 0)), (forward, backward))
    if left_out:
        message = "%s: rules left out for a gap, an opposite or an unchanged phrase: %d"
        log.info(message, display_name(path), left_out)
    return pairs
