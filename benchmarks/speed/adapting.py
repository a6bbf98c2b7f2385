"""An adapted system: building it, the room that it takes, and its first sentence.

The other side is the earlier release whose `moses-ext` program $MOSES_EXT_BEFORE names.
"""

import json
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import OURS, Bench, Cost, Row
from scale import PAIRS, POOL_LINES, grown_pairs, grown_pool

from moses_base.writer import write_lines

_CONFIG = Path(__file__).resolve().parents[2] / "examples" / "medical.yaml"
# No table has the last word, so the guesser must start too.
_SENTENCE = "Tell your doctor if you have hepatic impairment or take quetiapinamide."
_TED_PAIRS, _TED_POOL_LINES = 110_116, 990_379


def _medical(bench: Bench) -> Path:
    return bench.data.parent / "medical"


def _build(bench: Bench, program: object, work: str) -> Cost:
    shutil.rmtree(bench.work / work, ignore_errors=True)
    line = f"{{}} run {{}} --only adapt --work {work} --set {{}} --set threads={bench.threads}"
    return bench.run(line, program, _CONFIG, f"data_dir={_medical(bench)}")


def _megabytes(folder: Path) -> float:
    files = {status.st_ino: status.st_size for status in map(Path.lstat, folder.rglob("*"))}
    return sum(files.values()) / 1e6


def _outcome(work: Path) -> str:
    (system,) = json.loads((work / "results.json").read_text())["systems"]
    return f"BLEU {system['bleu']:.2f} in {_megabytes(work):,.0f} MB"


def adapt(bench: Bench) -> Iterator[Row]:
    """The medical example from text to the scored system, and then a sentence with that."""
    before = os.environ.get("MOSES_EXT_BEFORE")
    ours, theirs = bench.work / "medical", bench.work / "medical-before"

    def outcomes() -> str:
        built = _outcome(ours)
        bench.ours("status medical --clean")
        return f"{built}, {_megabytes(ours):,.0f} MB once cleaned; before, {_outcome(theirs)}"

    yield bench.compare(
        "run, the medical system `adapt`",
        partial(_build, bench, OURS, ours.name),
        "before",
        partial(_build, bench, before, theirs.name) if before else None,
        outcomes,
    )
    yield from _first_sentences(bench, before)


def _first_sentences(bench: Bench, before: str | None) -> Iterator[Row]:
    write_lines(bench.work / "sentence.txt", [_SENTENCE])
    shutil.rmtree(bench.work / "exported", ignore_errors=True)
    bench.ours("export medical -o exported")

    def translate(program: object, system: str, is_piped: bool) -> Cost:
        command = f'"$0" translate --system {system}'
        script = f"cat sentence.txt | {command}" if is_piped else f"{command} sentence.txt"
        return bench.run("/bin/sh -c {} {}", script, program)

    def from_new_copy() -> Cost:
        bench.run("/bin/cp -r exported copied")
        cost = translate(OURS, "copied", is_piped=True)
        shutil.rmtree(bench.work / "copied")
        return cost

    for job, is_piped, ours in (
        ("from a pipe", True, partial(translate, OURS, "medical/systems/adapt", True)),
        ("from a file", False, partial(translate, OURS, "medical/systems/adapt", False)),
        ("from a pipe, with a new copy of its export", True, from_new_copy),
    ):
        theirs = partial(translate, before, "medical-before/systems/adapt", is_piped)
        name = f"translate, an adapted system's first sentence, {job}"
        yield bench.compare(name, ours, "before", theirs if before else None, str)


def _adapt_grown(bench: Bench, pairs: int, pool_lines: int) -> Cost:
    train, pool, base = grown_pairs(bench, pairs), grown_pool(bench, pool_lines), f"base.{pairs}"
    if bench.lacks(base):
        bench.ours(f"lm train {train}.de --prune 0 0 1 --memory 4G -o {base}.arpa")
        texts = f"--source {train}.en --target {train}.de --alignment {train}.align"
        bench.ours(f"train {texts} --lm {base}.arpa --memory 6G -o {base}")
    cost = bench.run(
        f"{{}} adapt -f {base} --pool {pool} --in-domain {{}} --source {{}} --reference {{}} "
        f"--train-source {train}.en --train-target {train}.de --train-alignment {train}.align "
        "--threads {t} -o adapted",
        OURS,
        *(_medical(bench) / name for name in ("in-domain.de.gz", "tune.en.gz", "tune.de.gz")),
    )
    shutil.rmtree(bench.work / "adapted")
    return cost


def scale_adapt(bench: Bench) -> Iterator[Row]:
    """The other side has a 21st of the pairs and a tenth of the pool."""
    sizes = (PAIRS, POOL_LINES), (_TED_PAIRS, _TED_POOL_LINES)
    large, small = bench.medians([partial(_adapt_grown, bench, *size) for size in sizes])
    yield Row("adapt, 2.3M pairs and 10M pool lines", large, "110k and 1M", small)
