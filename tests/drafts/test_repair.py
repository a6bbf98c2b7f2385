"""A draft gets back what its engine could not carry, or is given up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_drafts import ToyDrafter

from moses_ext.adaptation.drafts.learning import learned_table
from moses_ext.languages import language
from moses_ext.text.differences import new_pieces
from moses_ext.text.preparation import Preparation, Side
from moses_ext.translating.drafts import cache
from moses_ext.translating.drafts.engine import Draft
from moses_ext.translating.drafts.files import GivenDrafts, read_drafts
from moses_ext.translating.drafts.repair import Request, repaired, with_names
from moses_ext.translating.drafts.words import text_of, words_of
from moses_ext.translating.raw.pipeline import Pipeline
from support import SAVED_FORMS, write

PIPELINE = Pipeline(Preparation(Side("en", "lowercase"), Side("de", "lowercase")))
WORDS = sorted(["ärzte", "änderungen", "öffnen", "öl", "übelkeit"])


def request(source):
    (sentence,) = PIPELINE.sentences([source])
    return Request.of(sentence, ToyDrafter(), {"how", "to", "open", "it", "don"}.__contains__)


def repair(source, draft, lost=""):
    asked = request(source)
    found = repaired(draft, asked, list(lost), WORDS)
    return found and with_names(found[0], [asked.sentence.codes[place].text for place in found[1]])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("3 HOW TO OPEN EVOLTRA", "3 How to open EVOLTRA"),
        ("DON'T OPEN IT!", "Don't open it!"),
        ("Do NOT OPEN it.", "Do NOT OPEN it."),
        ("IT", "IT"),
    ],
)
def test_an_engine_gets_a_headline_in_small_letters_except_for_its_names(source, expected):
    assert request(source).text == expected


@pytest.mark.parametrize(
    ("source", "draft", "lost", "expected"),
    [
        ("Doctors open it.", "\ufffdrzte \ufffdffnen es.", "", "Ärzte Öffnen es."),
        ("Take <5 mg.", "Nimm \ufffd5 mg.", "<", "Nimm <5 mg."),
        ("Take 5 mg/m².", "Nimm 5 mg/m2.", "", "Nimm 5 mg/m²."),
        ("It has 1,250.5 units.", "Es hat 1,250.5 Einheiten.", "", "Es hat 1.250,5 Einheiten."),
        ("Take 1.125 mg.", "Nimm 1.125 mg.", "", "Nimm 1,125 mg."),
        ("Copy {a} to {b}.", "Nach X2 X1 kopieren.", "", "Nach {b} {a} kopieren."),
        ("Press X1 or {key}.", "X1 oder Q1 drücken.", "", "X1 oder {key} drücken."),
        ("Say “no”.", 'Sag "nein".', "", "Sag „nein“."),
        ("OPEN EVOLTRA", "\ufffdffnen Sie EVOLTRA", "", "ÖFFNEN SIE EVOLTRA"),
        ("Copy {a} to {b}.", "X1 kopieren.", "", None),
        ("Copy {a}.", "X1 X1 kopieren.", "", None),
        ("Take <5 mg.", "Nimm 5 mg.", "<", None),
        ("It hurts a lot, all day long.", "Es tut sehr sehr sehr sehr weh.", "", None),
        (
            "This sentence has a good many words, and goes on for some time.",
            "Dieser Satz",
            "",
            None,
        ),
        ("this is not translated at all", "this is not translated at all", "", None),
        ("It comes in packs and glass bottles.", "It comes in packs und glass bottles.", "", None),
        ("Give 5 mg per kg or ml.", "Gib 5 mg pro kg oder ml.", "", "Gib 5 mg pro kg oder ml."),
    ],
)
def test_a_draft_is_repaired_or_given_up(source, draft, lost, expected):
    assert repair(source, draft, lost) == expected


TEXTS = st.text("aÄß 1.,-'„“(&<|…\u00a0", min_size=1, max_size=30).map(str.strip).filter(bool)


@given(TEXTS)
def test_a_drafts_words_spell_it_again(draft):
    (sentence,) = PIPELINE.sentences(["A text."])
    assert text_of(words_of(draft, (), sentence)) == draft


@given(TEXTS, TEXTS)
def test_the_pieces_of_a_text_spell_it_again(before, after):
    assert "".join(piece for piece, _ in new_pieces(before, after)) == after
    assert not any(is_new for _, is_new in new_pieces(after, after))


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_of_drafts_is_read_as_people_save_it(tmp_path, form):
    source = write(tmp_path / "source", ["It's small.", "", "Big.", ""])
    (tmp_path / "drafts").write_bytes(SAVED_FORMS[form]("Es ist klein. \n\nGroß.\n"))
    drafter = GivenDrafts(read_drafts(tmp_path / "drafts", source))
    expected = [[Draft("Es ist klein.")], [Draft("Groß.")], []]
    assert drafter.drafts(["it &apos;s small .", "Big.", "Other."]) == expected


def test_the_learned_table_needs_a_change_twice():
    pairs = [("jedes viale enthält", "jede flasche enthält")] * 2 + [("ein arzt", "ein doktor")]
    table = learned_table(pairs)
    assert [new for new, _ in table["jedes viale"]] == ["jede flasche"] and "arzt" not in table


@pytest.mark.parametrize(
    ("word", "form"), [("jedes", "jede"), ("der", "das"), ("im", "in der"), ("ihr", "ihre")]
)
def test_german_words_take_other_endings(word, form):
    assert form in language("de").agreeing_forms(word)


def test_the_cache_answers_again_and_holds_no_text(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSES_EXT_CACHE", str(tmp_path / "cache"))
    for name in ("model", "other"):
        cache.mark_model(write(tmp_path / name / "weights", [name]).parent)
    first = cache.CachedDrafter("toy", tmp_path / "model", 1).drafts(["Secret plans."])
    assert b"ecret" not in b"".join(file.read_bytes() for file in (tmp_path / "cache").iterdir())
    monkeypatch.setattr(ToyDrafter, "drafts", lambda _, texts: [[Draft("New.")] for _ in texts])
    assert cache.CachedDrafter("toy", tmp_path / "model", 1).drafts(["Secret plans."]) == first
    assert cache.CachedDrafter("toy", tmp_path / "other", 1).drafts(["Secret plans."]) != first
    for file in (tmp_path / "cache").iterdir():
        file.write_bytes(b"damaged" * 1000)
    assert cache.CachedDrafter("toy", tmp_path / "model", 1).drafts(["A."]) == [[Draft("New.")]]
