"""An edit is written into a draft. New words get capitals and spaces, and others keep theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from moses_ext.languages import language
from moses_ext.text.detokenise import spaces_before
from moses_ext.text.escapes import unescape
from moses_ext.text.preparation import Preparation
from moses_ext.text.recase import Recaser
from moses_ext.translating.drafts.editor import Change, Prepared
from moses_ext.translating.drafts.options import Option
from moses_ext.translating.drafts.words import Word

_CONTEXT = 2  # The recaser sees this many words on each side of an edit.
_OPENING_MARKS = frozenset(".!?:")


def _starts_sentence(words: Sequence[Word], place: int) -> bool:
    """Return whether the word at a place may have its capital only for coming first."""
    letters = [n for n in range(place) if any(map(str.isalpha, words[n].text))]
    return not letters or any(word.text in _OPENING_MARKS for word in words[letters[-1] : place])


class EditWriter:
    """A writer holds what one system knows of capitals. Threads may share it."""

    def __init__(self, preparation: Preparation, forms: Mapping[str, str]) -> None:
        self._forms = forms
        self._language = language(preparation.target.language)
        self._source_language = language(preparation.source.language)
        self._recaser = None
        if preparation.target.case == "lowercase":
            self._recaser = Recaser(self._language.code, preparation.recaser)

    def edited(self, sentence: Prepared, changes: Sequence[Change]) -> list[Word]:
        """Return the sentence's first draft with these changes, which are in their order."""
        draft, done = sentence.words, 0
        words: list[Word] = []
        changed: set[int] = set()  # The words before which the gap must be decided anew.
        for edit in (edit for change in changes for edit in change.edits):
            words += draft[done : edit.begin]
            new = self._new_words(sentence, edit)
            changed.update(range(len(words), len(words) + len(new) + 1))
            words += new
            done = edit.end
        words += draft[done:]
        spaced = spaces_before([word.text for word in words], self._language)
        neighbours = {(a.text, b.text): b.gap for a, b in pairwise(draft)}
        for place in sorted(changed.intersection(range(1, len(words)))):
            usual = " " if spaced[place] else ""
            gap = neighbours.get((words[place - 1].text, words[place].text), usual)
            words[place] = replace(words[place], gap=gap)
        return words

    def _new_words(self, sentence: Prepared, edit: Option) -> list[Word]:
        draft = sentence.words
        old = list(draft[edit.begin : edit.end])
        is_start = _starts_sentence(draft, edit.begin) and old[0].text[:1].isupper()
        texts = self._cased(sentence, edit)
        sources = tuple(sorted({n for word in old if not word.is_fixed for n in word.sources}))
        words = []
        for token, text in zip(edit.tokens, texts, strict=True):
            kept = next((word for word in old if word.token == token), None)
            if kept is None:
                words.append(Word(token, text, " ", sources, is_new=True))
                continue
            has_moved_in = is_start and words and kept is draft[edit.begin] and not kept.is_fixed
            words.append(replace(kept, text=text) if has_moved_in else kept)
            old.remove(kept)
        if is_start and not words[0].is_fixed:
            words[0] = replace(words[0], text=words[0].text[:1].upper() + words[0].text[1:])
        return words

    def _cased(self, sentence: Prepared, edit: Option) -> list[str]:
        """Return an edit's words as they are written inside a sentence."""
        plain = list(map(unescape, edit.tokens))
        if self._recaser is None:
            return plain
        source, draft = sentence.request.sentence, sentence.words
        known = {token: self._forms[token] for token in edit.tokens if token in self._forms}
        known |= {word.lower(): word for word in source.written if word[1:] != word[1:].lower()}
        for words in reversed(sentence.drafts):
            known |= {
                w.token: w.text for n, w in enumerate(words) if not _starts_sentence(words, n)
            }
        if not self._source_language.second_person.isdisjoint(map(str.lower, source.written)):
            known |= {word: word.capitalize() for word in self._language.polite_pronouns}
        if all(token in known for token in edit.tokens):
            return [known[token] for token in edit.tokens]
        before = [word.token for word in draft[max(0, edit.begin - _CONTEXT) : edit.begin]]
        after = [word.token for word in draft[edit.end : edit.end + _CONTEXT]]
        recased = self._recaser([*before, *edit.tokens, *after])[len(before) :]
        return [
            known.get(token, unescape(text))
            for token, text in zip(edit.tokens, recased, strict=False)
        ]
