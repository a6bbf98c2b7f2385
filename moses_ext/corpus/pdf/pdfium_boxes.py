"""These functions get the words of a PDF, with their places, from PDFium."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as api

from moses_base.errors import InputError
from moses_ext.corpus.pdf.model import ACCENTS, Box, Face, Page, face_of
from moses_ext.corpus.pdf.tex_fonts import spell_out

_WORD_GAP = 0.15  # Of the font size. Kerning stays below it, and tight spaces above.
_BASELINE_SHIFT = 0.1
_LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's marks.
_ACCENTED = frozenset("acdeginorstuyzıACDEGINORSTUYZ")
_LOW_QUOTES = {"”": "„", "’": "‚"}
_LAST_CHARACTER = 0x10FFFF
_END_MARK_WITHIN = 1 << 14
_FIXED_PITCH = 1
# TeX's sums and tall brackets hang from a baseline in the line above, and pose as letters.
_LARGE_OPERATORS = re.compile("CMEX|MathExtension", re.IGNORECASE)


class _Style(NamedTuple):
    size: float
    face: Face
    turns: int | None  # None for text to leave out, such as a slanting watermark.


class _Letter(NamedTuple):
    left: float
    right: float
    word: Box
    at: int


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """Give PDFium's document, or raise an error with the reason why there is none."""
    if b"%PDF-" not in data[:1024]:
        raise InputError("it is not a PDF" if data else "it is empty")
    if b"%%EOF" not in data.rstrip(b"\0")[-_END_MARK_WITHIN:]:
        raise InputError("it is truncated; get the file again")
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted; save a copy without the password") from None
        raise InputError(f"it is damaged ({error})") from None


def _style(text: Any, index: int) -> _Style:
    matrix, flags, name = api.FS_MATRIX(), ctypes.c_int(), ctypes.create_string_buffer(256)
    api.FPDFText_GetMatrix(text, index, matrix)
    api.FPDFText_GetFontInfo(text, index, name, len(name), flags)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = abs(api.FPDFText_GetFontSize(text, index)) * scale
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    font = name.value.decode("latin-1")
    is_level = 0.5 < size < 1000 and abs(quarters - round(quarters)) < 0.05
    if not is_level or _LARGE_OPERATORS.search(font):
        return _Style(1.0, "plain", None)
    face = "fixed" if flags.value & _FIXED_PITCH else face_of(font)
    return _Style(round(size, 1), face, round(quarters) % 4)


def _upright(turns: int, x: float, y: float, crop: tuple[float, ...]) -> tuple[float, float]:
    left, bottom, right, top = crop
    if turns % 2 == 0:
        return (x - left, top - y) if turns == 0 else (right - x, y - bottom)
    return (y - bottom, x - left) if turns == 1 else (top - y, right - x)


def _is_bitmap_code(text: Any, index: int) -> bool:
    """Return whether a character is only a code in a nameless font, as in TeX's bitmaps."""
    if api.FPDFText_HasUnicodeMapError(text, index) != 1:
        return False
    name_bytes = api.FPDFText_GetFontInfo(text, index, None, 0, None)
    return bool(name_bytes <= 1)  # The count includes the final NUL.


def _characters(text: Any) -> Iterator[tuple[int, str, bool]]:
    """Yield each visible character with its index, and whether a space comes before it."""
    indices = range(api.FPDFText_CountChars(text))
    codes = [min(api.FPDFText_GetUnicode(text, index), _LAST_CHARACTER) for index in indices]
    is_raw = [_is_bitmap_code(text, index) for index in indices]
    space, before = False, " "
    for index, character in enumerate(spell_out(codes, is_raw)):
        if codes[index] in _LINE_END_HYPHENS and not is_raw[index]:
            character = "-"
        if character.isspace() or character < " ":
            space = space or character in (" ", "\xa0")
            continue
        # PDFium guesses spaces around an accent that TeX has set apart from its letter.
        yield index, character, space and character not in ACCENTS and before not in ACCENTS
        space, before = False, character


