"""Measure how the CPU time of `adapt` grows with the pool.

    python benchmarks/adaptation_growth.py moses.ini in-domain.de pool.de dev.de

Only the parts that grow with it are run, each on a quarter, half and all of the pool.
"""

import argparse
import logging
import tempfile
import time
from itertools import islice
from pathlib import Path

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.threads import thread_count
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import PartJob
from moses_ext.adaptation.recipe import run_part
from moses_ext.adaptation.settings import AdaptSettings
from moses_ext.adaptation.texts import first_interim
from moses_ext.cli.tables import print_table
from moses_ext.decoder.ini.ini import read_ini

PARTS = ("selection", "pruning", "unknown-words", "domain-lm", "pool-lm", "input-words")


def cpu_seconds(settings: AdaptSettings, folder: Path) -> list[float]:
    """Return the CPU seconds of each part."""
    job = PartJob(settings, folder, thread_count(None))
    interim, seconds = first_interim(job, settings, read_ini(settings.ini)), []
    for part in PARTS:
        started = time.process_time()
        interim = run_part(part, job._replace(folder=folder / part), interim)
        seconds.append(time.process_time() - started)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ini", "in_domain", "pool", "dev"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    rows = []
    for one_in in (4, 2, 1):
        with tempfile.TemporaryDirectory() as name:
            pool = Path(name) / "sample"
            lines = write_lines(pool, islice(read_lines(args.pool), 0, None, one_in))
            settings = AdaptSettings(args.ini, args.in_domain, name, pool=pool, dev=args.dev)
            seconds = cpu_seconds(settings, Path(name))
        rows.append([lines, *seconds, sum(seconds)])
    print_table(["pool lines", *PARTS, "all"], rows)


if __name__ == "__main__":
    main()
