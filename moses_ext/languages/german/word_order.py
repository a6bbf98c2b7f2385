"""A main clause has one constituent before its finite verb, and German may choose which.

The patterns read a sentence's tags, which reading.py explains. Here there is one more: G starts a
genitive or a `von` phrase that depends on the noun before it.
"""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.noun_phrases import ADJECTIVE_ENDING
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_NOUN = r"(?:[Rr]?A)*#?(?:[Rr]?A)*N[N#]*+(?:x[N#]+x)?+"
_NOUNS = rf"{_NOUN}(?:(?:GD?|KD?){_NOUN}(?![Vv][^,.Vv]))*+"
_FIRST = r"[DPCAN#Rr](?:[DPCGAN#RrK]*[N#Rr])?(?:x[N#]+x)?"  # It is one constituent, however long.
_START = r"(?:^|(?<=\.)|(?<=^[Kx])|(?<=[.,]K)|(?<=\.x)|(?<=[,K])(?=S[Vv]))"
_VERB_AND_SUBJECT = (
    rf"(?P<verb>[Vv])(?P<early>O*)(?P<subject>S|D?{_NOUNS}(?:[PC]D?{_NOUNS})*+|D(?![ANR#]))"
)
_CLAUSE = r"[^,.x]*"

_TO_THE_MIDDLE = re.compile(rf"{_START}(?P<first>{_FIRST}),?{_VERB_AND_SUBJECT}(?P<late>[OS]*)")
_TO_THE_FRONT = re.compile(rf"{_START}(?P<subject>S|{_FIRST})(?P<verb>[Vv])(?P<late>O*)")
_MOVABLE = re.compile(
    rf"(?P<adverb>[Rr])|(?P<phrase>(?:PD?|C){_NOUNS}(?:[PC]D?{_NOUNS})*+)|(?P<object>D{_NOUNS})"
)
_PASSED_OVER = re.compile(rf"D{_NOUNS}|D(?![ANRr#])|[Rr](?=[PC])")
_CLAUSE_FIRST = re.compile(
    rf"{_START}(?P<clause>[UP]{_CLAUSE}[Vv]),(?P<then>r?){_VERB_AND_SUBJECT}"
    rf"(?P<rest>{_CLAUSE})(?=\.|$)"
)
_CLAUSE_LAST = re.compile(
    rf"{_START}(?P<subject>S|{_FIRST})?(?P<verb>[Vv])(?P<rest>{_CLAUSE}),"
    rf"(?P<clause>[UP]{_CLAUSE}[Vv])(?=\.|$)"
)
_PAIR = re.compile(
    r"(?<![DAN#Kx])(?P<one>(?P<article>D)?A*N|(?<![Rr])[RA])K(?P<other>(?(article)D)A*N|R|A)"
    r"(?=[.Vv]|,(?!P?D)|$|(?<=A)N)"
)

_GENITIVE = re.compile("de[rs]|vo[nm]|(ein|dies|mein|sein|ihr|unser|all|beid|jed)e[rs]")
_CONDITIONS = words.word_set(
    "wenn falls sofern weil da obwohl nachdem bevor sobald solange um damit"
)
_QUANTIFIERS = re.compile("(all|jed|kein|viel|wenig|einig|manch|beid|meist)(e[mnrs]?)?|nur|auch")
_NOT_SUBJECTS = re.compile("(d|ein|dies|mein|sein|ihr|unser|jed)e[nm]|des")
_BEFORE_ORDERS = words.word_set("bitte zum zur danach anschließend")
_SURE_SUBJECTS = ("ich", "du", "er", "wir", "man")
_OPENERS = ("ist", "hat", "wird", "kann", "sind", "haben", "werden", "war", "gibt")


def moves(sentence: Sentence, lm: Ngrams) -> list[Change]:
    """Return the other orders of a sentence, with their evidence. A question keeps its order."""
    tags = "".join(
        "G" if before == "N" and tag != "N" and _GENITIVE.fullmatch(word) else tag
        for before, tag, word in zip(
            f".{sentence.tags}", sentence.tags, sentence.lower, strict=False
        )
    )
    sentence = sentence._replace(tags=tags)
    found = [*_to_the_middle(sentence), *_to_the_front(sentence, lm)]
    found += [*_clauses_to_the_end(sentence), *_clauses_to_the_front(sentence)]
    stated = (move for move in found if sentence.at(tags.find(".", move.parts[0].start)) != "?")
    found = [*stated, *_exchanged_pairs(sentence)]
    for move in found:
        move.evidence["capitals guessed"] = not sentence.has_capitals
    return found


