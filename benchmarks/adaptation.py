"""Measure a config's system `adapt`: test BLEU, time and memory, whole and with parts left out.

    python benchmarks/adaptation.py examples/medical.yaml --work DIR --set data_dir=DATA \
        --leave-out osm class-lm --neural-model neural.npz

Every row is built and tuned anew. The column `reranked` fits a reranker to each, with one neural
model for all rows; `--set systems.adapt.adapt.neural_lm=true` in a run of the config trains one.
`--paraphrased FILE` adds a row in which FILE, an output of `paraphrase`, is the in-domain text.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from moses_base.reader import read_lines
from moses_ext.adaptation.final_tuning import neural_reranker
from moses_ext.adaptation.settings import PART_NAMES
from moses_ext.cli.tables import print_table
from moses_ext.experiment.running.run import run
from moses_ext.systems.decoding import open_system_decoder
from moses_ext.systems.system import open_system
from moses_ext.work_folder import SYSTEMS, Json
from tuning.bleu import bleu, statistics

WHOLE = "adapt"


def pairs(work: Path, results: Json, corpus: str) -> tuple[list[str], list[list[str]]]:
    """Return a corpus as the run has prepared it: its source lines, and their references."""
    (folder,) = (work / s["folder"] for s in results["steps"] if s["name"] == f"read-{corpus}")
    source, target = (read_lines(folder / f"text.{language}") for language in ("en", "de"))
    return list(source), [[line] for line in target]


def reranked_bleu(work: Path, results: Json, name: str, model: Path) -> float:
    """Fit a reranker on the tuning set, and return its BLEU on the test set's tokens."""
    system = open_system(work / SYSTEMS / name)
    lines, references = pairs(work, results, "tune")
    with open_system_decoder(replace(system, taught=None), lines) as decoder:
        reranker, _ = neural_reranker(model, decoder, system.ini, references)
    lines, references = pairs(work, results, "test")
    with open_system_decoder(replace(system, reranker=reranker), lines) as decoder:
        translations = [[line] for line in decoder.translate()]
    return float(bleu(statistics(translations, references).sum(axis=0)))


def print_cost(results: Json) -> None:
    """Print what the steps of the whole system have cost, without the training of its base."""
    steps = [step for step in results["steps"] if step["name"].endswith(f"-{WHOLE}-1")]
    clock, cpu = (sum(step[key] for step in steps) / 60 for key in ("seconds", "cpu_seconds"))
    gigabytes = max(step["peak_memory_mb"] for step in steps) / 1024
    print(f"The whole system takes {clock:.1f} minutes, {cpu:.1f} of CPU, and {gigabytes:.1f} GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--leave-out", nargs="*", choices=PART_NAMES, default=[])
    parser.add_argument("--neural-model", type=Path)
    parser.add_argument("--paraphrased", type=Path)
    args = parser.parse_args()
    variants: Json = {f"without-{part}": {"adapt": {"without": [part]}} for part in args.leave_out}
    settings = []
    if args.paraphrased:
        corpus = {"path": str(args.paraphrased.absolute()), "tokenized": True}
        settings.append(f"corpora.paraphrased={json.dumps(corpus)}")
        variants["paraphrased"] = {"adapt": {}, "corpora": {"in_domain": "paraphrased"}}
    settings += [f"systems.{name}={json.dumps(system)}" for name, system in variants.items()]
    settings += [*args.set, "tuning.seeds=[1]"]
    results = run(args.config, work=args.work, settings=settings, only=[WHOLE, *variants])
    print_cost(results)
    header, rows = ["system", "BLEU", "p"], []
    for system in results["systems"]:
        rows.append([system["name"], system["bleu"], system.get("p_value")])
        if args.neural_model:
            rows[-1].append(reranked_bleu(args.work, results, system["name"], args.neural_model))
    print_table([*header, "reranked"] if args.neural_model else header, rows)


if __name__ == "__main__":
    main()
