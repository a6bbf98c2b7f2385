"""This script fits the weights of the method `best`, and writes them into the package.

paraphrase_labels.tsv says which changes of development lines are right. A language model labelled
them, and each row names its line and its wording by their checksums. The judged model and that of
moves are fitted to the labels. The judged model then rates all other proposals too, and the two
models that work without a judge learn from it. What is usual is learnt from the rewordings of the
first 1,000 gold lines.
"""

import argparse
import pickle
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from paraphrase_models import DEVELOPMENT_LINES, JUDGE, WORDINGS, Models, words_of
from scipy.optimize import minimize
from scipy.special import expit

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.languages.grammar import Change, Evidence, Sentence
from moses_ext.paraphrase import combining
from moses_ext.paraphrase.chance import BIAS, WEIGHTS
from moses_ext.paraphrase.judge import Judge
from moses_ext.paraphrase.raw_text import WrittenLine
from moses_ext.paraphrase.rewriter import Rewriter
from moses_ext.paraphrase.settings import BestSettings
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS

LABELS = Path(__file__).with_name("paraphrase_labels.tsv")
A_MOVE = "(a move)"  # In the labels, this stands for a change that is no swap.
LEAST_CHANCE = 0.08  # So low that the fit also sees what must not be proposed.
PENALTY = 10  # On the square of each standardised weight.

Key = tuple[int, int]


class Example(NamedTuple):
    key: Key
    change: Change


def checksum(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(filter(str.isalpha, words)).lower().encode())


def wording(sentence: Sentence, change: Change) -> list[str]:
    parts = combining.applied(sentence, [change])
    return [word.lower() for word in combining.words_of(parts, sentence.tokens)]


def fitted(rows: Sequence[Evidence], targets: Sequence[float], penalty: float) -> Evidence:
    """Return the weights of a logistic regression."""
    names = sorted({name for row in rows for name in row})
    values = np.array([[row.get(name, 0) for name in names] for row in rows], dtype=np.float64)
    scales = np.array([1, *(values.std(axis=0) + 0.25)])
    inputs, wanted = np.c_[np.ones(len(rows)), values] / scales, np.array(targets)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, penalised = inputs @ weights, np.r_[0, weights[1:]]
        value = np.logaddexp(0, odds).sum() - odds @ wanted + penalty / 2 * penalised @ penalised
        return value, inputs.T @ (expit(odds) - wanted) + penalty * penalised

    weights = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B").x
    return dict(zip([BIAS, *names], weights / scales, strict=True))


def chance(weights: Evidence, row: Evidence) -> float:
    return expit(weights[BIAS] + sum(weights.get(name, 0) * value for name, value in row.items()))


def opened(lexica: Sequence[Path], lm: Path, **settings: object) -> Rewriter:
    return Rewriter([read_lexicon(path) for path in lexica], lm, BestSettings(**settings))


def examples(
    models: Models, more: list[Path], lines: list[WrittenLine], verdicts: dict
) -> Iterator[Example]:
    """Yield the changes that several lexica and models propose, and let the judge read new ones."""
    judge = Judge(JUDGE)
    tokens, written = [" ".join(x.tokens) for x in lines], [" ".join(x.written) for x in lines]
    for lexica, lm, settings in (
        ([models.smoothed], models.lm, {"known_synonyms": False}),
        ([models.smoothed], models.small_lm, {}),
        ([models.pivot, models.rae], models.lm, {"known_synonyms": False}),
        ([models.pivot], models.lm, {"thesaurus": DEBIAN_THESAURUS}),
        (more or [models.with_pool], models.lm, {"known_synonyms": False}),
        ([models.with_pool], models.lm, {}),
    ):
        with opened(lexica, lm, min_chance=LEAST_CHANCE, **settings) as rewriter:
            for sentence, rated in rewriter.changes(tokens, written):
                changes = {
                    (checksum(sentence.tokens), checksum(wording(sentence, change))): change
                    for _, change in reversed(rated)
                }
                new = {
                    key: change._replace(evidence={})
                    for key, change in changes.items()
                    if key not in verdicts and not change.is_move
                }
                if new and judge.read(sentence, list(new.values())):
                    verdicts.update({key: change.evidence for key, change in new.items()})
                for key, change in changes.items():
                    yield Example(key, change)


