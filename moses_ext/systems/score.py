"""BLEU, chrF and TER by sacreBLEU, with significance against a baseline."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from moses_base.errors import InputError, PathArg, display_name, suggest
from moses_base.progress import log
from moses_base.reader import read_parallel
from moses_base.threads import thread_count
from moses_ext.text.normalise import normalise
from moses_ext.text.workers import process_map
from tuning.bleu import bleu, statistics
from tuning.significance import approximate_randomisation, paired_bootstrap

TOKENIZERS = ("13a", "intl", "char", "zh", "none")

_TOKENISED_ENDINGS = (" .", " ?", " !")


@dataclass(frozen=True)
class SystemScore:
    """Means over a system's runs. The p-values are for BLEU against the first system."""

    name: str
    bleu: float
    chrf: float
    ter: float | None
    p_value: float | None  # By paired bootstrap.
    p_value_randomisation: float | None
    bleu_runs: list[float]
    bleu_spread: float | None  # The runs' standard deviation.


@dataclass(frozen=True)
class Scores:
    """Each system's scores, and sacreBLEU's signature for the BLEU among them."""

    systems: list[SystemScore]
    signature: str


def _warn_if_tokenised(path: PathArg, lines: Sequence[str]) -> None:
    marked = sum(line.endswith(_TOKENISED_ENDINGS) or "&apos;" in line for line in lines)
    if marked > len(lines) / 4:
        log.warning(
            "%s looks tokenised; undo that with `moses-ext prepare --undo`, or score tokens with "
            "--tokenize none",
            display_name(path),
        )


def sentence_counts(
    metric: BLEU, lines: Sequence[str], references: Sequence[Sequence[str]]
) -> NDArray[np.int32]:
    """BLEU's counts for each line, on the metric's tokens. References come by file."""

    def tokens(line: str) -> str:
        return " ".join(metric.tokenizer(line.lower() if metric.lowercase else line).split())

    targets = [[tokens(line) for line in row] for row in zip(*references, strict=True)]
    return statistics([[tokens(line)] for line in lines], targets)


def _other_metrics(
    references: Sequence[Sequence[str]], lowercase: bool, ter: bool, lines: Sequence[str]
) -> tuple[float, float]:
    """chrF and TER with sacreBLEU's defaults, by which TER ignores case."""
    chrf = CHRF(lowercase=lowercase).corpus_score(lines, references).score
    return chrf, TER().corpus_score(lines, references).score if ter else 0


def score(
    references: Sequence[PathArg],
    translations: Sequence[PathArg] | Mapping[str, Sequence[PathArg]],
    *,
    tokenize: str = "13a",
    lowercase: bool = False,
    ter: bool = False,
    seed: int = 1,
    threads: int | None = None,
) -> Scores:
    """Score files, or named systems with a file for each tuning run. The first is the baseline."""
    if isinstance(translations, Mapping):
        systems = list(translations.items())
    else:
        systems = [(os.fspath(path), [path]) for path in translations]
    if tokenize not in TOKENIZERS:
        raise InputError(f"unknown tokenizer '{tokenize}'; {suggest(tokenize, TOKENIZERS)}")
    paths = [*references, *(path for _, runs in systems for path in runs)]
    texts = read_parallel(*paths, mode="fields")
    if not any(texts[0]):
        raise InputError("has no text to score against", paths[0])
    if tokenize != "none":
        texts = [[normalise(line) for line in lines] for lines in texts]
        for path, lines in zip(paths, texts, strict=True):
            _warn_if_tokenised(path, lines)
    sides, outputs = texts[: len(references)], iter(texts[len(references) :])
    metric = BLEU(lowercase=lowercase, tokenize=tokenize, force=True, references=sides)
    rest = partial(_other_metrics, sides, lowercase, ter)
    others = process_map(rest, texts[len(references) :], thread_count(threads))
    baseline = None
    scored = []
    for name, files in systems:
        runs = [next(outputs) for _ in files]
        counts = np.array([sentence_counts(metric, run, sides) for run in runs])
        each = bleu(counts.sum(axis=1)).tolist()
        chrf, edits = zip(*(next(others) for _ in runs), strict=True)
        tests = [
            None if baseline is None else test(baseline, counts, seed=seed)
            for test in (paired_bootstrap, approximate_randomisation)
        ]
        baseline = counts if baseline is None else baseline
        scored.append(
            SystemScore(
                name,
                fmean(each),
                fmean(chrf),
                fmean(edits) if ter else None,
                tests[0],
                tests[1],
                each,
                stdev(each) if len(each) > 1 else None,
            )
        )
    return Scores(scored, str(metric.get_signature()))
