"""Ranked pairs give two tables, so that the mixture can weigh the best pairs above the rest."""

from dataclasses import astuple
from itertools import islice
from pathlib import Path

from moses_base.errors import InputError
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Pairs, PartJob
from moses_ext.adaptation.language_models import first_words
from moses_ext.adaptation.tables import Knowledge, aligned, domain_pruner, trained_table

MOST_WORDS = 2_500_000  # The mixture holds the tables in memory.

_BEST_WEIGHT, _FURTHER_WEIGHT = 2.0, 1.0
_BEST_PHRASE_LENGTH, _FURTHER_PHRASE_LENGTH = 5, 3


def _cut(text: Pairs, start: int, end: int, folder: Path) -> Pairs:
    """Copy some lines of each of the text's files into a folder."""
    copies = []
    for name, file in zip(("source", "target", "links"), astuple(text), strict=True):
        if file is not None:
            copies.append(folder / name)
            write_lines(copies[-1], islice(read_lines(file), start, end))
    return Pairs(*copies)


def with_tables_by_rank(
    job: PartJob, interim: Interim, name: str, ranked: Pairs, best: int
) -> tuple[Interim, str]:
    """Align the ranked pairs, and train one table on the `best` first ones and one on the next."""
    lines = sum(1 for _ in first_words([ranked.target], MOST_WORDS))
    best = min(best, lines)
    text = aligned(job, Knowledge.of(interim, job.threads), _cut(ranked, 0, lines, job.folder))
    pruner = domain_pruner(interim) if interim.materials.pruned else None
    ranks = [(name, 0, best, _BEST_WEIGHT, _BEST_PHRASE_LENGTH)]
    if best < lines:
        ranks.append((f"further-{name}", best, lines, _FURTHER_WEIGHT, _FURTHER_PHRASE_LENGTH))
    sizes = []
    for label, start, end, weight, length in ranks:
        own = job._replace(folder=job.folder / label)
        try:
            pairs = _cut(text, start, end, own.folder)
            table, entries = trained_table(own, label, pairs, weight, length, pruner)
        except InputError:  # These few pairs are all too long, or have no links.
            continue
        interim = interim.with_table(table)
        sizes.append(f"{end - start:,} pairs give {entries:,} phrase pairs")
    if not sizes:
        raise NotApplicable("The aligner finds no phrase pair in the text.")
    return interim, f"The best {', and the next '.join(sizes)}."