def _to_the_middle(sentence: Sentence) -> Iterator[Change]:
    """`Heute kommt er.` becomes `Er kommt heute.`"""
    for found in _TO_THE_MIDDLE.finditer(sentence.tags):
        first, verb, early, subject, late = _parts(found, "first verb early subject late")
        opener, after = sentence.lower[first.start], sentence.tags[late.end : late.end + 1]
        is_adverb, is_object = found["first"] in ("R", "r"), found["first"][0] in "DAN#"
        is_order = _is_order(sentence, verb.start)
        if opener in words.STAY_FIRST or opener.startswith("ihr") or _has_scope(sentence, first):
            continue
        if is_object and sentence.lower[subject.start] not in _SURE_SUBJECTS:
            continue
        if "N" in found["subject"] and sentence.tags[subject.end : subject.end + 2] == ",D":
            continue  # Its relative clause would stay behind.
        if not _is_subject(sentence, subject) or _goes_on(sentence, subject.end):
            continue
        if is_order and opener not in _BEFORE_ORDERS:  # `Hier sehen Sie` is none.
            continue
        evidence = _of_subject(sentence, subject) | {
            "to the middle": 1,
            "moves an adverb": is_adverb,
            "moves an object": is_object,
            "moves several words": found["first"][0] in "Rr" and not is_adverb,
            "subject may go on": "N" in found["subject"] and after in ("A", "K", "U", "x", ","),
        }
        order = [verb, early, subject] if is_order else [subject, verb, early]
        yield _move([*order, late, first], evidence)


