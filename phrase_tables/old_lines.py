"""These functions rewrite table lines that old tools wrote, or that have unusual spaces."""

import re

from moses_base.reader import Block, squeeze
from phrase_tables import spaces

_LINK = re.compile(r"(\d{1,4})-(\d{1,4})", re.ASCII)
# Until 2010, each source word listed its target words in brackets, and then the other way round.
_BRACKETED_LINKS = re.compile(rb"(?: ?\([\d,]*\))+")
# For some months of 2010, the links stood before the scores.
_PLAIN_LINKS = re.compile(rb"(?: ?\d+-\d+)+")
_LINKS_FIELD = 3


def with_plain_spaces(raw: Block) -> Block:
    """Return a block of a table with single plain spaces, and with each link still on its words."""
    plain = spaces.squeezed(raw)
    repaired = {i: _respaced(line) for i, line in spaces.lines_with_wide_spaces(raw, plain)}
    if not repaired:
        return plain
    lines = plain.data.split(b"\n")
    for index, line in repaired.items():
        lines[index] = squeeze(line).encode()
    return plain._replace(data=b"\n".join(lines))


def _respaced(line: str) -> str:
    fields = line.split("|||")
    source, target = (spaces.spacing_of(phrase) for phrase in [*fields, ""][:2])
    if len(fields) > 1 and _has_space_as_word(fields[0]):
        return ""  # No input has such a word for us, so the entry could never be used.
    if len(fields) > _LINKS_FIELD:
        matches = [_LINK.fullmatch(word) for word in fields[_LINKS_FIELD].split()]
        links = [(int(match[1]), int(match[2])) for match in matches if match]
        if all(matches) and spaces.fits(links, source, target):
            moved = spaces.links_of_words(links, source, target)
            fields[_LINKS_FIELD] = "".join(f" {i}-{j}" for i, j in moved) + " "
    return "|||".join(fields)


def _has_space_as_word(phrase: str) -> bool:
    return 0 in spaces.spacing_of(phrase)


def has_links_first(block: Block) -> bool:
    """Return whether the block's first line has its links where today's tables have scores."""
    fields = block.data.lstrip(b"\n").partition(b"\n")[0].split(b" ||| ")
    return len(fields) > _LINKS_FIELD and any(
        pattern.fullmatch(fields[2]) for pattern in (_BRACKETED_LINKS, _PLAIN_LINKS)
    )


def with_scores_first(block: Block) -> Block:
    """Return a block of an old table with its fields in today's order and form."""
    return block._replace(data=b"\n".join(map(_reordered, block.data.split(b"\n"))))


def _reordered(line: bytes) -> bytes:
    fields = [field.strip() for field in line.split(b"|||")]
    if len(fields) <= _LINKS_FIELD:
        return line
    source, target, links, *rest = fields
    if _BRACKETED_LINKS.fullmatch(links):
        groups = enumerate(re.findall(rb"\(([\d,]*)\)", links))
        links = b" ".join(b"%d-%s" % (i, j) for i, group in groups for j in group.split(b",") if j)
        rest = rest[1:] or rest
    return b" ||| ".join([source, target, rest[0], links, *rest[1:]]).replace(b"  ", b" ").strip()
