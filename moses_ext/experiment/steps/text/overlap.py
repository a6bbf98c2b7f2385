"""This step counts the dev, tuning and test lines that stand in each training text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from moses_base.progress import log
from moses_base.reader import (
    Skipped,
    read_lines,
)
from moses_ext.experiment.step import File, Job, Step

# Shorter lines, such as "Thank you.", stand in many texts by chance.
_LEAK_WORDS = 6


@dataclass(frozen=True)
class Overlap:
    """These are the lines that a training text shares with one held-out set."""

    text: str
    held_out: str
    lines: int
    long_lines: int


def different_lines(files: Sequence[File]) -> set[str]:
    """Return the lines of the files that are not empty."""
    return {line for file in files for line in read_lines(file, "fields") if line}


@dataclass(frozen=True, kw_only=True)
class CountOverlap(Step):
    """It warns when a shared line is long."""

    ACTION = "text.overlap"

    texts: Mapping[str, File]  # By the name of their corpus.
    held: Mapping[str, Sequence[File]]  # By their role.

    def run(self, job: Job) -> list[Overlap]:
        held = {role: different_lines(files) for role, files in self.held.items()}
        all_held = set().union(*held.values())
        found = []
        for name, text in self.texts.items():
            shared = all_held.intersection(read_lines(text, "fields", skipped=Skipped()))
            for role, lines in held.items():
                common = lines & shared
                long_lines = sum(len(line.split(" ")) >= _LEAK_WORDS for line in common)
                found.append(Overlap(name, role, len(common), long_lines))
                if long_lines:
                    log.warning(
                        "%s holds %d lines of the %s set, %d of them with %d words or more. A pool "
                        "loses them before it is used; in other texts they inflate the figures.",
                        *(name, len(common), role, long_lines, _LEAK_WORDS),
                    )
        return found


STEP = CountOverlap
