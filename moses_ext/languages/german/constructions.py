"""German has several constructions for one relation, such as a genitive, `von` and a compound."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from moses_ext.languages.german.fixed_places import is_protected
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import GENITIVE, noun_phrase
from moses_ext.languages.german.reading import KEPT_WORDS
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_WITH_VON = re.compile(r"(?<=N)(?:PD|C|P(?=A))A*N(?!N)")
_TWO_NOUNS = re.compile(r"N(?=[DP]N(?:[Vv.Rn]|$))")
_DEFINITE_NOUN = re.compile(r"(?<=[DCAP])N(?=[Vv.Rrn,KPC]|$)")
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 24
_RAREST_PART = -6.0  # In log10.
_LEAST_DRAW = 0.7  # In log10: `des` follows a head five times as often as it does other words.
_LINK = re.compile("(?<!s)e?s$|(?<=e)n$|-$")
_TAKES_S = re.compile(".*(ung|ion|heit|keit|tät|schaft)")
_ACTIONS = ("ung", "ion", "me", "be")


class Rebuilder:
    """A language model shows the parts of a compound, and their forms."""

    def __init__(self, inflection: Inflection, lm: Ngrams) -> None:
        self._inflection, self._lm = inflection, lm
        self._phrase_for = lru_cache(KEPT_WORDS)(self._find_phrase)

    def swaps(self, sentence: Sentence) -> list[Change]:
        """Return the swaps, each with the evidence for it."""
        found = [*self._genitives(sentence), *self._joined(sentence), *self._split(sentence)]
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
                follows_action = sentence.lower[start - 1].endswith(_ACTIONS)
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
            is_seen = self._lm.word_score(compound) > -np.inf
            if not is_seen and _TAKES_S.fullmatch(other) and len(other + head) < _LONGEST_COMPOUND:
                compound = f"{other}s{head}"
            elif not is_seen:
                continue
            evidence = {"joins a compound": 1.0, "compound is unseen": not is_seen}
            yield Change([Part(at, at + 3, [compound.capitalize()])], evidence)

    def _split(self, sentence: Sentence) -> Iterator[Change]:
        """`die Dosisanpassung` becomes `die Anpassung der Dosis`."""
        for found in _DEFINITE_NOUN.finditer(sentence.tags):
            at = found.start()
            if phrase := self._phrase_for(sentence.lower[at]):
                evidence = phrase[1] | {"split after no article": sentence.tags[at - 1] not in "DC"}
                evidence["split after ein"] = sentence.lower[at - 1].startswith(("ein", "kein"))
                yield Change([Part(at, at + 1, phrase[0])], evidence)

    def _find_phrase(self, compound: str) -> tuple[list[str], Evidence] | None:
        """Return a compound as a head and a genitive, and what speaks for that anywhere."""
        spelt, score = self._inflection.spelt, self._lm.word_score
        cuts = range(_SHORTEST_PART, len(compound) - _SHORTEST_PART + 1)
        possible = [
            (spelt(first.capitalize()), head)
            for cut in cuts
            if score(head := spelt(compound[cut:].capitalize())) > _RAREST_PART
            for first in dict.fromkeys([re.sub(_LINK, "", compound[:cut]), compound[:cut]])
        ]
        for first, head in sorted(possible, key=lambda each: -sum(map(score, each)))[:2]:
            if score(first) <= _RAREST_PART or not (
                draws := self._lm.attraction([(head, "des")])[0]
            ):
                continue
            gender = self._inflection.gender(first)
            genitive = gender and self._inflection.genitive(first)
            if not genitive or not self._inflection.genders(head):
                continue
            article = "der" if gender == "feminine" else "des"
            seen = self._lm.attraction([(head, article, genitive)])[0]
            evidence = {
                "splits a compound": 1,
                "follows an action": head.endswith(_ACTIONS),
                "phrase is seen": seen > 0,
                "head draws a genitive": draws,
                "compound is common": max(score(spelt(compound.capitalize())) - _RAREST_PART, 0),
            }
            if seen > 0 or draws > _LEAST_DRAW:
                return [head.capitalize(), article, genitive.capitalize()], evidence
        return None
