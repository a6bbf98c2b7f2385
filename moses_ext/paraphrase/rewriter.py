"""The method `best` lets a decoder propose swaps, and keeps those that pass its checks.

The language's grammar fits each swap into its sentence, and adds other orders of the words. A judge
may then read the likeliest changes. The surest ones are combined.
"""

import math
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count as counter
from itertools import islice
from pathlib import Path
from typing import Self

from threadpoolctl import threadpool_limits

from moses_base.errors import InputError, PathArg
from moses_base.scratch import scratch_folder
from moses_base.streams import rereadable
from moses_base.threads import ordered_map
from moses_base.workers import batches
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.languages import language
from moses_ext.languages.grammar import Change, Evidence, Pair, Part, Sentence
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.loading import is_binary
from moses_ext.paraphrase.chance import Model, chances
from moses_ext.paraphrase.combining import Rated, applied, chosen, words_of
from moses_ext.paraphrase.in_context import add_fluency
from moses_ext.paraphrase.language_model import LanguageModel
from moses_ext.paraphrase.proposing import phrases_of, swap_between, write_proposer
from moses_ext.paraphrase.raw_text import is_lowercased
from moses_ext.paraphrase.settings import BestSettings
from moses_ext.paraphrase.synonyms import Synonyms, is_learnt
from moses_ext.paraphrase.task import Paraphrase
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon
from phrase_tables.lexica.thesaurus import read_thesaurus

MAX_TOKENS = 250  # A longer line gets no paraphrase.

_LINES_PER_TABLE = 2000
_MOST_KEPT_SOURCES = 200_000  # A server meets ever new words.
_PROPOSALS = 30
# A sentence seldom raises a pair's chance more than this many times, and a judge more than that.
_GREATEST_GAIN, _GREATEST_JUDGED_GAIN = 1.3, 3
_JUDGED = 16  # The judge reads this many swaps of each sentence,
_JUDGED_RIVALS = 4  # and this many of one word, since each of those needs a reading of its own.


