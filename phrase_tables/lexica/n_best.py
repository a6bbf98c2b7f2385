"""The entries of an n-best list paraphrase each other, so their differences make a lexicon.

The lists are tokenised and in Moses's format, from any engine. A neural model's vary most.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np
from rapidfuzz.distance import Indel

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_base.settings import Settings, setting
from phrase_tables.lexica.builders import LexiconBuilder, LexiconInputs
from phrase_tables.lexica.filters import is_alphabetic, keep_domain
from phrase_tables.lexica.lexicon import lexicon_of, write_lexicon
from phrase_tables.lexica.settings import DomainRule

_LONGEST = 3  # In words.
_UNSEEN_COUNT = 10  # This is added to each phrase's count, so that one list proves little.


@dataclass(frozen=True)
class NBestSettings(Settings):
    """These decide how much of each list is read, and which pairs are kept."""

    entries: int = setting(10, "How many entries of each list are compared.", low=2, high=100)
    min_count: float = setting(1, "How many lists must have a pair.", low=0, in_config=True)


def _entries(path: PathArg) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(read_lines(path, "words"), 1):
        sentence, separator, rest = line.partition(" ||| ")
        if separator and sentence.isdecimal():
            yield sentence, rest.partition("|||")[0].split()
        elif line:
            raise InputError("expected an n-best list's `number ||| text ||| ...`", path, number)


def _differences(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the short phrases that stand in the same place of two wordings, and nowhere else."""
    start, first = 0, 0
    for end, last, size in Indel.opcodes(one, other).as_matching_blocks():
        old, new = one[start:end], other[first:last]
        is_short = 0 < len(old) <= _LONGEST and 0 < len(new) <= _LONGEST
        if is_short and old[-1] not in other and new[-1] not in one:
            yield " ".join(old), " ".join(new)
        start, first = end + size, last + size


def _build(inputs: LexiconInputs, output: PathArg) -> int:
    settings = inputs.settings
    assert isinstance(settings, NBestSettings)
    pairs: Counter[tuple[str, str]] = Counter()
    phrases: Counter[str] = Counter()  # Both count lists, however many of their entries agree.
    for path in inputs.texts:
        for _, entries in groupby(_entries(path), key=lambda entry: entry[0]):
            wordings = [words for _, words in entries][: settings.entries]
            found = {pair for both in combinations(wordings, 2) for pair in _differences(*both)}
            pairs.update(found | {(new, old) for old, new in found})
            phrases.update(
                {
                    " ".join(words[start : start + length])
                    for words in wordings
                    for start in range(len(words))
                    for length in range(1, _LONGEST + 1)
                }
            )
    kept = {
        pair: count
        for pair, count in pairs.items()
        if count >= settings.min_count and is_alphabetic("".join(pair))
    }
    if not kept:
        raise InputError("no two entries of a list differ in a short phrase; give longer lists")
    lexicon = lexicon_of(
        {
            (old, new): (
                count / (phrases[old] + _UNSEEN_COUNT),
                count / (phrases[new] + _UNSEEN_COUNT),
            )
            for (old, new), count in kept.items()
        }
    )
    lexicon.columns["count"] = np.array(list(kept.values()), dtype=np.float64)
    rule = DomainRule(in_domain=inputs.in_domain, pool=inputs.pool, threads=inputs.threads)
    lexicon = keep_domain(lexicon, rule)
    write_lexicon(output, lexicon)
    return len(lexicon)


BUILDER = LexiconBuilder(_build, NBestSettings, uses_seed=False, needs_texts=True)
