"""A word's neighbours decide which of its forms it has in one sentence.

A sentence's `tags` have a letter for each token, so that a pattern can describe a phrase:

    D determiner    P preposition    C both in one (im)    A adjective with an ending
    N noun or name  # number         S subject pronoun     O other personal pronoun
    V auxiliary     v other verb     R adverb              r other small word
    K und, aber     U dass, wenn     n negation            , . as written, and x for other marks
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile

import numpy as np

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.forms import FORM_NUMBER, FORMS, NEIGHBOURS, FormTagger
from moses_ext.languages.german.noun_phrases import ADJECTIVE_ENDING, GENDERS, noun_phrase
from moses_ext.languages.grammar import MARKUP, PLACEHOLDER, Floats, Ngrams, Sentence

UNLIKELY = 0.05  # The factor for a reading that the neighbours speak against.
CLEAR_SHARE = 0.4  # A word with this share of a form surely has that form.
KEPT_WORDS = 1 << 17  # The size of a cache of words.


@cache
def mask_of(*kinds: str) -> Floats:
    """Return 1 for each form of these parts of speech, and 0 for the others."""
    return np.array([form.kind in kinds for form in FORMS], dtype=np.float64)


@cache
def _only(*kinds: str) -> Floats:
    return np.where(mask_of(*kinds), 1, UNLIKELY)


@cache
def _hardly(*kinds: str) -> Floats:
    return np.where(mask_of(*kinds), UNLIKELY, 1)


_NOMINAL = ("noun", "name")
_VERBS = ("finite", "infinitive", "participle")
_KINDS_OF_TAG = {
    "N": _NOMINAL,
    "A": ("attributive",),
    "R": ("adverb", "predicative"),
    "v": _VERBS,
}
_CLOSED_TAGS = (
    ("C", words.CONTRACTIONS),
    ("D", words.DETERMINERS),
    ("P", words.PREPOSITIONS),
    ("S", words.SUBJECTS),
    ("O", words.OBJECTS),
    ("V", words.AUXILIARIES),
    ("K", words.COORDINATORS),
    ("U", words.SUBORDINATORS),
    ("R", words.PLAIN_ADVERBS),
    (",", {","}),
    (".", {".", "!", "?", ":", ";"}),
)
_BEFORE_A_SENTENCE = re.compile(r"(?:^[x#.]*|\.x*)(?=[^x#.,])")
# Before these, a `Sie` that starts a sentence mostly means the reader.
_ADVICE = words.word_set("können müssen sollten dürfen")
_POLITE = re.compile("Sie|Ihnen|Ihr(e[mnrs]?)?")
_MAY_BE_SUBJECTS = words.word_set("das dies diese dieser dieses alle beide jeder manche")
_INSIDE_A_NUMBER = re.compile(r"(?<=#)\.(?=#)")  # As the colon of `10:15` is.
_ORDINAL = re.compile("(te|ion|rde|ach|lb)(e?[mnrs]?)$")  # These inflect.
_SEPARABLE = re.compile(f"({'|'.join(sorted(words.PARTICLES, key=len, reverse=True))})(.{{3,}})")
# A finite verb, the rest of its clause, and a word that may be its particle.
_SPLIT_VERB = re.compile(r"[vV](?:[DPCAN#SORrnx]|(?<=N)K(?=[DAN]))*[PrRD](?=[,.]|K(?![Pr])|$)")


@lru_cache(KEPT_WORDS)
def closed_tag(word: str) -> str | None:
    """Return the tag of a token in lower case, unless it is a noun, a verb or the like."""
    if tag := next((tag for tag, members in _CLOSED_TAGS if word in members), None):
        return tag
    if word[0].isdigit() or (words.is_number(word) and not _ORDINAL.search(word)):
        return "#"
    if not word[0].isalpha() or word.startswith(MARKUP):
        return "x"
    if words.negates(word):
        return "n"
    return "r" if words.is_function_word(word) else None


class Reader:
    """The reader weighs a word's forms by the words around it, as a bigram model of classes."""

    def __init__(self, tagger: FormTagger, lm: Ngrams) -> None:
        self._tagger, self._lm = tagger, lm
        self.shares = lru_cache(KEPT_WORDS)(self._shares)
        self.tag = lru_cache(KEPT_WORDS)(self._tag)

    def forms(self, word: str) -> Floats:
        """Return the share of each form among a word's uses. A small word counts as an adverb."""
        if closed_tag(word.lower()):
            return mask_of("adverb")
        return self._tagger[word].forms

    def _shares(self, word: str) -> dict[str, float]:
        """Return how much of a word's use belongs to each open tag."""
        forms = self.forms(word)
        return {tag: float(forms @ mask_of(*kinds)) for tag, kinds in _KINDS_OF_TAG.items()}

    def _tag(self, word: str) -> str:
        """Return the tag that a word has most often."""
        shares = self.shares(word)
        return closed_tag(word.lower()) or max(shares, key=shares.__getitem__)

    def separated(self, verb: str) -> tuple[str, str] | None:
        """Return the particle and the rest of a separable verb."""
        found = _SEPARABLE.fullmatch(verb)
        if found is None or self._lm.word_score(found[2]) == -np.inf:
            return None
        is_verb = found[2] in words.AUXILIARIES or self.shares(found[2])["v"] > 2 * UNLIKELY
        return (found[1], found[2]) if is_verb else None

    def sentence(self, tokens: Sequence[str], written: Sequence[str] | None) -> Sentence:
        """Tag a line, from its end, and find its capitals and its separable verbs."""
        lower = [token.lower() for token in tokens]
        tags = [closed_tag(word) or "?" for word in lower]
        tags = list(_INSIDE_A_NUMBER.sub("x", "".join(tags)))
        marks = (
            "?" if word.isalpha() and tag == "#" else tag
            for word, tag in zip(lower, tags, strict=True)
        )
        starts = {found.end() for found in _BEFORE_A_SENTENCE.finditer("".join(marks))}
        starts |= _after_headings(written or (), tags)
        tokens = [self._usual(word) if at in starts else word for at, word in enumerate(tokens)]
        for at in reversed(range(len(tokens))):
            has_capital = None if written is None or at in starts else written[at] != lower[at]
            before, after = tags[at - 1] if at else ".", "".join(tags[at + 1 : at + 2]) or "."
            if has_capital and tags[at] not in "SOD":
                tags[at] = "N"
            elif lower[at] == "sein" and after not in "NARr#":
                tags[at] = "V"
            elif lower[at] == "ihr" and after not in "NA":
                tags[at] = "O"
            elif tags[at] == "?":
                tags[at] = self._open_tag(tokens[at], lower[at - 1], before, after, has_capital)
        inner = list(written or tokens)
        addresses_reader = any(
            _POLITE.fullmatch(w) for at, w in enumerate(inner) if at not in starts
        )
        for at, word in enumerate(inner):
            if tags[at] == "N" and written is None:
                inner[at] = word[0].upper() + word[1:]
            elif tags[at] != "N" and at in starts and word[1:] == word[1:].lower():
                gives_advice = word == "Sie" and "".join(lower[at + 1 : at + 2]) in _ADVICE
                is_polite = gives_advice or (addresses_reader and word.startswith("Ihr"))
                inner[at] = word if is_polite else lower[at]
        has_capitals = written is not None
        if written is None:
            written = [w[0].upper() + w[1:] if at in starts else w for at, w in enumerate(inner)]
        starts = {at for at in starts if written[at][0].isupper() or lower[at][0] == PLACEHOLDER}
        starts |= {
            at
            for at, word in enumerate(lower)
            if word in words.QUOTES and (at == 0 or tags[at - 1] == ".")
        }
        sentence = Sentence(
            tokens, lower, written, inner, starts, "".join(tags), tokens, has_capitals
        )
        headwords = list(tokens)
        for verb, tag in enumerate(tags):
            if tag in "vV" and (particle := place_of_particle(sentence, verb)):
                headwords[verb] = lower[particle] + lower[verb]
        return sentence._replace(headwords=headwords)

    def _usual(self, first_word: str) -> str:
        """Return a sentence's first word as a cased model knows it best."""
        return max(first_word, first_word.lower(), key=self._lm.word_score)

    def _open_tag(
        self, word: str, previous: str, before: str, after: str, has_capital: bool | None
    ) -> str:
        if word.endswith(".") and not has_capital:
            return "R"  # It is an abbreviation, such as `ca.`
        if not word.replace("-", "").isalpha() or (before == "#" and words.is_measure(word)):
            return "N"
        shares = dict(self.shares(word))
        if self._tagger[word].evidence == 0:
            shares["N"] += 1  # Most unknown words are compounds or names.
        if has_capital is False:
            shares["N"] = -1
        if after not in "NA,K#x" or ADJECTIVE_ENDING.search(word) is None:
            shares["A"] = -1
        elif after in "NA" and before in "DPC":
            follows_article = has_capital is False and previous not in _MAY_BE_SUBJECTS
            shares["A"] = shares["A"] / UNLIKELY + (1 if follows_article else UNLIKELY)
        elif after in "NA":
            shares["A"] *= 3
        if before in "DC" and after not in "ARS":
            shares["N"] /= UNLIKELY
        if before == "S" or after in "SO":
            shares["v"] /= 4 * UNLIKELY
        return max(shares, key=shares.__getitem__)

    def context(self, sentence: Sentence, at: int) -> Floats:
        """Return how likely each form makes the neighbours of a token, up to a constant.

        Weighted by a word's `forms`, this is the tag model's score for that word in this place.
        """
        before, after, tag = sentence.at(at - 1), sentence.at(at + 1), sentence.tags[at]
        chances = _only(*_KINDS_OF_TAG.get(tag, ("adverb",))).copy()
        chances *= _only(*_NOMINAL) if tag == "N" else _hardly(*_NOMINAL)
        column, typical = self._tagger.column, self._tagger.typical
        if at > 0 and before in column:
            chances *= typical[:, column[before]]
        if after in column:
            chances *= np.sqrt(typical[:, len(NEIGHBOURS) + column[after]])
        if tag == "N":
            return chances * _noun_places(sentence, at)
        return chances * _hardly(*_unlikely_verbs(sentence, at))


