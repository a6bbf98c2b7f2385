import json
import shutil
import subprocess
from pathlib import Path

import pytest
from corpus import typeset as paper
from corpus.typeset import Design, german_paragraphs, share_in_order, typeset
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from moses_ext.corpus.convert import convert
from moses_ext.corpus.pdf.document import document_lines
from moses_ext.corpus.pdf.hyphens import Dehyphenator
from moses_ext.corpus.pdf.tex_fonts import spell_out
from moses_ext.corpus.source import Source
from support import read, write

SENTENCE = "Dieser Satz steht ganz allein auf seiner Seite."


def lines_of(path):
    return document_lines(path, lang=None, paragraphs=False, pictures=None)


def one_page(path, draw=lambda canvas: canvas.drawString(72, 500, SENTENCE), **options):
    path.parent.mkdir(exist_ok=True)
    canvas = Canvas(str(path), **options)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return path


@pytest.mark.parametrize(
    "design",
    [
        Design(columns=1, leading=2.0),
        Design(columns=2),
        Design(columns=2, justified=False, indented=False, font="Helvetica"),
        Design(columns=3, gutter=10),
        Design(columns=3, justified=False, size=9),
    ],
    ids=range(5),
)
def test_paragraphs_come_back_in_order_and_noise_does_not(tmp_path, design):
    paragraphs = german_paragraphs(60, seed=7)
    lines = lines_of(typeset(tmp_path / "a.pdf", paragraphs, design))
    assert share_in_order(paragraphs, lines) >= 0.98
    assert lines[:2] == ["Über die Auswahl von Daten", "1 Ein Abschnitt"]
    assert any(line.startswith("Anmerkung: Die") for line in lines)
    assert "Der Verlauf der Messung." in lines
    noise = [paper.RUNNING_HEAD, *paper.TABLE_CELLS, "exp(", "Abbildung"]
    assert [line for line in lines if line.isdigit() or any(n in line for n in noise)] == []


def test_the_measure_of_order_notices_disorder():
    assert share_in_order(["a.", "b.", "c.", "d."], ["c.", "a.", "b."]) == 0.5


@pytest.mark.parametrize(
    ("broken", "joined"),
    [
        ("die Tren-|nung", "die Trennung"),
        ("eine E-|Mail", "eine E-Mail"),
        ("Ein-|und Ausgabe", "Ein- und Ausgabe"),
        ("Ein- und Aus-|gabe", "Ein- und Ausgabe"),
        ("das Debian-|Paket", "das Debian-Paket"),
        ("ein 3-|facher, EU-|weiter", "ein 3-facher, EU-weiter"),
        ("EINLEI-|TUNG", "EINLEITUNG"),
        ("deutsch-|polnisch, deutsch-polnisch", "deutsch-polnisch, deutsch-polnisch"),
        ("Kür-|bis und Kürbis", "Kürbis und Kürbis"),
        ("so -|und so", "so - und so"),
        ("http://example.org/a-|b/|c", "http://example.org/a-b/c"),
    ],
)
def test_hyphens(broken, joined):
    lines = broken.split("|")
    assert Dehyphenator(lines, "de").join(lines) == joined


def test_accents_set_apart_and_enlarged_first_letters(tmp_path):
    def draw(canvas):
        canvas.drawString(100, 500, "ie Prufung der Ubersetzung ist")
        canvas.drawString(100, 486, "damit ganz abgeschlossen.")
        canvas.drawString(101 + canvas.stringWidth("ie Pr"), 500, "¨")
        canvas.drawString(102 + canvas.stringWidth("ie Prufung der "), 503, "¨")
        canvas.setFontSize(32)
        canvas.drawString(75, 486, "D")

    expected = ["Die Prüfung der Übersetzung ist damit ganz abgeschlossen."]
    assert lines_of(one_page(tmp_path / "a.pdf", draw)) == expected


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_turned_pages_and_watermarks(tmp_path, angle):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.drawString(-100, 14, "Die erste Zeile kommt vor der")
        canvas.drawString(-100, 0, "zweiten Zeile.")
        canvas.rotate(45)
        canvas.drawString(0, 0, "ENTWURF")

    expected = ["Die erste Zeile kommt vor der zweiten Zeile."]
    assert lines_of(one_page(tmp_path / "a.pdf", draw)) == expected


@pytest.mark.parametrize(
    ("codes", "text"),
    [
        ("\x12De\x1cnition\x10 \x15 gr\xf6\xffer", "„Definition“ – größer"),
        ("Dvo\xb0\xe1k: 20 \xbf, 3 \xb0C", "Dvořák: 20 €, 3 °C"),
        ("\x0cx { Stra\x19e", "fix – Straße"),
    ],
    ids=["T1", "T1 with symbols", "OT1"],
)
def test_codes_of_bitmap_fonts(codes, text):
    numbers = list(map(ord, codes))
    assert "".join(spell_out(numbers, [code != " " for code in codes])) == text
    assert "".join(spell_out(numbers, [False] * len(codes))) == codes


