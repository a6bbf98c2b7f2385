"""Examples from a system's files, for the report. A file that is gone gives none."""

from collections import defaultdict
from itertools import islice
from pathlib import Path

from moses_base.reader import read_lines
from moses_ext.report.tables import Table
from phrase_tables.lexica.lexicon import read_lexicon

_SOURCES = 12
_PARAPHRASES = 6
_LINES_READ = 200_000


def lexicon_sample(path: Path) -> Table:
    """Sources from all through the lexicon, each with its likeliest targets."""
    targets: dict[str, list[tuple[float, str]]] = defaultdict(list)
    if path.exists():
        lexicon = read_lexicon(path)
        for source, target, p in zip(
            lexicon.sources, lexicon.targets, lexicon.probability, strict=True
        ):
            targets[source].append((-p, target))
    rows = [
        [source, ", ".join(f"{target} ({-p:.2g})" for p, target in sorted(targets[source])[:4])]
        for source in list(targets)[:: max(1, len(targets) // _SOURCES)][:_SOURCES]
    ]
    return Table(["phrase", "paraphrases (probability)"], rows)


def paraphrase_sample(in_domain: Path, paraphrased: Path) -> Table:
    """Some new lines, each beside the in-domain line that shares most words with it."""
    rows = []
    if in_domain.exists() and paraphrased.exists():
        originals = {
            line: set(line.split(" "))
            for line in islice(read_lines(in_domain, "fields"), _LINES_READ)
        }
        new = [
            line for line in islice(read_lines(paraphrased), _LINES_READ) if line not in originals
        ]
        new = [line for line in new if 6 <= line.count(" ") <= 20]
        for line in new[:: max(1, len(new) // _PARAPHRASES)][:_PARAPHRASES]:
            words = set(line.split(" "))
            shares = (
                (len(words & old) / len(words | old), text) for text, old in originals.items()
            )
            rows.append([max(shares)[1], line])
    return Table(["nearest in-domain line", "paraphrase"], rows)
