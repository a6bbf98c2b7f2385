"""A system's German translations are paraphrased toward the words that a domain prefers.

If a table translates `powder` as `puder` and the domain's text has `pulver`, a second table offers
that word. It may be a synonym in any inflection, or another form of the same word. The language
models choose among these, and tuning decides how far the new table is trusted.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.decoder.ini.ini import Feature, Ini, read_ini
from moses_ext.languages.german import LANGUAGE
from moses_ext.languages.german.opposites import stem
from moses_ext.languages.german.word_classes import is_fixed
from moses_ext.paraphrase.settings import DomainTermSettings
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.table import table_blocks

TABLE = "domain-terms.gz"
# These start the weights of `Term.scores`, in units of the sum of the first table's weights.
_FURTHER_WEIGHTS = (-2.5, 0.3, 0.2, -0.3, -0.5)

_SEPARATOR = " ||| "
_FACTOR_KEYS = ("input-factor", "output-factor")
_DIRECT = 2  # The place of p(target|source) among a table's scores.
_LONGEST_SOURCE = 2
_PARAPHRASED = 4  # This many translations of a source phrase are paraphrased,
_KEPT = 20  # and this many of their paraphrases are kept.
_LEAST_PROBABILITY = 0.01
_SURE = 0.5  # The probability of a known synonym, and of another form of the word.
_PREFERRED_FROM = 2  # A term is so much more typical of the domain than the word that it replaces.


class Term(NamedTuple):
    """A term is a word of the domain, offered in the place of another word."""

    word: str
    probability: float
    # A constant, the probability, how typical the new and the old word are, and a shared stem.
    scores: tuple[float, ...]


class _Entry(NamedTuple):
    target: str
    scores: list[float]


class Terms:
    """This index finds the domain's words that may replace a word."""

    def __init__(
        self, lexica: Sequence[PathArg], in_domain: Sequence[PathArg], general: Sequence[PathArg]
    ) -> None:
        self._in_domain, self._general = _word_counts(in_domain), _word_counts(general)
        self._scale = self._in_domain.total() / self._general.total()
        self._forms: dict[str, list[str]] = defaultdict(list)
        for word in self._in_domain:
            if not is_fixed(word.lower()) and self._typical(word) > _PREFERRED_FROM:
                self._forms[stem(word.lower())].append(word)
        self._stems: dict[str, dict[str, float]] = defaultdict(dict)
        for old, new, probability in _word_pairs(lexica):
            if (new_stem := stem(new.lower())) in self._forms:
                found = self._stems[stem(old.lower())]
                found[new_stem] = max(found.get(new_stem, 0), probability)
        for own in self._forms:
            self._stems[own][own] = _SURE
        self.of = cache(self._of)

    def _typical(self, word: str) -> float:
        """Return the word's count in the domain, over what the general text would predict."""
        return (self._in_domain[word] + 0.5) / ((self._general[word] + 0.5) * self._scale + 0.5)

    def _of(self, word: str) -> list[Term]:
        if is_fixed(word.lower()):
            return []
        own, old = stem(word.lower()), self._typical(word)
        return [
            Term(form, chance, (math.e, chance, new, old, math.e if other == own else 1))
            for other, chance in self._stems.get(own, {}).items()
            for form in self._forms[other]
            if (new := self._typical(form)) > _PREFERRED_FROM * old
        ]


