"""A training step of the RAE against a NumPy loop over the nodes.

Both sides build greedy trees for the same sentences and compute the gradient of the default
network (unfolding, linear, 100 dimensions, float32). Their results must agree.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from moses_base.threads import thread_count
from phrase_tables.rae.codebook import Vectors, train_code_book
from phrase_tables.rae.model import Rae
from phrase_tables.rae.network import Weights
from phrase_tables.rae.settings import CodeBookSettings, TrainingSettings
from phrase_tables.rae.texts import open_texts
from phrase_tables.rae.training import batch_gradient, train_network

TARGET = 20
RUNS = 5


class NodeLoop:
    """The thesis's algorithms as they are written: one vector at a time."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.gradient = Weights(*map(np.zeros_like, weights))
        self.terms = 0

    def join(self, left: int, right: int) -> tuple[float, Vectors]:
        pair = np.concatenate([self.nodes[left], self.nodes[right]])
        parent = pair @ self.weights.encoder + self.weights.encoder_bias
        miss = parent @ self.weights.decoder + self.weights.decoder_bias - pair
        return miss @ miss, parent

    def build(self, leaves: Vectors) -> None:
        self.nodes, self.children = list(leaves), {}
        row = list(range(len(leaves)))
        candidates = [self.join(i, i + 1) for i in row[:-1]]
        while candidates:
            at = min(range(len(candidates)), key=lambda i: candidates[i][0])
            self.children[len(self.nodes)] = row[at], row[at + 1]
            row[at : at + 2] = [len(self.nodes)]
            self.nodes.append(candidates.pop(at)[1])
            for i in range(max(at - 1, 0), min(at + 1, len(candidates))):
                candidates[i] = self.join(row[i], row[i + 1])

    def unfold(self, node: int, vector: Vectors) -> Vectors:
        """The gradient at a vector that stands for a node."""
        if node not in self.children:
            self.terms += 1
            return 2 * (vector - self.nodes[node])
        decoded = vector @ self.weights.decoder + self.weights.decoder_bias
        left, right = self.children[node]
        half = len(vector)
        delta = np.concatenate(
            [self.unfold(left, decoded[:half]), self.unfold(right, decoded[half:])]
        )
        self.gradient.decoder[:] += np.outer(vector, delta)
        self.gradient.decoder_bias[:] += delta
        return self.weights.decoder @ delta

    def add(self, leaves: Vectors) -> None:
        self.build(leaves)
        from_above: dict[int, Vectors] = {}
        for node, (left, right) in reversed(self.children.items()):
            delta = self.unfold(node, self.nodes[node]) + from_above.get(node, 0)
            pair = np.concatenate([self.nodes[left], self.nodes[right]])
            self.gradient.encoder[:] += np.outer(pair, delta)
            self.gradient.encoder_bias[:] += delta
            from_above[left], from_above[right] = (self.weights.encoder @ delta).reshape(2, -1)


def by_node(rae: Rae, batch: list[list[str]]) -> list[Vectors]:
    loop = NodeLoop(rae.network.weights)
    for words in batch:
        loop.add(rae.code_book.vectors[rae.code_book.lookup(words)])
    return [part / loop.terms for part in loop.gradient]


def seconds(step: Callable[[list[list[str]]], object], batches: list[list[list[str]]]) -> float:
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data"
    )
    settings = TrainingSettings(epochs=1)
    size = settings.batch_size
    with open_texts([parser.parse_args().data / "ted/in-domain.de.gz"]) as texts:
        sentences = texts.sample(4000, settings.max_length, 1)
        rae = train_network(train_code_book(texts, CodeBookSettings(), 1), sentences, settings)
    batches = [sentences[start : start + size] for start in range(0, 4 * size, size)]
    chance, threads = np.random.default_rng(1), thread_count()

    def batched(pool: Executor, batch: list[list[str]]) -> list[Vectors]:
        return batch_gradient(rae, batch, settings, chance, pool)[1]

    with threadpool_limits(1), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(threads) as every:
        steps = {
            "node by node": partial(by_node, rae),
            "batched, 1 thread": partial(batched, one),
            f"batched, all {threads}": partial(batched, every),
        }
        for found, expected in zip(
            batched(every, batches[0]), by_node(rae, batches[0]), strict=True
        ):
            if np.linalg.norm(found - expected) > 0.02 * np.linalg.norm(expected):
                raise SystemExit("the two gradients differ")
        runs = [[seconds(step, batches) for step in steps.values()] for _ in range(RUNS)]
    medians = [statistics.median(times) for times in zip(*runs, strict=True)]
    for name, median in zip(steps, medians, strict=True):
        rate = len(batches) * size / median
        print(f"{name:<20}{rate:8,.0f} sentences/s {medians[0] / median:6.1f}x")
    return int(medians[0] / medians[-1] < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
