"""The past and the perfect tell of the same time, so a clause can have either."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.conjugation import Conjugation, Verb
from moses_ext.languages.german.constituents import (
    END,
    FIRST,
    MIDDLE,
    START,
    added,
    clause_around,
    in_place,
)
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_MAIN_CLAUSE = re.compile(
    rf"(?:{START}(?:S|{FIRST})|(?<=,)r?(?=.[SND]))(?P<verb>[Vv]){MIDDLE}(?P<last>v?V?){END}"
)
_SUBORDINATE = re.compile(
    rf"(?:(?<![^,.Kx])U|(?<=,)P?D(?![AN]))(?=[^Vv]){MIDDLE}(?P<last>v?V??)(?P<verb>[Vv])(?=[,.]|$)"
)
_PRESENT = {"haben": ("habe", "hat", "haben"), "sein": ("bin", "ist", "sind")}
_AUXILIARY_OF = {form: verb for verb, forms in _PRESENT.items() for form in forms}
_SEIN, _HABEN = Verb("", "sein", "war", "gewesen"), Verb("", "haben", "hatte", "gehabt")
_IRREGULAR = {"war": _SEIN, "waren": _SEIN, "hatte": _HABEN, "hatten": _HABEN}
_UP_TO_NOW = words.word_set(
    "seit seitdem bisher bislang bereits schon noch mittlerweile inzwischen jetzt nun gerade"
)
# After these, a past may be unreal, and a perfect may lie in the future.
_CONDITIONS = words.word_set("wenn falls sofern sobald nachdem bis solange bevor ob")


def other_tenses(sentence: Sentence, conjugation: Conjugation) -> Iterator[Change]:
    """Yield each clause in the other tense."""
    for pattern in (_MAIN_CLAUSE, _SUBORDINATE):
        for found in pattern.finditer(sentence.tags):
            rule = _past if sentence.lower[found.start("verb")] in _AUXILIARY_OF else _perfect
            if change := rule(sentence, found, conjugation):
                change.evidence["tense of a subordinate clause"] = pattern is _SUBORDINATE
                yield change


def _present(auxiliary: str, sentence: Sentence, found: re.Match[str]) -> str:
    """Return the form of an auxiliary that agrees as a verb in the past does."""
    first, third, plural = _PRESENT[auxiliary]
    word = sentence.lower[found.start("verb")]
    if word.endswith("en") and not word.endswith("schien"):
        return plural
    return first if "ich" in sentence.lower[found.start() : found.end()] else third


def _perfect(sentence: Sentence, found: re.Match[str], conjugation: Conjugation) -> Change | None:
    """`fragte` becomes `hat gefragt`, and `wurde gefragt` becomes `ist gefragt worden`."""
    at, (last, end) = found.start("verb"), found.span("last")
    word, is_main = sentence.lower[at], found.re is _MAIN_CLAUSE
    if word in ("wurde", "wurden") and found["last"] == "v":
        if not conjugation.of_participle(sentence.lower[last]):
            return None
        finite = Part(at, at + 1, [_present("sein", sentence, found)])
        return in_place([finite, added(end, "worden")], {"perfect passive": 1})
    if found["last"] or not _CONDITIONS.isdisjoint(clause_around(sentence, at)):
        return None
    has_particle = is_main and end > at + 1 and sentence.lower[end - 1] in words.PARTICLES
    particle = sentence.lower[end - 1] if has_particle else ""
    verb = _IRREGULAR.get(particle + word) or conjugation.of_past(particle + word)
    if verb is None or (is_main and verb.particle != particle):
        return None
    if not is_main and word == verb.whole(verb.participle):
        return None  # As in `wie oben beschrieben`.
    is_auxiliary = verb in (_SEIN, _HABEN)
    auxiliary = verb.infinitive if is_auxiliary else conjugation.auxiliary(verb)
    if auxiliary is None:
        return None
    closing = Part(end - 1 if has_particle else end, end, [verb.whole(verb.participle)])
    evidence: Evidence = {"perfect for past": 1, "perfect of an auxiliary": is_auxiliary}
    evidence["tense with sein"] = auxiliary == "sein"
    evidence["share of the auxiliary"] = conjugation.share(verb, auxiliary)
    evidence["closes before more"] = is_main and sentence.at(end) in (",", "und", "oder")
    return in_place([Part(at, at + 1, [_present(auxiliary, sentence, found)]), closing], evidence)


def _past(sentence: Sentence, found: re.Match[str], conjugation: Conjugation) -> Change | None:
    """`hat gefragt` becomes `fragte`, and `ist gefragt worden` becomes `wurde gefragt`."""
    at, (last, end) = found.start("verb"), found.span("last")
    word, clause = sentence.lower[at], clause_around(sentence, at)
    is_plural = word in ("haben", "sind")
    if found["last"] == "vV" and sentence.lower[end - 1] == "worden":
        finite = Part(at, at + 1, ["wurden" if is_plural else "wurde"])
        return in_place([finite, Part(end - 1, end, [])], {"past passive": 1})
    verb = conjugation.of_participle(sentence.lower[last]) if found["last"] == "v" else None
    is_reported = word == "habe" and "ich" not in clause
    if verb is None or is_reported or conjugation.auxiliary(verb) != _AUXILIARY_OF[word]:
        return None
    if not (_UP_TO_NOW | _CONDITIONS).isdisjoint(clause) or sentence.at(last - 1) == "zu":
        return None
    if _AUXILIARY_OF[word] == "sein" and last == at + 1:
        return None  # With no time or place, `ist abgelaufen` tells how things are now.
    past = verb.plural_past() if is_plural else verb.past
    evidence: Evidence = {"past for perfect": 1, "tense with sein": _AUXILIARY_OF[word] == "sein"}
    evidence["past of the reader"] = "Sie" in sentence.inner[found.start() : found.end()]
    if found.re is _SUBORDINATE:
        return in_place([Part(last, at + 1, [verb.whole(past)])], evidence)
    if verb.particle and verb.particle not in words.PARTICLES:
        return None
    return in_place([Part(at, at + 1, [past]), Part(last, end, verb.particle.split())], evidence)
