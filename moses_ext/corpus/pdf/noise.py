"""These functions mark running heads, page numbers, tables, formulae and code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from moses_ext.corpus.pdf.blocks import Body, ends_sentence
from moses_ext.corpus.pdf.model import Block, Kind, Page

_MARGIN_SHARE = 0.16  # Of the page's height, at the top and at the bottom.
_OUTER_MARGIN_SHARE = 0.065
_PROSE_LINE_CHARACTERS = 20
_COLUMN_TEXT_SHARE = 0.1
_PAGE_NUMBER = re.compile(
    r"[-–— ]*((Seite|Page|S\.) )?(\d{1,4}|[ivx]{1,6})( ?(/|von|of|sur) ?\d{1,4})?[-–— ]*", re.I
)
CAPTION_LABEL = re.compile(
    r"(Abbildung|Abb\.|Bild|Grafik|Tabelle|Tab\.|Figure|Fig\.|Table|Tableau|Listing) ?"
    r"[A-Z]?[\d.]*\d(: ?|\.? [-–—] |\.? (?=[A-ZÄÖÜ])|$)"
)
_LEADERS = re.compile(r"(?:\. ?){5}[\divx]{1,5}(?: |$)|(?:\. ){8}")
_MATHS = re.compile(r"[=<>+×÷±^∀-⋿←-⇿α-ωΑ-Ω𝐀-𝟿]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_FUNCTIONS = frozenset(["sin", "cos", "tan", "log", "exp", "max", "min", "lim", "arg", "argmax"])


class _Column(NamedTuple):
    left: float
    right: float

    def holds(self, block: Block) -> bool:
        """Return whether most of the block is inside, and it starts there."""
        return self.left - 2 * block.size < block.left < self.right and (
            block.right < self.right + 0.25 * (self.right - self.left)
        )


def _at_the_edge(page: Page) -> Iterator[Block]:
    """Yield the short blocks in the top and bottom margins with no long one further out."""
    long = [block for block in page.blocks if len(block.lines) > 2]
    top = min([_MARGIN_SHARE * page.height, *(block.top for block in long)])
    bottom = max([(1 - _MARGIN_SHARE) * page.height, *(block.bottom for block in long)])
    for block in page.blocks:
        if (block.bottom < top or block.top > bottom) and block.lines[0].marker != "footnote":
            yield block


def _signatures(block: Block, page_number: int) -> set[object]:
    """Return what a running head shares with others: its words, or its page number's step."""
    numbers = re.findall(r"\d{1,9}", block.text)
    if ends_sentence(block.text):
        return {block.text}
    offsets = {int(number) - page_number for number in numbers[:1] + numbers[-1:]}
    return {re.sub(r"\d+", "0", block.text), *offsets}


