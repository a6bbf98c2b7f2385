"""Language codes, which match loosely: `de`, `DE`, `de-DE`, `de_AT` and `deu` are all German."""

import re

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


def primary_language(code: str) -> str:
    """The language without region or script, by its two-letter code where we know one."""
    primary = re.split(r"[-_.@]", code.strip().lower(), maxsplit=1)[0]
    return _CODES.get(primary, primary)


def checked_language(code: str) -> str:
    """`primary_language` for a code that the user gave."""
    primary = primary_language(code)
    if not re.fullmatch("[a-z]{2,3}", primary):
        raise InputError(f"'{code}' is not a language code; use one such as de, en or fr")
    return primary
