"""Measuring a lexicon against a thesaurus in OpenThesaurus's text format."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines, squeeze
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon

# Where Debian's openthesaurus-de-text puts it.
DEBIAN_THESAURUS = "/usr/share/openthesaurus-de/openthesaurus.txt"

_REMARK = re.compile(r"\([^()]*\)")

Thesaurus = Mapping[str, set[str]]


@dataclass(frozen=True)
class Precision:
    """Means over the headwords, of the share of synonyms among the first candidates."""

    headwords: int
    precision_at_1: float
    precision_at_5: float


def read_thesaurus(path: PathArg) -> Thesaurus:
    """Each single word, in lower case, with the single words that share a line with it."""
    synonyms: dict[str, set[str]] = defaultdict(set)
    for line in read_lines(path):
        if line.startswith("#"):
            continue
        terms = (squeeze(term) for term in _REMARK.sub("", line.lower()).split(";"))
        words = {term for term in terms if term and " " not in term}
        for word in words if len(words) > 1 else ():
            synonyms[word] |= words - {word}
    if not synonyms:
        raise InputError("has no synonyms; write each set on one line, as Auto;Wagen;Pkw", path)
    return dict(synonyms)


def measure(lexicon: Lexicon, thesaurus: Thesaurus) -> Precision:
    """A headword counts if the thesaurus has it and one of its candidates; others are skipped."""
    ranked = lexicon.ranked()
    hits: dict[str, dict[str, bool]] = defaultdict(dict)
    for pair in zip(ranked.sources, ranked.targets, strict=True):
        source, target = map(str.lower, pair)
        if source != target and source in thesaurus and target in thesaurus:
            hits[source].setdefault(target, target in thesaurus[source])
    if not hits:
        raise InputError("the thesaurus has none of the lexicon's pairs; check their languages")
    firsts = [list(candidates.values())[:5] for candidates in hits.values()]
    return Precision(
        len(firsts),
        sum(first[0] for first in firsts) / len(firsts),
        sum(sum(first) / len(first) for first in firsts) / len(firsts),
    )


def evaluate_lexicon(lexicon: PathArg, thesaurus: PathArg = DEBIAN_THESAURUS) -> Precision:
    """The precision of a lexicon file."""
    synonyms = read_thesaurus(thesaurus)
    return measure(read_lexicon(lexicon), synonyms)
