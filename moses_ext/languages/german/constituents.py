"""The rules that rebuild a clause find its constituents with these patterns and checks.

The patterns read a sentence's tags, which reading.py explains. Here there are four more:

    G starts a genitive or a `von` phrase that depends on the noun before it
    L a comma between the nouns of a list
    Q stays with the word before it, as a parenthesis or the rest of a quotation does
    W `als` or `wie` inside a clause
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.noun_phrases import ADJECTIVE_ENDING
from moses_ext.languages.german.reading import clause_before
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_NOUN = r"(?:[Rr]?A)*+#?(?:[Rr]?A)*+N[NQ#]*+"
NOUNS = rf"{_NOUN}(?:(?:GD?|KD?|L){_NOUN}(?![Vv][^,.Vv]))*+"
PHRASE = rf"(?:PD?|C){NOUNS}"
FIRST = r"[DPCAN#Rr][DPCGAN#RrKLQ]*?(?<=[DN#RrQ])"  # It is one constituent, however long.
START = r"(?:^|(?<=\.)|(?<=^[Kx])|(?<=[.,]K)|(?<=\.x)|(?<=[,K])(?=S[Vv]))"
SUBJECT = rf"(?P<early>O*)(?P<subject>S|D?{NOUNS}|D(?![ANR#]))"
CLAUSE = r"[^,.x]*"
MIDDLE = r"(?:[DPCGAN#SORrnLQW]|(?<=[NQ#])K(?=D?A*[N#]))*"  # It has no verb, and no other clause.
# What follows needs neither the verb nor the subject of the clause that ends here.
END = (
    rf"(?=x*(?:\.|$)|,(?:[Ux]|r?V|P?D{CLAUSE}[Vv](?:[,.]|$)|{CLAUSE}Pv)"
    rf"|(?:,K?|K)(?:S|{FIRST})[Vv][^,.Vv])"
)

SURE_SUBJECTS = ("ich", "du", "er", "wir", "man")

_GENITIVE = re.compile("de[rs]|vo[nm]|(ein|dies|mein|sein|ihr|unser|all|beid|jed)e[rs]")
_BEFORE_A_NOUN = re.compile("[vRr][vRA]?(?=A*N)")
_UP_TO_A_LAST_VERB = re.compile(r"[DPCAN#ORrn]*(?<!P)[Vv]+(?=[,.]|$)")
_SMALL_ADJECTIVE = re.compile("(ander|letzt|nächst|meist|mehrer|viel|einig)e[mnrs]?")
_LISTED = r"A*+N[NQ]*+"
_IN_A_LIST = re.compile(rf"(?<=[NQ]),(?={_LISTED}(?:,{_LISTED})*+KD?A*N)")
_OPENERS = ("ist", "hat", "wird", "kann", "sind", "haben", "werden", "war", "gibt")
_QUANTIFIERS = re.compile("(all|jed|kein|viel|wenig|einig|manch|beid|meist)(e[mnrs]?)?|nur|auch")
_MAY_STAND_ALONE = words.word_set("das dies diese dieser dieses alle beide jeder manche zu")
_ALSO_FULL_VERBS = ("geben", "lassen", "seien")
_INDEFINITE = re.compile("k?eine?|einige|mehrere|viele")
_NOT_SUBJECTS = re.compile("(d|ein|dies|mein|sein|ihr|unser|jed)e[nm]|des")


def with_phrases(sentence: Sentence, conjugation: Conjugation) -> Sentence:
    """Return the sentence with the further tags, and with those mended that a clause decides."""
    tags = list(sentence.tags)
    for start in sentence.starts:
        if start > 0 and tags[start - 1] in "N#" and tags[start] in "DPCUS":
            first = sentence.tags.rfind(".", 0, start) + 1
            tags[first:start] = "." * (start - first)  # A heading or a page number stands there.
    for at in range(len(tags)):
        before, after = tags[at - 1] if at else ".", "".join(tags[at + 1 : at + 2]) or "."
        if tags[at] == "x":
            retagged = _enclosed(sentence, at, before)
            tags[at : at + len(retagged)] = retagged
        else:
            tags[at] = _in_clause(sentence, at, before + tags[at] + after, conjugation)
    return sentence._replace(tags=_IN_A_LIST.sub("L", "".join(tags)))


def _in_clause(sentence: Sentence, at: int, tags: str, conjugation: Conjugation) -> str:
    """Return a word's tag, given its old one between those of its neighbours."""
    word, (before, tag, after) = sentence.lower[at], list(tags)
    if before in "NQ" and tag in "DPC" and _GENITIVE.fullmatch(word):
        return "G"
    if before in "NQ" and tag in "Ar" and after in "AN" and _is_genitive_adjective(word):
        return "G"
    if tag == "U" and word in ("als", "wie") and before not in ",.Kx":
        return "W"
    if tag == "U" and word in ("da", "damit", "seitdem") and after in "Vv":
        return "r"
    if tag == "P" and word == "während" and after == "S":
        return "U"
    if tag == "v" and before in "NQ" and len(word) == 1:
        return "Q"  # It names a variable.
    if tag in "RA" and after in "V,.x" and conjugation.of_participle(word):
        return "v"
    return "A" if _is_attribute(sentence, at, before) else tag