def moves_of(models: Models, lines: list[WrittenLine], labels: dict[Key, int]) -> list[Example]:
    """Return the labelled moves, with and without capitals, and those that only guesses allow."""
    tokens, written = [" ".join(x.tokens) for x in lines], [" ".join(x.written) for x in lines]
    with opened([models.pivot], models.lm, min_chance=1, min_further_chance=1) as rewriter:
        cased, guessed = (
            {
                (checksum(sentence.tokens), checksum(wording(sentence, change))): change
                for sentence, rated in rewriter.changes(tokens, capitals)
                for _, change in rated
                if change.is_move
            }
            for capitals in (written, None)
        )
    moves = [Example(*each) for each in cased.items() if each[0] in labels]
    return moves + [Example(*x) for x in guessed.items() if x[0] in labels or x[0] not in cased]


def usual(models: Models) -> Evidence:
    """Return a model of how many of a likely change's new bigrams people wrote too."""
    source, *rewordings = (models.wording(name)[:DEVELOPMENT_LINES] for name in WORDINGS)
    rows, targets = [], []
    for own in ({}, {"known_synonyms": False}, {"known_synonyms": False, "judge": JUDGE}):
        with opened([models.with_pool], models.lm, min_chance=0.6, **own) as rewriter:
            for number, (sentence, rated) in enumerate(rewriter.changes(source, None)):
                old = set(pairwise(words_of(source[number])))
                known = {pair for text in rewordings for pair in pairwise(words_of(text[number]))}
                for change in (change for value, change in rated if value >= 0.5):
                    if new := set(pairwise(words_of(" ".join(wording(sentence, change))))) - old:
                        rows.append(change.evidence)
                        targets.append(len(new & known) / len(new))
    return fitted(rows, targets, 4 * PENALTY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has ted/ and gold/")
    parser.add_argument("work", type=Path)
    parser.add_argument("texts", nargs="+", help="raw German texts that have the labelled lines")
    parser.add_argument("--lexica", nargs="+", type=Path, help="further ones, to be joined")
    args = parser.parse_args()
    models = Models(args.data, args.work)
    rows = [row.split("\t") for row in list(read_lines(LABELS))[1:]]
    labels = {(int(line), int(new)): int(is_right) for line, new, is_right, _ in rows}
    raw = dict.fromkeys(line for text in args.texts for line in read_lines(text))
    lines = [WrittenLine(line, "de", is_raw=True, lowercase=True) for line in raw]
    labelled = {line for line, _ in labels}
    moves = moves_of(models, [x for x in lines if checksum(x.tokens) in labelled], labels)
    labelled = {int(line) for line, _, _, change in rows if change != A_MOVE}
    lines = [line for line in lines if checksum(line.tokens) in labelled]

    kept = args.work / "verdicts.pickle"  # The judge takes most of the time.
    verdicts = pickle.loads(kept.read_bytes()) if kept.exists() else {}
    found = list(examples(models, args.lexica, lines, verdicts))
    kept.write_bytes(pickle.dumps(verdicts))

    swaps = [each for each in found if each.key in verdicts and not each.change.is_move]
    judged = [change.evidence | verdicts[key] for key, change in swaps]
    known = [n for n, each in enumerate(swaps) if each.key in labels]
    teacher = fitted([judged[n] for n in known], [labels[swaps[n].key] for n in known], 2 * PENALTY)
    taught = [
        labels.get(each.key, chance(teacher, row)) for each, row in zip(swaps, judged, strict=True)
    ]
    of_pairs = [n for n, each in enumerate(swaps) if each.change.of_pair]
    weights = {
        "pair": fitted(
            [swaps[n].change.of_pair for n in of_pairs], [taught[n] for n in of_pairs], PENALTY
        ),
        "sentence": fitted([each.change.evidence for each in swaps], taught, PENALTY),
        "judged": teacher,
        "move": fitted(
            [m.change.evidence for m in moves], [labels.get(m.key, 0) for m in moves], PENALTY / 2
        ),
        "usual": usual(models),
    }
    names = [BIAS, *sorted({name for model in weights.values() for name in model} - {BIAS})]
    table = [[name, *(f"{model.get(name, 0):.3g}" for model in weights.values())] for name in names]
    write_lines(WEIGHTS, map("\t".join, [["evidence", *weights], *table]))
    print(f"fitted to {len(labels.keys() & {each.key for each in found + moves})} labels")


if __name__ == "__main__":
    main()
