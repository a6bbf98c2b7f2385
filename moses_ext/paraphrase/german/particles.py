"""A main clause splits a separable verb: `legt die breite fest`. Its particle ends the clause."""

from moses_ext.paraphrase.german import words
from moses_ext.paraphrase.german.reading import Reader, Sentence

_STOPS = frozenset(",.;:!?")


def may_have_particle(sentence: Sentence, verb: int) -> bool:
    """Return whether the verb's clause ends in a particle, which is then a part of the verb."""
    for at in range(verb + 1, len(sentence.lower)):
        word, after = sentence.at(at), sentence.at(at + 1)
        if word in words.PARTICLES and after in words.CLAUSE_ENDS:
            return True
        may_go_on = word == "," and after in words.ARTICLES  # After a relative clause.
        if word in _STOPS and not may_go_on:
            break
    return False


def place_of_particle(reader: Reader, sentence: Sentence, verb: int, particle: str) -> int | None:
    """Return where this particle stands, if it surely belongs to the verb."""
    for at in range(verb + 1, len(sentence.lower)):
        word, after = sentence.at(at), sentence.at(at + 1)
        if word in words.PARTICLES and after in words.CLAUSE_ENDS - {"(", "-", "&quot;"}:
            is_alone = sentence.at(at + 2) not in words.PARTICLES  # Unlike in `ein und aus`.
            return at if word == particle and (is_alone or after in _STOPS) else None
        joins_nouns = after in words.DETERMINERS or reader.may_be_noun(sentence, at + 1)
        starts_a_clause = word in words.COORDINATORS and not joins_nouns
        is_verb = reader.is_finite(word) and not reader.may_be_noun(sentence, at)
        if word in _STOPS or is_verb or starts_a_clause:
            break
    return None
