"""Each entry of a lexicon is vetted once, before any sentence, and gets its evidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from moses_ext.paraphrase.chance import chance
from moses_ext.paraphrase.german.forms import FORM_NUMBER, NEIGHBOURS
from moses_ext.paraphrase.german.grammar import Grammar, may_swap
from moses_ext.paraphrase.german.known_synonyms import ANYWHERE, known_synonyms
from moses_ext.paraphrase.german.opposites import differ_in_meaning, stem
from moses_ext.paraphrase.german.words import NOUNS_IN_PHRASES
from moses_ext.paraphrase.language_model import LanguageModel
from moses_ext.paraphrase.raw_text import is_lowercased
from phrase_tables.lexica.lexicon import Column, Lexicon
from phrase_tables.lexica.thesaurus import Thesaurus

Pair = tuple[str, str]
Evidence = dict[str, float]

_LEAST_PROBABILITY = 0.001
_GREATEST_PROBABILITY = 0.3  # Pivoting hardly gives more, and the weights are fitted to it.
_NEIGHBOUR_DISCOUNT = 0.05  # Neighbours in a vector space are seldom synonyms.
_MOST_WRITTEN_BY_HAND = 5000
_BUILDERS_COLUMNS = frozenset(["joint", "pivot", "cosine"])
_LEAST_AGREEMENT = 0.2
_COORDINATED_FROM = 1.5  # In log10: B is thirty times as likely after `A und` as elsewhere.
_NAME_FROM = 0.35  # A word that is so often used as a name is one, or is a foreign word.
_RAREST = -7.0  # The unigram score that stands for an unknown word.
_FULL_EVIDENCE = 20  # With this many distinct neighbours, a profile is trusted in full.


def _probabilities(lexicon: Lexicon) -> tuple[Column, Column]:
    """Return both probabilities of each entry, on the scale of a pivot lexicon."""
    columns = lexicon.columns
    forward, backward = lexicon.probability, lexicon.reverse_probability
    if "stem_pivot" in columns and "pivot" in columns:  # It is a merged lexicon.
        forward = backward = np.nan_to_num(np.fmax(columns["pivot"], columns["stem_pivot"] / 2))
    elif "cosine" in columns:
        forward, backward = forward * _NEIGHBOUR_DISCOUNT, backward * _NEIGHBOUR_DISCOUNT
    limits = _LEAST_PROBABILITY, _GREATEST_PROBABILITY
    return np.clip(forward, *limits), np.clip(backward, *limits)


def _is_known(old: str, new: str) -> bool:
    return (old.lower(), new.lower()) in known_synonyms()


@cache
def _headwords() -> frozenset[str]:
    """Return the words whose safe synonyms are known. Their other entries are doubtful."""
    return frozenset(old for old, _ in known_synonyms())


class Synonyms:
    """This index of a lexicon tells how well its other entries support a pair.

    A lexicon that a program made also gets the known synonyms that it lacks, if `add_known` is set.
    One that a person wrote is used as it is.
    """

    def __init__(self, lexicon: Lexicon, thesaurus: Thesaurus | None, add_known: bool) -> None:
        has_builders_column = not _BUILDERS_COLUMNS.isdisjoint(lexicon.columns)
        self.is_learnt = has_builders_column or len(lexicon) > _MOST_WRITTEN_BY_HAND
        self.entries: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
        # A longer entry that differs in one word shows a context in which that swap holds.
        self.contexts: dict[Pair, set[str]] = defaultdict(set)
        self._forms: Counter[Pair] = Counter()
        self._thesaurus = _by_stems(thesaurus or {})
        forward, backward = (column.tolist() for column in _probabilities(lexicon))
        both = zip(forward, backward, strict=True)
        for source, target, values in zip(lexicon.sources, lexicon.targets, both, strict=True):
            self.entries[source][target] = values
            self._note(source, target)
        if self.is_learnt and add_known:
            self._add_known(capitalise=not is_lowercased(lexicon))

    def _note(self, source: str, target: str) -> None:
        spaces = source.count(" ")
        if spaces == target.count(" ") == 0:
            self._forms[stem(source), stem(target)] += 1
        elif spaces == target.count(" "):
            old, new = source.split(" "), target.split(" ")
            changed = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
            if len(changed) == 1:
                self.contexts[changed[0]].add(source)

    def _add_known(self, capitalise: bool) -> None:
        def spelt(phrase: str, is_noun: bool) -> str:
            if " " not in phrase:
                return phrase.capitalize() if is_noun else phrase
            return " ".join(w.capitalize() if w in NOUNS_IN_PHRASES else w for w in phrase.split())

        for pair, uses in known_synonyms().items():
            places = {use.place for use in uses}
            as_noun = {place in ("singular", "plural") for place in places}
            if ANYWHERE in places and " " not in "".join(pair):  # It may be a noun.
                as_noun.add(True)
            for is_noun in sorted(as_noun):
                source, target = (spelt(side, is_noun) for side in pair) if capitalise else pair
                self.entries[source].setdefault(target, (_LEAST_PROBABILITY, _LEAST_PROBABILITY))

    def evidence(self, source: str, target: str) -> Evidence:
        """Return what the lexicon and the thesaurus say of a pair."""
        forward, backward = self.entries[source][target]
        old, new = stem(source.lower()), stem(target.lower())
        is_known = _is_known(source, target)
        is_listed = new in self._thesaurus.get(old, ())
        has_both = old in self._thesaurus and new in self._thesaurus
        return {
            "known": is_known,
            "written by hand": not self.is_learnt,
            "passed over": self.is_learnt and not is_known and source.lower() in _headwords(),
            "in the thesaurus": is_listed,
            "not in the thesaurus": has_both and not is_listed and not is_known,
            "log probability": math.log(forward),
            "log reverse probability": math.log(backward),
            "log rivals": math.log(len(self.entries[source])),
            "log other forms": math.log(max(self._forms[stem(source), stem(target)], 1)),
            "log longer entries": math.log1p(len(self.contexts.get((source, target), ()))),
        }


def _by_stems(thesaurus: Thesaurus) -> Mapping[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for word, synonyms in thesaurus.items():
        found[stem(word)].update(map(stem, synonyms))
    return found


def vetted_pairs(
    synonyms: Synonyms, sources: Iterable[str], grammar: Grammar, lm: LanguageModel, least: float
) -> dict[Pair, Evidence]:
    """Return the entries of these sources that may reach the chance `least` in some sentence."""
    found = {
        (source, target): synonyms.evidence(source, target)
        for source in sources
        for target in synonyms.entries[source]
        if _is_known(source, target) or _may_be_synonyms(source, target, synonyms.is_learnt)
    }
    pairs = [pair for pair, evidence in found.items() if chance(evidence) >= least]
    grammar.tagger.prepare(word for pair in pairs for word in pair if " " not in word)
    pairs = [pair for pair in pairs if _is_known(*pair) or _can_agree(grammar, *pair)]

    orders = [
        (one.split(" ")[-1], other.split(" ")[0])
        for pair in pairs
        for one, other in (pair, pair[::-1])
    ]
    adjacency = lm.attraction(orders).reshape(-1, 2).max(axis=1)
    # People join opposites and kindred things with `und` or `oder`, but hardly synonyms.
    joined = [(one, link, other) for one, other in orders for link in ("und", "oder")]
    of_all_three = lm.attraction(joined)
    over_chance = of_all_three + lm.attraction([words[1:] for words in joined])
    is_common = (of_all_three > 0) & (over_chance > _COORDINATED_FROM)
    are_coordinated = is_common.reshape(-1, 4).max(axis=1)
    vetted = {}
    for pair, is_coordinated, adjacent in zip(pairs, are_coordinated, adjacency, strict=True):
        is_unseen = " " not in pair[1] and grammar.tagger[pair[1]].evidence == 0
        evidence = found[pair] | _likeness(grammar, *pair) | {"adjacent": float(adjacent)}
        is_doubtful = synonyms.is_learnt and (is_unseen or evidence.get("name", 0) > _NAME_FROM)
        if evidence["known"] or not (is_doubtful or is_coordinated):
            vetted[pair] = evidence
    return vetted


def _may_be_synonyms(source: str, target: str, is_learnt: bool) -> bool:
    old, new = source.lower(), target.lower()
    return may_swap(old, new, any_phrase=not is_learnt) and not differ_in_meaning(old, new)


def _can_agree(grammar: Grammar, old: str, new: str) -> bool:
    if " " in old + new or None not in (grammar.gender(old), grammar.gender(new)):
        return True
    return bool(grammar.reader.forms(old) @ grammar.possible(old, new) > _LEAST_AGREEMENT)


def _likeness(grammar: Grammar, old: str, new: str) -> Evidence:
    """Return how alike two words are used and spelt."""
    if " " in old + new:
        return {"phrase": 1}
    one, other = grammar.tagger[old], grammar.tagger[new]
    overlap = 2 * np.sqrt(one.company * other.company)  # Each side of a profile sums to a half.
    trust = min(one.evidence, other.evidence, _FULL_EVIDENCE) / _FULL_EVIDENCE
    old_frequency, new_frequency = (max(each.frequency, _RAREST) for each in (one, other))
    keeps_gender = grammar.gender(old) == grammar.gender(new)
    return {
        "unlike before": trust * float(1 - overlap[: len(NEIGHBOURS)].sum()) * keeps_gender,
        "unlike after": trust * float(1 - overlap[len(NEIGHBOURS) :].sum()),
        "little seen": 1 - trust,
        "rarer": max(old_frequency - new_frequency, 0),
        "commoner": max(new_frequency - old_frequency, 0),
        "name": float(max(each.forms[FORM_NUMBER["name"]] for each in (one, other))),
        "drops a part": stem(new) in old,
    }
