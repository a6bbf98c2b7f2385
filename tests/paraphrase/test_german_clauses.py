from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.word_classes import negates
from moses_ext.languages.grammar import Change, Part
from moses_ext.paraphrase.combining import applied, go_together, words_of
from moses_ext.paraphrase.language_model import LanguageModel

# Each line has a sentence, and then all the other wordings that one rule gives it.
CASES = """
Im Garten ist der Hund . | Der Hund ist im Garten .
Er hat sich im Haus geirrt . | Im Haus hat er sich geirrt .
Er ist nicht im Garten froh . | Im Garten ist er nicht froh .
Er ist nur im Garten froh . | Nur im Garten ist er froh .
Der Hund ist heute froh . | Heute ist der Hund froh .
Er ist alt . Im Haus ist er froh . | Er ist alt . Er ist im Haus froh .
Im Garten ist das iPhone . | Das iPhone ist im Garten .
Der Hund ist im Garten ( Haus 2 ) froh . | Im Garten ( Haus 2 ) ist der Hund froh .
Pläne Der Hund ist im Garten froh . | Pläne Im Garten ist der Hund froh .
ξ1 ist im Garten neu . | Im Garten ist ξ1 neu .
ξ1 ist in ξ2 neu .
Heute glaube ich , ist er alt .
Ist der Hund im Garten ?
Im Garten ist kein Hund . | Es ist im Garten kein Hund .
Im Garten ist ein Hund mit einem Plan . | Es ist im Garten ein Hund mit einem Plan .
Heute ist der Hund mit dem Plan froh . | Der Hund ist heute mit dem Plan froh .
Also sind wir froh . | Wir sind also froh .
Den Plan finden Sie hier . | Sie finden den Plan hier .
Ethanol kann die Pläne ändern .
Heute ist der Plan anderer Hunde alt . | Der Plan anderer Hunde ist heute alt .
Der Hund ist im letzten Haus froh . | Im letzten Haus ist der Hund froh .
Hunde , Katzen und Pläne sind heute alt . | Heute sind Hunde , Katzen und Pläne alt .
    | Hunde , Pläne und Katzen sind heute alt .
Ob er am Tisch und alten Stuhl ist .
Er ist alt , wir sind froh , wenn es warm ist .
Der Stuhl , der im Haus geprüft wird , ist alt . | Der im Haus geprüfte Stuhl ist alt .
    | Der Stuhl , welcher im Haus geprüft wird , ist alt .
Die im Haus geprüfte Tasche ist alt . | Die Tasche , die im Haus geprüft wurde , ist alt .
Es ist neu zu prüfen .
Soll der Plan geprüft werden ? | Ist der Plan zu prüfen ?
Kann der Plan geändert werden ? | Lässt sich der Plan ändern ? | Ist der Plan änderbar ?
Der Plan muss serialisiert werden . | Der Plan ist zu serialisieren .
    | Man muss den Plan serialisieren .
Es sind im Garten Hunde .
Im Haus sehen Sie den Plan .
Sie sind im Garten froh .
Hunde und Katzen sind alt . | Katzen und Hunde sind alt .
Das ist für große , alte Hunde . | Das ist für alte , große Hunde .
Wenn es warm ist , sind wir froh . | Wir sind froh , wenn es warm ist .
    | Ist es warm , so sind wir froh .
Ist es warm , so sind wir froh . | Wenn es warm ist , so sind wir froh .
Ich bin froh , weil es warm ist . | Weil es warm ist , bin ich froh .
    | Ich bin froh , denn es ist warm .
Er ist nicht froh , weil es warm ist . | Weil es warm ist , ist er nicht froh .
Er ist froh , denn er gibt ihn ein . | Er ist froh , weil er ihn eingibt .
Ich glaube , dass er alt ist . | Dass er alt ist , glaube ich . | Ich glaube , er ist alt .
Ich glaube , er ist alt . | Ich glaube , dass er alt ist .
Es ist neu , ob er alt ist . | Ob er alt ist , ist neu .
Sind Sie sicher , dass Sie ihn prüfen wollen ? | Sind Sie sicher , ihn prüfen zu wollen ?
Sind Sie sicher , dass wir ihn prüfen wollen ?
Ob der Plan geprüft werden soll . | Ob der Plan zu prüfen ist .
Ihr Hund ist im Garten froh .
Ihr Hund ist im Garten bei Ihnen froh . Ihr Hund ist heute froh .
    | Ihr Hund ist im Garten bei Ihnen froh . Heute ist Ihr Hund froh .
Aber er ist alt . | Er ist aber alt .
Der Hund , der im Haus ist , ist alt . | Der Hund , welcher im Haus ist , ist alt .
Er ist da , der Hund ist alt .
Er will den Hund finden , der im Haus ist . | Er will den Hund , der im Haus ist , finden .
Er hat den Hund , der im Haus ist , gefunden . | Er hat den Hund gefunden , der im Haus ist .
    | Er hat den Hund , welcher im Haus ist , gefunden .
Der Plan wurde geprüft . | Der Plan ist geprüft worden .
Der Plan ist geprüft worden . | Der Plan wurde geprüft .
Er hat ihn geprüft . | Er prüfte ihn .
Er prüfte ihn . | Er hat ihn geprüft .
Ich fand ihn . | Ich habe ihn gefunden .
Er gab ihn ein . | Er hat ihn eingegeben .
Sie hat den Plan eingegeben . | Sie gab den Plan ein .
Er kam . | Er ist gekommen .
Der Hund ist gekommen .
Er ist nicht gekommen . | Er kam nicht .
Der Hund kann ihn finden , was neu ist .
Im Haus verwendete Pläne prüfen
Ob Hunde , Frauen mit Taschen oder Katzen alt sind .
Er ist froh , dass er ihn fand . | Er ist froh , dass er ihn gefunden hat .
Er hat ihn schon geprüft .
Wenn er den Plan fand .
Der Plan ist geöffnet .
Der alte Plan kann nicht geöffnet werden . | Der alte Plan lässt sich nicht öffnen .
    | Man kann den alten Plan nicht öffnen . | Es ist nicht möglich , den alten Plan zu öffnen .
Der Plan konnte nicht angezeigt werden . | Der Plan ließ sich nicht anzeigen .
    | Es war nicht möglich , den Plan anzuzeigen .
Der Plan muss geprüft werden . | Der Plan ist zu prüfen . | Man muss den Plan prüfen .
Der Plan muss nicht geprüft werden . | Man muss den Plan nicht prüfen .
Heute sollte der Plan geprüft werden . | Der Plan sollte heute geprüft werden .
    | Heute sollte man den Plan prüfen .
Der Plan kann von der Frau geprüft werden . | Von der Frau kann der Plan geprüft werden .
Der Plan ist zu prüfen . | Der Plan muss geprüft werden .
Der Plan ist anzuzeigen . | Der Plan muss angezeigt werden .
Der Plan lässt sich nicht öffnen . | Der Plan kann nicht geöffnet werden .
Sie müssen einen Plan eingeben . | Einen Plan müssen Sie eingeben .
    | Ein Plan muss eingegeben werden . | Es ist notwendig , dass Sie einen Plan eingeben .
Zeigt den Plan an . | Hiermit wird der Plan angezeigt .
Die Prüfung ändert den Plan . | Der Plan wird durch die Prüfung geändert .
Die Frau ändert den Plan .
Dies zeigt , dass es warm ist . | Dadurch wird gezeigt , dass es warm ist .
Bitte geben Sie den Plan ein . | Geben Sie bitte den Plan ein . | Bitte den Plan eingeben .
Bitte geben Sie es ein . | Geben Sie es bitte ein .
Bitte den Plan eingeben . | Bitte geben Sie den Plan ein .
Das Haus ist ein alter Plan . | Bei dem Haus handelt es sich um einen alten Plan .
Das ist ein Hund . | Dabei handelt es sich um einen Hund .
Das Ziel ist Ruhe . | Ruhe ist das Ziel .
Ein Hund wird gefunden . | Es wird ein Hund gefunden .
Es werden keine alten Hunde gefunden . | Keine alten Hunde werden gefunden .
    | Alte Hunde werden nicht gefunden .
Ein Plan ist nicht neu . | Es ist kein Plan neu .
Der Plan von der Frau ist alt . | Der Plan der Frau ist alt .
Das Ende des Gartens ist da . | Das Gartenende ist da .
Das Gartenende ist da . | Das Ende des Gartens ist da .
Das Ende der Prüfung ist da . | Das Prüfungsende ist da .
""".replace("\n    ", " ")

