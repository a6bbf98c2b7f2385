"""Spelling and a table of strong verbs give a verb's forms, and a language model confirms them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.reading import KEPT_WORDS
from moses_ext.languages.grammar import Ngrams

# Each has its infinitive, its past, and its participle without `ge`.
_STRONG = [
    tuple(verb.split("/"))
    for verb in """
    befehlen/befahl/befohlen beginnen/begann/begonnen bergen/barg/borgen biegen/bog/bogen
    bieten/bot/boten binden/band/bunden bitten/bat/beten bleiben/blieb/blieben brechen/brach/brochen
    brennen/brannte/brannt bringen/brachte/bracht denken/dachte/dacht dringen/drang/drungen
    empfehlen/empfahl/empfohlen fahren/fuhr/fahren fallen/fiel/fallen fangen/fing/fangen
    finden/fand/funden fliegen/flog/flogen fliehen/floh/flohen fließen/floss/flossen
    frieren/fror/froren geben/gab/geben gehen/ging/gangen gelingen/gelang/gelungen
    gelten/galt/golten genießen/genoss/genossen geschehen/geschah/geschehen
    gewinnen/gewann/gewonnen gleichen/glich/glichen graben/grub/graben greifen/griff/griffen
    halten/hielt/halten heben/hob/hoben helfen/half/holfen kennen/kannte/kannt kommen/kam/kommen
    laden/lud/laden lassen/ließ/lassen laufen/lief/laufen leiden/litt/litten leihen/lieh/liehen
    lesen/las/lesen liegen/lag/legen meiden/mied/mieden messen/maß/messen nehmen/nahm/nommen
    nennen/nannte/nannt raten/riet/raten reißen/riss/rissen rennen/rannte/rannt rufen/rief/rufen
    schaffen/schuf/schaffen scheiden/schied/schieden scheinen/schien/schienen
    schieben/schob/schoben schießen/schoss/schossen schlafen/schlief/schlafen
    schlagen/schlug/schlagen schließen/schloss/schlossen schneiden/schnitt/schnitten
    schreiben/schrieb/schrieben schreiten/schritt/schritten schwinden/schwand/schwunden
    sehen/sah/sehen singen/sang/sungen sinken/sank/sunken sitzen/saß/sessen
    sprechen/sprach/sprochen springen/sprang/sprungen stehen/stand/standen stehlen/stahl/stohlen
    steigen/stieg/stiegen sterben/starb/storben stoßen/stieß/stoßen streichen/strich/strichen
    streiten/stritt/stritten tragen/trug/tragen treffen/traf/troffen treiben/trieb/trieben
    treten/trat/treten trinken/trank/trunken tun/tat/tan vergessen/vergaß/vergessen
    verlieren/verlor/verloren wachsen/wuchs/wachsen waschen/wusch/waschen weichen/wich/wichen
    weisen/wies/wiesen werben/warb/worben werfen/warf/worfen winden/wand/wunden
    wissen/wusste/wusst ziehen/zog/zogen zwingen/zwang/zwungen
    """.split()  # noqa: SIM905
]
_STRONG_PARTICIPLES = tuple(f"ge{participle}" for _, _, participle in _STRONG)
_WITHOUT_GE = re.compile("(be|ge|er|ver|zer|ent|emp|miss).{4,}|.{2,}ieren")
_NEEDS_E = re.compile(".*([dt]|[^aeiouäöülrhmn][mn]|ch[mn])")  # As `arbeitet` and `öffnet` do.
_LOAN_VERB = re.compile("(.{4,}ier)(?:en|t)")  # All of these are regular.
_SHORTEST_VERB = 3
_CLEAR_LEAD = 1.0  # In log10.
_PERFECT_SHARE = 0.2  # A participle is seen this often before `haben`, against once before `sein`.


class Verb(NamedTuple):
    """The forms of a separable verb are given without its particle."""

    particle: str
    infinitive: str
    past: str
    participle: str

    def whole(self, form: str) -> str:
        return self.particle + form

    def with_zu(self) -> list[str]:
        return [f"{self.particle}zu{self.infinitive}"] if self.particle else ["zu", self.infinitive]

    def plural_past(self) -> str:
        return self.past + ("n" if self.past.endswith("e") else "en")


class Conjugation:
    """Each method takes a word in lower case, and returns None unless it is that form of a verb."""

    def __init__(self, lm: Ngrams) -> None:
        self._lm = lm
        self.of_infinitive = lru_cache(KEPT_WORDS)(self._of_infinitive)
        self.of_participle = lru_cache(KEPT_WORDS)(self._of_participle)
        self.of_past = lru_cache(KEPT_WORDS)(self._of_past)
        self._auxiliaries = lru_cache(KEPT_WORDS)(self._count_auxiliaries)

    def _is_known(self, word: str) -> bool:
        return self._lm.word_score(word) > -np.inf

    def _of_infinitive(self, word: str) -> Verb | None:
        if not word.endswith("n"):
            return None
        possible = [
            verb
            for cut in reversed(range(len(word) - _SHORTEST_VERB + 1))
            if self._is_known(word[cut:])
            for verb in _conjugated(word[:cut], word[cut:])
            if self._is_known(verb.whole(verb.participle))
        ]
        if not possible:
            return _loan_verb(word)
        return max(possible, key=lambda verb: self._lm.word_score(verb.whole(verb.participle)))

    def _commonest(self, infinitives: Iterable[str]) -> Iterator[Verb]:
        known = sorted(filter(self._is_known, infinitives), key=self._lm.word_score, reverse=True)
        return filter(None, map(self.of_infinitive, known))

    def _of_participle(self, word: str) -> Verb | None:
        bare = [word, *(word[: ge.start()] + word[ge.end() :] for ge in re.finditer("ge", word))]
        found = self._commonest(each for form in bare for each in _infinitives(form, "t", 2))
        verbs = list(dict.fromkeys(verb for verb in found if verb.whole(verb.participle) == word))
        scores = [self._lm.word_score(verb.whole(verb.infinitive)) for verb in verbs]
        if len(verbs) > 1 and scores[0] - scores[1] < _CLEAR_LEAD:
            return None  # `gehört` comes from `hören` and from `gehören`.
        if not verbs and word.endswith("t"):
            return _loan_verb(word)
        return verbs[0] if verbs else None

    def _of_past(self, word: str) -> Verb | None:
        if self.of_infinitive(word) or self.of_infinitive(f"{word}n"):
            return None  # `arbeiten` and `arbeite` are no past.
        singular = {word, word.removesuffix("n"), word.removesuffix("en")}
        found = self._commonest(x for form in sorted(singular) for x in _infinitives(form, "te", 1))
        return next((v for v in found if word in map(v.whole, (v.past, v.plural_past()))), None)

    def of_present(self, word: str) -> Verb | None:
        """Return the verb of a third person that has the vowel of its infinitive."""
        stem = re.sub("e?t$", "", word)
        return next(self._commonest([f"{stem}en", f"{stem}n"]), None) if stem != word else None

    def with_bar(self, verb: Verb) -> str | None:
        """Return the adjective that says that something can be done, if the model knows it."""
        adjective = re.sub("e?n$", "bar", verb.whole(verb.infinitive))
        return adjective if self._is_known(adjective) else None

    def _count_auxiliaries(self, verb: Verb) -> list[float]:
        """Return how often the participle stands before `haben`, `sein` and `werden`."""
        others = ["hat", "haben", "hatte", "ist", "sind", "war", "wird", "werden", "wurde"]
        after = self._lm.company([verb.whole(verb.participle)], others)[1]
        return list(after.reshape(3, 3).sum(axis=1))

    def share(self, verb: Verb, auxiliary: str) -> float:
        """Return the share of a participle's uses that have `haben`, `sein` or `werden`."""
        counts = self._auxiliaries(verb)
        return (
            counts[("haben", "sein", "werden").index(auxiliary)] / sum(counts) if any(counts) else 0
        )

    def auxiliary(self, verb: Verb) -> str | None:
        """Return `haben` or `sein`, if the model shows which of them makes the verb's perfect."""
        haben, sein, werden = self._auxiliaries(verb)
        if haben > _PERFECT_SHARE * sein:
            return "haben"
        # `ist deaktiviert` and `ist betroffen` tell of a state, and are no perfect.
        may_take_sein = verb.participle.endswith("n") and not verb.participle.startswith("be")
        return "sein" if may_take_sein and max(haben, werden) < _PERFECT_SHARE * sein / 2 else None


