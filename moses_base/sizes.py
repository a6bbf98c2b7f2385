"""These functions read and write amounts of memory and disk as people do."""

import re

_UNITS = "KMGT"


def parse_size(text: str) -> int:
    """Return the bytes in "500M" or "1.5 GB". A bare number is refused, as its unit is unclear."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.strip().upper())
    if not match or float(match[1]) == 0:
        raise ValueError(f"needs a size with a unit, such as 500M or 4G, not '{text}'")
    return int(float(match[1]) * (1 << 10 * (_UNITS.index(match[2]) + 1)))


def format_size(size: float) -> str:
    """Return a number of bytes in MB or GB."""
    return f"{size / 2**30:.1f} GB" if size >= 2**30 else f"{max(1, size / 2**20):.0f} MB"