WORDS = """
der den ein keine Hund Plan im Garten ist hat wurde kann muss sich wir es ich wenn weil dass aber
und , . ( ) nicht heute Sie große von ξ1 geprüft werden prüfen fand zeigt an bitte zu
""".split()  # noqa: SIM905


def analysed(grammar, line):
    return grammar.sentence(line.lower().split(), line.split())


def written(sentence, *changes):
    return " ".join(words_of(applied(sentence, changes), sentence.written))


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_each_rule(grammar, case):
    line, *expected = case.split(" | ")
    sentence = analysed(grammar, line)
    found = [written(sentence, change) for change in grammar.rebuildings(sentence)]
    assert sorted(found) == sorted(expected)


def combined(grammar, line):
    sentence = analysed(grammar, line)
    pairs = combinations(grammar.rebuildings(sentence), 2)
    return {written(sentence, *pair) for pair in pairs if go_together(*pair)}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Heute wurde der Plan geprüft .", {"Der Plan ist heute geprüft worden ."}),
        ("Wenn es warm ist , dann sind wir froh .", set()),
        ("Ich bin froh , weil es warm ist .", set()),
        ("Er kann heute geprüft werden .", set()),
    ],
)
def test_two_rules_join_only_where_the_result_is_german(grammar, line, expected):
    assert combined(grammar, line) == expected


