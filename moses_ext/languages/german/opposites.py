"""Two words that share a translation can still be opposites, or two forms of one word."""

import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

_NEGATING_PREFIX = re.compile("un|in|im|il|ir|a|an|de|des|dis|miss|anti|gegen|nicht|ent")
_OPPOSED_PARTS = (
    {"auf", "ab"},
    {"zu", "ab"},
    {"an", "ab"},
    {"ein", "aus"},
    {"in", "aus"},
    {"an", "aus"},
    {"im", "ex"},
    {"vor", "nach"},
    {"über", "unter"},
    {"ober", "unter"},
    {"innen", "außen"},
    {"herunter", "hoch"},
    {"max", "min"},
    {"ver", ""},
)
_LACKING = re.compile(
    ".{3,}(los|frei)(e[mnrs]?)?|un(?!ter|ge(fähr|heuer)|glaub|bedingt|mittel).{4,}"
)
_FEMALE = re.compile(".{3,}(er|or|ent|ist|ant|nd|ef|ot|at|ig)in(nen)?")
ENDING = re.compile("(?<=...)(e?s?te?[mnrs]?|e[mnrs]?|n|s)$")
_WITHOUT_UMLAUTS = str.maketrans({"ä": "a", "ö": "o", "ü": "u", "ß": "ss"})
_SHORTEST_STEM = 3
# Each group has the stems of one frequent verb, whose tenses differ in more than their endings.
_STRONG_VERB = re.compile(
    "(.*?)(?:ge)?(?:(steh|stand|stünd)|(geh|ging|gang)|(wei(?:ß|ss)|wiss|w[uü]ss)|(komm|k[aä]m)"
    "|(seh|sieh|sah)|(geb|gib|g[aä]b)|(nehm|nimm|nahm|nomm)|(f[iaäu]nd)|(bring|br[aä]ch)"
    "|(denk|d[aä]ch)|(h[aä]lt|hielt)|(lieg|l[aä]g)|(spr[eiao]ch)|(bleib|blieb)|(schreib|schrieb)"
    "|(l[aä]uf|lief)|(tr[aäu]g)|(f[aä]ll|fiel)|(zieh|zog)|(schl[aäu]g)|(tret|tritt|trat)"
    "|(k[ea]nn)|(n[ea]nn)|(beg[iao]nn))(?:e?s?te?n?|en?)?"
)


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return the word without its umlauts and its ending, roughly."""
    return ENDING.sub("", word.translate(_WITHOUT_UMLAUTS))


def _are_one_verb(one: str, other: str) -> bool:
    a, b = _STRONG_VERB.fullmatch(one), _STRONG_VERB.fullmatch(other)
    return a is not None and b is not None and (a[1], a.lastindex) == (b[1], b.lastindex)


def differ_in_meaning(one: str, other: str) -> bool:
    """Return whether the spelling shows a negation, an opposite, another sex or another form."""
    if _are_one_verb(one, other) or Levenshtein.distance(one, other) == 1:  # Or a misspelling.
        return True
    if stem(one) == stem(other) or stem(one) == other or one == stem(other):
        return True
    if stem(one.replace("ge", "", 1)) == stem(other.replace("ge", "", 1)):  # One is a participle.
        return True
    if any(
        bool(kind.fullmatch(one)) != bool(kind.fullmatch(other)) for kind in (_LACKING, _FEMALE)
    ):
        return True
    one, other = stem(one), stem(other)
    for length in range(_SHORTEST_STEM, min(len(one), len(other)) + 1):
        if one[-length:] != other[-length:]:
            break
        prefixes = {one[:-length], other[:-length]}
        is_negated = "" in prefixes and _NEGATING_PREFIX.fullmatch(max(prefixes))
        if is_negated or prefixes in _OPPOSED_PARTS:
            return True
    return False
