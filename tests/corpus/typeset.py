"""Typesetting known text as papers are set, to see what comes back from the PDF."""

import random
import re
from bisect import bisect_left
from dataclasses import dataclass
from xml.sax.saxutils import escape

from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY, TA_LEFT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import (
    BaseDocTemplate,
    Frame,
    KeepTogether,
    NextPageTemplate,
    PageTemplate,
    Paragraph,
    Table,
)

RUNNING_HEAD = "Zeitschrift für Beispiele"
TABLE_CELLS = ["Verfahren", "Trefferquote", "Grundlinie", "Zufallswahl", "27,31"]
FORMULA = "p(x) = exp(a + b) / (1 + z)"

_NOUNS = [
    "Un|ter|su|chung",
    "Aus|wahl",
    "Spra|che",
    "Über|set|zung",
    "Grö|ße",
    "Ver|tei|lung",
    "Men|ge",
    "Ar|beit",
    "Zahl",
    "Wahr|schein|lich|keit",
    "Me|tho|de",
    "Be|wer|tung",
    "Quel|le",
    "Do|mä|ne",
    "Lö|sung",
    "Re|gel",
    "Form",
]
_ADJECTIVES = [
    "neu|e",
    "klei|ne",
    "voll|stän|di|ge",
    "sta|tis|ti|sche",
    "gu|te",
    "frü|he|re",
    "ein|fa|che",
]
_VERBS = [
    "ver|bes|sert",
    "be|stimmt",
    "er|klärt",
    "än|dert",
    "zeigt",
    "be|rück|sich|tigt",
    "er|gänzt",
]
_LINKS = ["und", "oder", "für", "ohne", "durch", "gegen"]
_MARGIN, _FOOT, _HEAD = 56, 110, 70


@dataclass(frozen=True)
class Design:
    columns: int = 2
    justified: bool = True
    indented: bool = True
    font: str = "Times-Roman"
    size: float = 10
    gutter: float = 14
    leading: float = 1.2


def german_paragraphs(count, seed):
    """Paragraphs of grammatical nonsense, with soft hyphens where a word may break."""
    chance = random.Random(seed)

    def phrase():
        return f"die {chance.choice(_ADJECTIVES)} {chance.choice(_NOUNS)}"

    def sentence():
        more = (f" {chance.choice(_LINKS)} {phrase()}" for _ in range(chance.randrange(3)))
        return f"D{phrase()[1:]} {chance.choice(_VERBS)} {phrase()}{''.join(more)}."

    texts = (" ".join(sentence() for _ in range(chance.randint(1, 7))) for _ in range(count))
    return [text.replace("|", "\xad") for text in texts]


def _frames(design, top):
    width = (A4[0] - 2 * _MARGIN - (design.columns - 1) * design.gutter) / design.columns
    lefts = (_MARGIN + i * (width + design.gutter) for i in range(design.columns))
    return [Frame(left, _FOOT, width, top - _FOOT, 0, 0, 0, 0) for left in lefts]


def _figure(number, width, caption_style):
    drawing = Drawing(width, 90)
    drawing.add(Rect(10, 15, width - 20, 65, fillColor=None))
    drawing.add(String(width / 3, 45, "Messkurve", fontSize=8))
    for tick in range(4):
        drawing.add(String(12 + tick * width / 5, 4, str(10 * tick), fontSize=8))
    caption = Paragraph(f"Abbildung {number}: Der Verlauf der Messung.", caption_style)
    return KeepTogether([drawing, caption])


def _story(paragraphs, design, width):
    body = ParagraphStyle(
        "body",
        fontName=design.font,
        fontSize=design.size,
        leading=design.leading * design.size,
        alignment=TA_JUSTIFY if design.justified else TA_LEFT,
        firstLineIndent=design.size * design.indented,
        spaceAfter=0 if design.indented else 0.6 * design.size,
        allowOrphans=1,
    )
    set_off = {"firstLineIndent": 0, "spaceBefore": 8, "spaceAfter": 8}
    centred = ParagraphStyle("centred", body, alignment=TA_CENTER, **set_off)
    heading = ParagraphStyle("heading", body, fontName="Helvetica-Bold", alignment=0, **set_off)
    for number, text in enumerate(paragraphs, 1):
        if number % 9 == 1:
            yield Paragraph(f"{number // 9 + 1} Ein Abschnitt", heading)
        mark = "<super size='6' rise='3.5'>1</super>" * (number % 5 == 0)
        yield Paragraph(escape(text) + mark, body)
        if number % 7 == 0:
            yield _figure(number // 7, width, centred)
        if number % 11 == 0:
            first, second, *names, figure = TABLE_CELLS
            rows = [[first, second], *([name, figure] for name in names)]
            yield Table(rows, spaceBefore=8, spaceAfter=8)
        if number % 13 == 0:
            yield Paragraph(FORMULA, centred)


def typeset(path, paragraphs, design=Design(), **options):
    """Write a paper with a title, running heads, footnotes, figures, tables and formulae."""
    notes = iter(german_paragraphs(1000, seed=0))
    small = ParagraphStyle("note", fontName=design.font, fontSize=design.size - 2, leading=9.5)

    def decorate(canvas, document):
        canvas.setFont(design.font, 9)
        canvas.drawString(_MARGIN, A4[1] - 45, RUNNING_HEAD)
        canvas.drawCentredString(A4[0] / 2, 35, str(document.page))
        if document.page == 1:
            canvas.setFont("Helvetica-Bold", 18)
            canvas.drawCentredString(A4[0] / 2, A4[1] - 100, "Über die Auswahl von Daten")
        frame = _frames(design, A4[1])[document.page % design.columns]
        text = re.match(r"[^.]*", next(notes))[0]
        note = Paragraph(f"<super size='5' rise='3'>1</super>Anmerkung: {text}.", small)
        note.drawOn(canvas, frame.x1, _FOOT - 8 - note.wrap(frame.width, _FOOT)[1])

    first, later = _frames(design, A4[1] - 130), _frames(design, A4[1] - _HEAD)
    templates = [PageTemplate("first", first, decorate), PageTemplate("later", later, decorate)]
    document = BaseDocTemplate(str(path), pagesize=A4, pageTemplates=templates, **options)
    document.build([NextPageTemplate("later"), *_story(paragraphs, design, first[0].width)])
    return path


def share_in_order(paragraphs, lines):
    """The share of the paragraphs that stand in the lines whole, exact and in their order."""
    text = " ".join(lines)
    rising = []
    for paragraph in paragraphs:
        exact = re.escape(paragraph.replace("\xad", ""))
        for place in reversed([found.start() for found in re.finditer(exact, text)]):
            at = bisect_left(rising, place)
            rising[at : at + 1] = [place]
    return len(rising) / len(paragraphs)
