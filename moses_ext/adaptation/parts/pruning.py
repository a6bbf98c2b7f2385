"""This part reads the base's tables once, and hands on only what the domain can use."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from moses_base.writer import open_output
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob, PrunedBase
from moses_ext.adaptation.tables import base_of, base_table, domain_pruner, require_phrase_based
from moses_ext.systems.building.tables import reordering_table
from phrase_tables.entries import Hashes, distinct, find, read_phrases
from phrase_tables.glossary import glossary_rows
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE

_REORDERING_SCORES = 6


def _write_reordering(job: PartJob, interim: Interim, pairs: Hashes) -> Path | None:
    table, output = reordering_table(base_of(interim)), job.folder / REORDERING_TABLE
    if table is None:
        return None
    with open_output(output) as file:
        for block in read_phrases(table, _REORDERING_SCORES, job.threads):
            file.write(block.lines(find(pairs, block.pair)[0]))
    return output


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Copy the entries that the pruner keeps, and apart from them those of the glossary."""
    require_phrase_based(interim.system)
    base, pruner = base_table(base_of(interim)), domain_pruner(interim)
    if base is None:
        raise NotApplicable("The base system has no text table of plain words.")
    if pruner is None:
        raise NotApplicable("The domain's text is too small to tell which phrases it needs.")
    phrases, words = job.folder / PHRASE_TABLE, job.folder / "glossary.gz"
    kept, entries = [np.empty(0, np.uint64)], 0
    with ExitStack() as stack:
        phrase_file, word_file = (stack.enter_context(open_output(p)) for p in (phrases, words))
        for block in read_phrases(*base, job.threads):
            rows = pruner.kept(block)
            phrase_file.write(block.lines(rows))
            word_file.write(block.lines(glossary_rows(block)))
            kept.append(block.pair[rows])
            entries += len(block)
    pairs = distinct(np.concatenate(kept))
    pruned = PrunedBase(phrases, words, _write_reordering(job, interim, pairs))
    return interim.with_materials(pruned=pruned), (
        f"{len(pairs):,} of the base's {entries:,} phrase pairs are kept. The others were seen "
        "once, and their target phrase is not in the domain's text."
    )


PART = Part(run, makes_table=True)