LATEX = r"""\documentclass{article}\usepackage[%s]{fontenc}\usepackage[ngerman]{babel}
\begin{document}Die \glqq offene Definition\grqq{} ist größer -- sagt Dvořák -- als 20\,\texteuro.
\end{document}"""


@pytest.mark.parametrize("encoding", ["T1", "OT1"])
def test_what_latex_writes(tmp_path, encoding):
    has_babel = shutil.which("kpsewhich") and subprocess.getoutput("kpsewhich ngerman.ldf")
    if not (has_babel and shutil.which("pdflatex")):
        pytest.skip("needs pdflatex with German")
    write(tmp_path / "a.tex", [LATEX % encoding])
    command = ["pdflatex", "-interaction=batchmode", "a.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    expected = "Die „offene Definition“ ist größer – sagt Dvořák – als 20 €."
    assert lines_of(tmp_path / "a.pdf")[0] == expected


@pytest.mark.parametrize("label", ["2.4.{}", "({})", "FA-{}", "/F{}0/"])
def test_sentences_at_a_tab_stop_after_their_numbers(tmp_path, label):
    sentences = [
        f"Das Gerät meldet den {word} Fehler." for word in ("ersten", "zweiten", "dritten")
    ]

    def draw(canvas):
        canvas.drawString(
            72, 600, "Dieser Abschnitt zählt alles auf, was das Gerät können muss, und"
        )
        canvas.drawString(
            72, 586, "sagt zu jedem Punkt, wie wichtig er für die tägliche Arbeit ist."
        )
        for number, sentence in enumerate(sentences, 1):
            canvas.drawString(72, 570 - 20 * number, label.format(number))
            canvas.drawString(150, 570 - 20 * number, sentence)

    assert lines_of(one_page(tmp_path / "a.pdf", draw))[1:] == sentences


def test_ill_formed_output_of_pdftohtml(tmp_path):
    boxes = [
        (100, 100, 70, "Wir ﬁ"),
        (100, 170, 230, "<i>nden</i> A & B,\x0c C &lt; D und Tren-"),
        (118, 100, 120, "<b><i>nung</b></i> gut."),
    ]
    markup = [
        '<?xml version="1.0" encoding="UTF-8"?><pdf2xml><page height="1200" width="900">',
        '<fontspec id="0" size="15" family="Times"/>',
        *(
            f'<text top="{top}" left="{left}" width="{width}" height="14" font="0">{text}</text>'
            for top, left, width, text in boxes
        ),
        "</page></pdf2xml>",
    ]
    expected = ["Wir finden A & B, C < D und Trennung gut."]
    assert lines_of(write(tmp_path / "a.xml", markup)) == expected


def test_bad_files_are_skipped_with_their_reasons(cli, tmp_path):
    folder = tmp_path / "papers"
    whole = one_page(folder / "good.PDF").read_bytes()
    one_page(folder / "encrypted.pdf", encrypt="password")
    one_page(folder / "scanned.pdf", lambda canvas: canvas.rect(9, 9, 99, 99))
    (folder / "truncated.pdf").write_bytes(whole[:-300])
    (folder / "damaged.pdf").write_bytes(b"%PDF-1.4\n%%EOF\n")
    (folder / "empty.pdf").touch()
    write(folder / "not a PDF.pdf", ["<html>"])
    done = cli("corpus", "pdf", folder, "-o", tmp_path / "out", "--json", "--draw", tmp_path / "d")
    assert read(tmp_path / "out") == [SENTENCE]
    skipped = json.loads(done.out)["skipped"]
    assert len(skipped) == 6
    assert all(Path(name).stem in reason and reason in done.err for name, reason in skipped.items())
    (picture,) = (tmp_path / "d").iterdir()
    with Image.open(picture) as image:
        assert (0x00, 0x72, 0xB2) in {colour for _, colour in image.getcolors(1 << 16)}
    convert(Source(path=folder), {"de": tmp_path / "as-source"}, threads=1)
    assert read(tmp_path / "as-source") == [SENTENCE]


def test_one_part_of_a_corpus_may_hold_only_bad_files(tmp_path):
    source = Source(path=write(tmp_path / "a.pdf", []))
    assert convert(source, {"de": tmp_path / "out"}, allow_empty=True).kept == 0
    assert read(tmp_path / "out") == []


def test_a_batch_without_any_text_is_an_error(cli, tmp_path):
    done = cli("corpus", "pdf", one_page(tmp_path / "a.pdf"), "--timeout", 0.001, "-o", "-")
    assert done.code == 2 and "longer than 0.001 seconds" in done.err
