"""This module finds the phrases that may replace a phrase, and what speaks for each anywhere.

A lexicon sees each form of a word too seldom. So the entries of all its forms are pooled by their
stems, and a synonym is then offered in the form that matches the old word's.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from operator import itemgetter

import numpy as np

from moses_ext.languages.grammar import Evidence, Grammar, Pair
from moses_ext.paraphrase.chance import chances
from moses_ext.paraphrase.language_model import LanguageModel
from phrase_tables.lexica.lexicon import Lexicon
from phrase_tables.lexica.thesaurus import Thesaurus

_MOST_WRITTEN_BY_HAND = 5000
_BUILDERS_COLUMNS = frozenset(["joint", "pivot", "cosine", "count"])
_LEAST_PROBABILITY = 0.001
_GREATEST_PROBABILITY = 0.3  # Pivoting hardly gives more, and the weights are fitted to it.
_WORDS, _PHRASES, _NEIGHBOURS = 8, 10, 3  # This many synonyms of each kind are considered.
_MOST_COORDINATED = 0.5  # Words that are joined in most ways, as `hier und dort` is, differ.
_RAREST = -7.0  # The unigram score that stands for an unknown word.
_KEPT_STEMS = 1 << 16


def is_learnt(lexicon: Lexicon) -> bool:
    """Return whether a program made the lexicon. One that a person wrote is trusted more."""
    has_builders_column = not _BUILDERS_COLUMNS.isdisjoint(lexicon.columns)
    return has_builders_column or len(lexicon) > _MOST_WRITTEN_BY_HAND


def _log(probability: float) -> float:
    return math.log(min(max(probability, _LEAST_PROBABILITY), _GREATEST_PROBABILITY))


def _likely(pairs: dict[Pair, Evidence], least: float) -> dict[Pair, Evidence]:
    rated = zip(pairs.items(), chances(list(pairs.values()), "pair"), strict=True)
    return dict(item for item, value in rated if value >= least)


class Synonyms:
    """This is an index of learnt lexica and written ones, and perhaps of a thesaurus."""

    def __init__(self, grammar: Grammar, lm: LanguageModel, lowercase: bool) -> None:
        self._grammar, self._lm, self._lowercase = grammar, lm, lowercase
        self._learnt: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        self._forms: dict[str, set[str]] = defaultdict(set)  # The learnt words of each stem.
        self._thesaurus: dict[str, set[str]] = defaultdict(set)
        self._listed: dict[str, dict[str, float]] = defaultdict(dict)  # With their doubt.
        self.spelling: dict[Pair, str] = {}  # The written form of a listed pair's new phrase.
        self._pooled = lru_cache(_KEPT_STEMS)(self._pool)
        self._synonym_stems = lru_cache(_KEPT_STEMS)(self._find_stems)
        self._support = lru_cache(_KEPT_STEMS)(self._count_support)
        self._stem = lru_cache(4 * _KEPT_STEMS)(self._stem_of)

    def add(self, lexicon: Lexicon) -> None:
        """Add a lexicon of any kind."""
        if "cosine" in lexicon.columns:  # Neighbours in a vector space are seldom synonyms.
            nearest = lexicon.best(_NEIGHBOURS)
            for source, target in zip(nearest.sources, nearest.targets, strict=True):
                self._neighbours[source].append(target)
        elif is_learnt(lexicon):
            self._add_learnt(lexicon)
        else:
            pairs = list(zip(lexicon.sources, lexicon.targets, strict=True))
            vetted = [
                number
                for number, likeness in enumerate(self._grammar.compare(pairs))
                if self._grammar.may_swap(*pairs[number], True) and not likeness["coordinated"]
            ]
            self.add_list(lexicon.take(np.array(vetted, dtype=np.intp)))

    def add_list(self, lexicon: Lexicon) -> None:
        """Add entries that need no vetting."""
        doubts = np.nan_to_num(lexicon.columns.get("doubt", np.zeros(len(lexicon)))).clip(0, 1)
        for old, new, value in zip(lexicon.sources, lexicon.targets, doubts, strict=True):
            source, target = (old.lower(), new.lower()) if self._lowercase else (old, new)
            self._listed[source][target] = float(value)
            self.spelling[source, target] = new

    def add_thesaurus(self, thesaurus: Thesaurus) -> None:
        """Add a thesaurus, which confirms entries and brings none."""
        for word, synonyms in thesaurus.items():
            self._thesaurus[self._grammar.stem(word)].update(map(self._grammar.stem, synonyms))

    def _add_learnt(self, lexicon: Lexicon) -> None:
        forward, backward = lexicon.probability, lexicon.reverse_probability
        if "stem_pivot" in lexicon.columns and "pivot" in lexicon.columns:  # It is a merged one.
            strength = np.fmax(lexicon.columns["pivot"], lexicon.columns["stem_pivot"] / 2)
            forward = backward = np.nan_to_num(strength)
        both = zip(forward.tolist(), backward.tolist(), strict=True)
        for source, target, values in zip(lexicon.sources, lexicon.targets, both, strict=True):
            entries = self._learnt[source]
            entries[target] = max(values, entries.get(target, values))
        for word in self._learnt:
            if " " not in word:
                self._forms[self._stem(word)].add(word)

    def sources(self) -> set[str]:
        """Return the phrases that have entries of their own."""
        return {*self._learnt, *self._listed, *self._neighbours}

    def _stem_of(self, phrase: str) -> str:
        has_forms = " " not in phrase and not self._grammar.is_fixed(phrase)
        return self._grammar.stem(phrase) if has_forms else f"={phrase}"

    def _pool(self, stem: str) -> dict[str, float]:
        """Return the probability of each other stem, averaged over the forms of this one."""
        forms = sorted(self._forms.get(stem, ()))
        weights = [10 ** max(self._lm.word_score(form), _RAREST) for form in forms]
        pooled: dict[str, float] = defaultdict(float)
        total = sum(weights)
        for form, weight in zip(forms, weights, strict=True):
            share = weight / total
            for target, (forward, _) in self._learnt[form].items():
                if " " not in target:
                    pooled[self._stem(target)] += share * forward
        pooled.pop(stem, None)
        return pooled

    def _synonym_forms(self, source: str) -> list[list[str]]:
        """Return the known forms of a word's likeliest synonyms, with its own entries first."""
        exact = self._learnt.get(source, {})
        return [
            sorted(self._forms[stem], key=lambda new: (exact.get(new, (0, 0)), new), reverse=True)
            for stem in self._synonym_stems(self._stem(source))
        ]

    def _find_stems(self, own: str) -> list[str]:
        strengths = {
            stem: forward**2 * max(self._pooled(stem).get(own, 0), _LEAST_PROBABILITY)
            for stem, forward in nlargest(2 * _WORDS, self._pooled(own).items(), key=itemgetter(1))
            if stem in self._forms
        }
        return nlargest(_WORDS, strengths, key=strengths.__getitem__)

    def of(self, sources: Sequence[str], least: float) -> dict[Pair, Evidence]:
        """Return the evidence for each pair of these phrases whose chance is at least `least`."""
        grammar = self._grammar
        synonyms = {
            (source, known[0]): known for source in sources for known in self._synonym_forms(source)
        }
        # Each is a word, with the forms of one of its synonyms.
        inflected = [
            (
                pair[0],
                synonyms[pair] if grammar.is_fixed(pair[1]) else grammar.forms(synonyms[pair]),
            )
            for pair in _likely({pair: self._evidence(*pair) for pair in synonyms}, least)
            if grammar.may_swap(*pair)
        ]
        others = [pair for source in sources for pair in self._others(source)]
        learnt = list(_likely({pair: self._evidence(*pair) for pair in others}, least))
        grammar.prepare(word for source, forms in inflected for word in (source, *forms))
        for source, forms in inflected:
            learnt.append((source, grammar.closest_form(source, forms)))
            if forms[0] in self._learnt.get(source, ()):
                learnt.append((source, forms[0]))
        pairs = [(source, new) for source in sources for new in self._listed.get(source, ())]
        grammar.prepare(word for pair in pairs + learnt for word in " ".join(pair).split(" "))
        pairs += [pair for pair in dict.fromkeys(learnt) if grammar.may_swap(*pair)]
        compared = zip(pairs, grammar.compare(pairs), strict=True)
        found = {
            pair: self._evidence(*pair) | likeness
            for pair, likeness in compared
            if likeness["coordinated"] <= _MOST_COORDINATED or pair in self.spelling
        }
        return _likely(found, least)

    def _others(self, source: str) -> list[Pair]:
        """Return the entries that are used as they are: phrases, and neighbours."""
        exact, has_a_shape = self._learnt.get(source, {}), self._grammar.has_a_shape
        phrases = [new for new in exact if " " in source + new] if has_a_shape(source) else []
        best = filter(has_a_shape, nlargest(_PHRASES, phrases, key=lambda x: math.prod(exact[x])))
        return [(source, new) for new in [*best, *self._neighbours.get(source, ())]]

    def _count_support(self, old: str, new: str) -> tuple[float, int]:
        """Return how far two stems share their synonyms, and how many entries join their forms."""
        of_old, of_new = self._pooled(old), self._pooled(new)
        shared = math.fsum(
            math.sqrt(of_old[stem] * of_new[stem]) for stem in of_old.keys() & of_new
        )
        targets = self._forms.get(new, set())
        return shared, sum(
            len(self._learnt[form].keys() & targets) for form in self._forms.get(old, ())
        )

    def _evidence(self, source: str, target: str) -> Evidence:
        """Return what the lexica and the thesaurus say of a pair."""
        exact = self._learnt.get(source, {})
        forward, backward = exact.get(target, (0, 0))
        old, new = self._stem(source), self._stem(target)
        of_old, of_new = self._pooled(old), self._pooled(new)
        is_word = " " not in source + target
        pooled, back = (of_old.get(new, 0), of_new.get(old, 0)) if is_word else (forward, backward)
        shared, links = self._support(old, new)
        doubt = self._listed.get(source, {}).get(target)
        evidence: Evidence = {
            "log probability": _log(forward),
            "log reverse probability": _log(backward),
            "log stem probability": _log(pooled),
            "log reverse stem probability": _log(back),
            "not in the lexicon": target not in exact,
            "log rivals": math.log1p(len(of_old)),
            "shared synonyms": math.sqrt(shared),
            "log linked forms": math.log1p(links),
            "neighbour": target in self._neighbours.get(source, ()),
        }
        if doubt is not None:
            evidence |= {"listed": 1, "listed with doubt": doubt, "listed and learnt": _log(pooled)}
        elif source in self._listed:
            evidence["passed over by the list"] = 1
        if old in self._thesaurus and new in self._thesaurus:
            evidence[
                "in the thesaurus" if new in self._thesaurus[old] else "not in the thesaurus"
            ] = 1
        return evidence
