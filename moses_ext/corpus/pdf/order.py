"""This module orders blocks. A page is levels from the top, and a level columns from the left."""

from collections.abc import Callable

from moses_ext.corpus.pdf.model import Block


def _parted(blocks: list[Block], span: Callable[[Block], tuple[float, float]]) -> list[list[Block]]:
    """Return the groups between which a straight cut passes."""
    groups: list[list[Block]] = []
    reach = float("-inf")
    for block in sorted(blocks, key=span):
        start, end = span(block)
        if start >= reach:
            groups.append([])
        groups[-1].append(block)
        reach = max(reach, end)
    return groups


def _columns(blocks: list[Block]) -> list[list[Block]]:
    return _parted(blocks, _across)


def _strips(blocks: list[Block]) -> list[list[Block]]:
    return _parted(blocks, lambda block: (block.top, block.bottom))


def _across(block: Block) -> tuple[float, float]:
    # A line that sticks out into the gutter must not close it.
    return block.left, max(block.left, min(block.right, block.margin) - block.size)


def _levels(blocks: list[Block]) -> list[list[Block]]:
    """Strips that share a gutter are one level, even where their paragraphs end side by side."""
    levels: list[list[Block]] = []
    for strip in _strips(blocks):
        if levels and len(_columns(levels[-1] + strip)) >= max(2, len(_columns(levels[-1]))):
            levels[-1] += strip
        else:
            levels.append(strip)
    # A centred title over a short heading has a gutter too, but nothing stands side by side.
    parts = []
    for level in levels:
        strips = _strips(level)
        parts += [level] if any(len(_columns(strip)) > 1 for strip in strips) else strips
    return parts


def reading_order(blocks: list[Block]) -> list[Block]:
    """Return the blocks in the order in which a reader of a Western language takes them."""
    ordered: list[Block] = []
    waiting = [blocks]
    while waiting:
        group = waiting.pop()
        if len(parts := _columns(group)) > 1 or len(parts := _levels(group)) > 1:
            waiting += reversed(parts)
        else:
            ordered += sorted(group, key=lambda block: (block.top, block.left))
    return ordered
