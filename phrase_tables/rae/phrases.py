"""These functions choose the phrases that the RAE lexicon compares, and give their vectors."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from moses_base.progress import Progress
from moses_base.threads import ordered_map
from phrase_tables._native import PhraseCounter
from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.forest import Tree
from phrase_tables.rae.model import Rae, Sentence
from phrase_tables.rae.settings import SearchSettings
from phrase_tables.rae.texts import Texts
from phrase_tables.rae.upper_layer import Batch, encode, train_layer

_COUNTED_PER_KEPT = 20
_LEAST_COUNTED = 2_000_000
_PHRASES_PER_TASK = 4096
_PHRASES_PER_STEP = 512


def frequent_phrases(
    texts: Texts, words: list[str], *, max_length: int, limit: int, min_count: int
) -> dict[str, int]:
    """Count up to `limit` of the words, and as many phrases of them, the most frequent first."""
    counter = PhraseCounter(words, max_length, max(_COUNTED_PER_KEPT * limit, _LEAST_COUNTED))
    progress = Progress("counting phrases", "MB")
    for block in texts.blocks():
        counter.add(block)
        progress.advance()
    return dict(counter.top(True, limit, min_count) + counter.top(False, limit, min_count))


def capped(phrases: Iterable[str], limit: int) -> list[str]:
    """Return the first words and the first longer phrases. Two thirds of the room is for words."""
    words: list[str] = []
    longer: list[str] = []
    for phrase in phrases:
        (longer if " " in phrase else words).append(phrase)
    words = words[: limit - min(len(longer), limit // 3)]
    return words + longer[: limit - len(words)]


def constituents(trees: Sequence[Tree], wanted: Container[str], max_length: int) -> dict[str, Tree]:
    """Return the wanted phrases that some tree has as a node, each with the first such subtree."""
    found = {}
    for tree in trees:
        for node, (start, end) in enumerate(tree.spans()):
            if 1 < end - start <= max_length:
                phrase = " ".join(tree.words[start:end])
                if phrase in wanted and phrase not in found:
                    found[phrase] = tree.subtree(node)
    return found


def phrase_vectors(
    rae: Rae,
    phrases: Sequence[str],
    threads: int,
    parses: Mapping[str, Tree] | None = None,
    search: SearchSettings | None = None,
    seed: int = 1,
) -> Vectors:
    """Return each phrase's vector, on its parse if there are `parses` and else on its greedy tree.

    Words and phrases are centred apart and scaled to length 1. Otherwise the vectors of rare
    words, which are short, would be everybody's neighbours.
    """
    search = search or SearchSettings()

    def sentence(phrase: str) -> Sentence:
        return phrase.split(" ") if parses is None else parses.get(phrase, Tree([phrase], []))

    def batch(some: Sequence[str]) -> Batch:
        forest, nodes = rae.encode(list(map(sentence, some)))
        return Batch(
            forest, nodes[: forest.leaf_count] if search.upper_layer == "untied" else nodes
        )

    def roots(start: int) -> Vectors:
        found = batch(phrases[start : start + _PHRASES_PER_TASK])
        return (found.below if layer is None else encode(layer, found))[found.forest.roots]

    with threadpool_limits(1):
        layer = None
        if search.upper_layer != "none":
            count = math.ceil(len(phrases) / _PHRASES_PER_STEP)
            batches = [batch(phrases[first::count]) for first in range(count)]
            layer = train_layer(batches, search.upper_dimension, seed)
        tasks = range(0, len(phrases), _PHRASES_PER_TASK)
        vectors: Vectors = np.concatenate(list(ordered_map(roots, tasks, threads)))
    is_word = np.array([len(rae.code_book.tokens(phrase.split(" "))) == 1 for phrase in phrases])
    for group in (is_word, ~is_word):
        if group.sum() > 1:
            vectors[group] -= vectors[group].mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors
