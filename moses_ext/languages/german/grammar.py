"""German grammar joins its rules with what a language model shows of each word."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.attributes import other_attributes
from moses_ext.languages.german.clauses import rebuilt_clauses
from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.conjunctions import other_links
from moses_ext.languages.german.constituents import outside_questions, with_phrases
from moses_ext.languages.german.constructions import Rebuilder
from moses_ext.languages.german.coordination import other_pairs
from moses_ext.languages.german.copula import other_equations
from moses_ext.languages.german.filler import with_or_without_es
from moses_ext.languages.german.forms import FORM_NUMBER, NEIGHBOURS, FormTagger
from moses_ext.languages.german.fronting import fronted
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.instructions import other_instructions
from moses_ext.languages.german.modals import other_modals
from moses_ext.languages.german.opposites import differ_in_meaning, stem
from moses_ext.languages.german.reading import Reader, closed_tag
from moses_ext.languages.german.swaps import Fitter
from moses_ext.languages.german.tenses import other_tenses
from moses_ext.languages.german.voice import passives
from moses_ext.languages.german.word_order import subject_first
from moses_ext.languages.grammar import STAND_INS, Change, Evidence, Ngrams, Pair, Sentence

# Two phrases may replace each other if their tags match the same one of these patterns.
_SHAPES = {
    "adverbial phrase": re.compile("[Rr]{1,3}|(?:PD?|C)[Ar]?N"),
    "prepositional phrase": re.compile("[PC]D?N[PC]"),
}
# These are the same, by small words alone.
_ANY_SHAPE = re.compile(r"[Rr?]{1,3}|(?:PD?|C)[?r]?\?|[PC]D?\?[PC]")
_COORDINATED_FROM = 1.5  # In log10: B is thirty times as likely after `A und` as elsewhere.
_RAREST = -7.0  # The unigram score that stands for an unknown word.
_FULL_EVIDENCE = 20  # With this many distinct neighbours, a profile is trusted in full.


class GermanGrammar:
    """`languages.grammar.Grammar` describes the methods."""

    def __init__(self, lm: Ngrams) -> None:
        self._lm, self._tagger = lm, FormTagger(lm)
        self._reader = Reader(self._tagger, lm)
        self._inflection = Inflection(self._tagger, self._reader, lm)
        self._rebuilder = Rebuilder(self._inflection, lm)
        self._conjugation = Conjugation(lm)
        self.prepare, self.sentence = self._tagger.prepare, self._reader.sentence
        self.forms, self.closest_form = self._inflection.forms, self._inflection.closest_form
        self.swap = Fitter(self._reader, self._inflection, self._conjugation).swap

    def stem(self, word: str) -> str:
        return stem(word)

    def is_fixed(self, word: str) -> bool:
        return words.is_fixed(word.lower())

    def rebuildings(self, sentence: Sentence) -> list[Change]:
        lm, phrased = self._lm, with_phrases(sentence, self._conjugation)
        inflection, conjugation = self._inflection, self._conjugation
        of_statements = chain(
            subject_first(phrased, lm),
            fronted(phrased, lm),
            with_or_without_es(phrased),
            rebuilt_clauses(phrased, lm),
            other_equations(phrased, inflection),
            passives(phrased, inflection, conjugation),
            other_instructions(phrased, conjugation),
        )
        found = [
            *outside_questions(phrased, of_statements),
            *other_links(phrased, self._reader),
            *other_pairs(phrased, lm),
            *other_attributes(phrased, inflection, conjugation),
            *other_tenses(phrased, conjugation),
            *other_modals(phrased, inflection, conjugation),
        ]
        found = [each for each in found if _keeps_stand_ins(sentence, each)]
        for each in found:
            each.evidence["capitals guessed"] = not sentence.has_capitals
        return found + self._rebuilder.swaps(sentence)

    def has_a_shape(self, phrase: str) -> bool:
        tags = "".join(closed_tag(word) or "?" for word in phrase.lower().split(" "))
        return phrase.lower() in words.ADVERBIALS or _ANY_SHAPE.fullmatch(tags) is not None

    def may_swap(self, old: str, new: str, is_written: bool = False) -> bool:
        one, other = old.lower().split(" "), new.lower().split(" ")
        if list(filter(words.states_a_fact, one)) != list(filter(words.states_a_fact, other)):
            return False
        if len(one) == len(other) == 1:
            tags = {closed_tag(word) or "R" for word in (*one, *other)}
            if "P" in tags:
                return {*one, *other} <= words.GENITIVE_PREPOSITIONS
            if len({words.preposition_in(word) for word in (*one, *other)} - {None}) > 1:
                return False
            is_alike = tags <= {"R", "r", "K"} or tags == {"U"}
            is_letter = min(len(one[0]), len(other[0])) == 1
            is_free = not is_letter and words.LOGICAL_WORDS.isdisjoint([*one, *other])
            return is_alike and is_free and not differ_in_meaning(*one, *other)
        if is_written:
            pronouns = (
                [w for w in side if closed_tag(w) in ("S", "O", "V")] for side in (one, other)
            )
            return next(pronouns) == next(pronouns)
        only_adds = set(map(stem, one)) <= set(map(stem, other))
        only_drops = set(map(stem, one)) >= set(map(stem, other))
        changed = [word for word in set(one) ^ set(other) if not words.is_function_word(word)]
        shape = self._shape(old, new)
        if shape == "prepositional phrase" and one[-1] != other[-1]:
            return False
        return bool(changed) and not (only_adds or only_drops) and shape is not None

    def _shape(self, old: str, new: str) -> str | None:
        tags = [
            "R"
            if phrase.lower() in words.ADVERBIALS
            else "".join(map(self._reader.tag, phrase.split()))
            for phrase in (old, new)
        ]
        return next(
            (name for name, each in _SHAPES.items() if all(map(each.fullmatch, tags))), None
        )

    def compare(self, pairs: Sequence[Pair]) -> list[Evidence]:
        orders = [
            (one.split(" ")[-1], other.split(" ")[0])
            for pair in pairs
            for one, other in (pair, pair[::-1])
        ]
        adjacency = self._lm.attraction(orders).reshape(-1, 2).max(axis=1).tolist()
        # People join opposites and kindred things with `und` or `oder`, but hardly synonyms.
        joined = [(one, link, other) for one, other in orders for link in ("und", "oder")]
        of_all_three = self._lm.attraction(joined)
        over_chance = of_all_three + self._lm.attraction([each[1:] for each in joined])
        is_common = (of_all_three > 0) & (over_chance > _COORDINATED_FROM)
        coordination = is_common.reshape(-1, 4).mean(axis=1).tolist()
        return [
            self._likeness(*pair) | {"adjacent": adjacent, "coordinated": coordinated}
            for pair, adjacent, coordinated in zip(pairs, adjacency, coordination, strict=True)
        ]

    def _likeness(self, old: str, new: str) -> Evidence:
        """Return how alike two words are used and spelt."""
        if " " in old + new:
            return {self._shape(old, new) or "other phrase": 1}
        one, other = self._tagger[old], self._tagger[new]
        overlap = 2 * np.sqrt(one.company * other.company)  # Each side of a profile sums to a half.
        trust = min(one.evidence, other.evidence, _FULL_EVIDENCE) / _FULL_EVIDENCE
        old_frequency, new_frequency = (max(each.frequency, _RAREST) for each in (one, other))
        keeps_gender = self._inflection.gender(old) == self._inflection.gender(new)
        old_stem, new_stem = stem(old.lower()), stem(new.lower())
        return {
            "unlike before": trust * float(1 - overlap[: len(NEIGHBOURS)].sum()) * keeps_gender,
            "unlike after": trust * float(1 - overlap[len(NEIGHBOURS) :].sum()),
            "other word class": self._reader.tag(old) != self._reader.tag(new),
            "little seen": 1 - trust,
            "rarer": max(old_frequency - new_frequency, 0),
            "commoner": max(new_frequency - old_frequency, 0),
            "name": float(max(each.forms[FORM_NUMBER["name"]] for each in (one, other))),
            "drops a part": new_stem in old_stem,
            "adds a part": old_stem in new_stem,
            "same root": old_stem[-4:] == new_stem[-4:],
        }


def _keeps_stand_ins(sentence: Sentence, change: Change) -> bool:
    """Return whether placeholders keep their order, by which a program fills them."""
    places = [
        (at, part.words)
        for part in change.parts
        for at in range(part.start, part.end)
        if sentence.lower[at].startswith(STAND_INS)
    ]
    return all(new is None for _, new in places) and places == sorted(places)
