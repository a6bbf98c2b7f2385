"""A relative clause in the passive says what a participle before the noun does."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.constituents import NOUNS, added, move, parts_of
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import (
    ACCUSATIVE,
    ADJECTIVE_ENDING,
    NOMINATIVE,
    NounPhrase,
    noun_phrase,
)
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_ADVERBIALS = rf"(?P<middle>(?:[Rrn]|(?:PD?|C){NOUNS}|P[SO])+)"
_CLAUSE = re.compile(
    rf"(?<![N#QxRrKL])(?P<nouns>A*N)(?P<link>,D){_ADVERBIALS}(?P<verb>v)(?P<auxiliary>VV?)"
    r"(?P<comma>,(?=[Vv])|(?=\.|$))"
)
_PARTICIPLE = re.compile(rf"(?<!,)[DG]{_ADVERBIALS}(?P<verb>A)(?P<nouns>A*N)(?=[Vv.]|$)")

_SINGULAR = words.word_set("wird wurde ist war worden_ist")
_PLURAL = words.word_set("werden wurden sind waren worden_sind")
_PRONOUNS = {"masculine": "der", "feminine": "die", "neuter": "das", "plural": "die"}


def other_attributes(
    sentence: Sentence, inflection: Inflection, conjugation: Conjugation
) -> Iterator[Change]:
    """Yield each such clause as a participle, and each participle with a phrase as a clause."""
    for pattern, rule in ((_CLAUSE, _as_participle), (_PARTICIPLE, _as_clause)):
        for found in pattern.finditer(sentence.tags):
            genders = inflection.genders(inflection.head(sentence.tokens[found.end("nouns") - 1]))
            if change := rule(sentence, found, genders, conjugation):
                yield change


def _as_participle(
    sentence: Sentence, found: re.Match[str], genders: set[str], conjugation: Conjugation
) -> Change | None:
    """`der Plan, der hier geprüft wird` becomes `der hier geprüfte Plan`."""
    nouns, link, middle, verb, auxiliary = parts_of(found, "nouns link middle verb auxiliary")
    participle = sentence.lower[verb.start]
    finite = " ".join(sentence.lower[auxiliary.start : auxiliary.end])
    agreeing = [
        gender
        for gender in genders
        if _PRONOUNS[gender] == sentence.lower[link.end - 1]
        and finite in (_PLURAL if gender == "plural" else _SINGULAR)
    ]
    if not (agreeing and conjugation.of_participle(participle)):
        return None
    phrase = noun_phrase(sentence, nouns.end - 1)._replace(adjectives=[f"{participle}e"])
    cases = phrase.cases(agreeing[0])
    if not phrase.determiner:
        if phrase.preposition in words.PREPOSITIONS and found["middle"][0] in "PC":
            return None  # `bei mit ihm behandelten` is hard to read.
        cases &= {NOMINATIVE, ACCUSATIVE} if nouns.start in sentence.starts else cases
    forms = {phrase.declined(agreeing[0], case)[-1] for case in cases}
    if len(forms) != 1 or (phrase.is_contracted and found["middle"][0] in "PC"):
        return None
    evidence: Evidence = {"participle for a clause": 1}
    evidence["may describe an earlier noun"] = "N" in sentence.tags[: phrase.start][-2:]
    evidence["participle is far from its article"] = len(found["middle"]) > 5
    dropped = [link._replace(words=[]), Part(auxiliary.start, found.end(), [])]
    return move([middle, verb._replace(words=list(forms)), nouns, *dropped], evidence)


def _as_clause(
    sentence: Sentence, found: re.Match[str], genders: set[str], conjugation: Conjugation
) -> Change | None:
    """`der im Haus geprüfte Plan` becomes `der Plan, der im Haus geprüft wurde`."""
    middle, verb, nouns = parts_of(found, "middle verb nouns")
    attribute, article = sentence.lower[verb.start], sentence.lower[found.start()]
    participle = ADJECTIVE_ENDING.sub("", attribute)
    known = conjugation.of_participle(participle)
    if known is None or article not in words.ARTICLES or not re.search("[PC]", found["middle"]):
        return None
    phrase = NounPhrase(found.start(), "", article, [attribute], False)
    agreeing = [
        gender
        for gender in genders
        if any(phrase.declined(gender, case)[-1] == attribute for case in phrase.cases(gender))
    ]
    if len(agreeing) != 1 or conjugation.auxiliary(known) == "sein":
        return None
    auxiliary = "wurden" if agreeing == ["plural"] else "wurde"
    closing = [participle, auxiliary]
    if sentence.tags[nouns.end : nouns.end + 1] in ("V", "v"):
        closing.append(",")
    evidence = {
        "clause for a participle": 1,
        "share of the passive": conjugation.share(known, "werden"),
    }
    pronoun = added(middle.start, ",", _PRONOUNS[agreeing[0]])
    return move([nouns, pronoun, middle, verb._replace(words=closing)], evidence)