def _mark_margins(pages: list[Page], body: Body) -> None:
    heights: dict[int, list[tuple[int, Block]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for block in _at_the_edge(page):
            if block.size > 1.25 * body.size:
                continue
            heights[round(block.top)].append((number, block))
            outside = min(block.bottom, page.height - block.top) < _OUTER_MARGIN_SHARE * page.height
            is_label = outside and block.size < body.size and not ends_sentence(block.text)
            if is_label or _PAGE_NUMBER.fullmatch(block.text):
                block.kind = "margin"
    for height, here in heights.items():
        level = [entry for near in (-1, 0, 1) for entry in heights.get(height + near, ())]
        on_pages = {(sign, n) for n, block in level for sign in _signatures(block, n)}
        counts = Counter(sign for sign, _ in on_pages)
        repeating = {n for sign, n in on_pages if counts[sign] > 1}
        # Where most pages have a running head, so do those with a chapter of one page.
        with_text = sum(any(b.top < height + 2 < b.bottom for b in page.blocks) for page in pages)
        if len(repeating) > 0.5 * with_text:
            for _, block in here:
                block.kind = "margin"


def _is_prose(block: Block) -> bool:
    return (
        block.kind == "text"
        and len(block.lines) > 1
        and len(block.text) > _PROSE_LINE_CHARACTERS * len(block.lines)
        and block.lines[0].right > block.right - 0.3 * (block.right - block.left)
    )


def _as_wide(a: _Column, b: _Column) -> bool:
    return abs((a.right - a.left) - (b.right - b.left)) < 0.12 * (a.right - a.left)


def _columns(pages: list[Page]) -> list[list[_Column]]:
    """Return, for each page, the spans that running text fills."""
    found: list[Counter[_Column]] = [Counter() for _ in pages]
    for spans, page in zip(found, pages, strict=True):
        for block in filter(_is_prose, page.blocks):
            spans[_Column(round(block.left), round(block.margin))] += len(block.text)
    everywhere: Counter[_Column] = Counter()
    for spans in found:
        everywhere.update(spans)
    enough = _COLUMN_TEXT_SHARE * everywhere.total()
    usual = [
        span
        for span, _ in everywhere.most_common(20)
        if sum(n for other, n in everywhere.items() if _as_wide(span, other)) >= enough
    ]

    def is_column(span: _Column, spans: Counter[_Column]) -> bool:
        twins = (s for s in spans if s.left > span.right or s.right < span.left)
        return any(_as_wide(span, other) for other in (*usual, *twins))

    return [[span for span in spans if is_column(span, spans)] or usual for spans in found]


def _is_adrift(block: Block, columns: list[_Column]) -> bool:
    """Return whether it is no sentence and starts at no column's edge, as a table's cell does."""
    at_an_edge = any(abs(block.left - column.left) < 0.5 * block.size for column in columns)
    return not (at_an_edge or ends_sentence(block.text) or _is_prose(block))


def _mark_tables(blocks: list[Block], columns: list[_Column]) -> None:
    """Cells stand side by side without the edge of a column of text between them."""
    inside = {block: [column for column in columns if column.holds(block)] for block in blocks}
    for block in blocks:
        if inside[block]:
            narrowest = min(inside[block], key=lambda column: column.right - column.left)
            block.margin = max(block.margin, narrowest.right)
        span = _Column(block.left, block.right)
        if block.kind == "formula" or any(_as_wide(column, span) for column in inside[block]):
            continue
        is_short = all(line.right < block.margin - 0.5 * line.size for line in block.lines)
        if is_short and block.lines[0].gapped and not ends_sentence(block.text):
            block.kind = "table"
        beside = [
            other
            for other in blocks
            if other.top < block.bottom
            and block.top < other.bottom
            and (other.left > block.right or other.right < block.left)
        ]
        shares_column = any(inside[other] == inside[block] for other in beside)
        if (shares_column and (inside[block] or not ends_sentence(block.text))) or (
            _is_adrift(block, columns) and any(_is_adrift(other, columns) for other in beside)
        ):
            block.kind = "table"


def _kind(block: Block, body: Body) -> Kind:
    text = block.text
    if _LEADERS.search(text):
        return "table"  # Of contents.
    if CAPTION_LABEL.match(text):
        return "caption"
    if body.face != "fixed" and all(line.face == "fixed" and line.uniform for line in block.lines):
        return "code"
    in_words = sum(len(word) for word in _WORD.findall(text) if word not in _FUNCTIONS)
    share = in_words / len(text.replace(" ", ""))
    if _MATHS.search(text) or block.lines[0].face == "maths":
        is_sentence = ends_sentence(text) and len(_WORD.findall(text)) > 2
        return "formula" if share < (0.3 if is_sentence else 0.6) else "text"
    return "text" if share > 0.3 or ends_sentence(text) else "table"


def _spread_formulae(blocks: list[Block]) -> None:
    """Fractions and limits are blocks of their own, which may look like words."""
    for formula in [block for block in blocks if block.kind == "formula"]:
        for block in blocks:
            if (
                len(_WORD.findall(block.text)) < 3
                and not ends_sentence(block.text)
                and max(block.top - formula.bottom, formula.top - block.bottom) < 0.2 * block.size
                and max(block.left - formula.right, formula.left - block.right) < 0.7 * block.size
            ):
                block.kind = "formula"


def mark_noise(pages: list[Page], body: Body) -> None:
    """Give each block its kind, and the right edge of its column."""
    for page in pages:
        for block in page.blocks:
            block.kind = _kind(block, body)
        _spread_formulae(page.blocks)
    _mark_margins(pages, body)
    for page, columns in zip(pages, _columns(pages), strict=True):
        _mark_tables([block for block in page.blocks if block.kind != "margin"], columns)
