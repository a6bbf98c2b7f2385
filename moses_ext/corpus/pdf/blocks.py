"""These functions join lines into blocks. A block is a paragraph, or its part in one column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from moses_ext.corpus.pdf.model import Block, Face, Line, commonest, same_size

_USUAL_LEADING = 1.2
_WIDEST_LEADING = 2.6  # Double spacing.
_LEADING_SLACK = 1.18
_INDENT = 0.6
_STOP = re.compile(r"[.!?:…][\"'“”‘’«»)\]]*$")
_LIST_ITEM = re.compile(r"([-–*]|\(?(\d{1,2}|[a-z])[.)]) ")


@dataclass(frozen=True)
class Body:
    """This says how a document's main text is set."""

    size: float
    face: Face
    leading: float  # From baseline to baseline, in ems.


def _lines_below(lines: list[Line]) -> Iterator[tuple[int, list[int]]]:
    """Yield, for each line, the lines in the nearest row beneath it."""
    for i, upper in enumerate(lines):
        below: list[int] = []
        for j in range(i + 1, len(lines)):
            lower = lines[j]
            drop = lower.baseline - upper.baseline
            if drop > _WIDEST_LEADING * upper.size or (
                below and lower.baseline - lines[below[0]].baseline > 0.5 * upper.size
            ):
                break
            if drop > 0.5 * upper.size and lower.left < upper.right and upper.left < lower.right:
                below.append(j)
        yield i, below


def measure_body(pages: list[list[Line]]) -> Body:
    """Return the commonest size, face and leading."""
    size = commonest((line.size, len(line.text)) for lines in pages for line in lines)
    face = commonest((line.face, len(line.text)) for lines in pages for line in lines)
    leadings = [
        (round((lines[below[0]].baseline - lines[i].baseline) / size, 1), len(lines[i].text))
        for lines in pages
        for i, below in _lines_below(lines)
        if below and lines[i].size == size and not ends_sentence(lines[i].text)
    ]
    return Body(size, face, commonest(leadings) if leadings else _USUAL_LEADING)


def ends_sentence(text: str) -> bool:
    """Return whether the text ends in punctuation that can end a paragraph."""
    return bool(_STOP.search(text[-6:]))


def room_left(line: Line, following: Line, margin: float) -> float:
    """Return the ems that the line would have left with the next line's first word on it."""
    return (margin - line.right - following.first_word_width) / line.size


def faces_differ(upper: Line, lower: Line) -> bool:
    """Return whether just one line is all bold or all code, as a heading or a listing is."""
    return upper.face != lower.face and any(
        line.uniform and line.face != "plain" for line in (upper, lower)
    )


def _stacks(lines: list[Line], body: Body) -> list[list[Line]]:
    """Return runs of lines, where each is the only one directly beneath the one before."""
    widest = _LEADING_SLACK * max(body.leading, _USUAL_LEADING)
    links: dict[int, list[int]] = {}
    for i, below in _lines_below(lines):
        if len(below) == 1:
            upper, lower = lines[i], lines[below[0]]
            close = lower.baseline - upper.baseline <= widest * max(upper.size, lower.size)
            # Code inside a sentence is often set a little smaller.
            alike = same_size(upper.size, lower.size) or upper.face != lower.face == "fixed"
            if close and (alike or lower.face != upper.face == "fixed"):
                links.setdefault(below[0], []).append(i)
    stack_of: list[list[Line]] = []
    stacks = []
    for i, line in enumerate(lines):
        above = links.get(i, [])
        stack_of.append(stack_of[above[0]] if len(above) == 1 else [])
        if not stack_of[i]:
            stacks.append(stack_of[i])
        stack_of[i].append(line)
    return stacks


def _starts_paragraph(upper: Line, lower: Line, margin: float) -> bool:
    if lower.marker:
        return True
    room = room_left(upper, lower, margin)
    if ends_sentence(upper.text):
        indented = lower.left - upper.left > _INDENT * lower.size and not upper.marker
        return room > 0.5 or indented or bool(_LIST_ITEM.match(lower.text))
    if upper.text.endswith("-"):
        return False
    return room > 1 and (faces_differ(upper, lower) or (room > 4 and not lower.text[0].islower()))


def find_blocks(lines: list[Line], body: Body) -> list[Block]:
    """Return a page's blocks, in no particular order."""
    blocks = []
    for stack in _stacks(lines, body):
        margin = Block(stack).right
        starts = [
            i for i, pair in enumerate(pairwise(stack), 1) if _starts_paragraph(*pair, margin)
        ]
        blocks += [Block(stack[a:b], margin=margin) for a, b in pairwise([0, *starts, len(stack)])]
    return blocks
