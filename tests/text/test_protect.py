"""The search for what must survive in a text."""

import random
import re

import pytest

from moses_ext.translating.raw import protect

PARTS = [*"aZé  ,`_-.:/\\@|*1\t\n'#()[]&$=", "bc", "www.", "http://", "%s", "{x}", "<b>", "C:\\"]


@pytest.mark.parametrize("is_icu", [False, True])
def test_no_pattern_starts_at_a_place_that_is_passed_over(is_icu):
    quick = protect._finder(None, is_icu)
    thorough = re.compile(quick.pattern.replace(f"(?!{protect._WITHIN_PROSE})", ""))
    assert thorough.pattern != quick.pattern
    chance = random.Random(1)
    for _ in range(5000):
        text = "".join(chance.choices(PARTS, k=chance.randint(1, 12)))
        assert quick.findall(text) == thorough.findall(text), text


def test_a_scheme_without_an_address_is_one_code():
    before, scheme, after = protect.protect(["Start it with https:// instead."])
    assert (before, scheme.text, after) == ("Start it with ", "https://", " instead.")