def _after_headings(written: Sequence[str], tags: Sequence[str]) -> set[int]:
    """Return where a small word's capital shows that a sentence starts without a mark before it."""
    return {
        at
        for at, word in enumerate(written)
        if at > 0
        and tags[at] in "DPCU"
        and word.istitle()
        and not word.startswith("Ihr")
        and (written[at - 1][0].isupper() or tags[at - 1] == "#")
        and tags[at - 1] in "?#"
    }


def place_of_particle(sentence: Sentence, verb: int) -> int | None:
    """Return where a main clause has put the verb's particle, as in `legt die breite fest`."""
    found = _SPLIT_VERB.match(sentence.tags, verb)
    if found is None or sentence.at(verb - 1) == "zu":
        return None
    return found.end() - 1 if sentence.at(found.end() - 1) in words.PARTICLES else None


def clause_before(sentence: Sentence, at: int) -> Sequence[str]:
    """Return the tokens between the last punctuation mark and a position."""
    start = max(sentence.tags.rfind(mark, 0, at) for mark in ",.") + 1
    return sentence.lower[start:at]


def _noun_places(sentence: Sentence, at: int) -> Floats:
    """Return a factor for each form, which is low for a gender that the determiner denies."""
    factors = np.ones(len(FORMS))
    phrase = noun_phrase(sentence, at)
    if not phrase.cases("plural"):
        factors[[FORM_NUMBER["plural"], FORM_NUMBER["dative plural"]]] = UNLIKELY**2
    lacks_an_article = not phrase.determiner and any(w.endswith("e") for w in phrase.adjectives)
    for gender in GENDERS:
        if not phrase.cases(gender) or (lacks_an_article and gender != "feminine"):
            factors[FORM_NUMBER[gender]] = UNLIKELY**2
    return factors


