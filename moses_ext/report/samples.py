"""The report shows examples from each system's files. A file that is gone gives none."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from moses_base.reader import read_lines
from moses_ext.report.tables import Entry, Table
from moses_ext.text.escapes import unescape
from phrase_tables.lexica.lexicon import read_lexicon

_SOURCES = 12
_PARAPHRASES = 6
_TARGETS = 4
_LINES_READ = 200_000
_READABLE_WORDS = range(7, 22)


def examples(work: Path, system: Entry) -> dict[str, Table]:
    """Return a system's tables of examples by their titles."""
    selection = system.get("selection", {})
    files = {name: work / path for name, path in system["files"].items()}
    shown = {}
    if typical := selection.get("typical"):
        shown["Typical selected lines, from the best down"] = _pool_lines(typical)
    else:  # An older run kept only the very first lines.
        shown["The best pool lines"] = _pool_lines(selection.get("best", ()))
    shown["The worst pool lines"] = _pool_lines(selection.get("worst", ()))
    if "lexicon.tsv" in files:
        shown["From the lexicon"] = _lexicon_sample(files["lexicon.tsv"])
    if "paraphrases.txt" in files:
        shown["Paraphrases"] = _paraphrase_sample(files["in-domain.txt"], files["paraphrases.txt"])
    shown["The test sentences that changed most"] = _changes(system)
    return {title: _readable(table) for title, table in shown.items() if table.rows}


def _readable(table: Table) -> Table:
    """Show the escapes of tokenised text, such as &apos;, as their characters."""
    rows = [[unescape(c) if isinstance(c, str) else c for c in row] for row in table.rows]
    return Table(table.header, rows)


def _pool_lines(lines: Iterable[Entry]) -> Table:
    rows = [[line["line"], line.get("fit", line["score"]), line["text"]] for line in lines]
    return Table(["line", "score (lower is better)", "text"], rows)


def _changes(system: Entry) -> Table:
    keys = ("line", "gain", "source", "reference", "baseline", "translation")
    header = ["line", "change in BLEU", "source", "reference", system.get("baseline", "")]
    rows = [[change[key] for key in keys] for change in system.get("changes", ())]
    return Table([*header, system["name"]], rows)


def _lexicon_sample(path: Path) -> Table:
    """Return sources from all through the lexicon, each with its likeliest targets."""
    targets: dict[str, list[tuple[float, str]]] = defaultdict(list)
    if path.exists():
        lexicon = read_lexicon(path)
        for source, target, p in zip(
            lexicon.sources, lexicon.targets, lexicon.probability, strict=True
        ):
            targets[source].append((-p, target))
    rows = []
    for source in list(targets)[:: max(1, len(targets) // _SOURCES)][:_SOURCES]:
        likeliest = sorted(targets[source])[:_TARGETS]
        rows.append([source, ", ".join(f"{target} ({-p:.2g})" for p, target in likeliest)])
    return Table(["phrase", "paraphrases (probability)"], rows)


def _paraphrase_sample(in_domain: Path, paraphrased: Path) -> Table:
    """Return some new lines, each beside the in-domain line that shares most words with it."""
    rows = []
    if in_domain.exists() and paraphrased.exists():
        originals = {
            line: set(line.split(" "))
            for line in islice(read_lines(in_domain, "fields"), _LINES_READ)
        }
        new = [
            line for line in islice(read_lines(paraphrased), _LINES_READ) if line not in originals
        ]
        new = [line for line in new if len(line.split(" ")) in _READABLE_WORDS]
        for line in new[:: max(1, len(new) // _PARAPHRASES)][:_PARAPHRASES]:
            words = set(line.split(" "))
            shares = (
                (len(words & old) / len(words | old), text) for text, old in originals.items()
            )
            rows.append([max(shares)[1], line])
    return Table(["nearest in-domain line", "paraphrase"], rows)
