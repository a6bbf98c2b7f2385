import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from moses_ext.corpus.duplicates import NearDuplicates
from moses_ext.text.identify import is_foreign
from moses_ext.text.normalise import normalise
from moses_ext.text.sentences import split_sentences
from support import read, write

LONG = (
    "Der Ausschuss hat den Bericht am Montag nach langer Beratung mit großer Mehrheit angenommen."
)


def test_each_rule_is_counted_and_saved(cli, tmp_path):
    lines = [
        (None, LONG),
        ("empty", " \u200b"),
        ("too-long", LONG * 3),
        ("thesis-filter", "Viel zu kurz"),
        ("thesis-filter", "Die Werte sind 12,5 und 13,75 und 1999."),
        ("language", "The committee adopted the report on Monday after a long debate."),
        ("language", "La commission a adopté le rapport lundi après un long débat."),
        ("excluded", 'Dieser Satz steht wortwörtlich im "Testsatz" des Versuchs'),
        ("duplicate", LONG.replace(" ", "\xa0")),
        ("near-duplicate", LONG.lower()),
        ("near-duplicate", LONG.replace("Montag", "Freitag")),
        (None, "Leerzeichen zählen hier nicht mit , so ist es"),
    ]
    test_set = ["dieser satz steht wortwörtlich im &quot; testsatz &quot; des versuchs"]
    done = cli(
        *("corpus", "clean", write(tmp_path / "in", (line for _, line in lines)), "--lang", "de"),
        *("--thesis-filter", "--max-words", 30, "--duplicates", "near", "--json"),
        *("--exclude", write(tmp_path / "test", test_set), "--removed", tmp_path / "removed"),
        *("-o", tmp_path / "out"),
    )
    rules = [rule for rule, _ in lines if rule]
    assert json.loads(done.out) == {"kept": 2, "removed": {r: rules.count(r) for r in rules}}
    assert read(tmp_path / "out") == [line for rule, line in lines if not rule]
    assert read(tmp_path / "removed") == [f"{r}\t{normalise(line)}" for r, line in lines if r]


def test_pairs_go_together(cli, tmp_path):
    english = write(tmp_path / "a.en", ["Yes.", "", "Good morning.", "Good morning.", "Yes."])
    german = write(tmp_path / "a.de", [LONG, "Ja.", "Guten Morgen.", "Guten Morgen.", "Ja."])
    done = cli("corpus", "clean", english, german, "--lang", "en,de", "-o", tmp_path / "out.gz")
    assert read(tmp_path / "out.en.gz") == ["Good morning.", "Yes."]
    assert read(tmp_path / "out.de.gz") == ["Guten Morgen.", "Ja."]
    counts = dict(line.split() for line in done.out.splitlines())
    assert counts == {"empty": "1", "ratio": "1", "language": "0", "duplicate": "1", "kept": "2"}


def test_a_rule_that_removes_everything_is_named(cli, tmp_path):
    text = write(tmp_path / "in", ["1 2 3 4", "5 6 7 8"])
    done = cli("corpus", "clean", text, "--thesis-filter", "-o", tmp_path / "out")
    assert done.code == 2 and "thesis-filter 2" in done.err
    assert not (tmp_path / "out").exists()


def test_a_test_line_of_two_sentences_is_found_after_splitting(cli, tmp_path):
    text = write(tmp_path / "in", ["Es regnet. Wir bleiben hier. Das ist gut."])
    test_set = write(tmp_path / "test", ["Es regnet. Wir bleiben hier."])
    options = "--lang", "de", "--split-sentences", "--exclude", test_set
    assert cli("corpus", "clean", text, *options, "-o", "-").out == "Das ist gut.\n"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Siehe Abb. 3 und Tab. 2 (vgl. Kap. 4).", "Das gilt z. B. am 3. Mai.", "Oder?", "Ja!"],
        ["Er rief: „Halt.“", "„Warum?“", "»Darum.«", "Prof. Dr. Weiß schwieg."],
        ["Sie feiert ihren 100. Geburtstag.", "Es kamen 40.", "Danach regnete es bis 3. Mai."],
        ["1. Das Ziel nennt Dipl.-Ing. Roth.", "3.2. Die Wege: 1. Der kurze, 2. Der lange."],
        ["Es gibt Äpfel, Birnen usw.", "Sie enthalten Vitamin C.", "Das wusste J. S. Bach."],
        ["Er las z. B. Die Räuber im XX. Jahrhundert.", "Dann kam Heinrich VIII.", "Er blieb."],
        ["Sie wohnt Hauptstr. 5 seit 1999.", "Kinder kamen …", "Nun gut."],
    ],
)
def test_german_sentences(sentences):
    assert split_sentences(" ".join(sentences), "de") == sentences


def test_english_sentences():
    sentences = ["Lee et al. (2020) left the U.S.", "They met J. Doe, e.g. The Boss.", "It was 5."]
    assert split_sentences(" ".join(sentences), "en-GB") == sentences


def test_scripts_without_spaces_pass_the_length_ratio(cli, tmp_path):
    english = "We will go to the station together early tomorrow morning and buy tickets."
    pairs = [f"{english}\t我们明天一早一起去车站买票。", f"{english} {english}\t好"]
    done = cli("corpus", "clean", write(tmp_path / "a.tsv", pairs), "--lang", "en,zh", "-o", "-")
    assert done.out.splitlines() == pairs[:1]


@given(st.text('aZ1. ?"„(', min_size=1).map(normalise))
def test_splitting_keeps_every_character(text):
    assert " ".join(split_sentences(text, "de")) == text


@given(st.lists(st.lists(st.sampled_from("ab"), min_size=10, max_size=12), max_size=30))
def test_near_duplicates_equal_a_comparison_of_all_pairs(lines):
    index, kept = NearDuplicates(), []
    for words in lines:
        is_near = any(Levenshtein.distance(words, other) <= 1 for other in kept)
        assert index.seen(" ".join(words)) == is_near
        kept += [] if is_near else [words]


def test_language_check_on_real_text(shared):
    german, english = (read(shared / f"data/ted/tune.{lang}.gz") for lang in ("de", "en"))
    assert sum(is_foreign(line, "de") for line in german) < 0.01 * len(german)
    assert sum(is_foreign(line, "de") for line in english) > 0.95 * len(english)
