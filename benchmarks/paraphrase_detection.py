"""Paraphrase detection on the MRPC (Dolan and Brockett 2005), with and without the RAE's features.

The RAE learns from the English training texts and the MRPC's training sentences. The classifier's
settings are picked by cross-validation on the training pairs.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.text.prepare import prepare
from phrase_tables.rae.detection import fit_detector, load_detector, read_pairs, train_detector
from phrase_tables.rae.settings import Recipe

TARGET = 0.74
TEXTS = ("train.en.gz", "pool-parallel.en.gz", "in-domain.en.gz")


def tokenised(raw: Path, output: Path) -> Path:
    rows = [line.split("\t") for line in read_lines(raw)][1:]
    write_lines(output, (sentence for row in rows for sentence in row[-2:]))
    prepare(output, output, lang="en", lowercase=True)
    sentences = iter(list(read_lines(output)))
    write_lines(output, (f"{row[0]}\t{next(sentences)}\t{next(sentences)}" for row in rows))
    return output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data"
    )
    parser.add_argument("--model", help="a saved English RAE, instead of training one")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("moses_ext").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train, test = (
            tokenised(args.data / f"gold/mrpc-{part}.tsv.gz", folder / part)
            for part in ("train", "test")
        )
        texts = [args.data / "ted" / text for text in TEXTS]
        train_detector(train, folder / "detector", texts=texts, recipe=Recipe(model=args.model))
        detectors = {
            "without the RAE": fit_detector(None, *read_pairs(train)),
            "with the RAE": load_detector(folder / "detector"),
        }
        pairs, labels = read_pairs(test)
    truth = np.array(labels)
    guesses = {"always yes": np.ones(len(truth), bool)} | {
        label: np.array(list(detector.probabilities(pairs))) >= 0.5
        for label, detector in detectors.items()
    }
    for label, guess in guesses.items():
        f1 = 2 * (guess & truth).sum() / (guess.sum() + truth.sum())
        print(f"{label:<18}accuracy {np.mean(guess == truth):.1%}  F1 {f1:.1%}")
    return int(np.mean(guesses["with the RAE"] == truth) < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
