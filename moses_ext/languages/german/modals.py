"""German has several ways to say what can or must be done, and by whom."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.cases import Declined, declined
from moses_ext.languages.german.conjugation import Conjugation, Verb
from moses_ext.languages.german.constituents import (
    END,
    FIRST,
    MIDDLE,
    NOUNS,
    START,
    added,
    can_follow_the_verb,
    in_place,
    move,
    outside_questions,
    parts_of,
)
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import ACCUSATIVE, NOMINATIVE
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_OPENING = rf"(?:{START}(?P<first>S|{FIRST})|(?<=[,K])r?|^)"
_PASSIVE = re.compile(rf"{_OPENING}(?P<modal>V)(?P<middle>{MIDDLE})(?P<verbs>vV){END}")
_LAST_PASSIVE = re.compile(
    rf"(?:(?<![^,.Kx])U|(?<=,)P?D)(?P<middle>{MIDDLE})(?P<verbs>vV)(?P<modal>V)(?=[,.]|$)"
)
_WITH_INFINITIVE = re.compile(rf"{_OPENING}(?P<modal>V)(?P<middle>{MIDDLE})(?P<verb>v){END}")
_INNER_ZU = re.compile("(?<=..)zu(?=.{4})")
_PHRASES = re.compile(rf"(?:PD?|C|WD?){NOUNS}|(?P<bare>D?{NOUNS})")

_SINGULAR = {"können": "kann", "müssen": "muss", "dürfen": "darf", "sollen": "soll"}
_SINGULAR |= {f"{modal}n": modal for modal in ("konnte", "musste", "sollte", "könnte")}
_LETS_ITSELF = {"kann": "lässt", "können": "lassen", "konnte": "ließ", "konnten": "ließen"}
_IS_TO = {"muss": "ist", "müssen": "sind"}
_CAN, _MUST = ({new: old for old, new in each.items()} for each in (_LETS_ITSELF, _IS_TO))
_IS_ASKED = {"soll": "ist", "sollen": "sind"}
_IS_POSSIBLE = {"kann": "ist", "können": "sind", "konnte": "war", "konnten": "waren"}
_TO_OBJECT = NOMINATIVE, ACCUSATIVE
_AGENTS = frozenset(["von", "vom", "durch"])


def other_modals(
    sentence: Sentence, inflection: Inflection, conjugation: Conjugation
) -> Iterator[Change]:
    """Yield each clause that has a modal verb, or its like, in the other wordings."""
    for found in [*_PASSIVE.finditer(sentence.tags), *_LAST_PASSIVE.finditer(sentence.tags)]:
        at, modal = found.start("verbs"), sentence.lower[found.start("modal")]
        verb = conjugation.of_participle(sentence.lower[at])
        is_modal = modal in _SINGULAR or modal in _SINGULAR.values()
        middle = range(*found.span("middle"))
        agents = {sentence.tags[n] for n in middle if sentence.lower[n] in _AGENTS}
        if verb is None or sentence.lower[at + 1] != "werden" or not is_modal or agents - {"G"}:
            continue
        changes = [*_is_to(sentence, found, verb), *_lets_itself(sentence, found, verb)]
        changes += _with_bar(sentence, found, conjugation.with_bar(verb))
        if found.re is _PASSIVE:
            changes += outside_questions(sentence, _with_object(sentence, found, verb, inflection))
        for change in changes:
            change.evidence["may have an agent"] = bool(agents)
            yield change
    for found in _WITH_INFINITIVE.finditer(sentence.tags):
        yield from _is_necessary(sentence, found, conjugation)
        yield from _back_to_passive(sentence, found, conjugation)


def _is_denied(sentence: Sentence, found: re.Match[str]) -> bool:
    return any(map(words.negates, sentence.lower[found.start() : found.end()]))


def _is_to(sentence: Sentence, found: re.Match[str], verb: Verb) -> Iterator[Change]:
    """`muss geprüft werden` becomes `ist zu prüfen`."""
    modal, verbs = parts_of(found, "modal verbs")
    word = sentence.lower[modal.start]
    may_ask = found.re is _LAST_PASSIVE or modal.start == 0  # `ob er geprüft werden soll`
    is_asked = may_ask and word in _IS_ASKED
    new = _IS_ASKED[word] if is_asked else _IS_TO.get(word)
    if new and not _is_denied(sentence, found):
        parts = [modal._replace(words=[new]), verbs._replace(words=verb.with_zu())]
        yield in_place(parts, {"is to be done": 1, "is to for soll": is_asked})


def _with_bar(sentence: Sentence, found: re.Match[str], adjective: str | None) -> Iterator[Change]:
    """`kann gelesen werden` becomes `ist lesbar`."""
    modal, verbs = parts_of(found, "modal verbs")
    if adjective and (new := _IS_POSSIBLE.get(sentence.lower[modal.start])):
        evidence: Evidence = {"adjective for can": 1}
        evidence["may only happen"] = not _is_denied(sentence, found)
        yield in_place([modal._replace(words=[new]), verbs._replace(words=[adjective])], evidence)


def _lets_itself(sentence: Sentence, found: re.Match[str], verb: Verb) -> Iterator[Change]:
    """`kann geprüft werden` becomes `lässt sich prüfen`."""
    modal, middle, verbs = parts_of(found, "modal middle verbs")
    new = _LETS_ITSELF.get(sentence.lower[modal.start])
    if new is None or "O" in found["middle"]:
        return
    # `sich` must follow a pronoun. So that one is replaced too, and no move takes it away.
    if found["middle"].startswith("S"):
        pronoun = Part(middle.start, middle.start + 1, [sentence.inner[middle.start], "sich"])
        parts = [modal._replace(words=[new]), pronoun]
    elif found.re is _LAST_PASSIVE:
        parts = [modal._replace(words=[new]), added(middle.start, "sich")]
    else:
        start = found.start() if found["first"] == "S" else modal.start
        parts = [Part(start, modal.end, [*sentence.inner[start : modal.start], new, "sich"])]
    has_subject = "S" in found[0] or any(each["bare"] for each in _PHRASES.finditer(found[0]))
    evidence: Evidence = {"lets itself": 1, "has no subject": not has_subject}
    evidence["may only happen"] = not _is_denied(sentence, found)
    yield in_place([*parts, verbs._replace(words=[verb.whole(verb.infinitive)])], evidence)


def _with_object(
    sentence: Sentence, found: re.Match[str], verb: Verb, inflection: Inflection
) -> Iterator[Change]:
    """`Der Plan kann geprüft werden` takes `Man kann den Plan`, or `Es ist möglich, den Plan`."""
    first, modal, middle, verbs = parts_of(found, "first modal middle verbs")
    word = sentence.lower[modal.start]
    singular = _SINGULAR.get(word, word)
    subject = _subject_as_object(sentence, found, word != singular, inflection)
    if subject is None:
        return
    is_first = subject.start < modal.start
    # A message may start with `Datei` alone, but a whole sentence needs its article.
    shared = {"object has no article": word == singular and sentence.tags[subject.start] in "NA"}
    if singular not in ("konnte", "musste"):  # `man konnte` would blame people.
        if is_first:
            parts = [added(first.start, "man"), modal._replace(words=[singular])]
            parts += [*subject.until(first.end), middle]
        else:
            parts = [modal._replace(words=[singular, "man"]), Part(middle.start, subject.start)]
            parts += subject.until(middle.end)
        evidence: Evidence = {"man for a passive": 1, "man after the verb": not is_first}
        evidence["man can"] = singular == "kann" and "n" not in found["middle"]
        yield move([*parts, verbs._replace(words=[verb.whole(verb.infinitive)])], evidence | shared)
    if is_first and singular in _IS_POSSIBLE and (denial := _denial(sentence, middle)):
        before, negation, after = denial
        parts = [modal._replace(words=["es", _IS_POSSIBLE[singular]]), negation]
        parts += [added(modal.end, "möglich", ","), *subject.until(first.end), before, after]
        evidence = {"is possible": 1, "may only happen": negation.start == negation.end}
        yield move([*parts, verbs._replace(words=verb.with_zu())], evidence | shared)


def _subject_as_object(
    sentence: Sentence, found: re.Match[str], is_plural: bool, inflection: Inflection
) -> Declined | None:
    first, modal, middle = parts_of(found, "first modal middle")
    if re.search("[SO]", found["middle"]):
        return None
    if found["first"] and found["first"][0] not in "PCRr":
        if not can_follow_the_verb(sentence, first, modal.start):
            return None
        if found["first"] == "D" and sentence.lower[first.start] in ("das", "dies", "diese"):
            return Declined([], is_plural, first.start)
        return declined(sentence, first.start, _TO_OBJECT, inflection, is_plural)
    shares_subject = not found["first"] and sentence.tags[: found.start()].endswith("K")
    phrases = _PHRASES.finditer(sentence.tags, middle.start, middle.end)
    subject = next((each for each in phrases if each["bare"]), None)
    if subject is None or shares_subject:
        return None
    return declined(sentence, subject.start(), _TO_OBJECT, inflection, is_plural)


def _is_necessary(
    sentence: Sentence, found: re.Match[str], conjugation: Conjugation
) -> Iterator[Change]:
    """`Sie müssen es prüfen` becomes `Es ist notwendig, dass Sie es prüfen`."""
    first, modal, middle, last = parts_of(found, "first modal middle verb")
    is_limited = _is_denied(sentence, found) or "nur" in sentence.lower[middle.start : middle.end]
    if " ".join(sentence.inner[first.start : modal.end]) not in ("Sie müssen", "wir müssen"):
        return
    if conjugation.of_infinitive(sentence.lower[last.start]) and not is_limited:
        opening = modal._replace(words=["es", "ist", "notwendig", ",", "dass"])
        yield move([opening, first, middle, last], {"is necessary": 1})


def _back_to_passive(
    sentence: Sentence, found: re.Match[str], conjugation: Conjugation
) -> Iterator[Change]:
    """`ist zu prüfen` becomes `muss geprüft werden`, and `lässt sich prüfen` takes `kann`."""
    modal, last = parts_of(found, "modal verb")
    word, infinitive = sentence.lower[modal.start], sentence.lower[last.start]
    has_es = "es" in sentence.lower[found.start() : found.end()]  # `es ist wichtig zu wissen`
    is_plain = not (_is_denied(sentence, found) or has_es or "O" in found["middle"])
    if word in _CAN and sentence.lower[modal.end] == "sich":
        opening, kind = Part(modal.start, modal.end + 1, [_CAN[word]]), "passive for lets itself"
    elif word in _MUST and is_plain and sentence.at(last.start - 1) == "zu":
        opening, kind = modal._replace(words=[_MUST[word]]), "passive for is to"
        last = Part(last.start - 1, last.end)
    elif word in _MUST and is_plain and _INNER_ZU.search(infinitive):
        opening, kind = modal._replace(words=[_MUST[word]]), "passive for is to"
        infinitive = _INNER_ZU.sub("", infinitive, 1)
    else:
        return
    if verb := conjugation.of_infinitive(infinitive):
        closing = last._replace(words=[verb.whole(verb.participle), "werden"])
        evidence = {kind: 1, "share of the passive": conjugation.share(verb, "werden")}
        yield in_place([opening, closing], evidence)


def _denial(sentence: Sentence, middle: Part) -> tuple[Part, Part, Part] | None:
    """Cut a clause's middle at a `nicht` that denies all of it. None stands for other negations."""
    negations = [at for at in range(middle.start, middle.end) if words.negates(sentence.lower[at])]
    if not negations:
        return middle, Part(middle.end, middle.end), Part(middle.end, middle.end)
    at = negations[0]
    if len(negations) > 1 or sentence.lower[at] != "nicht" or "r" in sentence.tags[at - 1 : at + 2]:
        return None
    return Part(middle.start, at), Part(at, at + 1), Part(at + 1, middle.end)
