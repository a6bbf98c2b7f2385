"""This module draws what was found on each page, for judging the layout analysis."""

from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from moses_base.writer import open_output
from moses_ext.corpus.pdf.model import Kind, Page
from moses_ext.corpus.pdf.pdfium_boxes import opened

_LONG_SIDE_PIXELS = 1400
_COLOURS: dict[Kind, str] = {"text": "#0072b2", "caption": "#009e73"}
_DROPPED_COLOUR = "#d55e00"


def _scale(page: Page) -> float:
    return _LONG_SIDE_PIXELS / max(page.width, page.height, 1)


def _sketch(page: Page) -> Image.Image:
    """Saved XML has no picture of its page, so its lines are drawn as bars."""
    scale = _scale(page)
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale))
    image = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(image)
    for line in (line for block in page.blocks for line in block.lines):
        corners = line.left, line.baseline - line.size / 2, line.right, line.baseline
        pen.rectangle([scale * value for value in corners], fill="lightgrey")
    return image


def _save(image: Image.Image, page: Page, path: Path) -> None:
    pen, scale = ImageDraw.Draw(image), _scale(page)
    large, small = ImageFont.load_default(14), ImageFont.load_default(10)
    place = 0
    for block in page.blocks:
        colour = _COLOURS.get(block.kind, _DROPPED_COLOUR)
        left, top, right, bottom = (
            scale * value for value in (block.left, block.top, block.right, block.bottom)
        )
        pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), outline=colour, width=2)
        if block.kind in _COLOURS:
            place += 1
            pen.text((left - 4, top), str(place), colour, large, "rt")
        else:
            pen.text((left, top - 2), block.kind, colour, small, "lb")
    with open_output(path) as file:
        image.save(file, "PNG", compress_level=1)


def draw_pages(pages: list[Page], pdf: bytes | None, stem: Path) -> None:
    """Write STEM-0001.png and so on: kept blocks with their order, dropped ones with their kind."""
    paths = [Path(f"{stem}-{number:04}.png") for number in range(1, len(pages) + 1)]
    if pdf is None:
        for page, path in zip(pages, paths, strict=True):
            _save(_sketch(page), page, path)
        return
    with opened(pdf) as document:
        for number, (page, path) in enumerate(zip(pages, paths, strict=True)):
            with closing(document[number]) as original:
                rotation = (90 * page.turns - original.get_rotation()) % 360
                picture = original.render(scale=_scale(page), rotation=rotation).to_pil()
                _save(picture.convert("RGB"), page, path)
