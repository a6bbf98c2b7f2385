"""These functions join the parts of a paragraph across columns, pages, figures and footnotes."""

from dataclasses import dataclass, replace

from moses_ext.corpus.pdf.blocks import Body, ends_sentence, faces_differ, room_left
from moses_ext.corpus.pdf.model import Block, Line, Page, same_size
from moses_ext.corpus.pdf.noise import CAPTION_LABEL

_PAGES_BETWEEN = 2  # Whole pages of figures or tables.
_INDENT = 0.6


@dataclass
class _Paragraph:
    lines: list[Line]
    last: Block
    page: int


def _is_cut_off(paragraph: _Paragraph, block: Block) -> bool:
    """Return whether the last line ended because it was full."""
    line = paragraph.lines[-1]
    slack = 0.5 if ends_sentence(line.text) else 3
    return line.text.endswith("-") or room_left(line, block.lines[0], paragraph.last.margin) < slack


def _continues(paragraph: _Paragraph, block: Block, page: int) -> bool:
    last, first = paragraph.lines[-1], block.lines[0]
    if first.marker or page - paragraph.page > _PAGES_BETWEEN + 1:
        return False
    has_moved = page != paragraph.page or block.top < paragraph.last.top
    if ends_sentence(last.text) and not first.text[0].islower():
        indented = first.left - block.left > _INDENT * first.size
        is_long = len(paragraph.lines) > 1 and not faces_differ(last, first)
        return has_moved and is_long and not indented and _is_cut_off(paragraph, block)
    if faces_differ(last, first) and "bold" in (last.face, first.face):
        return False
    is_text = len(paragraph.lines) > 1 or len(last.text) > 20 or last.text.endswith("-")
    return is_text and _is_cut_off(paragraph, block)


def _is_label(block: Block) -> bool:
    """Return whether it is a heading, or a few words in a figure."""
    return not ends_sentence(block.text) and block.right < block.margin - 3 * block.size


def _without_label(block: Block) -> list[Line]:
    """Return the lines, without the "Figure 3:" of a caption."""
    first, *rest = block.lines
    if block.kind == "caption":
        first = replace(first, text=CAPTION_LABEL.sub("", first.text, count=1))
    return [first, *rest] if first.text else rest


def paragraphs(pages: list[Page], body: Body) -> list[list[Line]]:
    """Return the lines of each paragraph. What interrupts a paragraph comes after it."""
    found: list[_Paragraph] = []
    unfinished: list[_Paragraph] = []  # At most one for each size of type.
    for number, page in enumerate(pages):
        for block in page.blocks:
            if block.kind not in ("text", "caption"):
                continue
            before = next((p for p in unfinished if same_size(p.last.size, block.size)), None)
            is_note = block.lines[0].marker == "footnote" and same_size(block.size, body.size)
            is_aside = block.kind == "caption" or is_note
            if (
                before
                and not is_aside
                and not _is_label(block)
                and _continues(before, block, number)
            ):
                before.lines += block.lines
                before.last, before.page = block, number
                continue
            found.append(_Paragraph(_without_label(block), block, number))
            if block.size > body.size and not same_size(block.size, body.size):
                # A heading ends what could have ended.
                unfinished = [p for p in unfinished if not ends_sentence(p.lines[-1].text)]
            elif not is_aside and not (before and _is_label(block) and _is_broken(before, block)):
                unfinished = [p for p in unfinished if p is not before] + found[-1:]
    return [paragraph.lines for paragraph in found if paragraph.lines]


def _is_broken(paragraph: _Paragraph, block: Block) -> bool:
    return not ends_sentence(paragraph.lines[-1].text) and _is_cut_off(paragraph, block)
