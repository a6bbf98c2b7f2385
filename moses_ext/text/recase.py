"""A recaser gives lowercased tokens the capitals that they have inside a sentence.

The model counts how each word is written, and how often a capital follows or precedes it. The
word's own counts and those of its neighbours are added as log odds. Where a language capitalises
every noun, its tagger judges the words that the counts hardly know.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from typing import Any

from moses_base.errors import PathArg
from moses_base.progress import Progress, log
from moses_base.reader import Skipped, read_lines
from moses_base.settings import public_function
from moses_base.stored import JsonFormat
from moses_base.streams import rereadable
from moses_base.threads import thread_count
from moses_ext.languages import language
from moses_ext.languages.codes import checked_language
from moses_ext.text.preparation import case_of
from moses_ext.text.prepare import prepare_lines
from moses_ext.text.settings import RecaserSettings
from moses_ext.text.truecase import lower

_FORMAT = JsonFormat(1, "make a recaser with `moses-ext recaser`")
# A capital would make another unit of these, or at least look like one: mg, µg, mmol.
UNIT_SYMBOL = re.compile(r"[µμ].*|[kmcdnp]?(?:g|l|m|s|mol)|mcg|min")

# More lines of one text hardly change the counts of its frequent words.
_MOST_LINES = 200_000
_SENTENCE_END = frozenset(".:?!")
_TITLE_SHARE = 0.8  # A line with more capitalised words than this is a title, and teaches nothing.
_PRIOR_COUNT = 1.5  # The tagger's opinion weighs as much as this many sightings of a word.
_TAGGER_CONFIDENCE = 0.95
_CONTEXT_PRIOR_COUNT = 5.0
_WEIGHT_BEFORE, _WEIGHT_AFTER = 0.6, 0.4
_WELL_KNOWN_COUNT = 5


def _inner_places(words: Sequence[str]) -> Iterator[int]:
    """Yield the places of the words whose case does not come from starting a sentence."""
    at_start = True
    for place, word in enumerate(words):
        has_case = word.lower() != word.upper() and not word.startswith("&")
        if has_case and not at_start:
            yield place
        at_start = word in _SENTENCE_END or (at_start and not has_case)


def _count(lines: Iterable[str]) -> dict[str, Any]:
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    # Each of these holds, for a word, how often its neighbour was small and how often capitalised.
    following: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    preceding: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    for line in lines:
        words, small = line.split(" "), [*lower(line).split(" "), ""]
        places = list(_inner_places(words))
        if sum(words[n] != small[n] for n in places) > max(2, _TITLE_SHARE * len(places)):
            continue
        for place in places:
            column = 0 if words[place] == small[place] else 1
            forms[small[place]][words[place]] += 1
            following[small[place - 1]][column] += 1
            preceding[small[place + 1]][column] += 1
    return {
        "forms": {word: dict(sorted(counts.items())) for word, counts in forms.items()},
        "following": {word: pair for word, pair in following.items() if sum(pair) > 1},
        "preceding": {word: pair for word, pair in preceding.items() if sum(pair) > 1},
    }


def _cased_lines(settings: RecaserSettings, lang: str) -> Iterator[str]:
    threads = thread_count(settings.threads)
    cased = [text for text in settings.texts if case_of(text) != "lowercase"]
    if not cased and not language(lang).find_nouns:
        log.warning("no text has capitals to learn from, so only names and sentences will get them")
    progress = Progress("training the recaser", "lines")
    for text in cased:
        lines: Iterable[str] = islice(read_lines(text, "fields", skipped=Skipped()), _MOST_LINES)
        for line in (
            lines if settings.tokenized else prepare_lines(lines, lang, str, threads=threads)
        ):
            yield line
            progress.advance()


def run_recaser_training(settings: RecaserSettings) -> None:
    """Train a recaser on the first 200,000 lines of each text. Lowercased texts are left out."""
    lang = checked_language(settings.lang)
    with ExitStack() as stack:
        texts = [stack.enter_context(rereadable(text)) for text in settings.texts]
        counts = _count(_cased_lines(replace(settings, texts=texts), lang))
    _FORMAT.save(settings.output, counts, indent=None)


train_recaser = public_function("train_recaser", RecaserSettings, run_recaser_training)


def _log_odds(capitals: float, total: float, prior: float, prior_count: float) -> float:
    share = (capitals + prior * prior_count) / (total + prior_count)
    return math.log(share / (1 - share))


class Recaser:
    """A recaser without a model knows only what the language's record says of capitals."""

    def __init__(self, lang: str, model: PathArg | None = None) -> None:
        rules = language(lang)
        self._find_nouns = rules.find_nouns
        # Each word has its count with capitals, its whole count, and its usual capitalised form.
        self._words = {word: (9, 9, word.title()) for word in rules.capitalised_words}
        self._following: dict[str, float] = {}
        self._preceding: dict[str, float] = {}
        self._capital_share = 0.1
        if model is not None:
            self._load(model)

    def _load(self, model: PathArg) -> None:
        with _FORMAT.open(model) as record:
            for word, forms in record["forms"].items():
                capitalised = {form: count for form, count in forms.items() if form != word}
                usual = max(capitalised, key=capitalised.__getitem__, default="")
                self._words[word] = sum(capitalised.values()), sum(forms.values()), usual
            capitals = sum(entry[0] for entry in self._words.values())
            total = sum(entry[1] for entry in self._words.values())
            self._capital_share = (capitals + 1) / (total + 10)
            self._following = self._evidence(record["following"], _WEIGHT_BEFORE)
            self._preceding = self._evidence(record["preceding"], _WEIGHT_AFTER)

    def _evidence(self, counts: dict[str, list[int]], weight: float) -> dict[str, float]:
        """Return how much each word raises the log odds that its neighbour has a capital."""
        usual = _log_odds(0, 0, self._capital_share, 1)
        return {
            word: weight
            * (_log_odds(large, small + large, self._capital_share, _CONTEXT_PRIOR_COUNT) - usual)
            for word, (small, large) in counts.items()
        }

    def __call__(self, words: Sequence[str]) -> list[str]:
        """Return the escaped tokens of a sentence with their capitals."""
        nouns = self._find_nouns(words) if self._find_nouns and words else [False] * len(words)
        recased = []
        for place, word in enumerate(words):
            capitals, total, usual = self._words.get(word, (0, 0, ""))
            is_noun = nouns[place] and not UNIT_SYMBOL.fullmatch(word)
            prior = _TAGGER_CONFIDENCE if is_noun else 1 - _TAGGER_CONFIDENCE
            odds = _log_odds(capitals, total, prior, _PRIOR_COUNT)
            odds += self._following.get(words[place - 1], 0) if place else 0
            odds += self._preceding.get(words[place + 1] if place + 1 < len(words) else "", 0)
            recased.append((usual or self._with_capitals(word)) if odds > 0 else word)
        return recased

    def _with_capitals(self, word: str) -> str:
        parts = []
        for part in word.split("-"):
            capitals, total, usual = self._words.get(part, (0, 0, ""))
            parts.append(usual if 2 * capitals > total else part[:1].upper() + part[1:])
        return "-".join(parts)

    def is_small(self, word: str) -> bool:
        """Return whether a lowercased word is known to be written without a capital."""
        capitals, total, _ = self._words.get(word, (0, 0, ""))
        return total >= _WELL_KNOWN_COUNT and 2 * capitals < total
