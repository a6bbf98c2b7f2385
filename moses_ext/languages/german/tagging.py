"""This tagger searches the hidden Markov models of HanTa (Wartena 2019) for parts of speech.

HanTa's own search tries every tag at every place, and takes as long as decoding. This one follows
only the tags that a word or a morpheme can have, and guesses at a stem only for a word that
it cannot put together from known morphemes.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

# A state is the last two tags. They are HanTa's numbers, and a negative one ends a word.
State = tuple[int, int]
Key = TypeVar("Key")

_START: State = (0, 1)
_SENTENCE_END = 2
_UNSEEN_TRANSITION = -30.0
# Paths and tags that fall this far behind the best one's log probability are dropped.
_BEAM = 6.0
_CACHED_WORDS = 50_000


class Tagger:
    """A tagger gives the tags of the STTS, such as NN or ADJ(A). Threads may share it."""

    def __init__(self) -> None:
        from HanTa.HanoverTagger import HanoverTagger  # type: ignore[import-untyped]

        class Tables(HanoverTagger):  # type: ignore[misc]
            def reachable(self) -> None:
                """Skip a slow preparation that only HanTa's own search needs."""
                self.reachability: dict[int, frozenset[int]] = {}

        # Given a bare name, HanTa would unpickle a file of that name in the current folder.
        self._model = Tables(str(files("HanTa") / "morphmodel_ger.pgz"))
        self._morphemes = frozenset[str]().union(*self._model.LP_m_t.values())
        self._known_readings = cache(self._listed_readings)
        self._open_tags = [t for t in self._model.LP_trans[_START] if t in self._model.LP_hapax_t]
        self._tags_of = lru_cache(_CACHED_WORDS)(self._likely_tags)

    def __call__(self, words: Sequence[str]) -> list[str]:
        """Return the likeliest tags of a lowercased sentence, by Viterbi's algorithm."""
        transitions = self._model.LP_trans_word
        paths: dict[State, tuple[float, tuple[int, ...]]] = {_START: (0.0, ())}
        for likely_tags in map(self._tags_of, words):
            floor = max(paths.values())[0] - _BEAM
            longer: dict[State, tuple[float, tuple[int, ...]]] = {}
            for state, (score, tags) in paths.items():
                if score < floor:
                    continue
                following = transitions[state]
                for tag, emission in likely_tags:
                    total = score + emission + following.get(tag, _UNSEEN_TRANSITION)
                    after = state[1], tag
                    if after not in longer or total > longer[after][0]:
                        longer[after] = total, (*tags, tag)
            paths = longer
        _, best = max(
            (score + transitions[state].get(_SENTENCE_END, _UNSEEN_TRANSITION), tags)
            for state, (score, tags) in paths.items()
        )
        return [self._model.int2tag[tag] for tag in best]

    def _likely_tags(self, word: str) -> list[tuple[int, float]]:
        """Return each tag that the word may well have, with log p(word | tag)."""
        word = self._model.normalize(word)
        joint = (
            dict(self._model.cache.get(word, ()))
            or self._analysed(word, guesses_stem=False)
            or self._analysed(word, guesses_stem=True)
            or {self._model.tag2int["FM"]: 0.0}
        )
        return _best_of({tag: joint[tag] - self._model.LP_wtag[tag] for tag in joint})

    def _analysed(self, word: str, guesses_stem: bool) -> dict[int, float]:
        """Return log p(word, tag) for each tag, by the word's likeliest morphemes."""
        # Each row has the scores of the states after so many letters.
        rows: list[dict[State, float]] = [{_START: 0.0}, *({} for _ in word)]
        for begin, row in enumerate(rows[:-1]):
            readings = self._readings(word, begin, guesses_stem) if row else []
            for state, score in _best_of(row) if readings else ():
                following = self._model.LP_trans.get(state, {})
                for end, tag, emission in readings:
                    if tag not in following:
                        continue
                    total = score + following[tag] + emission
                    if total > rows[end].get((state[1], tag), -math.inf):
                        rows[end][state[1], tag] = total
        tags: dict[int, float] = {}
        for state, score in rows[-1].items():
            for ending, transition in self._model.LP_trans_final.get(state, ()):
                tags[-ending] = max(tags.get(-ending, -math.inf), score + transition)
        return tags

    def _readings(self, word: str, begin: int, guesses_stem: bool) -> list[tuple[int, int, float]]:
        """Return each morpheme that can begin there: its end, its tag and log p(morpheme | tag)."""
        readings = []
        for end in range(begin + 1, len(word) + 1):
            morpheme = word[begin:end]
            if morpheme in self._morphemes:
                readings += [(end, *reading) for reading in self._known_readings(morpheme)]
            if guesses_stem and begin == 0:
                for tag in self._open_tags:
                    readings.append((end, tag, self._model.lp_m_t(morpheme, tag, len(word), False)))
        return readings

    def _listed_readings(self, morpheme: str) -> list[tuple[int, float]]:
        lists = self._model.LP_m_t.items()
        return [(tag, listed[morpheme]) for tag, listed in lists if morpheme in listed]


def _best_of(scores: dict[Key, float]) -> list[tuple[Key, float]]:
    floor = max(scores.values(), default=0) - _BEAM
    return [(key, score) for key, score in scores.items() if score >= floor]


tagger = cache(Tagger)
