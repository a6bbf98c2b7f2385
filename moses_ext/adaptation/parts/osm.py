"""This part adds an operation sequence model, mixed from those of all aligned texts."""

from pathlib import Path

import numpy as np

from moses_base.errors import PathArg
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.language_models import (
    binarised,
    mixed_lm,
    trained_lm,
    with_word_bonus,
)
from moses_ext.adaptation.tables import base_of, base_table, require_left_to_right
from moses_ext.systems.building.extra_models.osm import ORDER, WEIGHTS, with_osm
from moses_ext.systems.building.language_models import lm_weight
from phrase_tables.alignment.align import align
from phrase_tables.entries import read_phrases, starts_of_runs
from phrase_tables.parallel import read_corpus, read_links
from phrase_tables.tools.mixture import Table
from phrase_tables.training.operations import write_operations

_NAME = "operations"
_PHRASE_LENGTH = 6
_BYTES_READ_WHOLE = 1_000_000_000  # Of a larger table, a sample is taken.
# Moses's first weights suit language models whose own sum to a half, and tuning raises them by a
# factor of three or more.
_RELATIVE_WEIGHT = 6.0
_COST_OF_A_WORD = 1.0  # The word penalty gives this much back, or translations would shrink.


def _operations(
    job: PartJob, name: str, source: PathArg, target: PathArg, links: PathArg | None
) -> Path:
    output = job.folder / f"{name}.operations"
    if links is None:
        links = job.folder / f"{name}.links"
        align(source, target, links, fast_align=job.options.fast_align, threads=job.threads)
    corpus = read_corpus(source, target, job.threads)
    write_operations(corpus, read_links(links, corpus), output, job.threads)
    return output


def _operations_of_table(job: PartJob, table: Table) -> Path | None:
    """Return the operations of a table's long phrase pairs, as a stand-in for its text."""
    one_in = 1 + Path(table.path).stat().st_size // _BYTES_READ_WHOLE
    pairs: list[tuple[str, str, str]] = []
    for block in read_phrases(*table, job.threads):
        rows = np.flatnonzero(
            starts_of_runs(block.source) & (block.source_length == _PHRASE_LENGTH)
        )
        rows = rows[block.source[rows] % one_in == 0]
        pairs += (pair for pair in block.linked_phrases(rows) if pair[2])
    if not pairs:
        return None
    files = [job.folder / f"phrases.{side}" for side in ("source", "target", "links")]
    for file, lines in zip(files, zip(*pairs, strict=True), strict=True):
        write_lines(file, lines)
    return _operations(job, "phrases", *files)


def _is_mostly_aligned_anew(training_text: PathArg, interim: Interim) -> bool:
    """Return whether the part `train-pairs` has better links for most of the training text."""
    tables = (table for table in interim.materials.tables if table.name.endswith("train-pairs"))
    aligned = sum(1 for table in tables if table.text for _ in read_lines(table.text.target))
    return 2 * aligned > sum(1 for _ in read_lines(training_text))


def _all_operations(job: PartJob, interim: Interim) -> dict[str, Path]:
    """Return the operations of each aligned text, by its name."""
    texts = interim.materials
    found = {
        table.name: _operations(job, table.name, text.source, text.target, text.links)
        for table in texts.tables
        if (text := table.text)
    }
    if train := texts.train:
        if not _is_mostly_aligned_anew(train.target, interim):
            found["base"] = _operations(job, "base", train.source, train.target, train.links)
    elif (base := base_table(base_of(interim))) and (path := _operations_of_table(job, base)):
        found["the base's phrases"] = path
    return found


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Train on the base's text or phrases, on the domain's pairs and on the back-translation."""
    texts = interim.materials
    require_left_to_right(interim.system)
    found = _all_operations(job, interim)
    if not found:
        raise NotApplicable("There is no aligned text.")
    if (tuning := texts.aligned_tuning) is None:
        model = trained_lm(job, _NAME, list(found.values()), order=ORDER)
        sources = ", ".join(found)
    else:
        held_out = _operations(job, "held-out", tuning.source, tuning.target, tuning.links)
        model, shares = mixed_lm(job, _NAME, [[text] for text in found.values()], held_out, ORDER)
        interim = interim.with_materials(lm_shares={**texts.lm_shares, _NAME: shares})
        sources = ", ".join(
            f"{name} {share:.0%}" for name, share in zip(found, shares, strict=True)
        )
    system = with_osm(interim.system, binarised(model))
    scale = _RELATIVE_WEIGHT * lm_weight(system)
    system = system.with_weights({system.features[-1].name: [scale * w for w in WEIGHTS]})
    system = with_word_bonus(system, _COST_OF_A_WORD * scale * WEIGHTS[0])
    return interim._replace(system=system), f"An operation sequence model is made from: {sources}."


def relearn(job: PartJob, interim: Interim) -> Interim:
    """Train again if there are more pairs now, and mix as before."""
    if interim.materials.in_domain_source is None:
        return interim
    texts = list(_all_operations(job, interim).values())
    if shares := interim.materials.lm_shares.get(_NAME):
        model, _ = mixed_lm(job, _NAME, [[text] for text in texts], shares, ORDER)
    else:
        model = trained_lm(job, _NAME, texts, order=ORDER)
    return interim.with_newer(binarised(model))


PART = Part(run, revision=2, relearn=relearn)
