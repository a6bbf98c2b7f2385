"""These functions join boxes into lines. Distances are in ems, multiples of the font size."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from moses_ext.corpus.pdf.model import ACCENTS, Box, Line, Marker, commonest
from moses_ext.text.normalise import normalise

_SPACE = 0.15
_NARROWEST_GUTTER = 0.7
_WIDEST_PLAIN_SPACE = 1.5
_WIDEST_SPACE = 10.0
_CELL_GAP = 1.1
_ALIGNED = 0.08
_NEAR_ROWS = 4.0
_ROWS_AROUND = 30.0
_DROP_CAP_SIZE = 1.8
_WIDEST_LABEL_GAP = 2.5
_WIDEST_TAB_STOP = 8.0
_SENTENCE_WORDS = 4

_BULLET = "[•◦▪▫■□●○‣⁃∙·►▶➢✓\ue000-\uf8ff]"
_ITEM_SIGN = re.compile(rf"{_BULLET}|[-–—*∗]|\(?(\d{{1,2}}|[a-z]|[ivx]{{1,4}})[.)]|\[\d{{1,3}}\]")
_LEADING_BULLET = re.compile(rf"^{_BULLET} ?")
_SECTION_NUMBER = re.compile(r"(\d{1,2}|[A-Z])(\.\d{1,2})*\.?")
# Requirements and clauses are numbered like "3.1.2", "(4)", "R1", "FA-10" or "/F10/".
_CLAUSE_NUMBER = re.compile(r"[(\[/]?(?:[A-Z§]{1,4}[-_]?)?\d{1,4}(?:\.\d{1,3})*[a-z]?[.:)\]/]?")
_FOOTNOTE_SIGN = re.compile(r"[\d*∗†‡][\d,*∗†‡)]{0,7}|[a-z]")
_RAISED_DIGITS = re.compile(r"^[⁰¹²³⁴-⁹]+ ?")
_UNIT = re.compile(r"\b[kcdm]?m$")
_LOOSE_ACCENT = re.compile("(¨) ?([aeiouıAOU])|([´ˆ˜])([aeiouıE])")  # As pdftohtml has them.
# Without the T1 encoding, LaTeX takes guillemets from a font for mathematics.
_MATHS_GUILLEMET = re.compile(r"(?<![\w)])[≪≫](?=\w\w)|(?<=\w[\w.,!?])[≪≫](?![\w(])")
_HYPHENS = str.maketrans("\u2010\u2011", "--")


@dataclass
class _Row:
    """A row is the boxes on one baseline across the whole page, from left to right."""

    baseline: float
    size: float
    boxes: list[Box]

    def free_part(self, left: float, right: float) -> tuple[float, float, bool]:
        """Return the widest part of a span that no box covers, and whether a box follows it."""
        best, start = (left, left, False), left
        for box in self.boxes[max(0, bisect_left(self.boxes, left, key=lambda b: b.left) - 1) :]:
            if min(box.left, right) - start > best[1] - best[0]:
                best = start, min(box.left, right), box.left <= right
            start = max(start, box.right)
            if start >= right:
                return best
        return (start, right, False) if right - start > best[1] - best[0] else best


class _Channel(NamedTuple):
    aligned: int  # How many rows start at one edge of it.
    bridged: bool  # Text closes it within a few rows.


def _attach_drop_caps(boxes: list[Box]) -> list[Box]:
    """Put a paragraph's enlarged first letter back on its word."""
    usual = commonest((box.size, len(box.text)) for box in boxes)
    kept = []
    for cap in boxes:
        if len(cap.text) == 1 and cap.text.isupper() and cap.size > _DROP_CAP_SIZE * usual:
            beside = [
                box
                for box in boxes
                if box.size * _DROP_CAP_SIZE < cap.size
                and abs(box.left - cap.right) < usual
                and -0.5 * usual < cap.baseline - box.baseline < 0.75 * cap.size
            ]
            if beside:
                first = min(beside, key=lambda box: (box.baseline, box.left))
                first.text = cap.text + first.text
                continue
        kept.append(cap)
    return kept


