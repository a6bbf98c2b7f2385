"""Speed and memory on the TED data, beside the peers in $MOSES_ROOT/bin: `make bench`.

The sides take turns with the same threads, and the medians are printed. Copy or link `fast_align`
and `atools` into that folder too. $MOSES_EXT_BEFORE names the `moses-ext` program of an earlier
release. A job whose peer is missing shows our side alone.
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import adapting
import commands
import decoding
import full_system
import itg
import optimising
import scale
import selecting
import training
import translating
from measuring import Bench, Cost, Row

from moses_base.threads import thread_count

JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (
        *(adapting.adapt, adapting.run_again, translating.first_sentence, translating.memory),
        *(translating.translate, commands.commands),
        *(decoding.cube, full_system.full, decoding.stack, decoding.start, decoding.paraphrase),
        *(training.train, training.align, training.lm, selecting.select),
        *(decoding.tune, optimising.mert, decoding.decode_threads, selecting.select_threads),
        *(itg.itg, scale.scale_select, scale.scale_lm, scale.scale_train, scale.scale_adapt),
    )
}
_COST = ("CPU seconds", "clock seconds", "MB")
_HEADER = ("job", *_COST, "peer", *_COST, "CPU ratio", "clock ratio", "outputs")


def _cost_cells(cost: Cost) -> list[str]:
    memory = f"{cost.megabytes:.0f}" if cost.megabytes else ""
    return [f"{cost.cpu:.2f}", f"{cost.seconds:.2f}", memory]


def _cells(row: Row) -> list[str]:
    cells = [row.job, *_cost_cells(row.ours)]
    if peer := row.peer:
        ratios = f"{peer.cpu / row.ours.cpu:.2f}×", f"{peer.seconds / row.ours.seconds:.2f}×"
        cells += [row.peer_name, *_cost_cells(peer), *ratios, row.agreement]
    return cells


def _print(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _path_from(variable: str) -> Path | None:
    return Path(os.environ[variable]).absolute() if os.environ.get(variable) else None


def main() -> None:
    parser = argparse.ArgumentParser("make bench ARGS=", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the TED data")
    parser.add_argument(
        "--only", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB", help=", ".join(JOBS)
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--lines", type=int, help="decode and tune on this many lines; default: all"
    )
    parser.add_argument("--threads", type=int, default=thread_count())
    parser.add_argument("--work", type=Path, help="keep the models here for the next run")
    args = parser.parse_args()
    peers = _path_from("MOSES_ROOT"), _path_from("MOSES_EXT_BEFORE")
    with tempfile.TemporaryDirectory(prefix="moses-ext-bench-") as temporary:
        work = (args.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.data.resolve(), work, *peers, args.threads, args.repeats, args.lines)
        _print(_HEADER)
        _print(["---"] * len(_HEADER))
        for name in args.only:
            for row in JOBS[name](bench):
                _print(_cells(row))


main()
