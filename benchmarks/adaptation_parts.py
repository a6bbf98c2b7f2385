"""Measure what each part of a finished adaptation is worth, by the test BLEU without its model.

    python benchmarks/adaptation_parts.py WORK/adapt-NAME-SEED-HASH test.en test.de

The first argument is the folder of an adaptation's last step, in the work folder of a run. Each row
takes one model out of that system, and tunes the other weights again from where they stand. The
other models stay as they were built, so this costs a fraction of adaptation.py's `--leave-out`.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from moses_base.reader import read_lines
from moses_base.threads import thread_count
from moses_ext.adaptation.adapt import run_part
from moses_ext.adaptation.draft import INI, Draft, Task, load_draft
from moses_ext.adaptation.entries import Hashes, distinct, find, phrase_hashes, read_entries
from moses_ext.adaptation.final_tuning import TUNING, corpus_bleu, searching
from moses_ext.adaptation.parts import TABLE_MAKERS, TABLE_MIXTURE
from moses_ext.adaptation.settings import AdaptSettings
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.systems.tune import tune_on
from phrase_tables.tools.filter import filter_table

ROUNDS = 3
LONGEST_PHRASE = 7
TABLE, REORDERING = "TranslationModel0", "LexicalReordering0"
STANDARD_AND_RARITY = 5  # Two scores for each of the domain's tables follow these.


def drafts_of(last: Path) -> dict[str, tuple[Draft, Draft]]:
    """Return the draft before and after each part that led to the last step."""
    drafts: list[Draft] = []
    while before := json.loads((last / "job.json").read_text())["arguments"].get("before"):
        last = (last.parent / before["$file"]).parent
        drafts.insert(0, load_draft(last))
    steps = pairwise(drafts)
    return {new.materials.choices[-1].part: (old, new) for old, new in steps}


class Trimmer:
    """It keeps those entries of tables that decide how their mixture translates some texts."""

    def __init__(self, tables: Sequence[Path], texts: Sequence[Path], folder: Path) -> None:
        self.texts, self.folder, self.count = texts, folder, 0
        self.sources = phrase_hashes(texts, LONGEST_PHRASE)
        blocks = (block for table in tables for block in read_entries(table))
        wanted = [block.target[find(self.sources, block.source)[0]] for block in blocks]
        self.targets: Hashes = distinct(np.concatenate(wanted))

    def new_file(self) -> Path:
        self.count += 1
        return self.folder / f"trimmed{self.count}"

    def phrases(self, table: Path) -> Path:
        """Keep single words for the aligner, and one entry for the count of each target phrase."""
        output, is_counted = self.new_file(), np.zeros(len(self.targets), bool)
        with output.open("wb") as file:
            for block in read_entries(table):
                kept = (block.source_length == 1) & (block.target_length == 1)
                kept[find(self.sources, block.source)[0]] = True
                rows, places = find(self.targets, block.target)
                places, first = np.unique(places, return_index=True)
                kept[rows[first][~is_counted[places]]] = is_counted[places] = True
                file.write(block.rewritten(np.flatnonzero(kept), block.scores[kept]))
        return output

    def filtered(self, table: Path) -> Path:
        filter_table(table, self.texts, output := self.new_file())
        return output


def path_of(system: Ini, feature: str) -> Path:
    return Path(system.feature(feature).arguments["path"])


def with_tables(system: Ini, phrases: Path, reordering: Path) -> Ini:
    system = system.with_arguments(TABLE, {"path": str(phrases)})
    return system.with_arguments(REORDERING, {"path": str(reordering)})


def trimmed(draft: Draft, texts: Sequence[Path], folder: Path) -> Draft:
    """Return the draft before the mixture with small tables, which give the same translations."""
    base, tables = draft.system, draft.materials.tables
    trimmer = Trimmer([path_of(base, TABLE), *(table.phrases for table in tables)], texts, folder)
    small = tuple(
        replace(
            table,
            phrases=trimmer.phrases(table.phrases),
            reordering=table.reordering and trimmer.filtered(table.reordering),
        )
        for table in tables
    )
    phrases = trimmer.phrases(path_of(base, TABLE))
    system = with_tables(base, phrases, trimmer.filtered(path_of(base, REORDERING)))
    return Draft(system, replace(draft.materials, tables=small))


def mixed_without(part: str, system: Ini, draft: Draft, task: Task) -> Ini:
    """Return the system with a mixture that lacks the part's tables."""
    tables = draft.materials.tables
    kept = [n for n, table in enumerate(tables) if table.name.removeprefix("further-") != part]
    materials = replace(draft.materials, tables=tuple(tables[number] for number in kept))
    mixed = run_part(TABLE_MIXTURE, task, draft._replace(materials=materials)).system
    old = system.weights[TABLE]
    own = (old[STANDARD_AND_RARITY + 2 * number + score] for number in kept for score in (0, 1))
    weights = (*old[:STANDARD_AND_RARITY], *own)
    system = with_tables(system, path_of(mixed, TABLE), path_of(mixed, REORDERING))
    system = system.with_arguments(TABLE, {"num-features": str(len(weights))})
    return replace(system, weights={**system.weights, TABLE: weights})


def without_additions(system: Ini, old: Ini, new: Ini) -> Ini:
    """Return the system without the scored features and the options that `new` adds to `old`."""
    added = {f.name for f in new.features if f.kind != "Generation"}
    added -= {feature.name for feature in old.features}
    options = dict.fromkeys(new.options.keys() - old.options.keys() - {"mapping"})
    return system.without(added).with_options(options)


def variants(last: Path, test: Path, task: Task) -> Iterator[tuple[str, Ini]]:
    """Yield the whole system, and then the system without each part's model."""
    drafts, system = drafts_of(last), read_ini(last / INI, beside=True)
    before_mixture = drafts[TABLE_MIXTURE][0]
    small = trimmed(before_mixture, [before_mixture.materials.tuning[0], test], task.folder)
    whole = mixed_without("", system, small, task._replace(folder=task.folder / "whole"))
    yield "nothing", whole
    for part, (old, new) in drafts.items():
        if not new.materials.choices[-1].used or part == TABLE_MIXTURE:
            continue
        if part in TABLE_MAKERS:
            yield part, mixed_without(part, system, small, task._replace(folder=task.folder / part))
        elif new.system != old.system:
            yield part, without_additions(whole, old.system, new.system)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("last_step", "source", "reference"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    tuning = next(iter(drafts_of(args.last_step).values()))[0].materials.tuning
    lines, test = list(read_lines(tuning[0])), list(read_lines(args.source))
    references = [[line] for line in read_lines(tuning[1])]
    test_references = [[line] for line in read_lines(args.reference)]
    print("| left out | tuning BLEU | test BLEU |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        task = Task(AdaptSettings("", "", ""), Path(folder), thread_count(args.threads))
        for part, system in variants(args.last_step, args.source, task):
            quick = searching(system, task, quickly=True)
            with open_decoder(quick, lines + test, threads=task.threads) as decoder:
                tuned = tune_on(decoder, quick, lines, references, replace(TUNING, rounds=ROUNDS))
                results = decoder.decode(test, tuned.applied_to(quick))
                score = corpus_bleu([result.line for result in results], test_references)
            print(f"| {part} | {tuned.bleu:.2f} | {score:.2f} |", flush=True)


if __name__ == "__main__":
    main()
