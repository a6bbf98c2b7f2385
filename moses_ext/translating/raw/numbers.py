"""An amount takes the separators of the target language. A time, a version or a section does not.

Where the words around a number leave a doubt, one with three decimals counts as an amount, because
a reader would otherwise take 1.125 for 1125.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from babel import UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol, list_currencies

from moses_ext.languages import language

# A `version` is one only if the word before it turns out to be a name.
Kind = Literal["amount", "label", "version"]

_WITH_SEPARATORS = re.compile(r"(?<![\d.,])(?:[0-9]+|(?<!\w)(?=\.[0-9]))(?:[.,][0-9]+)+(?!\.\w)")
_UNIT = re.compile(
    r"[%‰°$€£¥×/]|[kmcµμndg]?(?:g|l|m|mol|s|w|v|hz|i?b)|mcg|iu|u|h|x|min|-?fold|p[xt]",
    re.IGNORECASE,
)
_CURRENCY_SIGNS = frozenset("$€£¥₹₩₽")
_BETWEEN_NUMBERS = re.compile(r"[\d.]+|[,&:<>=≥≤–-]")
_TIME = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d")
_THREE_DECIMALS = re.compile(r"(?<![\d.,])\d+[.,]\d{3}(?![.,]?\d)")
_WORDS_AROUND = 12

_currencies = cache(list_currencies)


def _separators(code: str) -> tuple[str, str] | None:
    """Return the decimal and the grouping sign of a locale, by the Unicode CLDR."""
    primary, *region = re.split("[-_]", code)
    for locale in ("_".join([primary, *region]), primary):
        try:
            return get_decimal_symbol(locale), get_group_symbol(locale)
        except (UnknownLocaleError, ValueError):
            continue
    return None


@cache
def _conversion(
    source_language: str, target_language: str
) -> tuple[re.Pattern[str], dict[int, str]]:
    """Return the form of a source's amount, and the signs that replace its separators."""
    source, target = _separators(source_language), _separators(target_language)
    decimal, group = map(re.escape, source or (".", ","))
    amount = re.compile(rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)(?:{decimal}[0-9]+)?")
    return amount, dict(zip(map(ord, source), target, strict=True)) if source and target else {}


class NumberStyle:
    """A number style tells amounts from other numbers, and rewrites them for the target."""

    def __init__(self, source_language: str, target_language: str) -> None:
        self._codes = source_language, target_language
        self._language = language(source_language)

    def __call__(self, text: str) -> str:
        """Rewrite the amounts in a text. Others, such as 1.2.3 or 192.168.0.1, stay as they are."""

        def rewritten(found: re.Match[str]) -> str:
            well_formed, table = _conversion(*self._codes)
            if not well_formed.fullmatch(found[0]):
                return found[0]
            new = found[0].translate(table)
            return f"0{new}" if new.startswith(",") else new

        return _WITH_SEPARATORS.sub(rewritten, text)

    def word_before(self, words: Sequence[str], place: int) -> int | None:
        """Return the place of the word that a number, or a list of numbers, follows."""
        earlier = range(place - 1, max(-1, place - _WORDS_AROUND), -1)
        others = (n for n in earlier if not self._links_numbers(words[n]) and words[n] != "/")
        return next(others, None)

    def kind(self, words: Sequence[str], place: int) -> Kind:
        """Judge the number in a token, which may also hold letters: `2.5mg`, `USD2.750`, `v1.2`."""
        rules, found = self._language, _WITH_SEPARATORS.search(words[place])
        if found is None:
            return "label"
        number, prefix = found[0], words[place][: found.start()].strip("-–+")
        suffix = words[place][found.end() :].lstrip("0123456789.,–-")
        following = [suffix] if suffix else words[place + 1 : place + _WORDS_AROUND]
        after = next((word for word in following if not self._links_numbers(word)), "")
        anchor = self.word_before(words, place)
        before = prefix or ("" if anchor is None else words[anchor])

        has_unit = _UNIT.fullmatch(after) or (rules.units and rules.units.fullmatch(after))
        is_money = any(word in _CURRENCY_SIGNS or word in _currencies() for word in (before, after))
        if before == "§" or (rules.labels and rules.labels.fullmatch(before)):
            is_next = following and following[0] == after and after not in ("x", "/")
            return "amount" if has_unit and is_next else "label"
        if has_unit or is_money or "," in number:
            return "amount"
        if _TIME.fullmatch(number):
            is_hour = before.lower() in rules.before_times and not number.startswith("0.")
            if is_hour or after.lower().rstrip(".") in rules.after_times:
                return "label"
        if _THREE_DECIMALS.match(number) and len(prefix) != 1:
            return "amount"
        is_version = rules.after_versions and rules.after_versions.match(" ".join(following))
        is_heading = place == 0 and after[:1].isupper()
        if any(map(str.isalpha, prefix)) or is_version or is_heading:
            return "label"
        return "amount" if number.startswith(("0.", ".")) else "version"

    def _links_numbers(self, word: str) -> bool:
        return bool(_BETWEEN_NUMBERS.fullmatch(word)) or word in self._language.links_numbers
