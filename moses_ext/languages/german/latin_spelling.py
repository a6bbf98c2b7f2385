"""German spells Latin and Greek words in its own way. These rules give about the usual one."""

import re

_ADJECTIVE = "(e[mnrs]?)?$"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (f"isch{_ADJECTIVE}", "ic"),
        (f"är{_ADJECTIVE}", "ar"),
        (f"iert{_ADJECTIVE}", "ated"),
        (f"(al|iv|ent){_ADJECTIVE}", r"\1"),
        ("ität(en)?$", "ity"),
        ("ionen$", "ions"),
        ("ierung$", "isation"),
        ("ie$", "ia"),
        ("ien$", "ias"),
        ("ose$", "osis"),
        ("(at|id|yt|om|(?<!i)on|in)$", r"\1e"),
        ("k|z(?=[eiyä])", "c"),
        ("ä", "ae"),
        ("ö", "oe"),
        ("ü", "u"),
    )
]


def latin_spelling(word: str) -> str:
    """Return a lowercased word as other languages may have it: "tachycardia" for "tachykardie"."""
    for pattern, replacement in _RULES:
        word = pattern.sub(replacement, word)
    return word
