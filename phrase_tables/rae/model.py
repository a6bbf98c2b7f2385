"""A trained RAE with its code book, and its file."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.writer import atomic_path, check_writable
from phrase_tables.rae.codebook import CodeBook, Vectors
from phrase_tables.rae.forest import Forest, Tree, forest_of
from phrase_tables.rae.network import Network, Weights, encode, greedy_forest
from phrase_tables.rae.settings import TrainingSettings

FORMAT_VERSION = 1

_MARKER = "moses-ext rae"
# What zipfile, NumPy and json raise on a damaged archive.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    KeyError,
    TypeError,
    ValueError,
)

# A parsed sentence, or just its words, which then get a greedy tree.
Sentence = Tree | list[str]


@dataclass(frozen=True)
class Rae:
    """Gives a vector to any phrase."""

    code_book: CodeBook
    network: Network

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Forest, Vectors]:
        """The trees and the vectors of all nodes. The sentences are all of one kind."""
        trees = [sentence for sentence in sentences if isinstance(sentence, Tree)]
        words = [item.words if isinstance(item, Tree) else item for item in sentences]
        leaves = self.code_book.vectors[self.code_book.lookup(chain.from_iterable(words))]
        if not trees:
            return greedy_forest(self.network, leaves, np.array(list(map(len, words))))
        forest = forest_of(trees)
        return forest, encode(self.network, forest, leaves)


def _as_array(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def check_model_path(path: PathArg) -> None:
    """Fail before training if the model could not be saved."""
    if os.fspath(path) == "-":
        raise InputError("a model cannot go to standard output; name a file")
    check_writable(path)


def save_rae(path: PathArg, rae: Rae, extra: Mapping[str, np.ndarray] | None = None) -> None:
    """Write a NumPy .npz archive of plain arrays. `extra` is for a model that builds on the RAE."""
    network = rae.network
    header = {"format": _MARKER, "version": FORMAT_VERSION, "variant": network.variant}
    header |= {"activation": network.activation, "linear_decoder": network.linear_decoder}
    arrays: dict[str, Any] = {"header": _as_array(header), "words": _as_array(rae.code_book.words)}
    arrays |= {"vectors": rae.code_book.vectors, **network.weights._asdict(), **(extra or {})}
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)


@contextmanager
def open_archive(path: PathArg) -> Iterator[Mapping[str, np.ndarray]]:
    """The arrays of a saved model. Whatever is missing or malformed in them is an InputError."""
    if not Path(path).is_file():
        raise InputError("no such file; check the path", path)
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != _MARKER:
                raise ValueError
            if header["version"] != FORMAT_VERSION:
                raise InputError(
                    f"has format version {header['version']}, and this release reads "
                    f"{FORMAT_VERSION}; upgrade, or train it again",
                    path,
                )
            yield arrays
    except _DAMAGE:
        raise InputError("is not a whole RAE model; save one with --save-model", path) from None


def rae_from(arrays: Mapping[str, np.ndarray]) -> Rae:
    """The RAE in an open archive."""
    header, words = (json.loads(arrays[name].tobytes()) for name in ("header", "words"))
    shape = TrainingSettings(variant=header["variant"], activation=header["activation"])
    vectors, *weights = (
        np.ascontiguousarray(arrays[name], np.float32) for name in ("vectors", *Weights._fields)
    )
    count, d = vectors.shape
    if count != len(words) or [w.shape for w in weights] != [
        (2 * d, d),
        (d,),
        (d, 2 * d),
        (2 * d,),
    ]:
        raise ValueError
    if not all(np.isfinite(array).all() for array in (vectors, *weights)):
        raise ValueError
    network = Network(Weights(*weights), shape.variant, shape.activation, header["linear_decoder"])
    return Rae(CodeBook(words, vectors), network)


def load_rae(path: PathArg) -> Rae:
    """Read a saved model. Nothing in it is unpickled."""
    with open_archive(path) as arrays:
        return rae_from(arrays)
