"""This part translates the domain's target text backwards, and trains tables on the result.

The method is Bojar and Tamchyna's (2011). The reverse system is the mixture of all tables so far,
turned round, so it needs no training text.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from moses_base.errors import MosesExtError
from moses_base.progress import Progress, log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Pairs, Part, PartJob
from moses_ext.adaptation.language_models import trained_lm
from moses_ext.adaptation.tables import (
    Knowledge,
    base_table,
    mixture_of,
    require_phrase_based,
    trained_table,
    usual_mixing,
)
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import Ini, standard_ini
from moses_ext.systems.tuning.settings import TuneOptions
from moses_ext.systems.tuning.tune import tune_on
from phrase_tables.alignment._native import MAX_WORDS
from phrase_tables.entries import phrase_hashes, read_phrases, starts_of_runs
from phrase_tables.tools.mixture import Table

_USUAL_WEIGHT = 1.0
_MOST_WORDS = 1_200_000
_LONGEST_PHRASE = 5
_LM_PHRASE_LENGTH = 5
_DISTORTION_LIMIT = 5
_TABLE_WEIGHTS = (0.1, 0.1, 0.8, 0.5)
_WEIGHTS = {
    "WordPenalty0": [-3.0],
    "PhrasePenalty0": [0.4],
    "Distortion0": [0.8],
}
_SEARCH = {
    "search-algorithm": ["1"],
    "cube-pruning-pop-limit": ["25"],
    "monotone-at-punctuation": ["true"],
}
_TUNING_LINES = 800
_TUNING = TuneOptions(optimizer="expected-bleu", rounds=3, n_best=40)


def _lines_to_translate(interim: Interim) -> Iterator[str]:
    """Yield the domain's lines that have no real translation, best first and each once."""
    texts = interim.materials
    made = {table.name for table in texts.tables}
    by_real_table = zip(("pairs", "pool-pairs"), texts.domain_texts, strict=False)
    untranslated = [text for name, text in by_real_table if name not in made]
    words = 0
    for line in dict.fromkeys(chain.from_iterable(map(read_lines, untranslated))):
        length = line.count(" ") + 1
        if length <= MAX_WORDS and words < _MOST_WORDS:
            words += length
            yield line


def _source_phrases(table: Table, threads: int) -> Iterator[str]:
    """Yield source phrases of a table, which stand in for the text that it was trained on."""
    for block in read_phrases(*table, threads):
        is_new = starts_of_runs(block.source)
        rows = np.flatnonzero(is_new & np.isin(block.source_length, (1, _LM_PHRASE_LENGTH)))
        yield from (source for source, _ in block.phrases(rows))


def _source_lms(job: PartJob, interim: Interim, base: Table | None) -> list[Path]:
    """Return a general model of the source language, and one of the domain if there is text."""
    models = []
    if train := interim.materials.train:
        models.append(trained_lm(job, "general", [train.source], prune=(0, 0, 1)))
    elif base is not None:
        phrases = job.folder / "source-phrases"
        write_lines(phrases, _source_phrases(base, job.threads))
        models.append(trained_lm(job, "general", [phrases]))
    if real := [table.text.source for table in interim.materials.tables if table.text]:
        models.append(trained_lm(job, "domain", real))
    return models


def reverse_system(job: PartJob, interim: Interim, text: Path) -> Ini:
    """Return a system that translates this target text and the tuning set backwards."""
    base, table = base_table(interim.system), job.folder / "reverse-table"
    phrases = phrase_hashes([text, *interim.materials.tuning[1:2]], _LONGEST_PHRASE)
    mixture = mixture_of(job, interim, Knowledge.of(interim, job.threads), targets=phrases)
    mixture.write_inverted(usual_mixing(interim), table)
    weights = {"TranslationModel0": mixture.usual_weights(_TABLE_WEIGHTS), **_WEIGHTS}
    system = standard_ini(
        table,
        _source_lms(job, interim, base),
        table_scores=len(weights["TranslationModel0"]),
        distortion_limit=_DISTORTION_LIMIT,
    )
    return system.with_weights(weights).with_options(_SEARCH)


def _translations(job: PartJob, interim: Interim, system: Ini, lines: list[str]) -> Iterator[str]:
    """Tune the system on the reversed tuning set, and yield each line's text and links."""
    sides = [list(islice(read_lines(side), _TUNING_LINES)) for side in interim.materials.tuning[:2]]
    sources, targets = sides or ([], [])
    with open_decoder(system, threads=job.threads) as decoder:
        if any(sources) and any(targets):
            log.info("Tuning the reverse system")
            with suppress(MosesExtError):  # If BLEU stays at 0, the usual weights must do.
                references = [[line] for line in sources]
                tuned = tune_on(decoder, system, targets, references, _TUNING)
                system = tuned.applied_to(system)
        progress = Progress("Back-translating", "sentences", len(lines))
        for result in decoder.decode(lines, system.with_options({"print-alignment-info": ["1"]})):
            yield result.line
            progress.advance()


def _turned_round(links: str) -> str:
    return " ".join("-".join(link.split("-")[::-1]) for link in links.split())


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Translate the in-domain text and the selection, and extract phrases along the links."""
    require_phrase_based(interim.system)
    has_real_pairs = any(table.text for table in interim.materials.tables)
    if base_table(interim.system) is None and not has_real_pairs:
        raise NotApplicable("There is no text table of plain words to turn round.")
    lines = list(_lines_to_translate(interim))
    if not lines:
        raise NotApplicable("All text of the domain has a real translation.")
    source, target, links = (job.folder / name for name in ("source", "target", "links"))
    write_lines(target, lines)
    system = reverse_system(job, interim, target)
    translations = [line.rpartition("|||") for line in _translations(job, interim, system, lines)]
    write_lines(source, (text.strip() for text, _, _ in translations))
    write_lines(links, (_turned_round(found) for _, _, found in translations))
    text = Pairs(source, target, links)
    table, entries = trained_table(job, "back-translation", text, _USUAL_WEIGHT, _LONGEST_PHRASE)
    return interim.with_table(replace(table, is_guessed=True)), (
        f"{len(lines):,} lines are translated backwards, and give {entries:,} phrase pairs."
    )


PART = Part(run, revision=3, makes_table=True)