class Rewriter:
    """A rewriter keeps its models in memory, for one thread at a time. Use it with `with`."""

    def __init__(
        self,
        lexica: Sequence[Lexicon],
        lm: PathArg,
        settings: BestSettings | None = None,
        *,
        lang: str = "de",
        backend: Backend | None = None,
        threads: int = 1,
    ) -> None:
        self._settings, self._threads = settings or BestSettings(), threads
        self.lowercase = all(map(is_lowercased, lexica))
        self._judge = None
        if self._settings.judge is not None:
            from moses_ext.paraphrase.judge import Judge

            self._judge = Judge(self._settings.judge)
        gain = _GREATEST_JUDGED_GAIN if self._judge else _GREATEST_GAIN
        self._least_proposed = (
            min(self._settings.min_chance, self._settings.min_further_chance) / gain
        )
        self._vetted: dict[str, dict[Pair, Evidence]] = {}
        self._table_numbers = counter()
        with ExitStack() as stack:
            self._folder = stack.enter_context(scratch_folder())
            self._lm_file = _as_binary(stack.enter_context(rereadable(lm)), self._folder)
            self._lm = LanguageModel(self._lm_file)
            self._load_language(lang, lexica)
            ini = read_ini(write_proposer({}, self._lm_file, self._folder))
            self._decoder = stack.enter_context(open_decoder(ini, backend=backend, threads=threads))
            self._resources = stack.pop_all()

    def _load_language(self, lang: str, lexica: Sequence[Lexicon]) -> None:
        rules, settings = language(lang), self._settings
        assert rules.grammar is not None
        if sum(self._lm.word_score(word) > -math.inf for word in rules.common_words) < 2:
            raise InputError(
                f"best needs a language model of '{lang}'; for another language, give --lang and "
                "name a --method"
            )
        self._grammar = rules.grammar(self._lm)
        self._synonyms = Synonyms(self._grammar, self._lm, self.lowercase)
        written = settings.synonyms or (rules.synonyms if any(map(is_learnt, lexica)) else None)
        if settings.known_synonyms and written is not None:
            self._synonyms.add_list(read_lexicon(written))
        for lexicon in lexica:
            self._synonyms.add(lexicon)
        if settings.thesaurus is not None:
            self._synonyms.add_thesaurus(read_thesaurus(settings.thesaurus, neutral_only=True))
        self._sources = self._synonyms.sources()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def _entries(self, sources: Iterable[str]) -> dict[Pair, Evidence]:
        """Return the entries of these phrases that may be right in some sentence."""
        if len(self._vetted) > _MOST_KEPT_SOURCES:
            self._vetted.clear()
        wanted = sorted(sources)
        new = [source for source in wanted if source not in self._vetted]
        self._vetted.update((source, {}) for source in new)
        with threadpool_limits(1):
            for pair, evidence in self._synonyms.of(new, self._least_proposed).items():
                self._vetted[pair[0]][pair] = evidence
        return {pair: each for source in wanted for pair, each in self._vetted[source].items()}

    def write_system(self, folder: PathArg, lm: PathArg) -> Path:
        """Write the system that proposes swaps for any text, and return its ini's path."""
        return write_proposer(_chances(self._entries(self._sources)), lm, folder)

    def paraphrases(
        self, lines: Sequence[str], written: Sequence[str] | None, count: int
    ) -> Iterator[list[Paraphrase]]:
        """Yield the paraphrases of each tokenised line. `written` has the lines with capitals."""
        for sentence, rated in self.changes(lines, written):
            groups = chosen(sentence, rated, count, self._settings)
            yield [self._paraphrase(sentence, score, changes) for score, changes in groups]

    def _paraphrase(self, sentence: Sentence, score: float, changes: list[Change]) -> Paraphrase:
        parts = applied(sentence, changes)
        text = " ".join(words_of(parts, sentence.tokens if self.lowercase else sentence.written))
        return Paraphrase(text.lower() if self.lowercase else text, score, parts)

    def changes(
        self, lines: Sequence[str], written: Sequence[str] | None
    ) -> Iterator[tuple[Sentence, list[Rated]]]:
        """Yield each line with its single changes and their chances, the surest first."""
        found = (
            each
            for batch in batches(zip(lines, written or lines, strict=True), _LINES_PER_TABLE)
            for each in self._checked(batch)
        )
        return ordered_map(self._judged, found, self._threads) if self._judge else found

    def _judged(self, found: tuple[Sentence, list[Rated]]) -> tuple[Sentence, list[Rated]]:
        assert self._judge is not None
        sentence, rated = found
        of_clauses = [change for _, change in rated if change.is_of_clause]
        by_place: dict[int, list[Change]] = defaultdict(list)
        likely = (
            each for value, each in rated if value >= self._least_proposed and not each.is_of_clause
        )
        for change in islice(likely, _JUDGED):
            by_place[change.parts[0].end].append(change)
        swaps = [change for rivals in by_place.values() for change in rivals[:_JUDGED_RIVALS]]
        if not (swaps and self._judge.read(sentence, swaps)):
            return found
        return sentence, _rated(swaps + of_clauses, "judged")

    def _checked(self, batch: list[tuple[str, str]]) -> Iterator[tuple[Sentence, list[Rated]]]:
        with threadpool_limits(1):
            self._grammar.prepare(word for line, _ in batch for word in line.split()[:MAX_TOKENS])
        sentences = [self._sentence(*each) for each in batch]
        phrases = {phrase for each in sentences for phrase in phrases_of(each.headwords)}
        entries = self._entries(
            each for each in phrases if " " not in each or each in self._sources
        )
        for sentence, wordings in zip(sentences, self._n_best(sentences, entries), strict=True):
            changes = list(self._swaps(sentence, wordings, entries))
            rebuilt = self._grammar.rebuildings(sentence)
            changes += [each for each in rebuilt if self._settings.reorder or not each.is_of_clause]
            add_fluency(self._lm, sentence, changes, self.lowercase)
            yield sentence, _rated(changes, "sentence")

    def _sentence(self, line: str, cased: str) -> Sentence:
        if line.count(" ") >= MAX_TOKENS:
            return self._grammar.sentence([], None)
        shows_nouns = cased not in (cased.lower(), cased.upper())
        return self._grammar.sentence(line.split(), cased.split() if shows_nouns else None)

    def _n_best(
        self, sentences: list[Sentence], entries: dict[Pair, Evidence]
    ) -> Iterator[list[str]]:
        folder = self._folder / str(next(self._table_numbers))
        ini = read_ini(write_proposer(_chances(entries), self._lm_file, folder))
        try:
            self._decoder.keep_only([ini])
            lines = [" ".join(sentence.headwords) for sentence in sentences]
            for result in self._decoder.decode(lines, ini, _PROPOSALS, distinct=True):
                yield [hypothesis.text for hypothesis in result.n_best]
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _swaps(
        self, sentence: Sentence, wordings: list[str], entries: dict[Pair, Evidence]
    ) -> Iterator[Change]:
        """Yield the proposed swaps that grammar allows."""
        grammar = self._grammar
        stems = list(map(grammar.stem, sentence.lower))
        for wording in wordings:
            found = swap_between(sentence.headwords, wording.split(" "), entries)
            if found is None:
                continue
            start, end, pair = found
            if grammar.stem(pair[1].lower()) in stems and not grammar.is_fixed(pair[1]):
                continue  # The sentence has that word already, and may mean something else by it.
            new = self._synonyms.spelling.get(pair, pair[1]).split(" ")
            if change := grammar.swap(sentence, Part(start, end, new), "listed" in entries[pair]):
                change.evidence.update(entries[pair])
                change.evidence["repeated"] = stems.count(stems[start]) > 1
                yield change._replace(of_pair=entries[pair])


def _chances(entries: dict[Pair, Evidence]) -> dict[Pair, float]:
    return dict(zip(entries, chances(list(entries.values()), "pair"), strict=True))


def _rated(changes: Iterable[Change], model: Model) -> list[Rated]:
    by_model: dict[Model, list[Change]] = defaultdict(list)
    for change in changes:
        by_model["clause" if change.is_of_clause else model].append(change)
    rated = [
        each
        for own, group in by_model.items()
        for each in zip(chances([change.evidence for change in group], own), group, strict=True)
    ]
    return sorted(rated, key=lambda each: (-round(each[0], 6), str(each[1].parts)))


def _as_binary(lm: PathArg, folder: Path) -> PathArg:
    """Return a binary model, which the decoder and the checks can both load at no cost."""
    if is_binary(lm):
        return lm
    binarize_lm(lm, folder / "lm")
    return folder / "lm"
