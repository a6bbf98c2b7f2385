"""This module finds a phrase's nearest neighbours in the space of an RAE classifier."""

from collections.abc import Sequence

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines, squeeze
from phrase_tables.rae.codebook import UNKNOWN, Vectors
from phrase_tables.rae.model import Rae
from phrase_tables.reordering.model import Neural, load_model
from phrase_tables.reordering.settings import SIDES, NeighbourSettings

MAX_CANDIDATES = 1_000_000
_BATCH = 4096


def _directions(rae: Rae, phrases: Sequence[str]) -> Vectors:
    forest, nodes = rae.encode([phrase.split(" ") for phrase in phrases])
    roots = nodes[forest.roots]
    directions: Vectors = roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 1e-12)
    return directions


def _candidates(text: PathArg, length: int) -> list[str]:
    found: dict[str, None] = {}
    for line in read_lines(text, "tokens"):
        words = line.split()
        found |= {" ".join(words[at : at + length]): None for at in range(len(words) - length + 1)}
        if len(found) >= MAX_CANDIDATES:
            break
    return list(found)


def nearest_phrases(settings: NeighbourSettings) -> list[tuple[str, float]]:
    """Return the nearest other phrases of the same length, with their cosines."""
    model, text, side = settings.model, settings.text, settings.side
    classifier = load_model(model).classifier
    if not isinstance(classifier, Neural):
        raise InputError("is a MaxEnt model, which has no vectors; train one with rae", model)
    rae, phrase = classifier.raes[SIDES.index(side)], squeeze(settings.phrase)
    if (rae.code_book.lookup(phrase.split()) == rae.code_book.rows[UNKNOWN]).all():
        raise InputError(
            f"the {side} side knows no word of '{phrase}'; check the side and the case"
        )
    others = [other for other in _candidates(text, len(phrase.split())) if other != phrase]
    if not others:
        raise InputError("has no other phrase of that length; give more text", text)
    wanted = _directions(rae, [phrase])[0]
    batches = (others[at : at + _BATCH] for at in range(0, len(others), _BATCH))
    cosines = np.concatenate([_directions(rae, batch) @ wanted for batch in batches])
    nearest = np.argsort(-cosines, kind="stable")[: settings.count]
    return [(others[at], float(cosines[at])) for at in nearest]
