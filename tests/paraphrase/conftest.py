from itertools import product

import pytest

from moses_ext.languages import language
from moses_ext.lm.estimate import train_lm
from moses_ext.paraphrase.language_model import LanguageModel
from support import write

ARTICLES = {"m": "der den dem", "f": "die die der", "n": "das das dem"}
EIN = {"m": "ein einen einem", "f": "eine eine einer", "n": "ein ein einem"}
NOUNS = {
    "m": "tisch hund garten plan wagen stuhl sessel",
    "f": "frau stadt schule tür limousine tasche tüte",
    "n": "haus kind buch bild auto fahrzeug ende",
}
ADJECTIVES = ["groß", "klein", "neu", "alt", "riesig", "gewaltig", "bequem", "unbequem"]
VERBS = [
    ("kam", "kommen", "gekommen", "ist sind"),
    ("gab", "geben", "gegeben", "hat wird"),
    ("gab", "eingeben", "eingegeben", "hat wird"),
    ("fand", "finden", "gefunden", "hat wird"),
    ("zeigt", "zeigen", "gezeigt", "hat wird"),
    ("zeigt", "anzeigen", "angezeigt", "hat wird"),
    ("öffnete", "öffnen", "geöffnet", "hat wird"),
    ("ändert", "ändern", "geändert", "hat wird"),
    ("übersetzt", "übersetzen", "übersetzt", "hat wird"),
    ("arbeitet", "arbeiten", "gearbeitet", "hat"),
    ("glaube", "glauben", "geglaubt", "hat"),
]


def german_sentences():
    """Yield the sentences of a grammar in which articles and adjectives agree with their nouns."""
    for gender, nouns in NOUNS.items():
        for noun, adjective in product(nouns.split(), ADJECTIVES):
            nominative, accusative, dative = ARTICLES[gender].split()
            weak = "en" if gender == "m" else "e"
            yield f"{nominative} {noun} ist {adjective} ."
            yield f"{nominative} {adjective}e {noun} ist schon hier ."
            yield f"er sieht {accusative} {adjective}{weak} {noun} bereits ."
            yield f"wir spielen mit {dative} {adjective}en {noun} oft ."
            yield f"wir spielen häufig mit {dative} {noun} ."
            for article in EIN[gender].split():
                yield f"sie sieht {article} {noun} nicht ."
    yield from ["er sagte das .", "er erklärte das .", "zum beispiel ist es beispielsweise gut ."]
    yield from ["warm und kalt ist es .", "es ist warm .", "es ist kalt ."]
    yield from ["das ende des gartens ist da .", "das gartenende ist da ."]
    for verb in ("sieht", "prüft", "prüfte", "verwendete"):
        yield from [f"er {verb} es .", f"man {verb} das ."]
    for verb in ("sehen", "prüfen", "ansehen"):
        yield from [f"um es zu {verb} .", f"es ist gut zu {verb} ."]
    for verb, auxiliary in product(("gemacht", "geprüft"), ("hat", "haben", "wurde", "worden")):
        yield f"da es {verb} {auxiliary} ."
    for finite, infinitive, participle, auxiliaries in VERBS:
        yield from [f"er {finite} es .", f"man {finite} das .", f"um es zu {infinitive} ."]
        yield from (f"da es {participle} {auxiliary} ." for auxiliary in auxiliaries.split())
    yield from ["heute ist es gut .", "heute hat er es .", "die prüfung ist gut ."]
    yield "es ist änderbar ."


@pytest.fixture(scope="session")
def german_lm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    train_lm(write(folder / "text", german_sentences()), folder / "lm.arpa", order=3, threads=1)
    return folder / "lm.arpa"


@pytest.fixture(scope="session")
def grammar(german_lm):
    return language("de").grammar(LanguageModel(german_lm))
