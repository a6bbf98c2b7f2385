"""Each change that the editor proposes is judged by itself, and made only if it is likely right.

The editor is tuned for BLEU, to which a wrong word in the place of another wrong one costs nothing.
A reader minds. So a second model estimates the chance that the domain's translator would write
exactly the new words. The draft's own model is heard too. It does not know the domain's terms, but
it knows grammar, and there it has a veto.
"""

from collections.abc import Container, Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

from moses_ext.translating.drafts.agreement import noun_fits
from moses_ext.translating.drafts.editor import Change, Prepared
from moses_ext.translating.drafts.engine import Drafter
from moses_ext.translating.drafts.options import SCORE_NAMES, Evidence, Knowledge
from moses_ext.translating.drafts.words import SHORT_WORD, Word, for_engine

LEAST_LOG_ODDS = 0.0

_LONGEST_ENDING = 2
_MOST_DIFFERENCE = 20.0
_MOST_DAMAGE = 2.0  # To the log probability of all but the terms.
_MOST_SURPRISE = 5.0  # At a term that is spelled otherwise, unless it was learned from such drafts.


class Opinion(NamedTuple):
    """These are log probabilities under the draft's model."""

    old_terms: float = 0.0
    new_terms: float = 0.0
    inside: float = 0.0  # How that of the change's other words changes.
    after: float = 0.0  # And that of the words up to the next change.


class Judged(NamedTuple):
    """This is a change with all that speaks for and against it."""

    change: Change
    opinion: Opinion

    @property
    def features(self) -> list[float]:
        """The values that the weights of `is_accepted` apply to."""
        heard = (max(-_MOST_DIFFERENCE, min(_MOST_DIFFERENCE, value)) for value in self.opinion)
        return [1.0, *self.change.evidence, *heard]

    def is_accepted(self, weights: Sequence[float]) -> bool:
        """Return whether the change is likely enough to be right."""
        return sum(w * x for w, x in zip(weights, self.features, strict=True)) > LEAST_LOG_ODDS


def _by_token(words: Sequence[Word], scores: Sequence[float]) -> list[float]:
    """Give the score of each word between spaces to its longest token. The end's comes last."""
    groups: list[list[int]] = []
    for place, word in enumerate(words):
        if word.gap or not groups:
            groups.append([])
        groups[-1].append(place)
    found = [0.0] * len(words)
    for group, score in zip(groups, scores, strict=False):
        found[max(group, key=lambda place: len(words[place].text))] = score
    return [*found, scores[-1]]


def _is_form_of(one: str, other: str, vocabulary: Container[str]) -> bool:
    """Return whether two words differ at most in their endings, and neither is a slip."""
    stem = len(commonprefix([one, other]))  # noqa: RUF071, RUF100
    is_inflected = max(len(one), len(other)) - stem <= _LONGEST_ENDING
    return one == other or (is_inflected and one in vocabulary and other in vocabulary)


def _split(
    tokens: Sequence[str],
    scores: Sequence[float],
    others: Sequence[str],
    vocabulary: Container[str],
) -> tuple[float, float]:
    """Return the score of the terms, which are long and not among the others, and of the rest."""
    terms = sum(
        score
        for token, score in zip(tokens, scores, strict=True)
        if len(token) > SHORT_WORD and not any(_is_form_of(token, o, vocabulary) for o in others)
    )
    return terms, sum(scores) - terms


class _Version(NamedTuple):
    words: Sequence[Word]
    scores: Sequence[float]  # Of each word, and of the end.

    @property
    def tokens(self) -> list[str]:
        return [word.token for word in self.words]


def _not_vetoed(
    changes: Sequence[Change], old: _Version, new: _Version, knowledge: Knowledge
) -> Iterator[Judged]:
    clues, draft, edited, shift = knowledge.clues, old.tokens, new.tokens, 0
    limits = [*(change.span.begin for change in changes[1:]), len(old.scores)]
    for change, limit in zip(changes, limits, strict=True):
        begin, end = change.span
        before, after = draft[begin:end], change.applied_to(draft)
        places = range(begin + shift, begin + shift + len(after))
        shift += len(after) - len(before)
        old_terms, old_rest = _split(before, old.scores[begin:end], after, clues.vocabulary)
        new_terms, new_rest = _split(
            after, [new.scores[n] for n in places], before, clues.vocabulary
        )
        following = sum(
            new.scores[place + shift] - old.scores[place] for place in range(end, limit)
        )
        # A mark that comes or goes right after a word is scored with that word.
        if begin > 0 and not (old.words[begin].gap and new.words[places[0]].gap):
            new_rest += new.scores[places[0] - 1] - old.scores[begin - 1]
        opinion = Opinion(old_terms, new_terms, new_rest - old_rest, following)
        nouns = (n for n in places if new.words[n].is_new and new.words[n].text[:1].isupper())
        agrees = all(noun_fits(edited, n, before, clues.cues, knowledge.language) for n in nouns)
        evidence = Evidence(*change.evidence[: len(SCORE_NAMES)])
        is_expected = (
            evidence.respelled
            or evidence.learned
            or evidence.remembered
            or old_terms - new_terms < _MOST_SURPRISE
        )
        is_harmless = is_expected and opinion.inside + opinion.after > -_MOST_DAMAGE
        # A model that has left a word untranslated is no judge of its translation.
        was_untranslated = evidence.copies_dropped == evidence.invented_dropped == len(before)
        if agrees and (is_harmless or was_untranslated):
            yield Judged(change, opinion)


def judged(
    sentences: Sequence[Prepared],
    changes: Sequence[Sequence[Change]],
    edited: Sequence[Sequence[Word]],
    drafter: Drafter | None,
    knowledge: Knowledge,
) -> list[list[Judged]]:
    """Return each sentence's changes that are not vetoed. `edited` has all changes made."""
    pairs = [
        (sentence.request.text, for_engine(words, sentence.request))
        for sentence, own, new in zip(sentences, changes, edited, strict=True)
        if own
        for words in (sentence.words, new)
    ]
    scores = iter((drafter.word_scores(pairs) if drafter and pairs else None) or ())

    def version(words: Sequence[Word]) -> _Version:
        return _Version(words, _by_token(words, next(scores, [0.0])))

    return [
        list(_not_vetoed(own, version(sentence.words), version(new), knowledge)) if own else []
        for sentence, own, new in zip(sentences, changes, edited, strict=True)
    ]
