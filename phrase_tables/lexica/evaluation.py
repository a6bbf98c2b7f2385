"""A lexicon is measured by how many of its first candidates a thesaurus confirms."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon
from phrase_tables.lexica.settings import EvaluateSettings
from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS, Thesaurus, read_thesaurus


@dataclass(frozen=True)
class Precision:
    """Each precision is the mean share of synonyms among a headword's first candidates."""

    headwords: int
    precision_at_1: float
    precision_at_5: float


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


def evaluate_lexicon(settings: EvaluateSettings) -> Precision:
    """Return the precision of a lexicon file."""
    if settings.thesaurus is None and not Path(DEBIAN_THESAURUS).is_file():
        raise InputError("name a thesaurus with --thesaurus, or install openthesaurus-de-text")
    thesaurus = read_thesaurus(settings.thesaurus or DEBIAN_THESAURUS)
    return measure(read_lexicon(settings.lexicon), thesaurus)
