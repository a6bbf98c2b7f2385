"""The report is report.html, which needs no network, and the files in report/ beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from moses_base.errors import PathArg
from moses_base.writer import write_text
from moses_ext.report import causes, plots, samples, tables
from moses_ext.report.advice import advice
from moses_ext.report.tables import Entry, Table, cell_text
from moses_ext.work_folder import read_results

REPORT = "report.html"

_EXPORTS = "report"
_LONGEST_CELL = 600


@dataclass(frozen=True)
class _Section:
    """A section shows a table or a plot, which is also written to report/ under `name`."""

    title: str
    name: str
    note: str = ""
    table: Table | None = None
    svg: str | None = None

    def files(self) -> dict[str, str]:
        """Return the content of each file. A section that has nothing to show has none."""
        if self.table and self.table.rows:
            return {f"{self.name}.csv": self.table.csv(), f"{self.name}.tex": self.table.latex()}
        return {f"{self.name}.svg": self.svg} if self.svg else {}


def _scores(systems: Sequence[Entry]) -> _Section:
    signatures = dict.fromkeys(system["signature"] for system in systems if system["test"])
    note = (
        "Scores are means over the tuning seeds, and ± is their standard deviation. Gain and p "
        "(paired bootstrap) are for BLEU against the first system of the test set. Perplexity and "
        "unknown words are those of the system's own language model on the test set. "
    )
    note += "".join(f"BLEU: {signature}. " for signature in signatures)
    return _Section("Systems", "systems", note, tables.systems_table(systems, full=True))


def _sections(results: Entry) -> list[_Section]:
    systems = results["systems"]
    return [
        _Section(
            "What each part gained",
            "parts",
            "Each system is set against the one whose config is most like its own. The gains of "
            "tuning and reranking are on the tuning set, and the others are on the test set.",
            causes.parts_table(results),
        ),
        _Section("What adapt chose", "choices", table=causes.choices_table(systems)),
        _Section(
            "Untranslated words",
            "untranslated",
            "These are the test set's words that no phrase table has, so that they were copied.",
            causes.untranslated_table(systems),
        ),
        _Section(
            "Each model's weight",
            "weights",
            "The share is that of the absolute weights, in the run that systems/NAME holds.",
            causes.weights_table(systems),
        ),
        _Section("Further comparisons", "against", table=tables.rivals_table(systems)),
        _Section(
            "Reordering classifiers",
            "classifiers",
            "On held-out sentences. The last columns are by the source words of the longer block.",
            tables.classifiers_table(systems),
        ),
        _Section("Selections", "selections", table=tables.selections_table(systems)),
        _Section(
            "Perplexity against size",
            "perplexity",
            "On dev text; a dot marks the size picked. Each system has its own intersected and "
            "united vocabulary, so compare systems under the open one.",
            svg=plots.sweep_plot(systems),
        ),
        _Section("Tuning", "tuning", "On the tuning set.", svg=plots.tuning_plot(systems)),
        _Section(
            "By sentence length",
            "lengths",
            "Wins / ties / losses by sentence BLEU, for the first seed.",
            tables.lengths_table(systems),
        ),
        _Section("Held-out lines in training text", "overlap", table=tables.overlap_table(systems)),
    ]


def _export(section: _Section, folder: Path) -> None:
    """Write a section's files, and remove those that an earlier run wrote for it."""
    files = section.files()
    for name in (f"{section.name}.{ending}" for ending in ("csv", "tex", "svg")):
        if name in files:
            write_text(folder / name, files[name])
        else:
            (folder / name).unlink(missing_ok=True)


def write_report(work: PathArg) -> Path:
    """Write the report of a finished run, and return its path."""
    folder = Path(work)
    results = read_results(folder)
    scores, sections = _scores(results["systems"]), _sections(results)
    steps = _Section("Steps", "steps", table=tables.steps_table(results["steps"]))
    for section in (scores, *sections, steps):
        _export(section, folder / _EXPORTS)
    examples = {system["name"]: samples.examples(folder, system) for system in results["systems"]}
    templates = Environment(
        loader=PackageLoader("moses_ext.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["cell"] = lambda value: cell_text(value)[:_LONGEST_CELL]
    page = templates.get_template(REPORT).render(
        name=folder.resolve().name,
        versions=results["versions"],
        exports=_EXPORTS,
        scores=scores,
        warnings=results["warnings"],
        advice=advice(results),
        sections=[section for section in sections if section.files()],
        examples={name: shown for name, shown in examples.items() if shown},
        steps=steps,
    )
    write_text(folder / REPORT, page)
    return folder / REPORT
