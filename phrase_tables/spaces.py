"""These functions keep word links on their words where a text has unusual spaces.

We split words at every kind of space. Moses and its aligners split only at plain spaces and tabs,
so that a number such as 10 000 with a no-break space is one token to them and two words to us.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, product

from moses_base import _native
from moses_base.reader import MAX_LINE_BYTES, Block, split_words

Link = tuple[int, int]
# A spacing says how many of our words each of Moses's tokens has.
Spacing = list[int]

# The spaces beyond ASCII start with these bytes in UTF-8.
_WIDE_SPACE_STARTS = (b"\xc2", b"\xe1", b"\xe2", b"\xe3")
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_TOKEN = re.compile(r"[^ \t\r]+")


def squeezed(block: Block) -> Block:
    """Return the block with one plain space between words, and none around them."""
    return block._replace(data=_native.clean(block.data, True, False, 2 * MAX_LINE_BYTES)[0])


def _count_non_ascii_starts(data: bytes) -> int:
    return sum(map(data.count, _WIDE_SPACE_STARTS))


def lines_with_wide_spaces(raw: Block, plain: Block) -> Iterator[tuple[int, str]]:
    """Yield the index and the text of each such line. `plain` is the squeezed form of `raw`."""
    if raw.data == plain.data:
        return
    if _count_non_ascii_starts(raw.data) != _count_non_ascii_starts(plain.data):
        lines = enumerate(raw.data.decode().split("\n"))
        yield from ((index, line) for index, line in lines if _WIDE_SPACE.search(line))


def spacing_of(text: str) -> Spacing:
    """Return the number of words in each token of a text."""
    return [len(split_words(token)) for token in _TOKEN.findall(text)]


def is_plain(spacing: Spacing) -> bool:
    """Return whether every token is one word."""
    return all(words == 1 for words in spacing)


def fits(links: Iterable[Link], source: Spacing, target: Spacing) -> bool:
    """Return whether the links can be positions of tokens."""
    return all(i < len(source) and j < len(target) for i, j in links)


def links_of_words(links: Iterable[Link], source: Spacing, target: Spacing) -> list[Link]:
    """Turn links between tokens into links between all their words."""
    source_starts, target_starts = ([0, *accumulate(side)] for side in (source, target))
    return [
        link
        for i, j in links
        for link in product(range(*source_starts[i : i + 2]), range(*target_starts[j : j + 2]))
    ]
