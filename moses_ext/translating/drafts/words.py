"""A draft is held word by word, each with its own spelling, so that edits leave the rest alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from moses_ext.translating.drafts.repair import Request, with_names
from moses_ext.translating.raw.finish import Finished
from moses_ext.translating.raw.pieces import WORD, Layout, Link, Span
from moses_ext.translating.raw.source import SourceSentence, for_tokeniser, located

SHORT_WORD = 4  # A word with no more letters than this is mostly a function word.


@dataclass(frozen=True)
class Word:
    """A word is one token of a draft, or of an edit."""

    token: str  # As the system's target text has it.
    text: str  # As it is written, with WORD for a code.
    gap: str  # The white space before it.
    sources: tuple[int, ...] = ()  # The source tokens that it translates.
    code: int | None = None  # The source token whose code it is.
    is_fixed: bool = False  # No edit may touch it.
    is_new: bool = False


def words_of(text: str, code_places: Sequence[int], source: SourceSentence) -> list[Word]:
    """Return the words of a repaired draft, or of a term."""
    offsets = [offset for offset, character in enumerate(text) if character == WORD]
    codes = {
        offset: source.codes[place] for offset, place in zip(offsets, code_places, strict=True)
    }
    tokens = source.target_tokens(for_tokeniser(text))
    found = located(Layout(text, codes), tokens, source.target_tokens)
    places = dict(zip(sorted(found.codes), code_places, strict=True))
    return [
        Word(token, found.raw(Span(n, n + 1)), found.gap(n), code=places.get(n))
        for n, token in enumerate(found.tokens)
    ]


def with_case(words: Sequence[Word], case: Callable[[str], str]) -> list[Word]:
    """Give the tokens of a whole sentence the case that they would have in the system's text."""
    tokens = case(" ".join(word.token for word in words)).split(" ")
    return [
        word if word.token == token else replace(word, token=token)
        for word, token in zip(words, tokens, strict=True)
    ]


def text_of(words: Sequence[Word]) -> str:
    """Return the words as one text, with WORD for each code."""
    return "".join(word.gap + word.text for word in words).lstrip()


def for_engine(words: Sequence[Word], request: Request) -> str:
    """Return the words as the engine would have written them."""
    names = [request.names[word.code] for word in words if word.code is not None]
    return with_names(text_of(words), names)


def with_links(words: Sequence[Word], links: Sequence[tuple[int, int]]) -> list[Word]:
    """Return the words with their source tokens. A code has its own and no other."""
    of_codes = {word.code for word in words}
    return [
        replace(word, sources=tuple(i for i, j in links if j == place and i not in of_codes))
        if word.code is None
        else replace(word, sources=(word.code,))
        for place, word in enumerate(words)
    ]


@dataclass(frozen=True)
class Drafted:
    """This is a translation from a draft, with or without edits."""

    words: Sequence[Word]
    draft: Sequence[Word]  # The engine's best, repaired.
    score: float = 0.0

    def finished(self, source: SourceSentence) -> Finished:
        """Return it as a finished segment, with the codes of this very sentence."""
        text, skipped = text_of(self.words), len(self.words[0].gap)
        ends = accumulate(len(word.gap) + len(word.text) for word in self.words)
        spans = [
            Span(end - len(word.text), end).shifted(-skipped)
            for word, end in zip(self.words, ends, strict=True)
        ]
        layout, links = Layout(text), []
        for word, span in zip(self.words, spans, strict=True):
            if word.code is not None:
                layout.codes[span.begin + word.text.index(WORD)] = source.codes[word.code]
            links += [Link(source.spans[place], span) for place in word.sources]
        codes = [source.codes[word.code].text for word in self.draft if word.code is not None]
        draft = with_names(text_of(self.draft), codes)
        return Finished(layout, _phrases(links, source, len(text)), links, self.score, draft=draft)


def _phrases(links: Sequence[Link], source: SourceSentence, length: int) -> list[Link]:
    """Join the links into phrases that cover the translation without overlap."""
    phrases: list[Link] = []
    for link in links:
        if phrases and (link.target == phrases[-1].target or link.source == phrases[-1].source):
            last = phrases.pop()
            link = Link(
                *(
                    Span(min(a.begin, b.begin), max(a.end, b.end))
                    for a, b in zip(last, link, strict=True)
                )
            )
        phrases.append(link)
    return phrases or [Link(Span(0, len(source.text)), Span(0, length))]
