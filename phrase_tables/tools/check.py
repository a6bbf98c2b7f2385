"""Finding the lines of a phrase or reordering table that Moses would refuse or misread."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from moses_base.errors import InputError, PathArg
from phrase_tables._native import TableChecker
from phrase_tables.table import table_blocks


@dataclass
class TableReport:
    """What a check found. `faults` holds the line and message of the first bad lines."""

    scores: int
    entries: int = 0
    bad_lines: int = 0
    faults: list[tuple[int, str]] = field(default_factory=list)


def _usual_score_count(block: bytes) -> int:
    rows = (line.split(b"|||") for line in block.split(b"\n"))
    counts = Counter(len(fields[2].split()) for fields in rows if len(fields) > 2)
    return counts.most_common(1)[0][0] if counts else 0


def check_table(table: PathArg, *, scores: int | None = None, max_faults: int = 100) -> TableReport:
    """Check every line. Each needs `scores` scores, by default as many as most early lines have."""
    blocks = table_blocks(table)
    head = [block for block in [next(blocks, None)] if block is not None]
    report = TableReport(scores or _usual_score_count(b"".join(block.data for block in head)))
    checker = TableChecker(report.scores)
    for block in chain(head, blocks):
        entries, faults = checker.check(block.data, block.first_line)
        report.entries += entries
        report.bad_lines += len(faults)
        room = max(max_faults - len(report.faults), 0)
        report.faults += [(line, text.decode(errors="replace")) for line, text in faults[:room]]
    if report.entries == 0:
        raise InputError("the table is empty; check the file", table)
    return report
