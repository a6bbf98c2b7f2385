"""A word's part of speech, gender and number are induced from a language model, without a tagger.

Each form has a few typical words. The function words that stand next to them are its profile, and
any other word is explained as a mixture of those profiles (after Haghighi and Klein 2006).
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from moses_ext.languages.grammar import Floats, Ngrams


class Form(NamedTuple):
    """A form is known by its typical words. Its cues stand in where the model lacks those."""

    name: str
    kind: str  # Its part of speech.
    spelling: str  # A pattern that all its words match.
    cues: str  # Function words that stand before it.
    examples: str


_NOT_FEMININE = ".*(?<![^r]ung)(?<![hk]eit)(?<!schaft)(?<!tät)(?<![ts]ion)|jung"

FORMS = (
    Form("masculine", "noun", _NOT_FEMININE, "der den dem ein einen einem im zum vom", """
        tisch hund vorschlag bericht grund markt preis plan krieg vertrag baum garten raum
        beitrag versuch film zug brief kopf staat mann ort punkt prozess vater freund arzt
        anteil einsatz
    """),
    Form("feminine", "noun", ".*", "die der eine einer zur", """
        frau stadt regierung lösung schule straße idee partei entscheidung gruppe wohnung firma
        antwort familie situation aufgabe tür mutter methode zahl rolle reise kirche musik krise
    """),
    Form("neuter", "noun", _NOT_FEMININE, "das dem ein einem im zum vom", """
        haus kind buch problem gesetz land auto ziel system ergebnis projekt bild thema spiel
        wort programm dorf geld konzept gespräch wasser angebot modell gebiet urteil tier schiff
    """),
    Form("genitive", "noun", ".*(s|en|rn)", "des eines", """
        hauses kindes gesetzes landes systems projekts staates vertrags marktes mannes
        unternehmens krieges problems berichts spiels programms verfahrens körpers vaters buches
    """),
    Form("plural", "noun", ".*(e|n|s|er|el|a)", "die der viele alle keine", """
        kinder häuser bücher probleme gesetze länder ziele ergebnisse männer städte projekte
        bilder tiere vorschläge freunde frauen regierungen schulen ideen maßnahmen firmen autos
        familien
    """),
    Form("dative plural", "noun", ".*[ns]", "den vielen allen", """
        kindern häusern büchern problemen gesetzen ländern ergebnissen männern städten projekten
        bildern tieren vorschlägen freunden leuten bürgern mitteln gebieten
    """),
    Form("name", "name", ".*", "herr herrn", """
        berlin frankreich deutschland china london paris europa amerika italien russland spanien
        wien afrika indien peter maria tom michael obama merkel google john müller
    """),
    Form("adjective -e", "attributive", ".*e", "die eine das", """
        große kleine neue wichtige gute alte politische starke schöne junge hohe schwierige
        öffentliche klare lokale riesige moderne einfache wirtschaftliche mögliche
    """),
    Form("adjective -en", "attributive", ".*e[nm]", "den einen dem einer des", """
        großen kleinen neuen wichtigen guten alten politischen starken schönen jungen hohen
        schwierigen öffentlichen klaren lokalen riesigen modernen einfachen wirtschaftlichen
    """),
    Form("adjective -er", "attributive", ".*e[rs]", "ein", """
        großer kleiner neuer wichtiger guter alter politischer starker junger hoher öffentlicher
        großes kleines neues wichtiges gutes altes politisches starkes schönes hohes riesiges
    """),
    Form("predicative", "predicative", _NOT_FEMININE, "sehr ist so", """
        wichtig schwierig möglich notwendig gut groß klein teuer glücklich gefährlich
        interessant schön sinnvoll schlecht krank falsch nützlich traurig erfolgreich
        kompliziert
    """),
    Form("adverb", "adverb", _NOT_FEMININE, "ist hat wird sich", """
        bereits allerdings oft vielleicht derzeit außerdem leider wahrscheinlich ebenfalls bald
        tatsächlich bisher sofort manchmal erneut zunächst damals häufig plötzlich völlig
        deutlich
    """),
    Form("singular verb", "finite", ".*([^en]|te|ann|ien)", "er es man", """
        sagt macht zeigt braucht kommt findet bleibt arbeitet sieht kennt bringt spielt glaubt
        sagte machte zeigte brauchte kam fand blieb arbeitete sah brachte spielte glaubte
        schrieb
    """),
    Form("first person", "finite", ".*e", "ich", """
        denke finde meine hoffe mache brauche sehe komme kenne verstehe bekomme nehme zeige
    """),
    Form("plural verb", "finite", ".*n", "wir sie", """
        kamen fanden blieben sahen brachten gingen nahmen sagten machten zeigten wussten
        schrieben spielten arbeiteten begannen bekamen standen sprachen dachten
    """),
    Form("infinitive", "infinitive", ".*n", "zu", """
        machen zeigen finden bringen nehmen kaufen verhindern lösen ändern verbessern schützen
        bauen verstehen helfen sprechen arbeiten erklären prüfen verwenden unterstützen bleiben
    """),
    Form("participle", "participle", ".*(t|en|an)", "nicht", """
        gemacht gezeigt gefunden gebracht genommen gekauft gelöst geändert gebaut gesagt gesehen
        geschrieben geprüft getötet eingeführt festgestellt angenommen beschlossen gekommen
    """),
    Form("zu-infinitive", "infinitive", "..+zu..+n", "", """
        aufzunehmen einzuführen festzustellen umzusetzen aufzubauen herzustellen anzunehmen
        durchzuführen einzusetzen anzubieten herauszufinden vorzulegen sicherzustellen
    """),
)  # fmt: skip
FORM_NUMBER = {form.name: number for number, form in enumerate(FORMS)}
_SPELLINGS = [re.compile(form.spelling) for form in FORMS]

_NEIGHBOURS = """
    der die das den dem des ein eine einen einem einer eines kein keine keinen diese dieser
    dieses diesen diesem seine seinen sein seiner seinem ihre ihren ihrer unsere unser meine
    mein jeder jede jedes jeden alle allen viele vielen zwei drei einige andere anderen neue
    neuen neues neuer große großen großes großer erste ersten im zum vom am beim zur ins in an
    auf aus bei mit nach von vor für über um durch gegen unter zu als wie und oder aber dass ob
    wenn ich du er es wir sie man sich uns mich mir ihm ihn ist sind war waren wird werden wurde
    wurden worden hat haben habe hatte kann können muss müssen soll sollte nicht auch noch nur
    schon sehr so mehr etwas was hier jetzt dann gut herr herrn , . ? : &quot;