def test_a_move_and_a_swap_are_made_inside_another_move(grammar):
    sentence = analysed(grammar, "Ich bin oft froh , wenn es Hunde und Katzen gibt .")
    changes = [*grammar.rebuildings(sentence), Change([Part(3, 4, ["glücklich"])], {})]
    assert all(go_together(*pair) for pair in combinations(changes, 2))
    expected = "Wenn es Katzen und Hunde gibt , bin ich oft glücklich ."
    assert written(sentence, *changes) == expected


def test_no_swap_declines_a_noun_that_has_changed_its_case(grammar):
    sentence = analysed(grammar, "Die Tasche kann nicht geöffnet werden .")
    swap = grammar.swap(sentence, Part(1, 2, ["stuhl"]), True)
    rules = [rule for rule in grammar.rebuildings(sentence) if go_together(rule, swap)]
    assert [written(sentence, x, swap) for x in rules] == ["Der Stuhl lässt sich nicht öffnen ."]


PIECES = [piece for case in CASES.strip().split("\n") for piece in case.split(" | ")]
MIXED = st.tuples(
    st.sampled_from(PIECES), st.integers(0, 9), st.lists(st.sampled_from(WORDS), max_size=3)
)


@settings(max_examples=600, deadline=None, derandomize=True)
@given(MIXED)
def test_changes_that_go_together_keep_negations_and_placeholders(grammar, mixed):
    line, at, more = mixed
    words = line.split()
    words[at:at] = more
    sentence = analysed(grammar, " ".join(words))
    changes = [change for change in grammar.rebuildings(sentence) if change.is_of_clause]
    pairs = [pair for pair in combinations(changes, 2) if go_together(*pair)]
    for group in [*([change] for change in changes), *pairs]:
        new = written(sentence, *group).lower().split()
        assert sum(map(negates, new)) == sum(map(negates, sentence.lower))
        assert [x for x in new if x[0] == "ξ"] == [x for x in sentence.lower if x[0] == "ξ"]


@pytest.mark.parametrize(
    "forms",
    ["finden fand gefunden", "öffnen öffnete geöffnet", "ändern änderte geändert",
     "arbeiten arbeitete gearbeitet", "übersetzen übersetzte übersetzt",
     "eingeben eingab eingegeben", "anzeigen anzeigte angezeigt"],
)  # fmt: skip
def test_each_form_of_a_verb_gives_the_others(german_lm, forms):
    conjugation = Conjugation(LanguageModel(german_lm))
    infinitive, past, participle = forms.split()
    verb = conjugation.of_infinitive(infinitive)
    assert [verb.whole(form) for form in verb[1:]] == forms.split()
    assert conjugation.of_past(past) == conjugation.of_participle(participle) == verb
    assert conjugation.of_past(infinitive) is None
    assert conjugation.of_infinitive(participle) is None


@pytest.mark.parametrize("piece", ["im alten Garten", "alte", "und Hunde", "heute", ", der ist"])
def test_a_long_line_of_one_kind_of_phrase_ends(grammar, piece):
    sentence = analysed(grammar, " ".join(["Es werden", *[piece] * 80, "ich"]))
    assert all(change.parts for change in grammar.rebuildings(sentence))
