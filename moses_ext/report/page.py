"""Writing report.html, which needs no network, and the files in report/ beside it."""

from collections.abc import Iterator, Sequence
from html import escape, unescape
from pathlib import Path

from moses_base.errors import PathArg
from moses_base.writer import write_text
from moses_ext.report import plots, samples, tables
from moses_ext.report.tables import Entry, Table, cell_text
from moses_ext.work_folder import read_results

REPORT = "report.html"

_EXPORTS = "report"
_LONGEST_CELL = 600


def _table(table: Table) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        # Tokenised text has Moses's escapes, such as &apos;, which are shown as their characters.
        texts = (escape(unescape(cell_text(cell)[:_LONGEST_CELL])) for cell in cells)
        kinds = (' class="text"' if table.is_text(n) else "" for n in range(len(cells)))
        return "".join(
            f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(kinds, texts, strict=True)
        )

    body = "\n".join(f"<tr>{row(cells, 'td')}</tr>" for cells in table.rows)
    head = f"<thead><tr>{row(table.header, 'th')}</tr></thead>"
    return f'<div class="scroll"><table>{head}<tbody>\n{body}\n</tbody></table></div>'


class _Page:
    def __init__(self, work: Path) -> None:
        self.work = work
        self.parts: list[str] = []

    def _export(self, title: str, body: str, note: str, files: dict[str, str]) -> None:
        for name, text in files.items():
            write_text(self.work / _EXPORTS / name, text)
        links = ", ".join(f'<a href="{_EXPORTS}/{name}">{name}</a>' for name in files)
        self.parts += [
            f"<h2>{title}</h2>",
            body,
            f'<p class="note">{escape(note)} Files: {links}.</p>',
        ]

    def table(self, title: str, name: str, table: Table, note: str = "") -> None:
        if table.rows:
            files = {f"{name}.csv": table.csv(), f"{name}.tex": table.latex()}
            self._export(title, _table(table), note, files)

    def plot(self, title: str, name: str, svg: str | None, note: str = "") -> None:
        if svg:
            self._export(title, svg, note, {f"{name}.svg": svg})


def _examples(work: Path, system: Entry) -> Iterator[tuple[str, Table]]:
    for key in ("best", "worst") if "selection" in system else ():
        rows = [[line["line"], line["score"], line["text"]] for line in system["selection"][key]]
        yield f"The {key} pool lines", Table(["line", "score", "text"], rows)
    files = {name: work / path for name, path in system["files"].items()}
    if "lexicon.tsv" in files:
        yield "From the lexicon", samples.lexicon_sample(files["lexicon.tsv"])
    if "paraphrases.txt" in files:
        yield (
            "Paraphrases",
            samples.paraphrase_sample(files["in-domain.txt"], files["paraphrases.txt"]),
        )
    header = [
        "line",
        "change in BLEU",
        "source",
        "reference",
        system.get("baseline", ""),
        system["name"],
    ]
    changes = [list(change.values()) for change in system.get("changes", ())]
    yield "The test sentences that changed most", Table(header, changes)


def _add_figures(page: _Page, results: Entry) -> None:
    systems = results["systems"]
    signatures = dict.fromkeys(s["signature"] for s in systems if s["test"])
    page.table(
        "Systems",
        "systems",
        tables.systems_table(systems, full=True),
        "Scores are means over the tuning seeds, and ± is their standard deviation. Gain and p "
        "(paired bootstrap) are for BLEU against the first system of the test set. Perplexity and "
        "unknown words are those of the system's own language model on the test set. "
        + "".join(f"BLEU: {signature}. " for signature in signatures),
    )
    page.parts += [f'<p class="warning">{escape(warning)}</p>' for warning in results["warnings"]]
    page.table("Further comparisons", "against", tables.rivals_table(systems))
    note = "On held-out sentences. The last columns are by the source words of the longer block."
    page.table("Reordering classifiers", "classifiers", tables.classifiers_table(systems), note)
    page.table("Selections", "selections", tables.selections_table(systems))
    note = (
        "On dev text; a dot marks the size picked. Each system has its own intersected and united "
        "vocabulary, so compare systems under the open one."
    )
    page.plot("Perplexity against size", "perplexity", plots.sweep_plot(systems), note)
    page.plot("Tuning", "tuning", plots.tuning_plot(systems), "On the tuning set.")
    note = "Wins / ties / losses by sentence BLEU, for the first seed."
    page.table("By sentence length", "lengths", tables.lengths_table(systems), note)
    page.table("Held-out lines in training text", "overlap", tables.overlap_table(systems))


def write_report(work: PathArg) -> Path:
    """Write the report of a finished run, and return its path."""
    folder = Path(work)
    results = read_results(folder)
    page = _Page(folder)
    _add_figures(page, results)
    details = []
    for system in results["systems"]:
        shown = [f"<h3>{title}</h3>{_table(t)}" for title, t in _examples(folder, system) if t.rows]
        if shown:
            details.append(
                f"<details><summary>{escape(system['name'])}</summary>{''.join(shown)}</details>"
            )
    page.parts += ["<h2>Examples</h2>", *details] if details else []
    page.table("Steps", "steps", tables.steps_table(results["steps"]))
    title = escape(f"moses-ext: {folder.resolve().name}")
    versions = escape(", ".join(f"{name} {number}" for name, number in results["versions"].items()))
    head = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{Path(__file__).with_name('report.css').read_text()}</style>",
        f'</head><body><h1>{title}</h1><p class="note">{versions}</p>',
    ]
    write_text(folder / REPORT, "\n".join([*head, *page.parts, "</body></html>\n"]))
    return folder / REPORT
