"""A detector is a logistic regression on the pooled distances of two trees' nodes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from moses_base.archive import check_model_path
from moses_base.errors import InputError, PathArg
from moses_base.progress import Progress, log
from moses_base.reader import read_lines, split_words
from moses_base.scratch import scratch_folder
from moses_base.settings import public_function
from moses_base.threads import thread_count
from moses_base.workers import batches
from moses_base.writer import write_lines
from phrase_tables.rae.build import build_rae
from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.model import FORMAT, Rae, rae_from, save_rae
from phrase_tables.rae.pair_features import POOLED, Pair, pair_features
from phrase_tables.rae.settings import DetectorSettings, DetectSettings
from phrase_tables.rae.texts import open_texts

MAX_SENTENCE_WORDS = 1000

_PAIRS_PER_BATCH = 256
_FOLDS = 5
_LABEL = re.compile(r"[01]([.,]0+)?([eE]\+?0+)?")
# Cross-validation picks the weight decay, and how many times stronger it is on the pooled grid.
_DECAYS = (1e-4, 1e-3, 1e-2)
_GRID_FACTORS = (100, 1000)


@dataclass(frozen=True)
class Detector:
    """Without an RAE, a detector uses the surface features alone."""

    rae: Rae | None
    weights: Vectors  # One for each feature, and then the bias.

    def probabilities(self, pairs: Iterable[Pair]) -> Iterator[float]:
        """Yield the chance that each pair is a paraphrase, whichever sentence comes first."""
        for features in _feature_batches(self.rae, pairs):
            logits = (features * self.weights[:-1]).sum(axis=2).mean(axis=1) + self.weights[-1]
            yield from expit(logits).tolist()


def _feature_batches(rae: Rae | None, pairs: Iterable[Pair]) -> Iterator[Vectors]:
    progress = Progress("comparing sentences", "pairs")
    for whole in batches(pairs, _PAIRS_PER_BATCH):
        batch = [(one[:MAX_SENTENCE_WORDS], other[:MAX_SENTENCE_WORDS]) for one, other in whole]
        with threadpool_limits(1):
            features = pair_features(rae, batch)
        yield features
        progress.advance(len(batch))


def _fit(features: Vectors, labels: Vectors, decays: Vectors) -> Vectors:
    """Return the weights of L2-regularised logistic regression. Each pair counts in both orders."""
    rows, signs = features.reshape(-1, features.shape[2]), np.repeat(2 * labels - 1, 2)

    def loss(weights: Vectors) -> tuple[float, Vectors]:
        margins = signs * (rows @ weights)
        value = np.logaddexp(0, -margins).mean() + decays @ weights**2 / 2
        return value, decays * weights - (signs * expit(-margins)) @ rows / len(rows)

    found: Vectors = minimize(loss, np.zeros(len(decays)), jac=True, method="L-BFGS-B", tol=1e-7).x
    return found


def fit_detector(rae: Rae | None, pairs: Sequence[Pair], labels: Sequence[bool]) -> Detector:
    """Train the classifier. The RAE stays as it is."""
    if min(sum(labels), len(labels) - sum(labels)) < _FOLDS:
        raise InputError(f"training needs at least {_FOLDS} pairs of each label; add more")
    raw = np.concatenate(list(_feature_batches(rae, pairs)))
    mean, spread = raw.mean(axis=(0, 1)), raw.std(axis=(0, 1))
    spread[spread < 1e-9] = 1
    features = np.concatenate([(raw - mean) / spread, np.ones((len(raw), 2, 1))], axis=2)
    truth = np.array(labels, dtype=np.float64)
    fold = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS

    def held_out_logits(decays: Vectors) -> Vectors:
        logits = np.empty(len(truth))
        for part in (fold == number for number in range(_FOLDS)):
            weights = _fit(features[~part], truth[~part], decays)
            logits[part] = (features[part] @ weights).mean(axis=1)
        return logits

    grid = 0 if rae is None else POOLED
    candidates = [
        decay * np.repeat([1, factor, 0], [len(mean) - grid, grid, 1])
        for decay, factor in product(_DECAYS, _GRID_FACTORS if grid else [1])
    ]
    with threadpool_limits(1):
        margins = [(2 * truth - 1) * held_out_logits(decays) for decays in candidates]
        best = int(np.argmin([np.logaddexp(0, -margin).mean() for margin in margins]))
        weights = _fit(features, truth, candidates[best])
    log.info("cross-validated accuracy: %.1f%%", 100 * np.mean(margins[best] > 0))
    unscaled = weights[:-1] / spread
    return Detector(rae, np.append(unscaled, weights[-1] - unscaled @ mean))


def _cells(row: str) -> list[str]:
    """Split a row at its tabs. Quotes are text, unless a spreadsheet has quoted every cell."""
    cells = row.split("\t")
    if len(cells) > 2 and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def read_pairs(path: PathArg) -> tuple[list[Pair], list[bool] | None]:
    """Read rows that end with two tokenised sentences between tabs, and any labels.

    With more than two columns the first is the label, 1 or 0, as in the MRPC, and a header may
    stand above them.
    """
    rows = [(n, _cells(line.strip())) for n, line in enumerate(read_lines(path), 1) if line.strip()]
    if rows and len(rows[0][1]) > 2 and rows[0][1][0].strip().isalpha():
        del rows[0]
    if not rows:
        raise InputError("has no sentence pairs; check the file", path)
    width = len(rows[0][1])
    pairs, labels = [], []
    for number, cells in rows:
        sentences = list(map(split_words, cells[-2:]))
        if len(cells) != max(width, 2) or not all(sentences):
            message = f"expected {max(width, 2)} columns between tabs, the last two with sentences"
            raise InputError(message, path, number)
        if width > 2 and not _LABEL.fullmatch(cells[0].strip()):
            raise InputError(f"the label '{cells[0][:20]}' must be 1 or 0", path, number)
        pairs.append((sentences[0], sentences[1]))
        labels.append(cells[0].strip().startswith("1"))
    return pairs, labels if width > 2 else None


def run_detector_training(settings: DetectorSettings) -> None:
    """Write a detector for labelled `pairs`. Its RAE learns from their sentences and `texts`."""
    check_model_path(settings.output)
    sentences, labels = read_pairs(settings.pairs)
    if labels is None:
        raise InputError("has no labels; start each row with 1 or 0 and a tab", settings.pairs)
    threads = thread_count(settings.threads)
    with scratch_folder() as folder:
        own = folder / "sentences"
        write_lines(own, (" ".join(words) for pair in sentences for words in pair))
        with open_texts([*settings.texts, own]) as texts:
            rae, _ = build_rae(texts, settings.recipe, settings.seed, threads)
    save_rae(settings.output, rae, {"detector": fit_detector(rae, sentences, labels).weights})


train_detector = public_function("train_detector", DetectorSettings, run_detector_training)


def load_detector(path: PathArg) -> Detector:
    """Read what `train_detector` wrote."""
    with FORMAT.open(path) as arrays:
        if "detector" not in arrays:
            raise InputError(
                "is an RAE without a detector; train one with `moses-ext detector`", path
            )
        rae, weights = rae_from(arrays), arrays["detector"].astype(np.float64)
        expected = pair_features(rae, [(["a"], ["a"])]).shape[2] + 1
        if weights.shape != (expected,) or not np.isfinite(weights).all():
            raise ValueError
    return Detector(rae, weights)


def detect_paraphrases(settings: DetectSettings) -> float | None:
    """Write each pair's probability of being a paraphrase. Given labels, return the accuracy."""
    sentences, labels = read_pairs(settings.pairs)
    found = list(load_detector(settings.detector).probabilities(sentences))
    write_lines(settings.output, (f"{probability:.4f}" for probability in found))
    return None if labels is None else float(np.mean((np.array(found) >= 0.5) == labels))
