"""Timing programs, and the files that the jobs share."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from moses_base.reader import read_lines
from moses_base.writer import write_lines

OURS = Path(sys.executable).with_name("moses-ext")

# A child's peak memory starts at its parent's, so a small process does the starting.
_LAUNCHER = """
import os, sys, time
started = time.monotonic()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
cost = time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
with open("cost", "w") as file:
    print(*cost, file=file)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    """Seconds on the clock, CPU seconds, and the peak memory of the largest process."""

    seconds: float = 0
    cpu: float = 0
    megabytes: float = 0

    def then(self, other: "Cost") -> "Cost":
        """This followed by another."""
        peak = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, self.cpu + other.cpu, peak)

    def less(self, loading: "Cost") -> "Cost":
        """Without the time of loading."""
        return Cost(self.seconds - loading.seconds, self.cpu - loading.cpu, self.megabytes)


def timed(work: Callable[[], object]) -> Cost:
    """The cost of work in this process, without its memory."""
    started, cpu = time.monotonic(), time.process_time()
    work()
    return Cost(time.monotonic() - started, time.process_time() - cpu)


class Row(NamedTuple):
    """One line of the table."""

    job: str
    ours: Cost
    peer_name: str = ""
    peer: Cost | None = None
    agreement: str = ""


@dataclass(frozen=True)
class Bench:
    """Where the jobs work, and how."""

    data: Path
    work: Path
    moses: Path | None
    before: Path | None  # The program of an earlier release.
    threads: int
    repeats: int
    lines: int | None

    def run(
        self, line: str, *files: object, stdin: str = os.devnull, stdout: str = os.devnull
    ) -> Cost:
        """Run a command in the work folder. Each {} in it is one of `files`; {t} is the threads."""
        values = iter(files)
        words = [str(next(values)) if w == "{}" else w for w in shlex.split(line)]
        command = [str(self.threads) if word == "{t}" else word for word in words]
        environment = {key: value for key, value in os.environ.items() if key != "MOSES_ROOT"}
        environment["OMP_NUM_THREADS"] = str(self.threads)
        environment["MOSES_EXT_CACHE"] = str(self.work / "cache")
        with (
            (self.work / stdin).open("rb") as source,
            (self.work / stdout).open("wb") as sink,
            (self.work / "log").open("wb") as log,
        ):
            launcher = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command]
            streams = {"stdin": source, "stdout": sink, "stderr": log}
            status = subprocess.run(launcher, cwd=self.work, env=environment, **streams).returncode
        if status:
            said = (self.work / "log").read_text(errors="replace")[-1500:]
            raise SystemExit(f"{shlex.join(command)} failed:\n{said}")
        return Cost(*map(float, (self.work / "cost").read_text().split()))

    def ours(self, line: str, **streams: str) -> Cost:
        """Run `moses-ext`."""
        return self.run(f"{{}} {line}", OURS, **streams)

    def peer(self, line: str, *files: object, **streams: str) -> Cost:
        """Run the program of the Moses build that `line` starts with."""
        assert self.moses is not None
        program, _, rest = line.partition(" ")
        path = self.moses / program if "/" in program else self.moses / "bin" / program
        return self.run(f"{{}} {rest}", path, *files, **streams)

    def has(self, *programs: str) -> bool:
        """Whether the peers are there."""
        return all(self.moses and (self.moses / "bin" / name).exists() for name in programs)

    def medians(self, sides: Sequence[Callable[[], Cost]]) -> list[Cost]:
        """Run the sides in turn, again and again."""
        rounds = [[side() for side in sides] for _ in range(self.repeats)]
        return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]

    def compare(
        self,
        job: str,
        ours: Callable[[], Cost],
        peer_name: str,
        peer: Callable[[], Cost] | None,
        agreement: Callable[[], str] = str,
    ) -> Row:
        """Our side, and the peer's if there is one."""
        if peer is None:
            return Row(job, *self.medians([ours]))
        mine, theirs = self.medians([ours, peer])
        return Row(job, mine, peer_name, theirs, agreement())

    def against_before(
        self, job: str, side: Callable[[Path], Cost], agreement: Callable[[], str] = str
    ) -> Row:
        """The same job, done by our program and by that of the earlier release."""
        before = partial(side, self.before) if self.before else None
        return self.compare(job, partial(side, OURS), "before", before, agreement)

    def text(self, name: str, lines: int | None = None) -> str:
        """An unpacked copy of a corpus file, or of its start. Returns its name."""
        copy = f"{name}.{lines}" if lines else name
        if self.lacks(copy):
            write_lines(self.work / copy, islice(read_lines(self.data / f"{name}.gz"), lines))
        return copy

    def lacks(self, name: str) -> bool:
        """Whether a file is still to be made."""
        return not (self.work / name).exists()

    def read(self, name: str) -> list[str]:
        """The lines of a file in the work folder."""
        return list(read_lines(self.work / name, "fields"))
