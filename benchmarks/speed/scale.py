"""Inputs of the thesis's size: 10M pool lines and 2.3M training pairs. They take 20 GB of disk."""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from adapting import medical_data
from generating import Text, linked_places
from measuring import OURS, Bench, Cost, Row

from moses_base.writer import write_lines

_POOL_LINES, _PAIRS, _SEED = 10_000_000, 2_300_000, 1
_TED_POOL_LINES, _TED_PAIRS = 990_379, 110_116


def _pool(bench: Bench, lines: int) -> str:
    name = f"grown.{lines}"
    if bench.lacks(name):
        write_lines(bench.work / name, Text(bench.read(bench.text("pool.de"))).grown(lines, _SEED))
    return name


def scale_select(bench: Bench) -> Iterator[Row]:
    """The ratio is that of a tenth of the lines to all, so 0.1 is linear."""
    texts = f"--in-domain {bench.text('in-domain.de')} --dev {bench.text('dev.de')}"
    commands = [
        f"select {texts} --pool {_pool(bench, lines)} -o selected --threads {{t}}"
        for lines in (_POOL_LINES, _POOL_LINES // 10)
    ]
    for name, flag in {"moore-lewis": "--method moore-lewis", "default": ""}.items():
        large, small = bench.medians([lambda c=f"{c} {flag}": bench.ours(c) for c in commands])
        yield Row(f"select from 10M lines, {name}", large, "1M lines", small)


def scale_lm(bench: Bench) -> Iterator[Row]:
    command = f"lm train {_pool(bench, _POOL_LINES)} --order 4 --memory 4G -o large.arpa"
    costs = bench.medians([lambda: bench.ours(f"{command} --threads {{t}}")])
    (bench.work / "large.arpa").unlink()
    yield Row("lm train on 10M lines, --memory 4G", *costs)


def grown_pairs(bench: Bench, pairs: int) -> str:
    """The stem of the files .en, .de and .align."""
    stem = f"pairs.{pairs}"
    if bench.lacks(f"{stem}.align"):
        *sides, links = (bench.read(bench.text(f"train.{end}")) for end in ("en", "de", "align"))
        texts = list(map(Text, sides))
        ends = linked_places(*texts, links)
        for language, text, places in zip(("en", "de"), texts, ends, strict=True):
            write_lines(bench.work / f"{stem}.{language}", text.grown(pairs, _SEED, places))
        write_lines(bench.work / f"{stem}.align", islice(cycle(links), pairs))
    return stem


def scale_train(bench: Bench) -> Iterator[Row]:
    stem = grown_pairs(bench, _PAIRS)
    bench.ours(f"lm train {bench.text('dev.de')} -o small.arpa")
    files = f"--source {stem}.en --target {stem}.de --alignment {stem}.align --lm small.arpa"
    costs = bench.medians(
        [lambda: bench.ours(f"train {files} --memory 6G -o large --threads {{t}}")]
    )
    yield Row("train on 2.3M pairs, --memory 6G", *costs)


def _adapt(bench: Bench, pairs: int, pool_lines: int) -> Cost:
    train, pool, base = grown_pairs(bench, pairs), _pool(bench, pool_lines), f"base.{pairs}"
    if bench.lacks(base):
        bench.ours(f"lm train {train}.de --prune 0 0 1 --memory 4G -o {base}.arpa")
        texts = f"--source {train}.en --target {train}.de --alignment {train}.align"
        bench.ours(f"train {texts} --lm {base}.arpa --memory 6G -o {base}")
    cost = bench.run(
        f"{{}} adapt -f {base} --pool {pool} --in-domain {{}} --source {{}} --reference {{}} "
        f"--train-source {train}.en --train-target {train}.de --train-alignment {train}.align "
        "--threads {t} -o adapted",
        OURS,
        *(medical_data(bench) / name for name in ("in-domain.de.gz", "tune.en.gz", "tune.de.gz")),
    )
    shutil.rmtree(bench.work / "adapted")
    return cost


def scale_adapt(bench: Bench) -> Iterator[Row]:
    """The other side has a 21st of the pairs and a tenth of the pool."""
    sizes = (_PAIRS, _POOL_LINES), (_TED_PAIRS, _TED_POOL_LINES)
    large, small = bench.medians([partial(_adapt, bench, *size) for size in sizes])
    yield Row("adapt, 2.3M pairs and 10M pool lines", large, "110k and 1M", small)