def _touches(row: _Row, box: Box) -> bool:
    """Return whether a small box is an index or a footnote's sign in this row."""
    return box.size < 0.9 * row.size and any(
        box.size < 0.9 * other.size
        and -0.35 * other.size < other.baseline - box.baseline < 0.6 * other.size
        and max(other.left - box.right, box.left - other.right) < _NARROWEST_GUTTER * box.size
        for other in row.boxes
    )


def _rows(boxes: list[Box]) -> list[_Row]:
    rows: list[_Row] = []
    # Larger text comes first, so that what is raised or lowered finds its line.
    for box in sorted(boxes, key=lambda box: (-box.size, box.baseline)):
        at = bisect_left(rows, box.baseline, key=lambda row: row.baseline)
        near = sorted(rows[max(0, at - 3) : at + 3], key=lambda r: abs(r.baseline - box.baseline))
        row = next((row for row in near if _touches(row, box)), None)
        if row is None and near and abs(near[0].baseline - box.baseline) < 0.25 * box.size:
            row = near[0]
        if row is None:
            rows.insert(at, _Row(box.baseline, box.size, [box]))
        else:
            row.boxes.append(box)
    for row in rows:
        row.boxes.sort(key=lambda box: box.left)
        # Some programs make bold type by printing twice.
        row.boxes[1:] = [
            b for a, b in pairwise(row.boxes) if a.text != b.text or b.left - a.left > 0.1 * b.size
        ]
    return rows


def _follow_white(rows: list[_Row], index: int, start: float, end: float, em: float) -> _Channel:
    """Follow a gap up and down the page, until it closes or three rows start at one edge."""
    edges, bridged = [end], False
    for step in (-1, 1):
        left, right = start, end + _ALIGNED * em
        for at in range(index + step, len(rows) if step > 0 else -1, step):
            distance = abs(rows[at].baseline - rows[index].baseline)
            if distance > _ROWS_AROUND * em:
                break
            left, edge, is_edge = rows[at].free_part(left, right)
            if edge - left < _NARROWEST_GUTTER * em:
                bridged = bridged or distance < _NEAR_ROWS * em
                break
            if is_edge:
                edges.append(edge)
                if sum(abs(edge - other) <= _ALIGNED * em for other in edges) >= 3:
                    return _Channel(3, bridged)
                right = min(right, edge + _ALIGNED * em)
    return _Channel(sum(abs(end - edge) <= _ALIGNED * em for edge in edges), bridged)


def _is_gutter(rows: list[_Row], index: int, before: Box, after: Box) -> bool:
    """Return whether a gap parts columns or cells, and is not a stretched space."""
    em, gap = min(before.size, after.size), after.left - before.right
    if not _NARROWEST_GUTTER * em <= gap <= _WIDEST_SPACE * em:
        return gap > _WIDEST_SPACE * em
    aligned, bridged = _follow_white(rows, index, before.right, after.left, em)
    # In a wide gap, the widest white may lead away from the gutter at its end.
    nearest = max(before.right, after.left - em)
    if aligned >= 3 or _follow_white(rows, index, nearest, after.left, em).aligned >= 3:
        return True
    # Justifying stretches all the spaces of a line alike.
    if sum(abs(b.left - a.right - gap) < 0.01 * em for a, b in pairwise(rows[index].boxes)) > 1:
        return False
    if gap < _WIDEST_PLAIN_SPACE * em:
        return aligned == 2 and not bridged
    return aligned == 2 or not bridged


def _is_label(box: Box) -> bool:
    return any(sign.fullmatch(box.text.strip()) for sign in (_ITEM_SIGN, _SECTION_NUMBER))


def _is_numbered_sentence(label: Box, rest: list[Box]) -> bool:
    """Return whether running text, and not a table's cell, follows a label at a tab stop."""
    sign, words = label.text.strip(), " ".join(box.text for box in rest).split()
    return (
        bool(_CLAUSE_NUMBER.fullmatch(sign) or _ITEM_SIGN.fullmatch(sign))
        and rest[0].left - label.right < _WIDEST_TAB_STOP * label.size
        and rest[0].text.strip()[:1].isalpha()
        and sum(word.isalpha() for word in words) >= _SENTENCE_WORDS
    )