def _with_low_quotes(boxes: list[Box]) -> list[Box]:
    """Join to its word each German opening quote that TeX has made by lowering a closing one."""
    kept: list[Box] = []
    for box in boxes:
        mark = kept[-1] if kept else box
        is_lowered = 0.3 * box.size < mark.baseline - box.baseline < 0.9 * box.size
        if mark.text in _LOW_QUOTES and is_lowered and abs(box.left - mark.right) < 0.3 * box.size:
            kept.pop()
            box.text, box.left, box.spaced = _LOW_QUOTES[mark.text] + box.text, mark.left, False
        kept.append(box)
    return kept


def _place_accents(accents: list[Box], letters: list[_Letter]) -> list[Box]:
    """Put each accent on the letter under it, and return those that stand over none."""
    loose = []
    for accent in accents:
        middle = (accent.left + accent.right) / 2
        for left, right, word, at in letters:
            if left < middle < right and abs(word.baseline - accent.baseline) < 0.4 * word.size:
                letter = word.text[at].replace("ı", "i") + ACCENTS[accent.text]
                composed = unicodedata.normalize("NFC", letter)[0]
                word.text = word.text[:at] + composed + word.text[at + 1 :]
                break
        else:
            loose.append(accent)
    return loose


def _words(text: Any, crop: tuple[float, ...]) -> dict[int, list[Box]]:
    """Return the boxes for each direction of writing."""
    boxes: dict[int, list[Box]] = defaultdict(list)
    x, y, rect = ctypes.c_double(), ctypes.c_double(), api.FS_RECTF()
    word: Box | None = None
    turns = 0
    accents: dict[int, list[Box]] = defaultdict(list)
    letters: list[_Letter] = []
    for index, character, spaced in _characters(text):
        api.FPDFText_GetCharOrigin(text, index, x, y)
        api.FPDFText_GetLooseCharBox(text, index, rect)
        left, baseline = _upright(turns, x.value, y.value, crop)
        if (
            word is None
            or spaced
            or character in ACCENTS
            or abs(baseline - word.baseline) > _BASELINE_SHIFT * word.size
            or not word.right - 2 * word.size < left < word.right + _WORD_GAP * word.size
        ):
            size, face, direction = _style(text, index)
            if direction is None:
                word = None
                continue
            turns = direction
            left, baseline = _upright(turns, x.value, y.value, crop)
            word = Box("", left, left, baseline, size, face, spaced)
            (accents if character in ACCENTS else boxes)[turns].append(word)
        far = (rect.right, rect.top) if turns < 2 else (rect.left, rect.bottom)
        right = _upright(turns, *far, crop)[0]
        if character in _ACCENTED:
            letters.append(_Letter(left, right, word, len(word.text)))
        word.right = max(word.right, right)
        word.text += character
        if character in ACCENTS:
            word = None
    for turns, found in accents.items():
        boxes[turns] += _place_accents(found, letters)
    return boxes


def _page(page: Any) -> Page:
    crop = page.get_bbox()
    with closing(page.get_textpage()) as text:
        boxes = _words(text.raw, crop)
    turns = max(boxes, key=lambda turns: sum(len(box.text) for box in boxes[turns]), default=0)
    width, height = crop[2] - crop[0], crop[3] - crop[1]
    if turns % 2:
        width, height = height, width
    upright = _with_low_quotes(boxes[turns])
    visible = [b for b in upright if 0 <= b.baseline <= height and -width < b.left < width]
    for box in visible:  # Characters beyond U+FFFF come in two halves.
        box.text = box.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return Page(width, height, visible, turns)


def read_pdf(data: bytes) -> Iterator[Page]:
    """Yield each page with its boxes. Text that runs in another direction than most is left out."""
    with opened(data) as document:
        for number in range(len(document)):
            with closing(document[number]) as page:
                yield _page(page)