def _is_attribute(sentence: Sentence, at: int, before: str) -> bool:
    """Return whether a word that was taken for a verb or an adverb describes a noun."""
    word, found = sentence.lower[at], _BEFORE_A_NOUN.match(sentence.tags, at)
    if found is None or sentence.at(at - 1) in _MAY_STAND_ALONE:
        return False
    if not all(map(ADJECTIVE_ENDING.search, sentence.lower[at : found.end()])):
        return False
    if sentence.tags[at] == "r":
        return _SMALL_ADJECTIVE.fullmatch(word) is not None
    if before in "DPCGA":
        return True
    has_another_verb = _UP_TO_A_LAST_VERB.match(sentence.tags, found.end()) is not None
    return sentence.tags[at] == "v" and (before in "n#" or (before == "N" and has_another_verb))


def _is_genitive_adjective(word: str) -> bool:
    return word.endswith("er") and word not in ("immer", "wieder", "weniger", "weiter", "hier")


def _enclosed(sentence: Sentence, at: int, before: str) -> str:
    """Return the tags of a mark and of what it encloses, if all that moves as one word does."""
    mark, rest = sentence.lower[at], list(sentence.lower[at + 1 :])
    if mark == "(" and ")" in rest:
        length = rest.index(")") + 2
        is_last = sentence.at(at + length) == "."
        return ("." if is_last else "Q") * length if before in "NQ#" or is_last else ""
    if mark in words.QUOTES:
        end = next((n for n, token in enumerate(rest) if token in words.QUOTES), 0)
        is_name = end > 0 and not re.search("[.,SV]", sentence.tags[at : at + end + 1])
        return "N" + "Q" * (end + 1) if is_name and sentence.tags[at + 1] != "x" else ""
    if mark == "%" and before == "#":
        return "N"
    return "Q" if mark == "/" and before in "N#" else ""


def parts_of(found: re.Match[str], names: str) -> list[Part]:
    """Return the tokens of some named groups."""
    return [Part(*found.span(name)) for name in names.split()]


def move(parts: list[Part], evidence: Evidence) -> Change:
    """Return the move that puts the parts into this order."""
    kept = [part for part in parts if part.words or part.start < part.end]
    return Change(kept, evidence, is_move=True, is_of_clause=True)


def in_place(parts: list[Part], evidence: Evidence) -> Change:
    """Return the change of a clause that replaces some words, and leaves the others in order."""
    return Change(parts, evidence, is_of_clause=True)


def added(at: int, *new: str) -> Part:
    """Return the part that puts new words before a token."""
    return Part(at, at, new)


def clause_around(sentence: Sentence, at: int) -> Sequence[str]:
    """Return the tokens between the punctuation marks on either side of a position."""
    rest = re.match("[^,.]*", sentence.tags[at:])
    assert rest is not None
    return [*clause_before(sentence, at), *sentence.lower[at : at + rest.end()]]


def outside_questions(sentence: Sentence, changes: Iterable[Change]) -> Iterator[Change]:
    """Keep the changes whose sentence does not end in a question mark."""
    for change in changes:
        rest = sentence.lower[change.parts[0].start :]
        if next((token for token in rest if token in (".", "!", "?")), ".") != "?":
            yield change


def is_indefinite(sentence: Sentence, start: int) -> bool:
    """Return whether the noun phrase that starts here brings something new."""
    return sentence.tags[start] in "A#" or _INDEFINITE.fullmatch(sentence.lower[start]) is not None


def is_order(sentence: Sentence, verb: int) -> bool:
    """Return whether a verb and `Sie` are likely to tell the reader what to do."""
    is_full_verb = sentence.tags[verb] == "v" or sentence.lower[verb] in _ALSO_FULL_VERBS
    return is_full_verb and list(sentence.inner[verb + 1 : verb + 2]) == ["Sie"]


def goes_on(sentence: Sentence, end: int) -> bool:
    """Return whether the next token may still belong to the phrase that seems to end here."""
    return sentence.at(end) in words.CLOSE_A_PHRASE or sentence.tags[end : end + 1] == "G"


def is_subject(sentence: Sentence, part: Part) -> bool:
    """Return whether what follows the verb may be its subject, and may stand before it."""
    word = sentence.lower[part.start]
    if sentence.tags.startswith(("P", "C"), part.end) and is_indefinite(sentence, part.start):
        return False  # Such a subject mostly needs that phrase.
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


def opening_share(sentence: Sentence, at: int, lm: Ngrams) -> float:
    """Return the share of some common verbs before which a word has opened a sentence."""
    seen = lm.attraction([("<s>", sentence.tokens[at], verb) for verb in _OPENERS]) > 0
    return float(seen.mean())


def of_what_follows(sentence: Sentence, subject: Part, lm: Ngrams) -> Evidence:
    """Return the signs that a subject leaves a part of itself behind when it comes first."""
    if sentence.tags[subject.end - 1] not in "NQ":
        return {}
    after = sentence.tags[subject.end : subject.end + 1]
    if after not in ("P", "C"):
        return {"subject may go on": after in ("A", "K", "U", "x", ",")}
    draw = lm.attraction([sentence.tokens[subject.end - 1 : subject.end + 1]])[0]
    return {"subject leaves a phrase": 1, "noun draws the phrase": float(draw)}


def of_subject(sentence: Sentence, subject: Part) -> Evidence:
    """Return what makes a subject's ends doubtful."""
    tags = sentence.tags[subject.start : subject.end]
    return {
        "subject is a noun": "N" in tags,
        "subject has no article": tags[:1] in ("N", "A", "#"),
        "subject has a genitive": "G" in tags,
        "subject has a preposition": "P" in tags or "C" in tags,
    }
