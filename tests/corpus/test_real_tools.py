"""Files as translation tools, spreadsheets and gettext really write them."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base import streams
from moses_ext.text.normalise import normalise
from support import write

ENGLISH = ["The house is very small.", "Tomorrow the weather will be fine."]
GERMAN = ["Das Haus ist sehr klein.", "Morgen wird das Wetter schön."]
PAIRS = [f"{en}\t{de}" for en, de in zip(ENGLISH, GERMAN, strict=True)]
GERMAN_FIRST = "".join(f"{de};{en}\n" for en, de in zip(ENGLISH, GERMAN, strict=True))


@pytest.mark.parametrize(
    "header",
    [
        "Deutsch;Englisch",
        "text_de;text_en",
        "deText;enText",
        "DE-de;EN-gb",
        "German (Germany);English (United States)",
        "Source (de-DE);Target (en-US)",
        "Allemand;Anglais",
        "Beschreibung DE;Beschreibung EN",
        "Satz auf Deutsch;Satz auf Englisch",
        "Original;Englisch",
        "Quelle;Ziel",
        "source_text;target_text",
        "Column1;Column2",
        "",
    ],
)
def test_german_in_the_first_column(converted, header):
    assert converted("a.csv", f"{header}\n{GERMAN_FIRST}", "--lang", "en,de") == PAIRS


@pytest.mark.parametrize("first", ["Open it\tÖffne es", "German\tDeutsch", "Source\tQuelle"])
def test_a_first_pair_is_no_header(converted, first):
    assert converted("a.tsv", "\n".join([first, *PAIRS]), "--lang", "en,de") == [first, *PAIRS]


def test_other_columns_in_a_language_are_passed_over_unless_they_are_rivals(converted):
    rows = "".join(f"x\t{pair}\n" for pair in PAIRS)
    assert converted("a.tsv", f"comment_de\ten\tde\n{rows}", "--lang", "en,de") == PAIRS
    said = converted("a.tsv", f"text_de\ten\tde\n{rows}", "--lang", "en,de")
    assert "'text_de' and 'de' could each hold" in said


@pytest.mark.parametrize(("lang", "lines"), [("en", ENGLISH), ("de", GERMAN)])
def test_one_language_of_sides_that_state_none(converted, lang, lines):
    pairs = list(zip(ENGLISH, GERMAN, strict=True))
    files = {
        "a.tsv": "\n".join(["source\ttarget", *PAIRS]),
        "a.jsonl": "".join(f'{{"src": "{en}", "tgt": "{de}"}}\n' for en, de in pairs),
        "a.po": "".join(f'msgid "{en}"\nmsgstr "{de}"\n' for en, de in pairs),
    }
    for name, content in files.items():
        assert converted(name, content, "--lang", lang) == lines, name
    assert "which side is" in converted("a.tsv", "source\ttarget\n1\t2\n", "--lang", lang)


def tmx(*units, declaration=""):
    variants = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        for unit in units
    )
    return f"{declaration}<tmx><body>{''.join(f'<tu>{v}</tu>' for v in variants)}</body></tmx>"


@pytest.mark.parametrize("chunk_bytes", [1, 7, 1 << 20])
@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("a &#xD83D;&#xde00; &#55357;&#56832;", "a 😀 😀"),
        ("a&#xD83D; b&#0;c&#xFFFF;d", "a b c d"),
        ("a<ph>&amp;nbsp;</ph>b<ph type='x-tab'/>c<ph>\\-</ph>d", "a b cd"),
        ("Eins<ph x='1' type='1'/>Zwei, Tren<ph x='2'/>nung", "Eins Zwei, Trennung"),
        ("a<ept i='1'>&lt;/li&gt;</ept>b <bpt i='2'>&lt;b&gt;</bpt>F<ept i='2'/>ett", "a b Fett"),
    ],
)
def test_codes_and_references_in_a_segment(converted, monkeypatch, chunk_bytes, segment, text):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk_bytes)
    assert converted("a.tmx", tmx({"de": segment})) == [text]


def test_windows_text_that_is_declared_as_latin_1_keeps_its_quotes(converted):
    memory = tmx({"de": "„5 €“"}, declaration='<?xml version="1.0" encoding="ISO-8859-1"?>')
    assert converted("a.tmx", memory.encode("cp1252")) == ["„5 €“"]


def test_another_region_does_not_fill_a_gap(converted):
    memory = tmx({"en": "bus", "pt-BR": "ônibus"}, {"en": "train", "pt-PT": "comboio"})
    assert converted("a.tmx", memory, "--lang", "en,pt_BR") == ["bus\tônibus"]
    assert len(converted("a.tmx", memory, "--lang", "en,pt")) == 2


def test_xliff_from_trados_memoq_and_gettext(converted):
    original = f'<internal-file form="base64">{"QUJD" * 3_000_000}</internal-file>'
    xliff = f"""<xliff xmlns:mq="MQXliff"><file source-language="en" target-language="de">
    <header><reference>{original}<internal-file/></reference></header><body>
    <trans-unit restype="x-gettext-domain-header"><source>a</source><target>a</target></trans-unit>
    <trans-unit mq:status="NotStarted"><source>Copy</source><target>Copy</target></trans-unit>
    <trans-unit><source>Yes</source><target><mrk mq:tctype="del">Nein</mrk>Ja</target></trans-unit>
    </body></file></xliff>"""
    assert converted("a.sdlxliff", xliff) == ["Yes\tJa"]


def test_xliff_2_in_its_initial_state(converted):
    segments = (
        f'<segment state="{state}"><source>{state}</source><target>x</target></segment>'
        for state in ("initial", "translated")
    )
    xliff = f'<xliff srcLang="en" trgLang="de"><unit>{"".join(segments)}</unit></xliff>'
    assert converted("a.xlf", xliff) == ["translated\tx"]


ODD_PO = r"""domain "shop"
msgid "" msgstr "Language: de\nContent-Type: text/plain; char"
"set=ISO-8859-15\nPlural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\n"
msgid "Good " "morning" msgstr "Guten Mor\
gen" # A comment with a "quote.
#,c-format,fuzzy
#| msgid "Old"
msgid "New" msgstr "Alt"
msgid "translator-credits" msgstr "Jemand"
msgid "one euro" msgid_plural "euros"
msgstr[0] "kein €" msgstr [1] "ein €" msgstr[2] "viele €"
""".encode("iso-8859-15")


def test_po_in_any_layout(converted):
    pairs = ["Good morning\tGuten Morgen", "one euro\tein €", "euros\tviele €"]
    assert converted("a.po", ODD_PO) == pairs
    assert "ends inside a message" in converted("a.po", ODD_PO[: ODD_PO.index(b"msgid_plural")])


@pytest.mark.skipif(not shutil.which("msgcat"), reason="needs GNU gettext")
def test_po_reads_the_same_after_gettext_has_rewritten_it(converted):
    for options in (["--width=20"], ["--escape"], ["--to-code=UTF-8", "--indent"]):
        command = ["msgcat", *options, "-"]
        rewritten = subprocess.run(command, input=ODD_PO, capture_output=True, check=True).stdout
        assert converted("a.po", rewritten) == converted("b.po", ODD_PO)


@given(st.lists(st.text('aß "\\#\n', max_size=4), min_size=1, max_size=4), st.sampled_from(" \n"))
def test_po_strings_may_be_cut_anywhere(converted, pieces, between):
    escapes = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n"})
    strings = between.join(f'"{piece.translate(escapes)}"' for piece in ["x", *pieces])
    read = converted("a.po", f'msgid "a"{between}msgstr {strings}', "--lang", "de")
    assert read == [normalise("".join(["x", *pieces]))]


def test_a_csv_file_from_excel_for_the_mac(converted):
    table = 'en,de\r"two\nlines",zwei Zeilen\rone,eins\r'
    assert converted("a.csv", table) == ["two lines\tzwei Zeilen", "one\teins"]


def test_a_header_that_names_one_side_is_not_read_as_a_pair(converted):
    assert "none for the other side" in converted("a.csv", "Nr;German\n1;Haus", "--lang", "en,de")


def test_blank_lines_at_the_end_of_one_side_are_left_out_aloud(cli, tmp_path):
    english, german = (
        write(tmp_path / "a.en", ENGLISH),
        write(tmp_path / "a.de", [*GERMAN, " ", ""]),
    )
    done = cli("corpus", "convert", english, german, "-o", "-")
    assert done.out.splitlines() == PAIRS and "a.de: the blank lines at its end" in done.err
    assert "a.de: the blank lines at its end" in cli("score", "--reference", german, english).err
