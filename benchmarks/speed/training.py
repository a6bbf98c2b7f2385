"""Alignment, phrase tables and language models."""

import json
import shutil
from collections.abc import Iterator

from measuring import Bench, Cost, Row

from moses_base.reader import read_lines
from moses_base.writer import write_lines


def align(bench: Bench) -> Iterator[Row]:
    source, target = bench.text("train.en"), bench.text("train.de")

    def peer() -> Cost:
        pairs = zip(bench.read(source), bench.read(target), strict=True)
        write_lines(bench.work / "pairs", map(" ||| ".join, pairs))
        cost = bench.peer("fast_align -i pairs -dov", stdout="forward")
        cost = cost.then(bench.peer("fast_align -i pairs -dovr", stdout="reverse"))
        return cost.then(
            bench.peer("atools -i forward -j reverse -c grow-diag-final-and", stdout="peer.align")
        )

    def agreement() -> str:
        a, b = (
            {(n, link) for n, line in enumerate(bench.read(name)) for link in line.split()}
            for name in ("ours.align", "peer.align")
        )
        return f"link F1 {2 * len(a & b) / (len(a) + len(b)):.4f}"

    yield bench.compare(
        "align",
        lambda: bench.ours(
            f"align --source {source} --target {target} -o ours.align --threads {{t}}"
        ),
        "fast_align, atools",
        peer if bench.has("fast_align", "atools") else None,
        agreement,
    )


def train_ours(bench: Bench) -> Cost:
    """Leaves the system in model/."""
    source, target, links = (bench.text(f"train.{ending}") for ending in ("en", "de", "align"))
    if bench.lacks("lm.arpa"):
        bench.ours(f"lm train {target} --order 4 -o lm.arpa")
    files = f"--source {source} --target {target} --alignment {links} --lm lm.arpa"
    return bench.ours(f"train {files} -o model --threads {{t}}")


def train(bench: Bench) -> Iterator[Row]:
    def peer() -> Cost:
        shutil.rmtree(bench.work / "peer", ignore_errors=True)
        (bench.work / "peer" / "model").mkdir(parents=True)
        shutil.copy(
            bench.work / "train.align", bench.work / "peer/model/aligned.grow-diag-final-and"
        )
        flags = "-first-step 4 -alignment grow-diag-final-and -reordering msd-bidirectional-fe"
        return bench.peer(
            f"scripts/training/train-model.perl -root-dir peer -corpus train -f en -e de {flags} "
            "-cores {t} -parallel -lm {}",
            f"0:4:{bench.work / 'lm.arpa'}:8",
        )

    def agreement() -> str:
        a, b = (
            {
                hash(tuple(line.split(" ||| ")[:2]))
                for line in read_lines(bench.work / folder / "phrase-table.gz")
            }
            for folder in ("model", "peer/model")
        )
        return f"{len(a ^ b):,} of {len(b):,} pairs differ"

    present = bench.has("extract", "score", "consolidate", "lexical-reordering-score")
    yield bench.compare(
        "train", lambda: train_ours(bench), "train-model.perl", peer if present else None, agreement
    )


def perplexity(bench: Bench, model: str) -> float:
    """On the dev text."""
    bench.ours(f"lm perplexity {model} {bench.text('dev.de')} --json", stdout="perplexity")
    return float(json.loads((bench.work / "perplexity").read_text())["perplexity"])


def lm(bench: Bench) -> Iterator[Row]:
    pool = bench.text("pool.de")
    yield bench.compare(
        "lm train",
        lambda: bench.ours(f"lm train {pool} --order 4 -o ours.arpa --threads {{t}}"),
        "lmplz -S 2G",
        (lambda: bench.peer("lmplz -o 4 -S 2G -T .", stdin=pool, stdout="peer.arpa"))
        if bench.has("lmplz")
        else None,
        lambda: (
            f"perplexity {perplexity(bench, 'ours.arpa'):.2f}, {perplexity(bench, 'peer.arpa'):.2f}"
        ),
    )
