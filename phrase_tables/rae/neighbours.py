"""faiss finds the nearest neighbours by Euclidean distance."""

import math

import faiss
import numpy as np

from moses_base.progress import Progress, log
from moses_base.threads import ordered_map
from phrase_tables.rae.codebook import Indices, Vectors

_EXACT_UP_TO = 30_000
_RECALL = 0.97  # Of the exact neighbours, on a sample.
_SAMPLE = 500
_QUERIES_PER_TASK = 1024


class Neighbours:
    """This finds the neighbours of some vectors among all of them.

    A large set is clustered, and a search looks at as many clusters as a sample shows it needs.
    faiss runs on one thread for each task, which gives the same result at any thread count.
    """

    def __init__(self, vectors: Vectors, count: int, *, exact_up_to: int = _EXACT_UP_TO) -> None:
        faiss.omp_set_num_threads(1)
        self._vectors = np.ascontiguousarray(vectors, np.float32)
        self._count = count
        self._index: faiss.Index = faiss.IndexFlatL2(vectors.shape[1])
        self._index.add(self._vectors)
        if len(vectors) > exact_up_to:
            self._cluster()

    def _cluster(self) -> None:
        size, dimension = self._vectors.shape
        sample = np.arange(0, size, max(size // _SAMPLE, 1))
        _, exact = self._search(sample)
        clusters = int(2 * math.sqrt(size))
        self._index = index = faiss.IndexIVFFlat(faiss.IndexFlatL2(dimension), dimension, clusters)
        index.cp.min_points_per_centroid = 1
        index.cp.max_points_per_centroid = 64
        index.train(self._vectors)
        index.add(self._vectors)
        while (found := recall(self._search(sample)[1], exact)) < _RECALL:
            if index.nprobe >= clusters:
                break
            index.nprobe = math.ceil(1.3 * index.nprobe)
        message = "searching %d of %d clusters finds %.1f%% of a sample's exact neighbours"
        log.info(message, index.nprobe, clusters, 100 * found)

    def _search(self, rows: Indices) -> tuple[Vectors, Indices]:
        faiss.omp_set_num_threads(1)
        queries = self._vectors[rows]
        squares, found = self._index.search(queries, self._count + 1)
        if (short := found[:, -1] < 0).any():  # The clusters were too small.
            squares[short], found[short] = faiss.knn(queries[short], self._vectors, self._count + 1)
        # Each row finds itself, unless equal vectors crowd it out.
        others = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, :-1]
        distances = np.sqrt(np.maximum(np.take_along_axis(squares, others, axis=1), 0))
        return distances, np.take_along_axis(found, others, axis=1)

    def of(self, rows: Indices, threads: int) -> tuple[Vectors, Indices]:
        """Return the distances and the indices of each row's neighbours, the nearest first."""
        tasks = np.array_split(rows, max(math.ceil(len(rows) / _QUERIES_PER_TASK), 1))
        progress = Progress("finding neighbours", "phrases", len(rows))
        parts = []
        for part in ordered_map(self._search, tasks, threads):
            parts.append(part)
            progress.advance(len(part[0]))
        return np.concatenate([d for d, _ in parts]), np.concatenate([i for _, i in parts])


def recall(found: Indices, exact: Indices) -> float:
    """Return the share of the exact neighbours that were found."""
    return float(np.mean([np.isin(one, other) for one, other in zip(exact, found, strict=True)]))
