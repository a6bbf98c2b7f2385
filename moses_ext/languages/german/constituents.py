"""The rules that rebuild a clause find its constituents with these patterns and checks.

The patterns read a sentence's tags, which reading.py explains. Here there is one more: G starts a
genitive or a `von` phrase that depends on the noun before it.
"""

import re

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.noun_phrases import ADJECTIVE_ENDING
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_NOUN = r"(?:[Rr]?A)*#?(?:[Rr]?A)*N[N#]*+(?:x[N#]+x)?+"
NOUNS = rf"{_NOUN}(?:(?:GD?|KD?){_NOUN}(?![Vv][^,.Vv]))*+"
FIRST = r"[DPCAN#Rr](?:[DPCGAN#RrK]|x[N#]+x)*?(?<=[DN#Rrx])"  # It is one constituent, however long.
START = r"(?:^|(?<=\.)|(?<=^[Kx])|(?<=[.,]K)|(?<=\.x)|(?<=[,K])(?=S[Vv]))"
SUBJECT = rf"(?P<early>O*)(?P<subject>S|D?{NOUNS}(?:[PC]D?{NOUNS})*+|D(?![ANR#]))"
CLAUSE = r"(?:[^,.x]|x[N#]+x)*"
MIDDLE = r"(?:[DPCGAN#SORrn]|(?<=N)K(?=D?A*N)|x[N#]+x)*"  # It has no verb, and no other clause.

SURE_SUBJECTS = ("ich", "du", "er", "wir", "man")

_GENITIVE = re.compile("de[rs]|vo[nm]|(ein|dies|mein|sein|ihr|unser|all|beid|jed)e[rs]")
_QUANTIFIERS = re.compile("(all|jed|kein|viel|wenig|einig|manch|beid|meist)(e[mnrs]?)?|nur|auch")
_NOT_SUBJECTS = re.compile("(d|ein|dies|mein|sein|ihr|unser|jed)e[nm]|des")


def with_genitives(sentence: Sentence) -> Sentence:
    """Return the sentence with the tag G."""
    triples = zip(f".{sentence.tags}", sentence.tags, sentence.lower, strict=False)
    tags = (
        "G" if before == "N" and tag != "N" and _GENITIVE.fullmatch(word) else tag
        for before, tag, word in triples
    )
    return sentence._replace(tags="".join(tags))


def parts_of(found: re.Match[str], names: str) -> list[Part]:
    """Return the tokens of some named groups."""
    return [Part(*found.span(name)) for name in names.split()]


def move(parts: list[Part], evidence: Evidence) -> Change:
    """Return the move that puts the parts into this order."""
    return Change(
        [part for part in parts if part.words or part.start < part.end], evidence, is_move=True
    )


def is_order(sentence: Sentence, verb: int) -> bool:
    """Return whether a verb and `Sie` are likely to tell the reader what to do."""
    is_full_verb = sentence.tags[verb] == "v" or sentence.lower[verb] in (
        "geben",
        "lassen",
        "seien",
    )
    return is_full_verb and list(sentence.inner[verb + 1 : verb + 2]) == ["Sie"]


def goes_on(sentence: Sentence, end: int) -> bool:
    """Return whether the next token may still belong to the phrase that seems to end here."""
    return sentence.at(end) in words.CLOSE_A_PHRASE or sentence.tags[end : end + 1] == "G"


def is_subject(sentence: Sentence, part: Part) -> bool:
    """Return whether what follows the verb may be its subject, and may stand before it."""
    word = sentence.lower[part.start]
    if re.search("[PC]", sentence.tags[part.start : part.end]):
        return False  # That phrase may belong to the verb as well as to the subject.
    if word == "sie" and not sentence.has_capitals:  # The clause may be an order.
        return not sentence.at(part.start - 1).endswith("n")
    if re.search("N.*#", sentence.tags[part.start : part.end]):
        return False  # An object may start with that number.
    if sentence.tags[part.start : part.end] == "D":
        return word in ("das", "dies", "diese", "dieser")
    return not (_NOT_SUBJECTS.fullmatch(word) or has_scope(sentence, part))


def can_follow_the_verb(sentence: Sentence, subject: Part, verb: int) -> bool:
    """Return whether what stands before the verb is a subject that may as well follow it."""
    word = sentence.lower[subject.start]
    if word == "es":  # Any other `es` may only fill the first place.
        return sentence.lower[verb] in ("gibt", "gab", "handelt", "geht")
    is_initial = sentence.written[subject.start] != sentence.inner[subject.start]
    may_be_polite = word.startswith("ihr") or (word == "sie" and sentence.lower[verb][-1] in "nd")
    if sentence.tags.startswith("NN", subject.start) and ADJECTIVE_ENDING.search(word):
        return False  # It may be an adjective, which would have to lose its capital.
    has_other_subject = "S" in sentence.tags[verb + 1 : verb + 3]
    if (may_be_polite and is_initial) or has_other_subject or has_scope(sentence, subject):
        return False
    return sentence.tags[subject.start] in "SDAN"


def has_scope(sentence: Sentence, part: Part) -> bool:
    """Return whether the part's place may decide what it counts or negates."""
    return any(map(_QUANTIFIERS.fullmatch, sentence.lower[part.start : part.end]))


def refers_back(sentence: Sentence, part: Part) -> bool:
    """Return whether the part has a word that needs something before it."""
    found = sentence.inner[part.start : part.end]
    return any(word in words.BACK_REFERENCES or words.points_back(word) for word in found)


def of_subject(sentence: Sentence, subject: Part) -> Evidence:
    """Return what makes a subject's ends doubtful."""
    tags = sentence.tags[subject.start : subject.end]
    return {
        "subject is a noun": "N" in tags,
        "subject has no article": tags[:1] in ("N", "A", "#"),
        "subject has a preposition": "P" in tags or "C" in tags,
    }
