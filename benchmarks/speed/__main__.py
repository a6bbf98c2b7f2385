"""Speed and memory on the TED data, beside the peers in $MOSES_ROOT/bin: `make bench`.

The sides take turns with the same threads, and the medians are printed. Copy or link `fast_align`
and `atools` into that folder too. A job whose peer is missing shows our side alone.
"""

import argparse
import os
import tempfile
from pathlib import Path

import adapting
import decoding
import full_system
import itg
import optimising
import scale
import selecting
import training
from measuring import Bench, Row

from moses_base.threads import thread_count

JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (
        *(decoding.cube, full_system.full, decoding.stack, decoding.start, decoding.paraphrase),
        *(training.train, training.align, training.lm, selecting.select),
        *(decoding.tune, optimising.mert, decoding.decode_threads, selecting.select_threads),
        *(itg.itg, scale.scale_select, scale.scale_lm, scale.scale_train),
        *(adapting.adapt, adapting.scale_adapt),
    )
}
HEADER = "job | seconds | MB | peer | seconds | MB | ratio | ratio of CPU time | outputs"


def _line(row: Row) -> str:
    cells = [
        row.job,
        f"{row.ours.seconds:.2f}",
        f"{row.ours.megabytes:.0f}" * bool(row.ours.megabytes),
    ]
    if peer := row.peer:
        cells += [
            row.peer_name,
            f"{peer.seconds:.2f}",
            f"{peer.megabytes:.0f}" * bool(peer.megabytes),
        ]
        cells += [
            f"{peer.seconds / row.ours.seconds:.2f}×",
            f"{peer.cpu / row.ours.cpu:.2f}×",
            row.agreement,
        ]
    return f"| {' | '.join(cells)} |"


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
    root = os.environ.get("MOSES_ROOT")
    with tempfile.TemporaryDirectory(prefix="moses-ext-bench-") as temporary:
        work = (args.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        moses = Path(root).resolve() if root else None
        bench = Bench(args.data.resolve(), work, moses, args.threads, args.repeats, args.lines)
        print(f"| {HEADER} |\n|{'---|' * (HEADER.count('|') + 1)}")
        for name in args.only:
            for row in JOBS[name](bench):
                print(_line(row), flush=True)


main()