def _to_the_front(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """`Er kommt heute.` becomes `Heute kommt er.`"""
    for found in _TO_THE_FRONT.finditer(sentence.tags):
        subject, verb, late = _parts(found, "subject verb late")
        if not _can_follow_the_verb(sentence, subject, verb.start):
            continue
        is_light = found["subject"] in ("S", "D") or sentence.at(late.start) != "sich"
        passed = _PASSED_OVER.match(sentence.tags, late.end)
        for start in (late.end, passed.end()) if passed else (late.end,):
            movable = _MOVABLE.match(sentence.tags, start)
            if movable and (evidence := _of_fronted(sentence, movable, verb, lm)):
                middle = [subject, late] if is_light else [late, subject]
                parts = [Part(*movable.span()), verb, *middle, Part(late.end, start)]
                yield _move(parts, evidence | _of_subject(sentence, subject))


def _of_fronted(sentence: Sentence, moved: re.Match[str], verb: Part, lm: Ngrams) -> Evidence:
    """Return the evidence for moving something before the verb, or none if it must stay."""
    (start, end), tags = moved.span(), sentence.tags
    word, after = sentence.lower[start], tags[end : end + 1]
    if not words.STAY_INSIDE.isdisjoint(sentence.lower[verb.end : start + 1]):
        return {}
    if _has_scope(sentence, Part(verb.end, end)) or _goes_on(sentence, end):
        return {}
    evidence: Evidence = {
        "to the front": 1,
        "passes something": start > verb.end,
    }
    if moved["adverb"]:
        opens = lm.attraction([("<s>", sentence.tokens[start], each) for each in _OPENERS]) > 0
        is_attribute = word.endswith(("ere", "ige")) or (
            after == "N" and word in ("gestern", "heute")
        )
        if not opens.any() or word in words.PARTICLES or is_attribute:
            return {}
        return evidence | {"fronts an adverb": 1, "may grade an adjective": after == "R"}
    if moved["object"]:
        has_sure_subject = sentence.at(verb.start - 1) in _SURE_SUBJECTS
        is_definite = not word.startswith(("ein", "ihr")) and after not in ("P", "C", "U")
        is_object = sentence.lower[verb.start] not in words.COPULAS and start == verb.end
        if re.match("[^.]*[,K]", tags[end:]):
            return {}  # A second verb may share the subject, and not the object.
        return (
            evidence | {"fronts an object": 1}
            if has_sure_subject and is_definite and is_object
            else {}
        )
    phrase = moved["phrase"]
    if after in (",", "K", "x") or phrase.count("P") + phrase.count("C") > 2:
        return {}  # A list or a relative clause may belong to it.
    return evidence | {
        "may be an attribute": tags[start - 1] == "N",
        "fronts two phrases": phrase.count("P") + phrase.count("C") > 1,
        "fronts a complement": word in words.GOVERNED_PREPOSITIONS,
    }


def _clauses_to_the_end(sentence: Sentence) -> Iterator[Change]:
    """`Wenn es regnet, bleibe ich.` becomes `Ich bleibe, wenn es regnet.`"""
    for found in _CLAUSE_FIRST.finditer(sentence.tags):
        clause, verb, early, subject, rest = _parts(found, "clause verb early subject rest")
        if sentence.lower[clause.start] not in _CONDITIONS | {"als", "während"}:
            continue
        if found["then"] and sentence.lower[verb.start - 1] not in ("dann", "so"):
            continue
        if not _is_subject(sentence, subject):
            continue
        is_order = _is_order(sentence, verb.start)
        evidence = _of_subject(sentence, subject) | {
            "clause to the end": 1,
            "refers back": _refers_back(sentence, Part(verb.start, rest.end)),
            "two clauses": "K" in found["rest"],
        }
        order = [verb, early, subject] if is_order else [subject, verb, early]
        yield _move([*order, rest, Part(clause.end, clause.end + 1), clause], evidence)


def _clauses_to_the_front(sentence: Sentence) -> Iterator[Change]:
    """`Ich bleibe, wenn es regnet.` becomes `Wenn es regnet, bleibe ich.`"""
    for found in _CLAUSE_LAST.finditer(sentence.tags):
        verb, rest, clause = _parts(found, "verb rest clause")
        subject, others = Part(found.start(), verb.start), sentence.lower[rest.start : rest.end]
        if sentence.lower[clause.start] not in _CONDITIONS or words.CORRELATES & set(others):
            continue
        if found["subject"] and not _can_follow_the_verb(sentence, subject, verb.start):
            continue
        is_instruction = "N" in (found["subject"] or "") and not found["rest"]  # `Datei öffnen`.
        if is_instruction or not (found["subject"] or _is_order(sentence, verb.start)):
            continue
        evidence = _of_subject(sentence, subject) | {
            "clause to the front": 1,
            "clause is negated": "n" in found["rest"],
            "refers back": _refers_back(sentence, clause),
            "two clauses": "K" in found["rest"],
        }
        yield _move([clause, Part(rest.end, rest.end + 1), verb, subject, rest], evidence)


def _exchanged_pairs(sentence: Sentence) -> Iterator[Change]:
    """`Übelkeit oder Schwindel` becomes `Schwindel oder Übelkeit`."""
    for found in _PAIR.finditer(sentence.tags):
        one, other = _parts(found, "one other")
        pair = sentence.lower[one.start : other.end]
        is_alike = found["one"][-1] == found["other"][-1]
        shares_adjective = "A" in found["one"][:-1] and "A" not in found["other"]
        if sentence.lower[one.end] not in ("und", "oder", "sowie") or not is_alike:
            continue
        if shares_adjective or _refers_back(sentence, other) or _has_scope(sentence, other):
            continue
        if all(word.isalpha() and not words.is_number(word) for word in pair):
            evidence: Evidence = {"exchanges a pair": 1, "pair of nouns": found["one"][-1] == "N"}
            yield _move([other, Part(one.end, other.start), one], evidence)


def _parts(found: re.Match[str], names: str) -> list[Part]:
    return [Part(*found.span(name)) for name in names.split()]


def _move(parts: list[Part], evidence: Evidence) -> Change:
    return Change([part for part in parts if part.start < part.end], evidence, is_move=True)


def _is_order(sentence: Sentence, verb: int) -> bool:
    """Return whether a verb and `Sie` are likely to tell the reader what to do."""
    is_full_verb = sentence.tags[verb] == "v" or sentence.lower[verb] in (
        "geben",
        "lassen",
        "seien",
    )
    return is_full_verb and list(sentence.inner[verb + 1 : verb + 2]) == ["Sie"]


def _goes_on(sentence: Sentence, end: int) -> bool:
    """Return whether the next token may still belong to the phrase that seems to end here."""
    return sentence.at(end) in words.CLOSE_A_PHRASE or sentence.tags[end : end + 1] == "G"


def _is_subject(sentence: Sentence, part: Part) -> bool:
    """Return whether what follows the verb may be its subject, and may stand before it."""
    word = sentence.lower[part.start]
    if re.search("[PC]", sentence.tags[part.start : part.end]):
        return False  # That phrase may belong to the verb as well as to the subject.
    if word == "sie" and not sentence.has_capitals:  # The clause may be an order.
        return not sentence.at(part.start - 1).endswith("n")
    if sentence.tags[part.start : part.end] == "D":
        return word in ("das", "dies", "diese", "dieser")
    return not (_NOT_SUBJECTS.fullmatch(word) or _has_scope(sentence, part))


def _can_follow_the_verb(sentence: Sentence, subject: Part, verb: int) -> bool:
    word = sentence.lower[subject.start]
    if word == "es":  # Any other `es` may only fill the first place.
        return sentence.lower[verb] in ("gibt", "gab", "handelt", "geht")
    is_initial = sentence.written[subject.start] != sentence.inner[subject.start]
    may_be_polite = word.startswith("ihr") or (word == "sie" and sentence.lower[verb][-1] in "nd")
    if sentence.tags.startswith("NN", subject.start) and ADJECTIVE_ENDING.search(word):
        return False  # It may be an adjective, which would have to lose its capital.
    has_other_subject = "S" in sentence.tags[verb + 1 : verb + 3]
    if (may_be_polite and is_initial) or has_other_subject or _has_scope(sentence, subject):
        return False
    return sentence.tags[subject.start] in "SDAN"


def _has_scope(sentence: Sentence, part: Part) -> bool:
    """Return whether the part's place may decide what it counts or negates."""
    return any(map(_QUANTIFIERS.fullmatch, sentence.lower[part.start : part.end]))


def _refers_back(sentence: Sentence, part: Part) -> bool:
    """Return whether the part has a word that needs something before it."""
    found = sentence.inner[part.start : part.end]
    return any(word in words.BACK_REFERENCES or words.points_back(word) for word in found)


def _of_subject(sentence: Sentence, subject: Part) -> Evidence:
    tags = sentence.tags[subject.start : subject.end]
    return {
        "subject is a noun": "N" in tags,
        "subject has no article": tags[:1] in ("N", "A", "#"),
        "subject has a preposition": "P" in tags or "C" in tags,
    }
