import pytest

from moses_ext.text.detokenise import detokenise
from moses_ext.text.normalise import normalise
from moses_ext.text.tokenise import tokenise
from moses_ext.text.truecase import capitalise_sentences
from support import read

LINES = {
    "de": [
        "Das Heft kostet 3 € oder $4 pro Stück, also 20 % mehr bei 25 °C.",
        "Er flüstert: »Bleib hier!« Sie schreibt «nie» dazu.",
        "„Das ist ‚gut‘ so“, meint sie. „Wirklich.“",
        'So endet ein Zitat von oben."',
        'Das war lang", sagte er, "aber gut."',
        "Wie geht's O'Neill und Klaus' Hund, und gibt’s die Ohm'sche Regel noch?",
        "Um 7:05 Uhr stand es 2:1, im Jahr 2019: 300 Tore.",
        "Siehe https://example.org:8080/a_b/c.html?x=1&y=2#teil, oder schreib an a_b@example.org.",
        "Kennst du www.example.org? Dort fahren sie 30 km/h.",
        "Der „Tatort“-Abend der Anti-„Lärm“-Gruppe scheitert an der 5%-Hürde.",
        "Nehmen Sie die Tablette(n) (siehe oben) bei H&M oder Meier & Sohn ...",
    ],
    "en": [
        "“Wait,” she said. “It’s the players’ turn.”",
        "He says 'hello' to the members' friends, who don't like the '80s.",
        "It costs $5 (10% more) at 20°C, says @anna about #maths and C++...",
        "See Article 81(1), pages 3–5, and/or call (+49 30).",
    ],
    "fr": ["Il dit : « L'eau qu'on boit coûte 3 € ! »"],
    "zh": ["我们走吧。"],
}


@pytest.mark.parametrize(("lang", "line"), [(k, line) for k in LINES for line in LINES[k]])
def test_usual_spacing_comes_back(lang, line):
    assert detokenise(tokenise(line, lang), lang) == line


def test_a_sentence_gets_its_capital_after_any_quotation_mark():
    assert capitalise_sentences("„ ja . “ » nein ! « ¿ qué") == "„ Ja . “ » Nein ! « ¿ Qué"


def test_german_news_hardly_changes(shared):
    lines = [normalise(line) for line in read(shared / "data/gold/paraphrase.retranslated.de.gz")]
    changed = [line for line in lines if detokenise(tokenise(line, "de"), "de") != line]
    assert len(changed) <= 0.02 * len(lines)
