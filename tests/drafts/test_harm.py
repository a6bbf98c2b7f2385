"""The editor makes no change that loses content or breaks agreement."""

import pytest

from moses_ext.languages import language
from moses_ext.translating.drafts.agreement import (
    cues_in,
    differ_in_ending,
    inflected_like,
    noun_fits,
)
from moses_ext.translating.drafts.clues import Clues
from moses_ext.translating.drafts.fixed import is_weighty
from moses_ext.translating.drafts.matches import CloseMatches
from moses_ext.translating.drafts.options import Evidence, keeps_content
from moses_ext.translating.drafts.structure import keeps_structure

GERMAN = language("de")
DOMAIN = [
    "jede durchstechflasche enthält pulver",
    "der arzt prüft den wert",
    "die aktivierten zellen",
]
WORDS = dict.fromkeys(" ".join(DOMAIN).split(), 1)
CLUES = Clues(None, WORDS, {}, {}, {"arzt": "Arzt", "wert": "Wert"}, cues_in(DOMAIN, GERMAN))


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("viale", "durchstechflasche", True),
        ("excipienten", "sonstigen bestandteile", True),
        ("in dem", "im", True),
        ("der arzt", "der", False),
        ("blutzuckerspiegel", "blutzucker", False),
        ("Gesamtbevölkerung", "Bevölkerung", False),
        ("nebenwirkungsmeldung", "bericht", False),
        ("verträglich", "unverträglich", False),
        ("pulver", "durchstechflasche", False),
        ("ist", "ist wichtig", False),
    ],
)
def test_an_edit_keeps_the_content(old, new, is_kept):
    assert keeps_content(old.split(), new.split(), CLUES) == is_kept


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("im Blatt", "in der Tabelle", True),
        ("so dass", "sodass", True),
        ("in dem", "im", True),
        ("täglich 60 mg", "60 mg täglich", True),
        ("required", "Pflicht", True),
        ("arzt", "wert", True),
        ("Makro Editor", "Makro-Editor", True),
        ("Makro-Editor", "Makro Editor", False),
        ("kann .", ".", False),
        ("Dialog aus", "Dialog", False),
        (") ,", ")", False),
        ("sollte", "darf", False),
        ("dessen", "deren", False),
        ("Ziffern verwaltet", "Stellen", False),
        ("wert", "gültig", False),
    ],
)
def test_an_edit_keeps_the_structure(old, new, is_kept):
    forms = CLUES.forms | {word: word for word in ("verwaltet", "gültig", "required")}
    assert keeps_structure(old.split(), new.split(), ["required"], forms, GERMAN) == is_kept


def test_a_further_draft_replaces_only_a_strange_word_by_a_translation():
    assert Evidence(drafted=1).is_doubtful
    assert Evidence(synonym=1, foreign_dropped=1, unexplained=1).is_doubtful
    assert not Evidence(drafted=1, foreign_dropped=1).is_doubtful
    assert not Evidence(drafted=1, pivoted=1).is_doubtful


def test_no_edit_leads_away_from_the_domain():
    assert Evidence(pivoted=1, foreign_added=1).is_doubtful
    assert not Evidence(pivoted=1, foreign_added=1, foreign_dropped=1).is_doubtful
    assert Evidence(drafted=1, foreign_added=1, foreign_dropped=1, likeness=0.9).is_doubtful


def test_another_ending_is_no_slip():
    assert differ_in_ending("hinzufügten", "hinzufügen", GERMAN)
    assert differ_in_ending("hepatisch", "hepatische", GERMAN)
    assert not differ_in_ending("injezieren", "injizieren", GERMAN)


@pytest.mark.parametrize(("article", "fits"), [("jede", True), ("jedes", False), ("von", True)])
def test_a_new_noun_needs_an_article_that_the_domain_gives_it(article, fits):
    assert noun_fits([article, "durchstechflasche"], 1, ["viale"], CLUES.cues, GERMAN) == fits


def test_a_new_adjective_takes_the_old_ending():
    assert inflected_like("angeregten", "aktivierte", WORDS, GERMAN) == "aktivierten"
    assert inflected_like("angeregtes", "aktivierte", WORDS, GERMAN) is None


def test_numbers_negations_and_brackets_are_fixed():
    tokens = ["nicht", "keine", "ohne", "2,5", "zwei", "%", "(", "und", ",", "tablette"]
    assert [token for token in tokens if not is_weighty(token, GERMAN)] == ["und", ",", "tablette"]


def test_a_close_match_shares_half_of_the_words():
    matches = CloseMatches({"take one tablet a day": "eine tablette täglich", "keep cool": "kühl"})
    match = matches.best(["then", "take", "one", "capsule", "a", "day"])
    assert match.target == ["eine", "tablette", "täglich"]
    assert match.shared == {1: 0, 2: 1, 4: 3, 5: 4}
    assert matches.best(["a", "long", "and", "quite", "different", "sentence"]) is None
