"""Measure `adapt` on a domain: test BLEU, time and memory, whole and with parts left out.

    python benchmarks/adaptation.py moses.ini DATA --pool POOL [--pairs] [--leave-out PART ...]

DATA holds in-domain, tune and test, each as NAME.en.gz and NAME.de.gz.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, pstdev

from moses_ext.adaptation.parts import PART_NAMES
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import read_ini

PROGRAM = Path(sys.executable).with_name("moses-ext")
SEARCH = ["-search-algorithm", "1", "-cube-pruning-pop-limit", "100"]


def adapt(args: argparse.Namespace, output: Path, flags: list[str]) -> tuple[float, float]:
    """Run `adapt`, and return its minutes and its peak memory in gigabytes."""
    data = args.data
    command = [PROGRAM, "adapt", "-f", args.ini, "--in-domain", data / "in-domain.de.gz"]
    command += [
        "--pool",
        args.pool,
        "--exclude",
        data / "test.de.gz",
        "--input",
        data / "test.en.gz",
    ]
    command += ["--source", data / "tune.en.gz", "--reference", data / "tune.de.gz"]
    command += ["--in-domain-source", data / "in-domain.en.gz"] * args.pairs
    command += ["--neural-lm"] * args.neural_lm
    started = time.monotonic()
    process = subprocess.Popen([*command, *flags, "-o", output, *SEARCH], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("adapt failed")
    return (time.monotonic() - started) / 60, usage.ru_maxrss / 2**20


def bleu_on_test(args: argparse.Namespace, system: Path) -> list[float]:
    """Return the system's BLEU on the test set, and then its reranker's if it has one."""
    ini, source = system / "moses.ini", args.data / "test.en.gz"
    apply_flags(read_ini(ini), parse_flags(SEARCH)).write(ini)
    outputs = [system / "plain"]
    with outputs[0].open("wb") as file:
        subprocess.run([PROGRAM, "decode", "-f", ini, "-i", source], stdout=file, check=True)
    if (system / "moses.ini.reranker.json").exists():
        outputs.append(system / "reranked")
        subprocess.run(
            [PROGRAM, "decode-reranked", "-f", ini, source, "-o", outputs[1]], check=True
        )
    command = [PROGRAM, "score", *outputs, "--reference", args.data / "test.de.gz"]
    scores = json.loads(subprocess.check_output([*command, "--tokenize", "none", "--json"]))
    return [each["bleu"] for each in scores["systems"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ini", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pool", type=Path, required=True)
    parser.add_argument("--pairs", action="store_true")
    parser.add_argument("--neural-lm", action="store_true")
    parser.add_argument("--leave-out", nargs="*", choices=PART_NAMES, default=[])
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print("| left out | BLEU | deviation | reranked | minutes | GB |\n|---|---|---|---|---|---|")
    for part in [None, *args.leave_out]:
        costs, scores = [], []
        for seed in range(1, args.seeds + 1):
            flags = ["--seed", str(seed), *(["--without", part] if part else [])]
            with tempfile.TemporaryDirectory() as folder:
                costs.append(adapt(args, Path(folder), flags))
                scores.append(bleu_on_test(args, Path(folder)))
        plain, reranked = ([run[at] for run in scores] for at in (0, -1))
        minutes, gigabytes = map(max, zip(*costs, strict=True))
        figures = fmean(plain), pstdev(plain), fmean(reranked), minutes, gigabytes
        print(f"| {part or 'nothing'} |", *(f"{figure:.2f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
