"""These functions inflect a German term: its adjectives, and the noun that they describe."""

import re
from itertools import product

# A term such as "rote Tür des Hauses" has adjectives, a noun, and a rest that never changes.
_PARTS = re.compile(r"((?:[a-zäöü]\S+e[mnrs]? )*)((?:[A-ZÄÖÜ\d]\S* )*[A-ZÄÖÜ\d]\S*)(.*)")
_ADJECTIVE_ENDING = re.compile(r"e[mnrs]?(?= )")
_LAST_STEM_VOWEL = re.compile(r"(?i)(au|[aou])(?=[^aeiouäöü]*(?:e[lnr])?$)")
_UMLAUTS = str.maketrans("aouAOU", "äöüÄÖÜ")
_FEMININE = re.compile(r"(?:ung|heit|keit|schaft|ion|ität|enz|anz|ik|ie|[^eé]e)$")
# Nouns in -e that are not feminine: "Gebäude", "Name", and people such as "Kunde" or "Biologe".
_NOT_FEMININE = re.compile(
    r"(?i)^ge|(?:name|ende|auge|kunde|loge|buchstabe|käse|ice|age|date|ode)$"
)
_NEUTER = re.compile(r"(?:[^aeiousr]chen|lein|ment|ium|ramm)$")
_MASCULINE = re.compile(r"(?:ling|ismus|ator)$")
_LATIN_PLURALS = {"um": ["en", "a"], "us": ["en"], "a": ["en"], "on": ["a"], "o": ["en"]}
ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")
_PARADIGMS: tuple[tuple[str, ...], ...] = (
    ("der", "die", "das", "des", "dem", "den"),
    ("ein", "eine", "einen", "einer", "eines", "einem"),
    ("im", "in der", "in den"),
    ("ins", "in die", "in den"),
    ("am", "an der", "an den"),
    ("vom", "von der", "von den"),
    ("beim", "bei der", "bei den"),
    ("zum", "zur", "zu den"),
)
DETERMINERS = frozenset(form for forms in _PARADIGMS for form in forms if " " not in form)
_INFLECTED = re.compile(r"(ihr|sein|mein|unser|\w{3,}?(?=e[mnrs]?$))(?:e[mnrs]?)?")


def agreeing_forms(word: str) -> list[str]:
    """Return the other forms of an article or an adjective. Not all of them need exist."""
    forms = next((paradigm for paradigm in _PARADIGMS if word in paradigm), ())
    if not forms and (found := _INFLECTED.fullmatch(word)):
        forms = tuple(found[1] + ending for ending in ADJECTIVE_ENDINGS)
    return [form for form in forms if form != word]


def _singulars(noun: str) -> list[str]:
    if _FEMININE.search(noun) and not _NOT_FEMININE.search(noun):
        return [noun]
    return [noun, f"{noun}s", f"{noun}es", f"{noun}ses"]


def _plurals(noun: str) -> list[str]:
    if noun.endswith("e"):
        return [f"{noun}n", f"{noun}s", *([noun] if noun.startswith("Ge") else [])]
    if _FEMININE.search(noun):
        return [f"{noun}en"]
    mutated = _LAST_STEM_VOWEL.sub(lambda it: it[0][0].translate(_UMLAUTS) + it[0][1:], noun)
    if noun.endswith(("er", "el", "en", "lein")):
        return [stem + ending for stem in (noun, mutated) for ending in ("", "n", "e")]
    plurals = [stem + ending for stem in (noun, mutated) for ending in ("e", "en", "er", "ern")]
    plurals += [noun + ending for ending in ("se", "sen", "nen", "ien")]
    for singular, endings in _LATIN_PLURALS.items():
        if noun.endswith(singular):
            plurals += [noun.removesuffix(singular) + ending for ending in endings]
    return [*plurals, f"{noun}s"]


def term_forms(term: str, is_plural: bool) -> list[str]:
    """Return the forms that a term may have in any case of one number."""
    if not (parts := _PARTS.fullmatch(term)):
        return []
    adjectives, noun, rest = parts.groups()
    inflected = [_ADJECTIVE_ENDING.sub(new, adjectives) for new in ADJECTIVE_ENDINGS]
    nouns = _plurals(noun) if is_plural else _singulars(noun)
    return list(dict.fromkeys(f"{a}{b}{rest}" for a, b in product([adjectives, *inflected], nouns)))


def noun_like(term: str, is_plural: bool) -> str | None:
    """Return a frequent noun of the term's number and gender. All plurals share their articles."""
    if " " in term or not term[:1].isupper():
        return None
    if is_plural:
        return "Fragen"
    if _FEMININE.search(term) and not _NOT_FEMININE.search(term):
        return "Frage"
    if _NEUTER.search(term):
        return "Problem"
    return "Bericht" if _MASCULINE.search(term) else None
