"""Numbers, negations, names, placeholders and the glossary's terms are fixed in a draft."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from moses_ext.languages.record import Language
from moses_ext.text.escapes import unescape
from moses_ext.translating.drafts.pivots import PivotTable
from moses_ext.translating.drafts.words import Word, words_of
from moses_ext.translating.raw.source import Forced, SourceSentence

_PAIRED_MARKS = frozenset("()[]{}\"'„“”‚‘’«»<>")
_ENDING_LENGTH = 2


@lru_cache(100_000)
def is_weighty(token: str, language: Language) -> bool:
    """Return whether no edit may add, drop or change a token, wherever it stands."""
    word = unescape(token).lower()
    is_number = any(map(str.isdigit, word)) or word in language.number_words
    is_sign = not any(map(str.isalpha, word)) and word not in ",.;:!?-–"
    return is_number or is_sign or word in _PAIRED_MARKS or language.negates(word)


def _names(source: SourceSentence, table: PivotTable, domain_words: Container[str]) -> set[str]:
    """Return the source's words that have a capital, and not just for starting a sentence."""
    names = set()
    for place, (token, word) in enumerate(zip(source.tokens, source.written, strict=True)):
        starts = place == 0 or not source.written[place - 1][-1:].isalnum()
        best, *others = [*islice(table.translations(token), 2)] or [token]
        is_respelled = token not in domain_words and any(each in domain_words for each in others)
        is_translated = best.lower() != token.lower() or is_respelled
        has_inner_capital = word[1:] != word[1:].lower()
        if has_inner_capital or (word[:1].isupper() and not (starts and is_translated)):
            names.add(word)
    return names


def with_fixed_words(
    words: Sequence[Word],
    source: SourceSentence,
    table: PivotTable,
    domain_words: Container[str],
    language: Language,
) -> list[Word]:
    """Mark the words that no edit may touch. A name is one that the engine has copied."""
    names = _names(source, table, domain_words)
    return [
        replace(word, is_fixed=True)
        if word.code is not None or word.text in names or is_weighty(word.token, language)
        else word
        for word in words
    ]


def _find(term: Sequence[Word], words: Sequence[Word]) -> int | None:
    """Return where a term stands already, perhaps with other endings, and not yet as a term."""

    def is_form(word: Word, wanted: Word) -> bool:
        stem, found = wanted.text.lower(), word.text.lower()
        return found.startswith(stem) and len(found) - len(stem) <= _ENDING_LENGTH

    for begin in range(len(words) - len(term) + 1):
        stretch = words[begin : begin + len(term)]
        if all(map(is_form, stretch, term)) and not any(word.is_new for word in stretch):
            return begin
    return None


def _with_term(words: list[Word], forced: Forced, source: SourceSentence) -> list[Word] | None:
    sources = tuple(range(*forced.tokens))
    forms = [words_of(choice.text, (), source) for choice in forced.choices]
    for form in forms:
        if (begin := _find(form, words)) is not None:
            end = begin + len(form)
            new = words[begin:end]
            break
    else:
        linked = [n for n, word in enumerate(words) if not set(word.sources).isdisjoint(sources)]
        if not linked:
            return None
        begin, end = linked[0], linked[-1] + 1
        has_other_words = any(set(word.sources) - set(sources) for word in words[begin:end])
        if has_other_words or any(word.is_new for word in words[begin:end]):
            return None
        first = replace(forms[0][0], gap=words[begin].gap)
        if begin == 0 and words[0].text[:1].isupper():
            first = replace(first, text=first.text[:1].upper() + first.text[1:])
        new = [first, *forms[0][1:]]
    new = [replace(word, sources=sources, is_fixed=True, is_new=True) for word in new]
    return [*words[:begin], *new, *words[end:]]


def with_terms(words: Sequence[Word], source: SourceSentence) -> list[Word] | None:
    """Put each glossary term where the draft translates it. None means that this is not clear."""
    found: list[Word] | None = list(words)
    for forced in source.forced:
        if forced.kind == "term" and found is not None:
            found = _with_term(found, forced, source)
    return found
