import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moses_ext.paraphrase.paraphrase import paraphrase
from moses_ext.paraphrase.raw_text import WrittenLine
from moses_ext.paraphrase.task import Paraphrase
from support import read, write


@pytest.mark.parametrize(
    ("line", "tokens", "expected"),
    [
        ("Das  Auto fährt.", "das fahrzeug fährt .", "Das  Fahrzeug fährt."),
        ("Oft (sehr oft) & gern", "häufig ( sehr oft ) &amp; gern", "Häufig (sehr oft) & gern"),
        ("Er kam schon heute.", "er kam heute .", "Er kam heute."),
        ("Er kam.", "er kam doch .", "Er kam doch."),
        ("Er kam, sah.", "er kam und sah .", "Er kam und sah."),
        ("Er kam und sah.", "er kam , sah .", "Er kam, sah."),
        ("ER KAM OFT", "er kam häufig", "ER KAM HÄUFIG"),
        ("Er sah die Lage oft.", "er sah die stadt sehr häufig .", "Er sah die Stadt sehr häufig."),
        ("Er sah die Lage oft.", "er sah die stadt häufig .", "Er sah die Stadt häufig."),
        (
            "„Oft“ ho\u0308rt er Pro\xadfis.",
            "„ häufig “ hört er profis .",
            "„Häufig“ ho\u0308rt er Pro\xadfis.",
        ),
        ("Er sah %s oft.", "er sah es oft .", "Er sah %s oft."),
    ],
)
def test_new_words_are_written_into_the_raw_line(line, tokens, expected):
    written = WrittenLine(line, "de", is_raw=True, lowercase=True)
    assert written.reworded(Paraphrase(tokens)) == expected


KEPT = [
    *("https://example.org/oft", "{oft}", "%(oft)s", "<oft>", "oft@example.org", "/usr/oft", "|"),
    *(
        "--oft",
        "`oft`",
        "5\xa0km",
        "iPhone",
        "z.\u202fB.",
        "A\u0308",
        "[1]",
        "&",
        "ﬁx",
        "\x01",
        "😀",
    ),
]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(KEPT), st.sampled_from([" ", "  ", "\xa0", "\t", ", "]))))
def test_only_the_swapped_word_changes(items):
    rest = "".join(item + gap for item, gap in items)
    line = WrittenLine(f"Es geht oft {rest}", "de", is_raw=True, lowercase=True)
    new = " ".join("häufig" if token == "oft" else token for token in line.tokens)
    assert line.reworded(Paraphrase(new)) == f"Es geht häufig {rest}"


@pytest.mark.parametrize("method", ["best", "random", "decode", "summed", "monte-carlo"])
def test_every_method_leaves_the_rest_of_a_raw_line(method, german_lm, tmp_path):
    line = "Der {} ist 5\xa0km von www.example.org/stuhl | {{stuhl}}"
    lexicon = write(tmp_path / "lexicon", ["source\ttarget", "stuhl\tsessel"])
    text = write(tmp_path / "text", [line.format("Stuhl")])
    options = {"rate": 1} if method == "random" else {"lm": german_lm}
    paraphrase(text, tmp_path / "out", lexicon=lexicon, method=method, threads=1, **options)
    assert read(tmp_path / "out") == [line.format("Stuhl"), line.format("Sessel")]


def test_a_placeholder_stays_when_the_words_around_it_move():
    line = WrittenLine("Gut, um %s mit %d zu ersetzen.", "de", is_raw=True, lowercase=True)
    one, other = (token for token in line.tokens if not token.isascii())
    new = Paraphrase(f"gut , damit {one} um {other} zu ersetzen .", 1)
    assert line.reworded(new) == "Gut, damit %s um %d zu ersetzen."


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [("und dann kommt er .", "Und dann kommt er."), ("kommt er .", "Kommt er.")],
)
def test_a_new_first_word_takes_over_the_capital(tokens, expected):
    line = WrittenLine("Dann kommt er.", "de", is_raw=True, lowercase=True)
    assert line.reworded(Paraphrase(tokens, 1)) == expected
