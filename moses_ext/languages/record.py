"""A `Language` holds all that the program knows of one language. Only its code is required."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moses_ext.languages.grammar import Grammar, Ngrams

Words = frozenset[str]
_NONE: Words = frozenset()


def words(text: str) -> Words:
    """Return the words of a list that is written with white space between them."""
    return frozenset(text.split())


@dataclass(frozen=True, eq=False)
class Language:
    """Words are in lower case, unless a comment says otherwise."""

    code: str
    common_words: Words = _NONE  # They are enough to tell a PDF's language.

    # The ends of sentences. These words are cased, and have no final period.
    abbreviations: Words = _NONE  # They never end a sentence.
    final_abbreviations: Words = _NONE  # They end one only before an opener.
    abbreviated_endings: tuple[str, ...] = ()  # So does any word that ends in one of these.
    openers: Words = _NONE  # They have a capital only at the start of a sentence.
    openers_after_headings: Words = _NONE  # Those that not even a title capitalises.
    before_ordinals: Words = _NONE  # After these, a number with a period is an ordinal.
    after_ordinals: Words = _NONE  # And so it is before these.

    # Typography.
    quotes: str = "“”‘’"  # The outer marks, and then the inner ones.
    spaced_marks: Words = _NONE  # A no-break space stands between these and their word.
    spaces_signs: bool = False  # 5 %, 20 °C
    spaces_ellipsis: bool = False  # und so …
    currency_follows: bool = True  # 5 €
    elides: bool = False  # Tokens keep the apostrophe of "l'eau" on the first part.
    contracts: bool = False  # Tokens keep the apostrophe of "it's" on the second part.
    joins_paragraph_numbers: bool = False  # Article 81(1)
    inflects_after_colon: bool = False  # EU:n
    joins_compounds: bool = False  # "Haustür", where English has "front door" and "well-known".
    conjunctions: Words = _NONE  # Before these, a hyphen stands for a shared part of two words.

    # Capitals.
    capitalised_words: Words = _NONE
    # Where all nouns have a capital, this tells which words of a lowercased sentence are nouns.
    find_nouns: Callable[[Sequence[str]], list[bool]] | None = None
    polite_pronouns: Words = _NONE  # They have a capital where they address the reader.
    imperative_pronouns: Words = _NONE  # Those of them that an order adds: "Nehmen Sie".
    second_person: Words = _NONE  # These words address the reader.
    third_person: Words = _NONE
    impersonal: Words = _NONE  # These pronouns often stand for no person.

    # Inflection.
    endings: tuple[str, ...] = ()  # The usual ones, of any part of speech.
    # The forms that a term may have in the singular, or else in the plural. Not all need exist.
    term_forms: Callable[[str, bool], Sequence[str]] = lambda term, is_plural: ()
    # A frequent noun that takes the same articles as a term, if the term's ending tells them.
    noun_like: Callable[[str, bool], str | None] = lambda term, is_plural: None

    is_function_word: Callable[[str], bool] = lambda word: False
    phrase_starts: Words = _NONE  # Those of them that a noun may bring along, such as prepositions.
    determiners: Words = _NONE  # They show a noun's gender, number or case.
    agreeing_endings: tuple[str, ...] = ()  # So do these, on an adjective before it.
    # The forms that an article or an adjective may take when its noun changes.
    agreeing_forms: Callable[[str], Sequence[str]] = lambda word: ()

    # For a language that parts verbs from their subjects: a lowercased sentence's places, in the
    # order of one that does not.
    subject_verb_order: Callable[[Sequence[str]], list[int]] | None = None
    # For one that has its own spelling of Latin and Greek words: a word in about the usual one.
    latin_spelling: Callable[[str], str] | None = None

    negates: Callable[[str], bool] = lambda word: False

    # Paraphrasing. The method `best` works for a language that has a grammar.
    grammar: "Callable[[Ngrams], Grammar] | None" = None
    synonyms: Path | None = None  # A written lexicon.

    # Numbers. Each pattern matches one word, in any case.
    number_words: Mapping[str, str] = field(default_factory=dict)  # With their digits.
    ordinal_endings: Words = _NONE  # They follow digits: 1st.
    labels: re.Pattern[str] | None = None  # After such a word, 4.8 names something.
    after_versions: re.Pattern[str] | None = None  # It matches "or later".
    links_numbers: Words = _NONE  # 4.8 and 5.1
    before_times: Words = _NONE
    after_times: Words = _NONE
    units: re.Pattern[str] | None = None  # Those that are spelled out.
