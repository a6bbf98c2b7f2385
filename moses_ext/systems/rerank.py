"""A reordering classifier's features for the n-best lists of a phrase-based decoder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_lines, require_equal_lengths
from moses_base.threads import thread_count
from moses_base.writer import check_writable, write_lines
from moses_ext.decoder.ini.ini import CLASSIFIER, parse_weights
from moses_ext.decoder.segments import read_segments
from phrase_tables.parallel import require_one_stdin
from phrase_tables.reordering import _native
from phrase_tables.reordering.model import load_model
from phrase_tables.reordering.settings import FEATURES, MAX_SPAN_LIMIT, SPAN_LIMIT
from tuning.nbest import Entry, Hypothesis, read_entries
from tuning.optimizers.mert import mert
from tuning.pool import Pool, Task

_NAME = f"{CLASSIFIER}0"


@dataclass(frozen=True)
class _Scored:
    entry: Entry
    text: str  # Without marks.
    features: tuple[float, ...]


def _scored(
    model: PathArg, n_best: PathArg, source: PathArg, span_limit: int
) -> Iterator[list[_Scored]]:
    classifier = load_model(model).classifier.native()
    lines = list(read_lines(source, "words"))
    for number, (line, entries) in enumerate(
        zip(lines, read_entries(n_best, len(lines)), strict=True)
    ):
        if line and not entries:
            raise InputError(
                f"has no entry for sentence {number}; name the text that was decoded", n_best
            )
        found = []
        for entry in entries:
            with blame(n_best, entry.line):
                if f"{_NAME}=" in entry.features.split():
                    raise InputError(f"has {_NAME} already; give the list as it was decoded")
                found.append(read_segments(entry.text, entry.extra, len(line.split())))
        trees = _native.merge_trees(classifier, line, found, span_limit)
        sums = (np.sum([[0.0] * len(FEATURES), *(merge[3] for merge in tree)], 0) for tree in trees)
        yield [_Scored(e, f.text, tuple(s)) for e, f, s in zip(entries, found, sums, strict=True)]


def _fitted(
    lists: list[list[_Scored]],
    source: PathArg,
    references: Sequence[PathArg],
    seed: int,
    threads: int,
) -> list[float]:
    """By MERT, with the decoder's score at weight 1."""
    texts = [list(read_lines(path, "words")) for path in references]
    for path, text in zip(references, texts, strict=True):
        require_equal_lengths((source, len(lists)), (path, len(text)))
    if not any(lists):
        raise InputError("has no sentences to fit weights on", source)
    nothing = Hypothesis("", (0.0,) * (1 + len(FEATURES)), 0)
    hypotheses = [
        [Hypothesis(each.text, (each.entry.score, *each.features), 0) for each in found]
        or [nothing]
        for found in lists
    ]
    pool = Pool.from_lists(hypotheses, list(zip(*texts, strict=True)), threads=threads)
    start = np.array([1.0] + [0.0] * len(FEATURES))
    found = mert(Task(pool, start, start == 0, np.random.default_rng(seed), threads=threads))
    return [float(f"{weight:.6g}") for weight in found[1:]]


def _lines(lists: Iterable[list[_Scored]], weights: Sequence[float], best: bool) -> Iterator[str]:
    def total(each: _Scored) -> float:
        return each.entry.score + float(np.dot(weights, each.features))

    for number, found in enumerate(lists):
        ranked = sorted(found, key=total, reverse=True)
        if best:
            yield ranked[0].text if ranked else ""
            continue
        for each in ranked:
            features = f"{each.entry.features} {_NAME}= {' '.join(f'{x:g}' for x in each.features)}"
            score = f"{total(each):g}{each.entry.extra}"
            yield f"{number} ||| {each.entry.text} ||| {features} ||| {score}"


def rerank(
    model: PathArg,
    n_best: PathArg,
    source: PathArg,
    output: PathArg,
    *,
    weights: Sequence[float] | None = None,
    references: Sequence[PathArg] = (),
    best: bool = False,
    span_limit: int = SPAN_LIMIT,
    seed: int = 1,
    threads: int | None = None,
) -> list[float]:
    """Write the lists with the classifier's features, or with `best` only each one's first text.

    The features enter the score and the order by `weights`, or by weights fitted to `references`,
    and else not at all. Returns the weights.
    """
    if weights is not None and references:
        raise InputError("give weights or references to fit them on, not both")
    weights = list(parse_weights(_NAME, map(str, weights or [0] * len(FEATURES))))
    if len(weights) != len(FEATURES) or not 1 <= span_limit <= MAX_SPAN_LIMIT:
        raise InputError(
            f"give {len(FEATURES)} weights, and a span limit from 1 to {MAX_SPAN_LIMIT}"
        )
    require_one_stdin(n_best, source, *references)
    check_writable(output)
    lists: Iterable[list[_Scored]] = _scored(model, n_best, source, span_limit)
    if references:
        lists = list(lists)
        weights = _fitted(lists, source, references, seed, thread_count(threads))
    write_lines(output, _lines(lists, weights, best))
    return weights
