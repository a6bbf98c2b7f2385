"""This tool finds the lines of a phrase or reordering table that Moses would refuse or misread."""

from dataclasses import dataclass, field
from itertools import chain, islice

from moses_base.errors import InputError
from moses_base.settings import public_function
from phrase_tables._native import TableChecker
from phrase_tables.table import table_blocks, usual_score_count
from phrase_tables.tools.settings import CheckSettings


@dataclass
class TableReport:
    """A report says what a check found. `faults` has the line and message of the first ones."""

    scores: int
    entries: int = 0
    bad_lines: int = 0
    faults: list[tuple[int, str]] = field(default_factory=list)


def run_check(settings: CheckSettings) -> TableReport:
    """Check every line. Each needs `scores` scores, by default as many as most early lines have."""
    blocks = table_blocks(settings.table, allow_old=False)
    head = list(islice(blocks, 1))
    report = TableReport(settings.scores or sum(map(usual_score_count, head)))
    checker = TableChecker(report.scores)
    for block in chain(head, blocks):
        entries, faults = checker.check(block.data, block.first_line)
        report.entries += entries
        report.bad_lines += len(faults)
        room = settings.max_faults - len(report.faults)
        report.faults += [(line, text.decode(errors="replace")) for line, text in faults[:room]]
    if report.entries == 0:
        raise InputError("the table is empty; check the file", settings.table)
    return report


check_table = public_function("check_table", CheckSettings, run_check)