def _loan_verb(form: str) -> Verb | None:
    """Return a verb such as `serialisieren`, which the model need not know."""
    found = _LOAN_VERB.fullmatch(form)
    if found is None or form.startswith(words.MAY_BE_SEPARABLE):
        return None
    return Verb("", f"{found[1]}en", f"{found[1]}te", f"{found[1]}t")


def _infinitives(form: str, weak_ending: str, column: int) -> Iterator[str]:
    """Yield what a past or a participle without `ge` may come from."""
    yield from (
        form.removesuffix(verb[column]) + verb[0] for verb in _STRONG if form.endswith(verb[column])
    )
    if form.endswith(weak_ending):
        stem = form.removesuffix(weak_ending)
        yield from (f"{stem}en", f"{stem}n")


def _conjugated(particle: str, infinitive: str) -> Iterator[Verb]:
    """Yield the ways in which spelling allows a verb to be conjugated."""
    if infinitive.endswith(_STRONG_PARTICIPLES):
        return
    stem = re.sub("e?n$", "", infinitive)
    stem += "e" if _NEEDS_E.fullmatch(stem) else ""
    stems = [(f"{stem}te", f"{stem}t")]
    for strong, past, participle in _STRONG:
        prefix = infinitive.removesuffix(strong)
        if prefix != infinitive:
            stems.insert(0, (prefix + past, prefix + participle))
    is_inseparable = _WITHOUT_GE.fullmatch(infinitive) or infinitive.startswith(
        words.SOMETIMES_INSEPARABLE
    )
    may_separate = particle in words.PARTICLES - {"über", "durch"}  # Or `überbewerten`.
    for past, participle in stems:
        yield Verb(particle, infinitive, past, f"ge{participle}")
        if is_inseparable and (may_separate or not particle):
            yield Verb(particle, infinitive, past, participle)
