"""These functions print tables on standard output."""

from collections.abc import Iterable, Sequence

from moses_ext.report.tables import Table, cell_text, systems_table
from moses_ext.work_folder import Json


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. One without any value is left out."""
    table = Table(header, list(rows)).trimmed()
    lines = [[cell_text(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = ["<" if table.is_text(column) else ">" for column in range(len(widths))]
    for line in lines:
        cells = zip(line, sides, widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())


def print_scores(scores: Json) -> None:
    """Print the `systems` of `score` or of results.json, and their signature."""
    table = systems_table(scores["systems"])
    print_table(table.header, table.rows)
    if scores["signature"]:
        print(f"BLEU: {scores['signature']}")
