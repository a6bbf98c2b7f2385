"""These are the parts of a page. Lengths are points, and y grows downwards."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

Value = TypeVar("Value", bound=Hashable)
Face = Literal["plain", "bold", "fixed", "maths"]
Marker = Literal["", "item", "footnote"]
Kind = Literal["text", "caption", "margin", "table", "formula", "code"]

# How far letters reach above and below their baseline, as parts of the font size.
ASCENT, DESCENT = 0.7, 0.15

# Old TeX fonts set an accent as a character of its own. These are the marks that they stand for.
ACCENTS = dict(
    zip("¨´`ˆ˜¸ˇ˝˘˚", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u030b\u0306\u030a", strict=True)
)

_FACE_NAMES: dict[Face, tuple[str, ...]] = {
    "fixed": ("mono", "courier", "cmtt", "sftt", "consol", "typewriter", "nimbusmon"),
    "maths": ("math", "cmmi", "cmsy", "cmex", "msbm", "symbol"),
    "bold": ("bold", "cmbx", "sfbx", "black", "-medi"),
}


def face_of(font_name: str) -> Face:
    """Return what a font's name says about its use."""
    name = font_name.lower().replace("monotype", "")
    return next((f for f, parts in _FACE_NAMES.items() if any(p in name for p in parts)), "plain")


def commonest(weighted: Iterable[tuple[Value, int]]) -> Value:
    """Return the value with the greatest total weight."""
    totals: Counter[Value] = Counter()
    for value, weight in weighted:
        totals[value] += weight
    return max(totals, key=totals.__getitem__)


@dataclass(slots=True)
class Box:
    """A box is a word, or several, in one font on one baseline."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    face: Face = "plain"
    spaced: bool = False  # The file has a space before it, however narrow.


@dataclass(slots=True)
class Line(Box):
    """A line is boxes that are read in a row. It has the size and face of most of their text."""

    marker: Marker = ""  # What the sign before it, which is not in `text`, starts.
    uniform: bool = True  # All its letters have its face.
    gapped: bool = False  # It has a wide gap: it is stretched, or a row of a table.

    @property
    def first_word_width(self) -> float:
        """The estimated width of the first word, with the space before it."""
        return (self.right - self.left) * (len(self.text.split(" ")[0]) + 1) / len(self.text)


@dataclass(eq=False)
class Block:
    """A block is lines of one size that stand directly under each other."""

    lines: list[Line]
    kind: Kind = "text"
    margin: float = 0.0  # The right edge of its column.
    left: float = field(init=False)
    right: float = field(init=False)
    top: float = field(init=False)
    bottom: float = field(init=False)
    size: float = field(init=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.left = min(line.left for line in self.lines)
        # One long address may stick out of the column.
        rights = sorted(line.right for line in self.lines)
        self.right = rights[-2] if len(rights) > 3 else rights[-1]
        self.size = commonest((line.size, len(line.text)) for line in self.lines)
        self.top = self.lines[0].baseline - ASCENT * self.size
        self.bottom = self.lines[-1].baseline + DESCENT * self.size
        self.text = " ".join(line.text for line in self.lines)


@dataclass
class Page:
    """A page is turned so that most of its text is upright."""

    width: float
    height: float
    boxes: list[Box]
    turns: int = 0  # Quarter turns clockwise from the PDF's own coordinates.
    blocks: list[Block] = field(default_factory=list)


def same_size(a: float, b: float) -> bool:
    """Return whether two font sizes look alike."""
    return abs(a - b) <= 0.06 * max(a, b)
