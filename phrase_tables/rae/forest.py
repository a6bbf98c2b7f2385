"""Binary trees are kept as arrays, so that the nodes of many sentences are computed together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phrase_tables.rae.codebook import Indices


class Tree(NamedTuple):
    """Node i is words[i], and node len(words) + k joins the two nodes merges[k], left and right."""

    words: Sequence[str]
    merges: Sequence[tuple[int, int]]

    def spans(self) -> list[tuple[int, int]]:
        """Return the first position, and the one after the last, that each node covers."""
        spans = [(i, i + 1) for i in range(len(self.words))]
        for left, right in self.merges:
            spans.append((spans[left][0], spans[right][1]))
        return spans

    def subtree(self, node: int) -> "Tree":
        """Return the tree under one node."""
        spans = self.spans()
        start, end = spans[node]
        inside = [n for n, (first, last) in enumerate(spans) if start <= first and last <= end]
        number = {old: new for new, old in enumerate(inside)}
        merges = (self.merges[n - len(self.words)] for n in inside[end - start :])
        return Tree(self.words[start:end], [(number[a], number[b]) for a, b in merges])


@dataclass(frozen=True)
class Forest:
    """A forest holds the trees of some sentences. All leaves come first, in the order of the text.

    Inner nodes follow in levels, and the children of a level lie before it.
    """

    lengths: Indices  # Of each sentence.
    children: Indices  # Two for each inner node.
    level_ends: Sequence[int]  # Counted in inner nodes.
    roots: Indices  # Of each sentence.

    @property
    def leaf_count(self) -> int:
        """The number of words, which is also the first inner node."""
        return int(self.lengths.sum())

    def levels(self) -> Iterator[slice]:
        """Yield the rows of `children` in each level, from the bottom up."""
        return (slice(*ends) for ends in pairwise([0, *self.level_ends]))

    def nodes_by_sentence(self) -> list[Indices]:
        """Return each sentence's words, and then its inner nodes from the bottom up."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        owners = np.concatenate([owners, np.empty(len(self.children), np.intp)])
        inner = owners[self.leaf_count :]
        for level in self.levels():
            inner[level] = owners[self.children[level, 0]]
        return np.split(np.argsort(owners, kind="stable"), np.cumsum(2 * self.lengths - 1)[:-1])


def forest_of(trees: Sequence[Tree]) -> Forest:
    """Return the trees as a forest, whose levels are the heights of the nodes."""
    lengths = np.array([len(tree.words) for tree in trees], dtype=np.intp)
    leaves = int(lengths.sum())
    heights = [0] * leaves
    children, roots = [], []
    for tree, start in zip(trees, (np.cumsum(lengths) - lengths).tolist(), strict=True):
        nodes = list(range(start, start + len(tree.words)))
        for left, right in tree.merges:
            children.append((nodes[left], nodes[right]))
            nodes.append(len(heights))
            heights.append(1 + max(heights[nodes[left]], heights[nodes[right]]))
        roots.append(nodes[-1])
    order = np.argsort(heights, kind="stable")
    renumbered = np.argsort(order)
    return Forest(
        lengths,
        renumbered[np.array(children, dtype=np.intp).reshape(-1, 2)[order[leaves:] - leaves]],
        np.cumsum(np.bincount(heights)[1:]).tolist(),
        renumbered[roots],
    )
