"""A swap replaces one word or phrase of a sentence, and has a chance of being right."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from moses_ext.paraphrase.evidence import Evidence, Pair, Synonyms
from moses_ext.paraphrase.german import words
from moses_ext.paraphrase.german.fixed_places import is_protected
from moses_ext.paraphrase.german.forms import FORMS, Form, shares
from moses_ext.paraphrase.german.grammar import Grammar
from moses_ext.paraphrase.german.noun_phrases import GENDERS
from moses_ext.paraphrase.german.opposites import stem
from moses_ext.paraphrase.german.reading import Sentence
from moses_ext.paraphrase.language_model import Floats, LanguageModel
from moses_ext.paraphrase.raw_text import starts_sentence
from moses_ext.paraphrase.senses import Senses

_LEAST_AGREEMENT = 0.5
_GREATEST_LM_CHANGE = 4.0  # In log10.
_IDIOM_FROM = 2.5  # In log10: two words stand together 300 times as often as chance has it.
_REACH = 5  # No model that KenLM loads here looks further back.


class Proposal(NamedTuple):
    """A proposal is a vetted entry of the lexicon, at the tokens from `start` up to `end`."""

    start: int
    end: int
    pair: Pair
    evidence: Evidence


class Swap(NamedTuple):
    """The `words` replace the tokens from `start` up to `end`."""

    start: int
    end: int
    words: Sequence[str]
    nouns: frozenset[str]  # Those of the words that are written with a capital.
    evidence: Evidence


def applied(tokens: Sequence[str], swaps: Iterable[Swap]) -> list[str]:
    """Return the tokens after some swaps that do not overlap."""
    changed = list(tokens)
    for swap in sorted(swaps, key=lambda swap: -swap.start):
        changed[swap.start : swap.end] = swap.words
    return changed


def _loss(old: float, new: float) -> float:
    """Return how much less likely the new word is than the old one, in log10 and within limits."""
    return min(math.log10(old / new), _GREATEST_LM_CHANGE) if old > new > 0 else 0


class SwapFinder:
    """The finder checks proposals against their sentence, and gathers the evidence there."""

    def __init__(self, synonyms: Synonyms, grammar: Grammar, lm: LanguageModel) -> None:
        self._synonyms, self._grammar, self._lm = synonyms, grammar, lm

    def swaps(self, sentence: Sentence, proposals: Sequence[Proposal]) -> list[Swap]:
        """Return the proposals that grammar allows, each with all its evidence."""
        places = {(start, end) for start, end, _, _ in proposals}
        contexts = {
            place: self._grammar.reader.context(sentence, *place)
            for place in places
            if not is_protected(sentence, *place)
        }
        stems = [stem(token) for token in sentence.lower]
        senses = Senses(self._synonyms, self._lm, sentence.tokens)
        swaps = []
        for proposal in proposals:
            start, end, (_, new), _ = proposal
            is_there_already = stem(new.lower()) in stems and not words.is_function_word(new)
            if (start, end) not in contexts or is_there_already:
                continue
            if swap := self._swap(sentence, proposal, contexts[start, end]):
                swap.evidence.update(senses.evidence(start, end, new))
                swap.evidence["repeated"] = stems.count(stems[start]) > 1
                swaps.append(swap)
        self._add_fluency(sentence, swaps)
        return swaps

    def _swap(self, sentence: Sentence, proposal: Proposal, context: Floats) -> Swap | None:
        """Return the swap for a proposal, unless grammar forbids it."""
        start, end, (old, new), evidence = proposal
        of_old, of_new = (self._grammar.reader.forms(each) * context for each in (old, new))
        form = FORMS[int(of_old.argmax())]
        fit = self._grammar.fit(sentence, start, end, new, shares(of_old))
        if fit.agreement < _LEAST_AGREEMENT or self._is_name(sentence, proposal, form):
            return None
        evidence = evidence | self._of_the_place(sentence, proposal, form)
        if not (fit.leading or fit.end or " " in old + new):
            evidence["tag model loss"] = _loss(of_old.sum(), of_new.sum())
        evidence["disagreement"] = 1 - fit.agreement
        evidence["inflected"] = bool(fit.leading)
        evidence["separable"] = fit.end is not None
        new_words = [*fit.leading, *new.split(" "), *fit.trailing]
        nouns = self._nouns(new, form, bool(evidence["known"]))
        return Swap(fit.start, fit.end or end, new_words, nouns, evidence)

    def _nouns(self, new: str, form: Form, is_known: bool) -> frozenset[str]:
        if " " not in new:
            return frozenset([new] if form.kind == "noun" else [])
        is_a = self._grammar.reader.is_a
        return frozenset(
            word
            for word in new.split()
            if word in words.NOUNS_IN_PHRASES or (not is_known and is_a(word, "noun"))
        )

    def _is_name(self, sentence: Sentence, proposal: Proposal, form: Form) -> bool:
        """Return whether capitals show that the word is a name, or a part of one."""
        start, written = proposal.start, sentence.written
        if written is None or not written[start][0].isupper() or starts_sentence(written, start):
            return False
        follows_capital = written[start - 1][0].isupper() and not starts_sentence(
            written, start - 1
        )
        return form.kind != "noun" or (follows_capital and not proposal.evidence["known"])

    def _of_the_place(self, sentence: Sentence, proposal: Proposal, form: Form) -> Evidence:
        start, end, pair, _ = proposal
        reader, before = self._grammar.reader, sentence.at(start - 1)
        line = f" {' '.join(sentence.tokens)} "
        contexts = self._synonyms.contexts.get(pair, ())
        found: Evidence = {
            form.kind: 1,
            "entry for the context": any(f" {context} " in line for context in contexts),
        }
        is_guess = self._synonyms.is_learnt and not proposal.evidence["known"]
        if form.kind == "noun":
            has_article = before in words.DETERMINERS or before in words.CONTRACTIONS
            is_led = has_article or reader.is_adjective(before)
            found["noun from the lexicon"] = is_guess
            found["bare noun"] = form.name in GENDERS and not is_led
            found["beside a name"] = not is_led and reader.may_be_noun(sentence, start - 1)
        if form.kind in ("finite", "infinitive", "participle"):
            found["reflexive"] = "sich" in (*sentence.clause_before(start), sentence.at(end))
            found["verb from the lexicon"] = not proposal.evidence["known"]
        if form.kind == "finite" and not proposal.evidence["known"]:
            found["needs a particle"] = max(map(self._grammar.particle_share, pair))
        return found

    def _add_fluency(self, sentence: Sentence, swaps: list[Swap]) -> None:
        """Add how well the old and the new words go with their neighbours."""
        tokens = ["<s>", *sentence.tokens, "</s>"]
        windows, ngrams = [], []
        for swap in swaps:
            before = tokens[max(swap.start + 1 - _REACH, 0) : swap.start + 1]
            after = tokens[swap.end + 1 : swap.end + 1 + _REACH]
            for middle in (sentence.tokens[swap.start : swap.end], swap.words):
                windows.append(" ".join([*before, *middle, *after]))
                ngrams += [(before[-1], middle[0]), (middle[-1], after[0])]
        scores = self._lm.sentence_scores(windows).reshape(-1, 2).tolist()
        ties = self._lm.attraction(ngrams).reshape(-1, 4).tolist()
        for swap, (old, new), (old_left, old_right, new_left, new_right) in zip(
            swaps, scores, ties, strict=True
        ):
            change = max(-_GREATEST_LM_CHANGE, min(new - old, _GREATEST_LM_CHANGE))
            swap.evidence.update(
                {
                    "more fluent": max(change, 0),
                    "less fluent": max(-change, 0),
                    "broken tie before": max(old_left - new_left, 0),
                    "broken tie after": max(old_right - new_right, 0),
                    "broken idiom": (old_left > _IDIOM_FROM and new_left == 0)
                    or (old_right > _IDIOM_FROM and new_right == 0),
                    "seen before": new_left > 0,
                    "seen after": new_right > 0,
                }
            )