def _word_counts(texts: Sequence[PathArg]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        for line in read_lines(text, "tokens"):
            counts.update(line.split())
    if not counts:
        raise InputError("has no words; check the file", texts[0])
    return counts


def _word_pairs(lexica: Sequence[PathArg]) -> Iterator[tuple[str, str, float]]:
    assert LANGUAGE.synonyms is not None
    known = read_lexicon(LANGUAGE.synonyms)
    yield from ((old, new, _SURE) for old, new in zip(known.sources, known.targets, strict=True))
    for lexicon in map(read_lexicon, lexica):
        entries = zip(lexicon.sources, lexicon.targets, lexicon.probability.tolist(), strict=True)
        for old, new, probability in entries:
            if probability >= _LEAST_PROBABILITY and " " not in old + new:
                yield old, new, min(probability, _SURE)


def _short_entries(table: PathArg, terms: Terms) -> dict[str, list[_Entry]]:
    """Return the likeliest entries of each short source phrase that has a word to replace."""
    entries: dict[str, list[_Entry]] = defaultdict(list)
    for block in table_blocks(table):
        for number, row in enumerate(block.data.decode().split("\n")[:-1], block.first_line):
            source, _, rest = row.partition(_SEPARATOR)
            if not row or source.count(" ") >= _LONGEST_SOURCE:
                continue
            try:
                target, scores, *_ = rest.split(_SEPARATOR)
                entry = _Entry(target, [float(score) for score in scores.split()])
            except ValueError:
                entry = _Entry("", [])
            if len(entry.scores) <= _DIRECT:
                message = "expected `source ||| target ||| scores`, with Moses's four scores first"
                raise InputError(message, table, number)
            entries[source].append(entry)
    best = (
        (source, nlargest(_PARAPHRASED, found, key=lambda entry: entry.scores[_DIRECT]))
        for source, found in entries.items()
    )
    return {
        source: kept
        for source, found in best
        if (kept := [entry for entry in found if any(map(terms.of, entry.target.split(" ")))])
    }


def _paraphrased(entries: Iterable[_Entry], terms: Terms) -> list[_Entry]:
    """Return the likeliest new translations. Each has the scores of its best origin first."""
    found: dict[str, tuple[float, list[float]]] = {}
    for target, scores in entries:
        words = target.split(" ")
        for at, word in enumerate(words):
            for term in terms.of(word):
                new = " ".join([*words[:at], term.word, *words[at + 1 :]])
                offer = term.probability * scores[_DIRECT], [*scores, *term.scores]
                found[new] = max(found.get(new, offer), offer)
    best = nlargest(_KEPT, found.items(), key=lambda each: each[1][0])
    return [_Entry(target, scores) for target, (_, scores) in best]


def write_terms(table: PathArg, terms: Terms, output: PathArg) -> int:
    """Write the paraphrases of a table's entries as a table, and return their number."""
    entries = _short_entries(table, terms)
    rows = (
        _SEPARATOR.join([source, target, " ".join([f"{score:.4g}" for score in scores])])
        for source in sorted(entries, key=lambda source: source + _SEPARATOR)
        for target, scores in _paraphrased(entries[source], terms)
    )
    if not entries:
        message = "no translation has a synonym in the domain's text; check its language and case"
        raise InputError(message, table)
    return write_lines(output, rows)


def term_weights(table_weights: Sequence[float]) -> list[float]:
    """Return the weights that the new table starts from, given those of the table it came from."""
    unit = sum(map(abs, table_weights))
    return [*table_weights, *(unit * weight for weight in _FURTHER_WEIGHTS)]


def _plain_table(ini: Ini) -> Feature:
    steps = ini.steps()
    factors = (step.feature.arguments.get(key, "0") for step in steps for key in _FACTOR_KEYS)
    if not steps or any(factor != "0" for factor in factors):
        raise InputError("needs a phrase-based system without factors", ini.path)
    return steps[0].feature


def add_domain_terms(settings: DomainTermSettings) -> Path:
    """Write the new table and a system that has it as a second path; return the ini's path."""
    ini = read_ini(settings.ini)
    ini.protect_files()
    first = _plain_table(ini)
    terms = Terms(settings.lexica, settings.in_domain, settings.general)
    table, path = Path(settings.output, TABLE), Path(settings.output, "moses.ini")
    count = write_terms(first.arguments["path"], terms, table)
    ini.with_table(table, term_weights(ini.weights[first.name])).write(path)
    log.info("wrote %s entries; now tune %s", f"{count:,}", path)
    return path
