"""Language codes match loosely: `de`, `DE`, `de-DE`, `de_AT` and `deu` are all German."""

import re
from collections.abc import Collection
from functools import lru_cache

from moses_base.errors import InputError

_OTHER_NAMES = {
    "cs": "ces cze czech",
    "da": "dan danish",
    "de": "deu ger german deutsch",
    "en": "eng english",
    "es": "spa spanish",
    "fi": "fin finnish",
    "fr": "fra fre french",
    "it": "ita italian",
    "ja": "jpn japanese",
    "nl": "nld dut dutch",
    "pl": "pol polish",
    "pt": "por portuguese",
    "ru": "rus russian",
    "sv": "swe swedish",
    "zh": "zho chi chinese",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
_TAG = re.compile(r"[A-Za-z]+([-_]([A-Z]{2}|(?!id)[a-z]{2}|[A-Z][a-z]{3}|\d{3}))*")


@lru_cache(maxsize=1024)
def primary_language(code: str) -> str:
    """Return the language without region or script, by its two-letter code where we know one."""
    primary = re.split(r"[-_.@]", code.strip().lower(), maxsplit=1)[0]
    return _CODES.get(primary, primary)


def checked_language(code: str) -> str:
    """Return the primary language of a code that the user gave, or refuse the code."""
    primary = primary_language(code)
    if not re.fullmatch("[a-z]{2,3}", primary):
        raise InputError(f"'{code}' is not a language code; use one such as de, en or fr")
    return primary


def is_language(name: str) -> bool:
    """Return whether a column or field is named after a common language."""
    return primary_language(name) in _OTHER_NAMES and bool(_TAG.fullmatch(name.strip()))


def language_name(code: str) -> str | None:
    """Return the English name of a common language."""
    names = _OTHER_NAMES.get(primary_language(code), "").split()
    return next((name.capitalize() for name in names if len(name) > len("deu")), None)


def best_match(wanted: str, tags: Collection[str]) -> str | None:
    """Return the tag for the same language and region, or else the first for the same language."""
    if wanted in tags:
        return wanted
    same = [tag for tag in tags if primary_language(tag) == primary_language(wanted)]
    region = wanted.lower().replace("_", "-")
    exact = [tag for tag in same if tag.lower().replace("_", "-") == region]
    return next(iter(exact + same), None)
