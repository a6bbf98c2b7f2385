"""The editor's clues are all that it knows of the domain, besides the system's own models."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from moses_base.archive import Format, as_array, from_array
from moses_ext.guessing.vocabulary import Vocabulary, vocabulary_arrays
from moses_ext.translating.drafts.agreement import Cues

_FORMAT = Format("moses-ext editor", 1, "is no editor of drafts; adapt the system again")
LONGEST_LISTED = 4  # The words of a phrase in the learned table or in a lexicon.
_OTHERS = ("domain_words", "learned", "synonyms", "forms", "cues")

# The replacements of each tokenised phrase, with the logs of their probabilities.
Replacements = Mapping[str, Sequence[tuple[str, float]]]


@dataclass(frozen=True)
class Clues:
    """All phrases are tokens of the target language."""

    vocabulary: Vocabulary  # The words of all the system's text.
    domain_words: Mapping[str, int]  # With their counts in the domain's text.
    learned: Replacements  # From drafts to the domain's wording.
    synonyms: Replacements  # From the lexica.
    forms: Mapping[str, str]  # How lowercased words are written inside a sentence.
    cues: Cues


def write_clues(
    path: Path, words: Collection[str], factors: Sequence[Mapping[str, str]], **others: object
) -> None:
    """Store the clues. `words` and their `factors` make the vocabulary."""
    arrays = {name: as_array(others[name]) for name in _OTHERS}
    _FORMAT.save(path, {}, arrays | vocabulary_arrays(words, factors))


def read_clues(path: Path) -> Clues:
    """Return the clues that `write_clues` has stored."""
    with _FORMAT.open(path) as arrays:
        return Clues(Vocabulary(arrays), *(dict(from_array(arrays[name])) for name in _OTHERS))
