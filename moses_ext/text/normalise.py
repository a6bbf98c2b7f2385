"""Normalising gives one spelling to raw texts that look the same."""

import re
import unicodedata

from moses_base.reader import squeeze

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_INVISIBLE = (
    "\x80-\x84\x86-\x9f"  # Control characters, but for U+0085, which is white space.
    "\xad\u034f\u180e\u200b-\u200d\u2060-\u2064\ufeff"  # Soft hyphen, zero-width characters.
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # Marks of writing direction.
    "\ufe00-\ufe0f\ufff9-\ufffc\ufffe\uffff"  # Variation selectors, anchors, non-characters.
    "\ud800-\udfff"  # Halves of characters, which JSON and PDF can hold.
)
_ODD = re.compile(f"[{_INVISIBLE}{''.join(_LIGATURES)}]")


def normalise(line: str) -> str:
    """Compose accents (NFC), spell out ligatures, drop what is invisible, reduce white space."""
    if not line.isascii():
        line = _ODD.sub(lambda found: _LIGATURES.get(found[0], ""), line)
        line = unicodedata.normalize("NFC", line)
    return squeeze(line)