"""
NEIGHBOURS = tuple(_NEIGHBOURS.split())

_CUE_WEIGHT = 0.02  # The cues count for this many typical words.
_FLOOR = 0.002  # The share of every profile that is spread over all neighbours.
_ROUNDS = 30
_DAMPING = 0.75  # A count is raised to this power, so that one idiom does not decide.
_WORDS_PER_BATCH = 500
_MOST_KEPT = 200_000  # A server meets ever new words.


class Profile(NamedTuple):
    """A profile says what the model has seen of one word."""

    company: Floats  # The share of each neighbour before the word, and then of each after it.
    forms: Floats  # The share of each form among its uses.
    evidence: int  # The number of distinct neighbours that it was seen with.
    frequency: float  # Its unigram score.


class FormTagger:
    """The tagger works out a word's profile at first use, and keeps it."""

    def __init__(self, lm: Ngrams) -> None:
        self._lm = lm
        self._profiles: dict[str, Profile] = {}
        self.column = {word: index for index, word in enumerate(NEIGHBOURS)}
        self.typical = np.array([self._typical_company(form) for form in FORMS])

    def _company(self, words: Sequence[str]) -> Floats:
        company = np.zeros((len(words), 2 * len(NEIGHBOURS)))
        known = np.flatnonzero(self._lm.word_scores(words) > -np.inf).tolist()
        if known:
            sides = self._lm.company([words[number] for number in known], NEIGHBOURS)
            company[known] = np.hstack([shares(side**_DAMPING) for side in sides]) / 2
        return company

    def _typical_company(self, form: Form) -> Floats:
        examples = form.examples.split()
        capitalised = [word.capitalize() for word in examples]
        prefers_capital = self._lm.word_scores(capitalised) > self._lm.word_scores(examples)
        total = self._company(np.where(prefers_capital, capitalised, examples).tolist()).sum(axis=0)
        cues = [self.column[cue] for cue in form.cues.split()]
        total[cues] += _CUE_WEIGHT / max(len(cues), 1)
        smoothed: Floats = (1 - _FLOOR) * shares(total) + _FLOOR / len(total)
        return smoothed

    def prepare(self, words: Iterable[str]) -> None:
        """Work out the profiles of many words at once, which is far faster than one by one."""
        if len(self._profiles) > _MOST_KEPT:
            self._profiles.clear()
        new = [word for word in dict.fromkeys(words) if word not in self._profiles]
        for start in range(0, len(new), _WORDS_PER_BATCH):
            batch = new[start : start + _WORDS_PER_BATCH]
            company = self._company(batch)
            evidence = np.count_nonzero(company, axis=1).tolist()
            frequency = self._lm.word_scores(batch).tolist()
            mixtures = self._mixtures(batch, company)
            profiles = map(Profile, company, mixtures, evidence, frequency)
            self._profiles.update(zip(batch, profiles, strict=True))

    def _mixtures(self, words: Sequence[str], company: Floats) -> Floats:
        """Return the mixture of forms that explains each row best, found by EM."""
        matches = {each: [bool(each.fullmatch(word)) for word in words] for each in set(_SPELLINGS)}
        is_possible = np.transpose([matches[each] for each in _SPELLINGS])
        mixtures = shares(np.array(is_possible, dtype=np.float64))
        is_seen = company.any(axis=1)
        seen, estimate = company[is_seen], mixtures[is_seen]
        for _ in range(_ROUNDS if is_seen.any() else 0):
            estimate = shares(estimate * ((seen / (estimate @ self.typical)) @ self.typical.T))
        mixtures[is_seen] = estimate
        return mixtures

    def __getitem__(self, word: str) -> Profile:
        if word not in self._profiles:
            self.prepare([word])
        return self._profiles[word]


def shares(counts: Floats) -> Floats:
    """Scale each row to a sum of 1. A row of zeros stays as it is."""
    totals = counts.sum(axis=-1, keepdims=True)
    shares: Floats = counts / np.where(totals > 0, totals, 1)
    return shares
