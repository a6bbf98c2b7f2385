from collections.abc import Sequence

from phrase_tables.rae.codebook import Indices, Vectors
from phrase_tables.rae.network import Weights

def greedy(
    kind: tuple[bool, str, str], weights: Weights, lengths: list[int], nodes: Vectors
) -> tuple[Indices, list[int], Indices]: ...
def run(
    kind: tuple[bool, str, str],
    weights: Weights,
    children: Indices,
    level_ends: Sequence[int],
    leaves: Vectors,
    nodes: Vectors,
    reconstruct: bool = False,
    leaf_mask: Vectors | None = None,
    inner_mask: Vectors | None = None,
    into: Weights | None = None,
    at_nodes: Vectors | None = None,
    weight: float = 1.0,
) -> tuple[float, int]: ...
