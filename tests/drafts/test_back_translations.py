"""Back-translations get the source language's order and spelling before a model sees them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_ext.adaptation.drafts.back_translations import back_translations, reordered
from moses_ext.adaptation.interim import DomainTable, Materials, Pairs
from moses_ext.languages import language
from support import write

GERMAN = language("de")
SOME_WORDS = "der arzt hat zu geben , wenn sie nicht um und mit ( ) . - 5 wurde einzunehmen die"


@pytest.mark.parametrize(
    ("german", "expected"),
    [
        ("der arzt hat den wert gemessen .", "der arzt hat gemessen den wert ."),
        ("gestern hat der arzt den wert gemessen .", "gestern der arzt hat gemessen den wert ."),
        ("wenn sie die dosis vergessen haben :", "wenn sie haben vergessen die dosis :"),
        ("er kam , um den wert zu messen .", "er kam , um zu messen den wert ."),
        ("sie dürfen das glas nicht öffnen .", "sie dürfen nicht öffnen das glas ."),
        ("kinder , die das mittel nehmen , schlafen", "kinder , die nehmen das mittel , schlafen"),
        ("pulver zur herstellung einer lösung", "pulver zur herstellung einer lösung"),
    ],
)
def test_verbs_move_to_where_english_has_them(german, expected):
    words = german.split()
    assert [words[place] for place in GERMAN.subject_verb_order(words)] == expected.split()


@given(st.lists(st.sampled_from(SOME_WORDS.split()), max_size=14))
def test_an_order_has_each_word_once(words):
    assert sorted(GERMAN.subject_verb_order(words)) == list(range(len(words)))


@pytest.mark.parametrize(
    ("german", "english"),
    [
        ("tachykardie", "tachycardia"),
        ("hepatischen", "hepatic"),
        ("amlodipin", "amlodipine"),
        ("toxizität", "toxicity"),
        ("fibrose", "fibrosis"),
        ("infusion", "infusion"),
    ],
)
def test_a_latin_word_loses_its_german_spelling(german, english):
    assert GERMAN.latin_spelling(german) == english


def test_a_word_without_links_moves_with_the_next():
    assert reordered(["a", "of", "b", "!"], "0-0 2-1", [1, 0]) == ["of", "b", "a", "!"]


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (("en", "de"), "the protein has caused a tachycardia ."),
        (("en", "fr"), "the protein has a tachykardie caused ."),
    ],
)
def test_only_the_made_source_changes(tmp_path, languages, expected):
    target = "das protein hat eine tachykardie verursacht ."
    made = Pairs(
        write(tmp_path / "source", ["the protein has a tachykardie caused ."]),
        write(tmp_path / "target", [target]),
        write(tmp_path / "links", [" ".join(f"{n}-{n}" for n in range(7))]),
    )
    train = Pairs(write(tmp_path / "en", ["a protein"]), write(tmp_path / "de", ["ein eiweiß"]))
    table = DomainTable("back-translation", Path("unread"), 1.0, text=made, is_guessed=True)
    texts = Materials(Path("unread"), made.target, made.target, train=train, tables=(table,))
    assert list(back_translations(texts, languages)) == [(expected, target)]
