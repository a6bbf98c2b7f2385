"""Two words that share a translation can still be opposites, or two forms of one word."""

import re
from functools import lru_cache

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


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return the word without its umlauts and its ending, roughly."""
    return ENDING.sub("", word.translate(_WITHOUT_UMLAUTS))


def differ_in_meaning(one: str, other: str) -> bool:
    """Return whether the spelling shows a negation, an opposite, another sex or another form."""
    if stem(one) == stem(other) or stem(one) == other or one == stem(other):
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
