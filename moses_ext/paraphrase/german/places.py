"""Some synonyms hold only in one kind of place, which a heading of synonyms.txt names."""

from moses_ext.paraphrase.german import words
from moses_ext.paraphrase.german.reading import Reader, Sentence

_GENITIVE_STARTS = frozenset(["des", "eines", "seines", "ihres", "dieses"])
_FEMININE_GENITIVE_STARTS = frozenset(["der", "einer", "seiner", "ihrer", "dieser"])
_GRADING = frozenset(["so", "wie", "zu", "sehr", "nicht", "ziemlich", "recht", "ganz", "noch"])
_COPULAS = frozenset(["ist", "war", "wäre", "sei", "bedeutet", "gilt", "führt", "zeigt"])
# After these, `über` with a number means `more than`.
_BEFORE_AMOUNTS = frozenset(["von", "mit", "bei", "seit", "nach", "für", "in", "vor", "aus"])
_PRONOUNS_AFTER_ARTICLES = frozenset(["beiden", "eine", "einen", "allen", "sein", "all"])
_PAIRED_WITH_AUCH = frozenset(["nur", "sowohl", "sondern", "wenn", "aber", "oder", "wie"])
_PERIODS = ("jahr", "woche", "monat", "tage")
_PAIRING = frozenset(["zwischen", "sowohl", "sowie"])


def stands_as(place: str, reader: Reader, sentence: Sentence, start: int, end: int) -> bool:
    """Return whether some tokens stand in the place of that name."""
    word, before, after = sentence.at(start), sentence.at(start - 1), sentence.at(end)
    is_inside, goes_on = before[0].isalnum(), after[0].isalnum()
    is_finite = reader.is_finite
    match place:
        case "anywhere":
            return True
        case "before a word":
            return goes_on and after not in ("derer", "dessen", "deren")
        case "start of a clause":
            return not is_inside and goes_on and not is_finite(after)
        case "start of a subordinate clause":
            return before == "," and (after in words.SUBJECTS or after in words.DETERMINERS)
        case "inside a clause":
            return is_inside and goes_on and before not in words.COORDINATORS
        case "after a verb":
            is_graded = after.endswith(("er", "ere", "eren")) or after in ("mehr", "mit", "so")
            is_plain = goes_on and not (is_graded or words.states_a_fact(after))
            return is_plain and is_finite(before) and "nur" not in sentence.lower
        case "before a verb":
            return not is_inside and is_finite(after)
        case "before a phrase":
            opens_phrase = after in words.PREPOSITIONS or after in words.DETERMINERS
            is_paired = not _PAIRED_WITH_AUCH.isdisjoint(sentence.lower)
            return is_inside and opens_phrase and not (is_paired or words.states_a_fact(after))
        case "beside a subject":
            return not words.SUBJECTS.isdisjoint((before, after))
        case "after a number":
            return words.is_number(before)
        case "before a comma":
            return after == "," and before in words.SUBJECTS
        case "before a genitive":
            may_be_a_conjunction = word == "während" and not is_inside
            is_feminine = after in _FEMININE_GENITIVE_STARTS and not may_be_a_conjunction
            return is_feminine or after in _GENITIVE_STARTS
        case "before a time":
            is_period = after.startswith(_PERIODS) or after.endswith("tag")
            ends_a_span = sentence.at(end + 1) in _GENITIVE_STARTS | _FEMININE_GENITIVE_STARTS
            return is_period and after != "tag" and not ends_a_span
        case "before a number":
            if word == "über" and before not in _BEFORE_AMOUNTS:
                return False
            return (
                words.is_number(after)
                and not after.endswith(("ten", "te", "."))
                and before != "nicht"
            )
        case "before an adjective":
            return not words.is_fixed(after) and reader.is_a(after, "attributive", "predicative")
        case "before a noun":
            is_modified = before in _GRADING or before in words.DETERMINERS - {"das"}
            is_subject = before in words.SUBJECTS and word == "alle"
            has_noun = reader.may_be_noun(sentence, end) or reader.is_adjective(after)
            return has_noun and not (is_modified or is_subject or words.states_a_fact(after))
        case "attributive":
            has_noun = reader.may_be_noun(sentence, end) or reader.is_adjective(after)
            has_capital = sentence.written is not None and sentence.written[start][0].isupper()
            is_led = before in words.DETERMINERS or before in words.PREPOSITIONS
            return is_led and has_noun and not (has_capital or reader.is_a(word, "finite"))
        case "after an article":
            return before in words.DETERMINERS and reader.may_be_noun(sentence, end)
        case "between nouns":
            return _joins_nouns(reader, sentence, start)
        case "relative pronoun":
            return _opens_relative_clause(reader, sentence, start)
        case "subject":
            opens_sentence = not is_inside and before != ","
            return opens_sentence and after in _COPULAS
    return False


def _opens_relative_clause(reader: Reader, sentence: Sentence, at: int) -> bool:
    """Return whether `der` or the like follows a noun and a comma, and is no article."""
    comma = at - 1 - (sentence.at(at - 1) in words.PREPOSITIONS)
    after = sentence.at(at + 1)
    if sentence.at(comma) != "," or comma == 0 or not reader.may_be_noun(sentence, comma - 1):
        return False
    cannot_follow_an_article = (
        after in words.DETERMINERS - _PRONOUNS_AFTER_ARTICLES
        or after in words.SUBJECTS
        or after in ("sich", "uns", "mich", "mir", "ihn", "ihm")
    )
    may_be_no_article = after in words.PREPOSITIONS or (
        not words.is_function_word(after) and reader.is_a(after, "adverb")
    )
    return cannot_follow_an_article or (may_be_no_article and _ends_in_a_verb(reader, sentence, at))


def _ends_in_a_verb(reader: Reader, sentence: Sentence, at: int) -> bool:
    while sentence.at(at + 1)[0].isalnum():
        at += 1
    last = sentence.at(at)
    return last in words.AUXILIARIES or reader.is_a(last, "finite", "infinitive", "participle")


def _joins_nouns(reader: Reader, sentence: Sentence, at: int) -> bool:
    """Return whether a conjunction surely joins two nouns, and not two clauses."""
    if sentence.at(at) == "sowie":
        return reader.may_be_noun(sentence, at - 1)
    if not _PAIRING.isdisjoint(sentence.lower):
        return False
    if _ends_a_list(reader, sentence, at):
        return True
    second = at + 1 + reader.is_adjective(sentence.at(at + 1))
    are_nouns = all(reader.is_a(sentence.at(place), "noun") for place in (at - 1, second))
    return are_nouns and not words.states_a_fact(sentence.at(second))


def _ends_a_list(reader: Reader, sentence: Sentence, at: int) -> bool:
    """Return whether the place is that of `und` in `wien , graz und linz` or `in x und in y .`."""
    if not reader.may_be_noun(sentence, at - 1):
        return False
    if sentence.at(at - 2) == ",":
        return reader.may_be_noun(sentence, at - 3) and reader.may_be_noun(sentence, at + 1)
    after = sentence.at(at + 1)
    repeats = after in words.PREPOSITIONS and after in sentence.lower[max(at - 4, 0) : at]
    return repeats and not any(map(reader.is_finite, sentence.lower[at + 1 :]))
