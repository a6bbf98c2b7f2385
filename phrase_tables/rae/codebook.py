"""The code book has a vector for each word (Koch 2015, sections 3.1.2 and 6.1.4.1)."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import InputError, MosesExtError
from moses_base.progress import log
from moses_base.scratch import scratch_folder
from moses_base.writer import write_lines
from phrase_tables.rae.ranking import ranking_vectors
from phrase_tables.rae.settings import CodeBookSettings
from phrase_tables.rae.texts import Texts
from phrase_tables.rae.units import JOINER, find_units, joined

Vectors = NDArray[np.floating]
Indices = NDArray[np.intp]

# No token has a bar, so these cannot be words of the text.
NUMBER = "|number|"
UNKNOWN = "|unknown|"

_NUMBER = re.compile(r"(?<!\S)[-+]?\d[\d.,:]*(?!\S)")

_LEAST_COUNTED = 2_000_000  # Distinct words. At twice as many, the rarer half is forgotten.


class CodeBook:
    """Row i of `vectors` belongs to words[i]. It always has a row for unknown words."""

    def __init__(self, words: list[str], vectors: Vectors) -> None:
        if UNKNOWN not in words:
            words, vectors = [*words, UNKNOWN], np.vstack([vectors, np.zeros_like(vectors[:1])])
        self.words = words
        self.vectors = vectors
        self.rows = {word: row for row, word in enumerate(words)}
        self._has_units = any(JOINER in word[1:-1] for word in words)

    def tokens(self, words: Sequence[str]) -> Sequence[str]:
        """Return the words, with each unit that has a vector of its own as one token."""
        return joined(words, self.rows) if self._has_units else words

    def lookup(self, words: Iterable[str]) -> Indices:
        """Return the row of each word."""
        rows, unknown = self.rows, self.rows[UNKNOWN]
        if NUMBER in rows:
            words = (NUMBER if _NUMBER.fullmatch(word) else word for word in words)
        return np.array([rows.get(word, unknown) for word in words], dtype=np.intp)


def scaled_code_book(words: list[str], vectors: Vectors, settings: CodeBookSettings) -> CodeBook:
    """Return a code book of these vectors, scaled as the settings say."""
    if settings.scaling == "min-max":
        low, high = vectors.min(axis=0), vectors.max(axis=0)
        vectors = (2 * vectors - low - high) / np.where(high > low, high - low, 1)
    return CodeBook(words, vectors.astype(np.float32, copy=False))


def _blocks(texts: Texts, settings: CodeBookSettings) -> Iterator[str]:
    for block in texts.blocks():
        yield _NUMBER.sub(NUMBER, block.decode()) if settings.numbers == "tag" else block.decode()


def _vocabulary(texts: Texts, settings: CodeBookSettings) -> tuple[dict[str, int], int]:
    """Return the counts of the words that get a vector, and the length of the text."""
    counts: Counter[str] = Counter()
    total, room = 0, max(4 * settings.max_words, _LEAST_COUNTED)
    for block in _blocks(texts, settings):
        words = block.split()
        total += len(words)
        counts.update(words)
        if len(counts) > 2 * room:
            counts = Counter(dict(counts.most_common(room)))
    if total == 0:
        raise InputError("has no words; check the file", next(iter(texts.copies.values())))
    known = {
        word: n for word, n in counts.most_common(settings.max_words) if n >= settings.min_count
    }
    if not known:
        raise InputError(f"no word passes --min-count {settings.min_count}; lower it")
    if settings.unknown == "tag" and (rest := total - sum(known.values())):
        known[UNKNOWN] = rest
    return known, total


def _training_lines(
    texts: Texts, settings: CodeBookSettings, known: Container[str]
) -> Iterator[str]:
    """Yield the lines as the vectors are to see them. One with units comes in both forms."""
    for block in _blocks(texts, settings):
        for line in filter(None, block.split("\n")):
            if UNKNOWN in known:
                line = " ".join(word if word in known else UNKNOWN for word in line.split(" "))
            yield line
            if (
                settings.phrase_units
                and (other := " ".join(joined(line.split(" "), known))) != line
            ):
                yield other


def _skip_gram(
    lines: Iterable[str],
    counts: dict[str, int],
    total: int,
    settings: CodeBookSettings,
    seed: int,
    window: int,
) -> tuple[list[str], Vectors]:
    """Return the words and their skip-gram vectors (Mikolov et al. 2013)."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise MosesExtError(
            "skip-gram needs gensim, which is not installed with Python 3.14 or later; install "
            "the extra `vectors`, use Python 3.13, or give ready vectors with --vectors"
        ) from None
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimension,
        min_count=1,
        window=window,
        workers=settings.vector_workers,
        seed=seed % 2**32,
    )
    model.build_vocab_from_freq(counts)
    epochs = settings.vector_epochs
    with scratch_folder() as folder:
        text = folder / "text"
        write_lines(text, lines)
        rates = np.linspace(model.alpha, model.min_alpha, epochs + 1).tolist()
        for epoch in range(epochs):
            log.info("word vectors: pass %d of %d over %s words", epoch + 1, epochs, f"{total:,}")
            model.train(
                corpus_file=str(text),
                total_words=total,
                epochs=1,
                start_alpha=rates[epoch],
                end_alpha=rates[epoch + 1],
            )
    return list(model.wv.index_to_key), model.wv.vectors


def train_code_book(
    texts: Texts, settings: CodeBookSettings, seed: int, window: int = 5
) -> CodeBook:
    """Train a vector for each frequent word of the texts."""
    known, total = _vocabulary(texts, settings)
    if settings.phrase_units:
        known |= find_units(texts, known)
    lines = partial(_training_lines, texts, settings, known)
    if settings.vector_model == "ranking":
        vectors = ranking_vectors(lines, known, settings.dimension, settings.vector_epochs, seed)
        return scaled_code_book(list(known), vectors, settings)
    if settings.phrase_units:  # gensim stops once it has seen the number of words that it is told.
        total = sum(line.count(" ") + 1 for line in lines())
    return scaled_code_book(*_skip_gram(lines(), known, total, settings, seed, window), settings)