def _stretches(rows: list[_Row], index: int) -> list[list[Box]]:
    """Return the parts of a row between its gutters."""
    boxes = rows[index].boxes
    stretches = [boxes[:1]]
    for before, after in pairwise(boxes):
        is_label = (
            len(stretches[-1]) == 1
            and after.left - before.right < _WIDEST_LABEL_GAP * after.size
            and after.text.strip()[:1].isalpha()
            and _is_label(before)
        )
        if not is_label and _is_gutter(rows, index, before, after):
            stretches.append([])
        stretches[-1].append(after)
    return stretches


def _row_lines(rows: list[_Row], index: int) -> Iterator[Line]:
    stretches = _stretches(rows, index)
    label, *others = stretches
    if len(label) == len(others) == 1 and _is_numbered_sentence(label[0], others[0]):
        is_line_number = label[0].text.strip().isdigit()  # As in a manuscript for review.
        yield replace(_line(others[0]), marker="" if is_line_number else "item")
    else:
        yield from map(_line, stretches)


def _compose(accent: re.Match[str]) -> str:
    sign, letter = filter(None, accent.groups())
    return letter.replace("ı", "i") + ACCENTS[sign]


def _tidy(text: str) -> str:
    text = _LOOSE_ACCENT.sub(_compose, text).translate(_HYPHENS).rstrip()
    text = _MATHS_GUILLEMET.sub(lambda sign: "«" if sign[0] == "≪" else "»", text)
    # Some programs give the hyphen at a line's end as a soft one.
    return normalise(text[:-1] + "-" if text.endswith("\xad") else text)


def _line(boxes: list[Box]) -> Line:
    size, baseline = commonest(((box.size, box.baseline), len(box.text)) for box in boxes)
    marker: Marker = ""
    if len(boxes) > 1 and _ITEM_SIGN.fullmatch(boxes[0].text.strip()):
        is_set_off = boxes[1].left - boxes[0].right > 0.4 * size
        gaps = [b.left - a.right for a, b in pairwise(boxes)]
        # "3." may also start a date, in a line whose spaces are all as wide.
        if is_set_off and all(abs(gap - gaps[0]) > 0.03 * size for gap in gaps[1:2]):
            marker, boxes = "item", boxes[1:]
    text, right = "", boxes[0].left
    for box in boxes:
        is_raised = box.size < 0.9 * size and baseline - box.baseline > 0.15 * size
        sign = _FOOTNOTE_SIGN.match(box.text.strip()) if is_raised else None
        if not sign or sign.end() < len(box.text.strip()):
            is_spaced = box.spaced or box.left - right > _SPACE * size
            text += f" {box.text}" if is_spaced else box.text
        elif not text:
            marker = "footnote"
        elif sign[0] in ("2", "3") and _UNIT.search(text[-4:]):
            text += "²" if sign[0] == "2" else "³"
        elif box.text.endswith(" "):
            text += " "
        right = max(right, box.right)
    text = text.lstrip()
    if found := _LEADING_BULLET.match(text) or _RAISED_DIGITS.match(text):
        marker, text = "item" if found.re is _LEADING_BULLET else "footnote", text[found.end() :]
    face = commonest((box.face, len(box.text)) for box in boxes)
    uniform = all(box.face == face for box in boxes if any(map(str.isalpha, box.text)))
    spaces = (b.left - a.right for a, b in pairwise(boxes) if not _is_label(a))
    return Line(
        *(_tidy(text), boxes[0].left, right, baseline, size, face),
        marker=marker,
        uniform=uniform,
        gapped=any(space > _CELL_GAP * size for space in spaces),
    )


def find_lines(boxes: list[Box]) -> list[Line]:
    """Return a page's lines from top to bottom, without bullets and the signs of footnotes."""
    boxes = [box for box in boxes if box.text.strip()]
    rows = _rows(_attach_drop_caps(boxes)) if boxes else []
    lines = (line for index in range(len(rows)) for line in _row_lines(rows, index))
    return sorted((line for line in lines if line.text), key=lambda line: line.baseline)
