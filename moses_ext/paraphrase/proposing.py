"""A monolingual decoder proposes the swaps of each sentence, as an n-best list.

Its table holds the vetted entries of the lexica. Each swap has a high fixed cost, so the list holds
the sentence itself and then its single swaps, the likeliest first.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from moses_base.errors import PathArg
from moses_ext.decoder.ini.ini import standard_ini
from moses_ext.languages.grammar import Pair
from phrase_tables.lexica.export import SCORE_COUNT, write_entries
from phrase_tables.lexica.lexicon import lexicon_of
from phrase_tables.training.train import PHRASE_TABLE

LONGEST_SOURCE = 5  # In words.

_SWAP_COST = math.exp(-10)
_WEIGHTS = {
    "TranslationModel0": [0.0, 1.0],
    "LM0": [0.05],
    "WordPenalty0": [0.0],
    "PhrasePenalty0": [0.0],
}


def write_proposer(chances: Mapping[Pair, float], lm: PathArg, folder: PathArg) -> Path:
    """Write the phrase table and the moses.ini that propose these swaps; return the ini's path."""
    table, path = Path(folder, PHRASE_TABLE), Path(folder, "moses.ini")
    scores = {pair: (_SWAP_COST * chance, 1.0) for pair, chance in chances.items()}
    write_entries(lexicon_of(scores or {(".", "."): (1.0, 1.0)}), table)
    ini = standard_ini(table, [lm], table_scores=SCORE_COUNT, distortion_limit=0)
    ini = ini.with_arguments("TranslationModel0", {"table-limit": "0"})
    ini.with_options({"beam-threshold": ["0"]}).with_weights(_WEIGHTS).write(path)
    return path


def phrases_of(words: Sequence[str]) -> Iterator[str]:
    """Yield each run of words that can be the source of an entry."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_SOURCE, len(words)) + 1):
            yield " ".join(words[start:end])


def swap_between(
    old: Sequence[str], new: Sequence[str], entries: Mapping[Pair, object]
) -> tuple[int, int, Pair] | None:
    """Return the start, the end and the entry that turn one wording into the other, if one does."""
    most = min(len(old), len(new))
    first = next((n for n in range(most) if old[n] != new[n]), most)
    shared_end = next((n for n in range(most - first) if old[~n] != new[~n]), most - first)
    # The two sides of an entry may start or end alike.
    for start in range(first, max(first - LONGEST_SOURCE, -1), -1):
        for end in range(len(old) - shared_end, min(start + LONGEST_SOURCE, len(old)) + 1):
            pair = " ".join(old[start:end]), " ".join(new[start : end + len(new) - len(old)])
            if pair in entries:
                return start, end, pair
    return None
