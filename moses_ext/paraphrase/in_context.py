"""This module gathers what a sentence and the language model say of each change."""

import math
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from moses_ext.languages.grammar import Change, Sentence
from moses_ext.paraphrase.combining import EDITS, applied, words_of
from moses_ext.paraphrase.language_model import LanguageModel

_GREATEST_CHANGE = 4.0  # In log10.
_IDIOM_FROM = 2.5  # In log10: two words stand together 300 times as often as chance has it.
_REACH = 3  # This many tokens on either side of a change are scored with it.


def add_fluency(
    lm: LanguageModel, sentence: Sentence, changes: Sequence[Change], lowercase: bool
) -> None:
    """Add to each change's evidence how well its old and new words go with their neighbours."""
    tokens = ["<s>", *sentence.tokens, "</s>"]
    windows, ngrams = [], []
    for change in changes:
        if change.is_of_clause:
            start, end, parts = 0, len(sentence.tokens), applied(sentence, [change])
        else:
            start, end, parts = *change.parts[0][:2], [change.parts[0]]
        new = words_of(parts, sentence.tokens)
        edits = Levenshtein.distance(sentence.lower[start:end], [word.lower() for word in new])
        change.evidence[EDITS] = math.log1p(edits)
        before, after = tokens[max(start + 1 - _REACH, 0) : start + 1], tokens[end + 1 :][:_REACH]
        for middle in (sentence.tokens[start:end], [w.lower() for w in new] if lowercase else new):
            windows.append(" ".join([*before, *middle, *after]))
            ngrams += [(before[-1], middle[0]), (middle[-1], after[0])]
    scores = lm.sentence_scores(windows).reshape(-1, 2).tolist()
    ties = lm.attraction(ngrams).reshape(-1, 4).tolist()
    for change, (old, new_score), found in zip(changes, scores, ties, strict=True):
        old_left, old_right, new_left, new_right = found
        gain = max(-_GREATEST_CHANGE, min(new_score - old, _GREATEST_CHANGE))
        if change.is_of_clause:
            change.evidence["order less fluent"] = max(-gain, 0)
            change.evidence["order more fluent"] = max(gain, 0)
            continue
        change.evidence.update(
            {
                "more fluent": max(gain, 0),
                "less fluent": max(-gain, 0),
                "broken idiom": (old_left > _IDIOM_FROM and new_left == 0)
                or (old_right > _IDIOM_FROM and new_right == 0),
                "seen before": new_left > 0,
                "seen after": new_right > 0,
            }
        )
