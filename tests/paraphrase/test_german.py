import pytest

from moses_ext.languages.german.forms import FORMS, FormTagger
from moses_ext.languages.german.opposites import differ_in_meaning
from moses_ext.languages.grammar import Part
from moses_ext.paraphrase.combining import applied, words_of
from moses_ext.paraphrase.language_model import LanguageModel


def analysed(grammar, line):
    return grammar.sentence(line.lower().split(), line.split())


def written(sentence, change):
    return " ".join(words_of(applied(sentence, [change]), sentence.written))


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
        ("Es ist alt , aber es ist gut .", "aber", "jedoch", None),
        ("Es ist aber gut .", "aber", "jedoch", "Es ist jedoch gut ."),
        ("Jedes Mal , wenn es warm ist .", "wenn", "falls", None),
        ("Klicken Sie auf Tasche .", "Tasche", "tüte", None),
        ("Es heißt „ die Tasche “ .", "Tasche", "tüte", None),
        ("Es steht zur Schule .", "Schule", "stadt", None),
        ("Es ist zur Schule .", "Schule", "stadt", "Es ist zur Stadt ."),
        ("Es sind über 3 Hunde .", "über", "mehr als", "Es sind mehr als 3 Hunde ."),
        ("Er ist über 3 Wochen hier .", "über", "mehr als", None),
        ("Er ist alle 3 Wochen hier .", "alle", "sämtliche", None),
        ("Er ist hier , während ihr Hund spielt .", "während", "im Verlauf", None),
        ("Er zeigt , was er kann .", "zeigt", "gibt an", "Er gibt an , was er kann ."),
        ("Als er es zeigt , ist es gut .", "zeigt", "gibt an", None),
        ("Es zeigt 3 Prozent .", "zeigt", "liegt bei", "Es liegt bei 3 Prozent ."),
        ("Heute zeigt der Plan 3 Hunde .", "zeigt", "liegt bei", None),
        ("Er sieht etwas .", "etwas", "ein wenig", None),
        ("Es ist entweder alt oder neu .", "oder", "beziehungsweise", None),
        ("Er würde es wollen .", "wollen", "möchten", None),
        ("Selbst wenn es warm ist .", "wenn", "sofern", None),
        ("Ob es geändert wird .", "geändert", "zeigt", None),
        ("Ob er es inhibiert .", "inhibiert", "geändert", None),
        ("Ob er es inhibiert .", "inhibiert", "ändert", "Ob er es ändert ."),
        ("Es ist in den alten Häusern .", "alten", "neue", None),
    ],
)
def test_a_new_word_takes_along_what_depends_on_it(grammar, line, old, new, expected):
    sentence, at = analysed(grammar, line), line.split().index(old)
    change = grammar.swap(sentence, Part(at, at + 1, new.split()), True)
    assert (change and written(sentence, change)) == expected


def test_a_pronominal_adverb_keeps_its_preposition(grammar):
    assert grammar.may_swap("dafür", "hierfür")
    assert not grammar.may_swap("wofür", "worauf")


def test_a_pronoun_keeps_its_case(grammar):
    assert not grammar.may_swap("diejenigen", "denjenigen")
    assert not grammar.may_swap("derselbe", "dasselbe")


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
     "tacrolimus tarolimus", "vorteil nachteil", "herunterladen heruntergeladen",
     "herunterladen hochladen"],
)  # fmt: skip
def test_spelling_shows_opposites_and_forms(pair):
    assert differ_in_meaning(*pair.split())
    assert not differ_in_meaning(pair.split()[0], "gebäude" if "in" not in pair else "dozent")
