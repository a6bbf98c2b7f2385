"""A lexicon can be learnt from sentences of one language that say nearly the same.

As in Quirk et al. (2004), such pairs are found by their edit distance, and are then aligned and cut
into phrases like a parallel text. `paraphrase --method decode` runs the result as their system.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from rapidfuzz.distance import Levenshtein

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.scratch import scratch_folder
from moses_base.settings import Settings, setting
from moses_base.writer import write_lines
from phrase_tables.lexica.builders import LexiconBuilder, LexiconInputs
from phrase_tables.lexica.filters import is_alphabetic, keep_domain
from phrase_tables.lexica.lexicon import lexicon_of, write_lexicon
from phrase_tables.lexica.settings import DomainRule
from phrase_tables.rae.texts import open_texts
from phrase_tables.training.train import PHRASE_TABLE, train

_SHORTEST, _LONGEST = 5, 60  # In words.
_KEY_WORDS = 4  # Two sentences are compared if they share two of this many rarest words.
_LARGEST_CLUSTER = 30
_PHRASE_LENGTH = 3


@dataclass(frozen=True)
class ComparableSettings(Settings):
    """These decide which sentences count as a pair, and which phrase pairs are kept."""

    max_edits: int = setting(12, "The most words in which two sentences differ.", low=1)
    max_share: float = setting(0.5, "The same, as a share of the longer one.", above=0, high=1)
    min_count: float = setting(2, "How often a phrase pair was seen.", low=0, in_config=True)


def mined_pairs(lines: Sequence[str], settings: ComparableSettings) -> Iterator[tuple[str, str]]:
    """Yield the pairs of distinct lines that share rare words and differ in few others."""
    counts = Counter(word for line in lines for word in line.split(" ") if word.isalpha())
    clusters: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        shareable = {word for word in line.split(" ") if counts[word] > 1}
        rarest = sorted(shareable, key=lambda word: (counts[word], word))[:_KEY_WORDS]
        for key in combinations(rarest, 2):
            clusters[key].append(number)
    small = (cluster for cluster in clusters.values() if len(cluster) <= _LARGEST_CLUSTER)
    for first, second in sorted({pair for cluster in small for pair in combinations(cluster, 2)}):
        one, other = ([w for w in lines[n].split(" ") if w.isalpha()] for n in (first, second))
        most = min(settings.max_edits, settings.max_share * max(len(one), len(other)))
        if 0 < Levenshtein.distance(one, other) <= most:
            yield lines[first], lines[second]


def _build(inputs: LexiconInputs, output: PathArg) -> int:
    settings = inputs.settings
    assert isinstance(settings, ComparableSettings)
    rule = DomainRule(in_domain=inputs.in_domain, pool=inputs.pool, threads=inputs.threads)
    with open_texts([*inputs.texts, *rule.domain_texts]) as texts, scratch_folder() as folder:
        lines = (line for line in texts.lines() if _SHORTEST <= line.count(" ") + 1 <= _LONGEST)
        pairs = list(mined_pairs(list(dict.fromkeys(lines)), settings))
        if not pairs:
            raise InputError("no two sentences are alike; give several reports of the same things")
        log.info("found %s pairs of similar sentences", f"{len(pairs):,}")
        sides = folder / "one", folder / "other"
        write_lines(sides[0], (line for pair in pairs for line in pair))
        write_lines(sides[1], (line for pair in pairs for line in reversed(pair)))
        train(*sides, None, folder, max_phrase_length=_PHRASE_LENGTH, threads=inputs.threads)
        entries = {}
        for row in read_lines(folder / PHRASE_TABLE):
            source, target, scores, _, counts, *_ = row.split(" ||| ")
            is_frequent = float(counts.split()[2]) >= settings.min_count
            if is_frequent and source != target and is_alphabetic(source + target):
                inverse, direct = map(float, scores.split()[:4:2])
                entries[source, target] = direct, inverse
        if not entries:
            raise InputError(f"no phrase pair passes min_count={settings.min_count:g}; lower it")
        lexicon = keep_domain(lexicon_of(entries), rule, texts)
    write_lexicon(output, lexicon)
    return len(lexicon)


BUILDER = LexiconBuilder(_build, ComparableSettings, uses_seed=False, needs_texts=True)
