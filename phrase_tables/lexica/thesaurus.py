"""This reads OpenThesaurus's text format: one set of synonyms a line, between semicolons."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines, squeeze

# Where Debian's openthesaurus-de-text puts it.
DEBIAN_THESAURUS = "/usr/share/openthesaurus-de/openthesaurus.txt"
MAX_SET_SIZE = 1000  # A set gives an entry for each two of its terms.

_REMARK = re.compile(r"\([^()]*\)")
_TERM = re.compile(r"(?:\([^()]*\)|[^;])+")  # A remark may hold a semicolon.
# These remarks mark a term as colloquial, coarse, dated or regional.
_MARKED = re.compile(r"\([^()]*(?:ugs|derb|vulg|abwertend|veralte|regional|österr|schweiz|bair)")
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")

Thesaurus = Mapping[str, set[str]]


def _synonym_sets(lines: Iterable[str], path: PathArg, neutral_only: bool) -> Iterator[list[str]]:
    """Yield each line's distinct terms, in lower case and without remarks."""
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            continue
        if line.count(";") >= MAX_SET_SIZE:
            message = f"the set has over {MAX_SET_SIZE:,} terms; put one set on each line"
            raise InputError(message, path, number)
        terms = (t for t in _TERM.findall(line.lower()) if not (neutral_only and _MARKED.search(t)))
        bare_terms = (squeeze(_REMARK.sub("", term)) for term in terms)
        yield list(dict.fromkeys(filter(None, bare_terms)))


def read_thesaurus(path: PathArg, *, neutral_only: bool = False) -> Thesaurus:
    """Return each single word, in lower case, with the single words that share a line with it."""
    synonyms: dict[str, set[str]] = defaultdict(set)
    for terms in _synonym_sets(read_lines(path), path, neutral_only):
        words = {term for term in terms if " " not in term}
        for word in words if len(words) > 1 else ():
            synonyms[word] |= words - {word}
    if not synonyms:
        raise InputError("has no synonyms; write each set on one line, as Auto;Wagen;Pkw", path)
    return dict(synonyms)


def synonym_pairs(lines: Iterable[str], path: PathArg) -> list[tuple[str, str]]:
    """Return the ordered pairs of neutral terms that share a line, in lower case."""
    pairs: dict[tuple[str, str], None] = {}
    for terms in _synonym_sets(lines, path, neutral_only=True):
        pairs.update(dict.fromkeys(permutations(filter(_PLAIN_WORDS.fullmatch, terms), 2)))
    return list(pairs)
