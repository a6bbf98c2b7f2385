"""German has several constructions for one relation, such as a genitive, `von` and a compound."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from moses_ext.languages.german.fixed_places import is_protected
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import GENITIVE, noun_phrase
from moses_ext.languages.german.reading import KEPT_WORDS
from moses_ext.languages.grammar import Change, Ngrams, Part, Sentence

_WITH_VON = re.compile(r"(?<=N)(?:PD|C|P(?=A))A*N(?!N)")
_TWO_NOUNS = re.compile(r"N(?=[DP]N(?:[Vv.Rn]|$))")
_DEFINITE_NOUN = re.compile(r"(?<=[DCAP])N(?=[Vv.Rn,K]|$)")
_SHORTEST_PART = 4
_MODAL_PASSIVE = re.compile(r"(?<=[N#xD])V[DPCAN#Rrnx]*[vR]V(?=[.,]|$)")
_LETS_ITSELF = {"kann": "lässt", "können": "lassen", "konnte": "ließ", "konnten": "ließen"}
_AGENTS = frozenset(["von", "vom", "durch"])


class Rebuilder:
    """It offers only words and phrases that the language model has seen."""

    def __init__(self, inflection: Inflection, lm: Ngrams) -> None:
        self._inflection, self._lm = inflection, lm
        self._phrase_for = lru_cache(KEPT_WORDS)(self._find_phrase)

    def swaps(self, sentence: Sentence) -> list[Change]:
        """Return the swaps, each with the evidence for it."""
        found = [*self._genitives(sentence), *self._joined(sentence), *self._split(sentence)]
        found += self._without_passive(sentence)
        return [each for each in found if not is_protected(sentence, *each.parts[0][:2])]

    def _genitives(self, sentence: Sentence) -> Iterator[Change]:
        """`das Ende von dem Film` becomes `das Ende des Films`."""
        for found in _WITH_VON.finditer(sentence.tags):
            start, at = found.start(), found.end() - 1
            if sentence.lower[start] not in ("von", "vom"):
                continue
            phrase, noun = noun_phrase(sentence, at), sentence.tokens[at]
            gender = self._inflection.gender(noun) or "plural"
            if gender == "plural":
                new = noun[:-1] if self._inflection.is_dative_only(noun) else noun
            else:
                new = self._inflection.genitive(noun) or ""
            if phrase.determiner and phrase.cases(gender):
                leading = list(phrase._replace(is_contracted=False).declined(gender, GENITIVE))
            elif gender == "plural" and all(word.endswith("en") for word in phrase.adjectives):
                leading = [f"{word[:-1]}r" for word in phrase.adjectives]
            else:
                continue
            if new and leading and sentence.inner[phrase.start].islower():
                words = [*leading, (sentence.inner[at] + new[len(noun) :])[: len(new)]]
                follows_action = sentence.lower[start - 1].endswith(("ung", "ion", "me", "be"))
                evidence = {"genitive for von": 1.0, "follows an action": follows_action}
                evidence["may be the agent"] = sentence.tags[at + 1 : at + 2] == "v"
                yield Change([Part(start, at + 1, words)], evidence)

    def _joined(self, sentence: Sentence) -> Iterator[Change]:
        """`die Anpassung der Dosis` becomes `die Dosisanpassung`."""
        for found in _TWO_NOUNS.finditer(sentence.tags):
            at = found.start()
            head, link, other = sentence.lower[at : at + 3]
            if link not in ("der", "des", "von"):
                continue
            firsts = (other, f"{other}s", f"{other}n", re.sub("e?s$", "", other))
            spellings = (self._inflection.spelt(f"{first}{head}".capitalize()) for first in firsts)
            compound = max(spellings, key=self._lm.word_score)
            if self._lm.word_score(compound) > -np.inf:
                yield Change([Part(at, at + 3, [compound.capitalize()])], {"joins a compound": 1})

    def _split(self, sentence: Sentence) -> Iterator[Change]:
        """`die Dosisanpassung` becomes `die Anpassung der Dosis`."""
        for found in _DEFINITE_NOUN.finditer(sentence.tags):
            at = found.start()
            if phrase := self._phrase_for(sentence.lower[at]):
                is_action = phrase[0].endswith(("ung", "ion", "me", "be"))
                evidence = {"splits a compound": 1.0, "follows an action": is_action}
                yield Change([Part(at, at + 1, phrase)], evidence)

    def _find_phrase(self, compound: str) -> list[str] | None:
        spelt, phrases = self._inflection.spelt, []
        for cut in range(_SHORTEST_PART, len(compound) - _SHORTEST_PART + 1):
            first, head = compound[:cut].capitalize(), compound[cut:].capitalize()
            if self._lm.word_score(spelt(head)) > -np.inf:
                phrases += [[head, "der", noun] for noun in (first, first.removesuffix("s"))]
                phrases += [[head, "des", first + ending] for ending in ("", "s", "es")]
        gains = self._lm.attraction([list(map(spelt, phrase)) for phrase in phrases])
        return phrases[int(gains.argmax())] if gains.any() else None

    def _without_passive(self, sentence: Sentence) -> Iterator[Change]:
        """`kann nicht geöffnet werden` becomes `lässt sich nicht öffnen`."""
        for found in _MODAL_PASSIVE.finditer(sentence.tags):
            start, end = found.span()
            verb, clause = _LETS_ITSELF.get(sentence.lower[start]), sentence.lower[start:end]
            infinitive = self._inflection.infinitive(clause[-2])
            if verb and infinitive and clause[-1] == "werden" and _AGENTS.isdisjoint(clause):
                parts = [Part(start, start + 1, [verb, "sich"]), Part(end - 2, end, [infinitive])]
                yield Change(parts, {"avoids a passive": 1, "is denied": "n" in found[0]})