def _unlikely_verbs(sentence: Sentence, at: int) -> tuple[str, ...]:
    """Return the verb forms that the place speaks against. Only a finite verb ends no clause."""
    after, clause = sentence.at(at + 1), clause_before(sentence, at)
    follows_auxiliary = not words.AUXILIARIES.isdisjoint(clause)
    if after in words.AUXILIARIES or (follows_auxiliary and after in words.CLAUSE_ENDS):
        return ("finite",)
    if follows_auxiliary or sentence.at(at - 1) == "zu":
        may_start_a_clause = "K" in sentence.tags[max(at - 2, 0) : at]
        return () if may_start_a_clause else ("finite",)
    is_subordinate = not (words.SUBORDINATORS - {"als", "wie"}).isdisjoint(clause[:1])
    rest = list(takewhile(lambda token: token not in words.CLAUSE_ENDS, sentence.lower[at + 1 :]))
    if is_subordinate and rest and rest[-1] in words.AUXILIARIES:
        return ("finite",)
    ends_subordinate = after in words.CLAUSE_ENDS - words.COORDINATORS and is_subordinate
    has_own_subject = after not in words.CLAUSE_ENDS or sentence.at(at - 1) in words.SUBJECTS
    return ("infinitive", "participle") if ends_subordinate or has_own_subject else ()
