from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moses_ext.languages import language
from moses_ext.languages.german.forms import FORMS, FormTagger
from moses_ext.languages.german.opposites import differ_in_meaning
from moses_ext.languages.grammar import Change, Part
from moses_ext.paraphrase.combining import applied, go_together, words_of
from moses_ext.paraphrase.language_model import LanguageModel


@pytest.fixture(scope="module")
def grammar(german_lm):
    return language("de").grammar(LanguageModel(german_lm))


def analysed(grammar, line):
    return grammar.sentence(line.lower().split(), line.split())


def written(sentence, change):
    return " ".join(words_of(applied(sentence, [change]), sentence.written))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Im Garten ist der Hund .", ["Der Hund ist im Garten ."]),
        ("Er hat sich im Haus geirrt .", ["Im Haus hat er sich geirrt ."]),
        (
            "Wenn es warm ist , sind wir froh .",
            ["Wir sind froh , wenn es warm ist .", "Ist es warm , so sind wir froh ."],
        ),
        ("Der Plan wurde geprüft .", ["Der Plan ist geprüft worden ."]),
        ("Er hat ihn geprüft .", ["Er prüfte ihn ."]),
        ("Er prüfte ihn .", ["Er hat ihn geprüft ."]),
        ("Er hat ihn schon geprüft .", []),
        ("Er ist nicht im Garten froh .", ["Im Garten ist er nicht froh ."]),
        ("Er sieht den Hund im Garten an .", []),  # It may be that dog's place.
        ("Ich bin froh , weil es warm ist .", ["Weil es warm ist , bin ich froh ."]),
        ("Bitte geben Sie den Namen ein .", ["Geben Sie bitte den Namen ein ."]),
        ("Bitte geben Sie es ein .", ["Geben Sie es bitte ein ."]),
        ("Hunde und Katzen sind alt .", ["Katzen und Hunde sind alt ."]),
        ("Er ist alt . Im Haus ist er froh .", ["Er ist alt . Er ist im Haus froh ."]),
        ("Der Plan von der Frau ist alt .", ["Der Plan der Frau ist alt ."]),
        ("Das Ende des Gartens ist da .", ["Das Gartenende ist da ."]),
        ("Das Gartenende ist da .", ["Das Ende des Gartens ist da ."]),
        ("Der Plan kann nicht geprüft werden .", ["Der Plan lässt sich nicht prüfen ."]),
        ("Im Garten ist das iPhone .", ["Das iPhone ist im Garten ."]),
        ("Ist der Hund im Garten ?", []),
        ("Im Garten ist kein Hund .", []),
        ("Er ist nur im Garten froh .", ["Nur im Garten ist er froh ."]),
        ("Es sind im Garten Hunde .", []),
        ("Im Haus sehen Sie den Plan .", []),
        ("Sie sind im Garten froh .", []),  # It may be `sie` or `Sie` after the verb.
    ],
)
def test_other_orders_and_constructions(grammar, line, expected):
    sentence = analysed(grammar, line)
    assert [written(sentence, change) for change in grammar.rebuildings(sentence)] == expected


WORDS = "der Hund im Garten ist hat sich wir wenn und , . nicht oft Sie große von ξ1".split()  # noqa: SIM905


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_moves_that_go_together_keep_every_word_but_their_own(grammar, words):
    sentence = analysed(grammar, " ".join(words))
    moves = [change for change in grammar.rebuildings(sentence) if change.is_move]
    pairs = [pair for pair in combinations(moves, 2) if go_together(*pair)]
    for group in [*([move] for move in moves), *pairs]:
        new = Counter(map(str.lower, words_of(applied(sentence, group), sentence.written)))
        old = Counter(sentence.lower)
        assert set(old - new) <= {"wenn", ","} and set(new - old) <= {"so"}


def test_a_move_and_a_swap_are_made_inside_another_move(grammar):
    sentence = analysed(grammar, "Ich bin oft froh , weil es Hunde und Katzen gibt .")
    changes = [*grammar.rebuildings(sentence), Change([Part(3, 4, ["glücklich"])], {})]
    assert all(go_together(*pair) for pair in combinations(changes, 2))
    found = " ".join(words_of(applied(sentence, changes), sentence.written))
    assert found == "Weil es Katzen und Hunde gibt , bin ich oft glücklich ."


@pytest.mark.parametrize(
    ("line", "old", "new", "expected"),
    [
        (
            "Wir spielen mit der neuen Tasche .",
            "Tasche",
            "buch",
            "Wir spielen mit dem neuen Buch .",
        ),
        ("Es ist im alten Haus .", "Haus", "schule", "Es ist in der alten Schule ."),
        ("Es ist für eine alte Tasche .", "Tasche", "buch", "Es ist für ein altes Buch ."),
        ("Die Tasche ist neu .", "Tasche", "stuhl", "Der Stuhl ist neu ."),
        ("Er sieht die Tasche .", "Tasche", "stuhl", "Er sieht den Stuhl ."),
        ("Die Tür der Schule ist neu .", "Schule", "garten", "Die Tür des Gartens ist neu ."),
        ("Die Tasche ist neu , und sie ist groß .", "Tasche", "stuhl", None),
        ("Er sieht den Plan an .", "sieht", "prüft", "Er prüft den Plan ."),
        ("Er prüft den Plan .", "prüft", "ansieht", "Er sieht den Plan an ."),
        ("Es ist da , um es zu prüfen .", "prüfen", "ansehen", "Es ist da , um es anzusehen ."),
        (
            "Der Hund , der im Haus ist , ist alt .",
            "der",
            "welcher",
            "Der Hund , welcher im Haus ist , ist alt .",
        ),
        ("Er ist da , der Hund ist alt .", "der", "welcher", None),
        ("Klicken Sie auf Tasche .", "Tasche", "tüte", None),
        ("Es heißt „ die Tasche “ .", "Tasche", "tüte", None),
    ],
)
def test_a_new_word_takes_along_what_depends_on_it(grammar, line, old, new, expected):
    sentence, at = analysed(grammar, line), line.split().index(old)
    change = grammar.swap(sentence, Part(at, at + 1, [new]), True)
    assert (change and written(sentence, change)) == expected


def test_capitals_are_guessed_for_lowercased_text(grammar):
    sentence = grammar.sentence("wir spielen mit dem alten hund .".split(), None)  # noqa: SIM905
    assert " ".join(sentence.written) == "Wir spielen mit dem alten Hund ."


def test_forms_come_from_the_language_model(german_lm):
    tagger = FormTagger(LanguageModel(german_lm))
    expected = {"sessel": "masculine", "tüte": "feminine", "fahrzeug": "neuter"}
    expected |= {"bequemen": "adjective -en", "gewaltig": "predicative"}
    assert {word: FORMS[tagger[word].forms.argmax()].name for word in expected} == expected


@pytest.mark.parametrize(
    "pair",
    ["möglich unmöglich", "legale illegale", "aufbau abbau", "import export", "sinnvoll sinnlos",
     "lehrer lehrerin", "haus häuser", "sagt sagte", "stehen standen", "weiß wusste",
     "tacrolimus tarolimus", "vorteil nachteil"],
)  # fmt: skip
def test_spelling_shows_opposites_and_forms(pair):
    assert differ_in_meaning(*pair.split())
    assert not differ_in_meaning(pair.split()[0], "gebäude" if "in" not in pair else "dozent")
