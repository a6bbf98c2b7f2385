"""This script fits the weights of the method `best`, and writes them into the package.

paraphrase_labels.tsv says which changes of development lines are right. A language model labelled
them, and each row names its line and its wording by their checksums. The judged model and that of
clauses are fitted to the labels. The judged model then rates all other proposals too, and the two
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

import torch
from paraphrase_models import DEVELOPMENT_LINES, JUDGE, WORDINGS, Models, words_of
from torch.nn.functional import binary_cross_entropy_with_logits

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.languages.grammar import Change, Evidence, Sentence
from moses_ext.paraphrase import chance, combining
from moses_ext.paraphrase.chance import BIAS, OUTPUT, WEIGHTS
from moses_ext.paraphrase.judge import Judge
from moses_ext.paraphrase.raw_text import WrittenLine
from moses_ext.paraphrase.rewriter import Rewriter
from moses_ext.paraphrase.settings import BestSettings
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS

LABELS = Path(__file__).with_name("paraphrase_labels.tsv")
A_MOVE = "(a move)"  # In the labels, this stands for a change that is no swap.
LEAST_CHANCE = 0.08  # So low that the fit also sees what must not be proposed.
DECAY = 0.004
UNITS, ROUNDS = 32, 300
UNUSED = 0.02  # A hidden unit with a smaller output weight is left out.

Key = tuple[int, int]


class Example(NamedTuple):
    key: Key
    change: Change


def checksum(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(filter(str.isalpha, words)).lower().encode())


def wording(sentence: Sentence, change: Change) -> list[str]:
    parts = combining.applied(sentence, [change])
    return [word.lower() for word in combining.words_of(parts, sentence.tokens)]


class Fitted(NamedTuple):
    names: list[str]
    weights: torch.Tensor  # A row for each name; the first column is the regression's.
    output: torch.Tensor

    def log_odds(self, values: torch.Tensor) -> torch.Tensor:
        sums = values @ self.weights
        return sums[:, 0] + sums[:, 1:].relu() @ self.output

    def rows(self) -> Iterator[list[str]]:
        is_used = [True, *(self.output.abs() > UNUSED).tolist()]
        table = torch.vstack([self.weights, torch.cat([torch.ones(1), self.output])])[:, is_used]
        for name, row in zip([*self.names, OUTPUT], table.tolist(), strict=True):
            yield [name, *(f"{round(weight, 3) + 0:g}" for weight in row)]


def values_of(rows: Sequence[Evidence], names: Sequence[str]) -> torch.Tensor:
    return torch.tensor(
        [[row.get(x, x == BIAS) for x in names] for row in rows], dtype=torch.float32
    )


def fitted(rows: Sequence[Evidence], targets: Sequence[float], decay: float, units: int) -> Fitted:
    """Return a model with some hidden units. `decay` penalises the standardised weights."""
    names = [BIAS, *sorted({name for row in rows for name in row})]
    values, wanted = values_of(rows, names), torch.tensor(targets, dtype=torch.float32)
    means, scales = values.mean(dim=0), values.std(dim=0) + 0.25
    means[0], scales[0] = 0, 1
    inputs, random = (values - means) / scales, torch.Generator().manual_seed(1)
    weights = 0.05 * torch.randn(len(names), 1 + units, generator=random)
    weights[0, 0] = wanted.mean().logit()
    weights.requires_grad_()
    output = (0.1 * torch.randn(units, generator=random)).requires_grad_()
    optimiser = torch.optim.Adam([weights, output], 0.02)
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, ROUNDS)
    for _ in range(ROUNDS):
        optimiser.zero_grad()
        loss = binary_cross_entropy_with_logits(
            Fitted(names, weights, output).log_odds(inputs), wanted
        )
        squares = weights[1:, 0].square().sum() / 2 + weights[:, 1:].square().sum()
        (loss + decay / 2 * (squares + output.square().sum())).backward()
        optimiser.step()
        slowing.step()
    plain = weights.detach() / scales[:, None]
    plain[0] -= means @ plain
    return Fitted(names, plain, output.detach())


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
        (more or [models.with_pool], models.lm, {}),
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
                    if key not in verdicts and not change.is_of_clause
                }
                if new and judge.read(sentence, list(new.values())):
                    verdicts.update({key: change.evidence for key, change in new.items()})
                for key, change in changes.items():
                    yield Example(key, change)


def clauses_of(models: Models, lines: list[WrittenLine], labels: dict[Key, int]) -> list[Example]:
    """Return the labelled changes, with and without capitals, and those that only guesses allow."""
    tokens, written = [" ".join(x.tokens) for x in lines], [" ".join(x.written) for x in lines]
    with opened([models.pivot], models.lm, min_chance=1, min_further_chance=1) as rewriter:
        cased, guessed = (
            {
                (checksum(sentence.tokens), checksum(wording(sentence, change))): change
                for sentence, rated in rewriter.changes(tokens, capitals)
                for _, change in rated
                if change.is_of_clause
            }
            for capitals in (written, None)
        )
    moves = [Example(*each) for each in cased.items() if each[0] in labels]
    return moves + [Example(*x) for x in guessed.items() if x[0] in labels or x[0] not in cased]


def usual(models: Models) -> Fitted:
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
    return fitted(rows, targets, DECAY, 0)


def write(models: dict[str, Fitted]) -> None:
    """Replace some models' rows in the package's file."""
    kept = [line for line in read_lines(WEIGHTS) if line.partition("\t")[0] not in models]
    new = ["\t".join([name, *row]) for name, model in models.items() for row in model.rows()]
    write_lines(WEIGHTS, sorted(kept + new))
    chance.weights_of.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has ted/ and gold/")
    parser.add_argument("work", type=Path)
    parser.add_argument("texts", nargs="+", help="raw German texts that have the labelled lines")
    parser.add_argument("--lexica", nargs="+", type=Path, help="further ones, to be joined")
    args = parser.parse_args()
    torch.set_num_threads(1)
    models = Models(args.data, args.work)
    rows = [row.split("\t") for row in list(read_lines(LABELS))[1:]]
    labels = {(int(line), int(new)): int(is_right) for line, new, is_right, _ in rows}
    raw = dict.fromkeys(line for text in args.texts for line in read_lines(text))
    lines = [WrittenLine(line, "de", is_raw=True, lowercase=True) for line in raw]
    labelled = {line for line, _ in labels}
    clauses = clauses_of(models, [x for x in lines if checksum(x.tokens) in labelled], labels)
    labelled = {int(line) for line, _, _, change in rows if change != A_MOVE}
    lines = [line for line in lines if checksum(line.tokens) in labelled]

    kept = args.work / "verdicts.pickle"  # The judge takes most of the time.
    verdicts = pickle.loads(kept.read_bytes()) if kept.exists() else {}
    found = list(examples(models, args.lexica, lines, verdicts))
    kept.write_bytes(pickle.dumps(verdicts))

    swaps = [each for each in found if each.key in verdicts and not each.change.is_of_clause]
    judged = [change.evidence | verdicts[key] for key, change in swaps]
    known = [n for n, each in enumerate(swaps) if each.key in labels]
    teacher = fitted(
        [judged[n] for n in known], [labels[swaps[n].key] for n in known], DECAY, UNITS
    )
    guesses = teacher.log_odds(values_of(judged, teacher.names)).sigmoid().tolist()
    taught = [labels.get(each.key, guess) for each, guess in zip(swaps, guesses, strict=True)]
    of_pairs = [n for n, each in enumerate(swaps) if each.change.of_pair]
    pairs = [swaps[n].change.of_pair for n in of_pairs]
    of_clauses = [each.change.evidence for each in clauses]
    found_models = {
        "pair": fitted(pairs, [taught[n] for n in of_pairs], DECAY / 10, 0),
        "sentence": fitted([each.change.evidence for each in swaps], taught, DECAY / 4, UNITS),
        "judged": teacher,
        "clause": fitted(
            of_clauses, [labels.get(each.key, 0) for each in clauses], 3 * DECAY, UNITS
        ),
    }
    write(found_models)  # What is usual is learnt from the changes that these models let pass.
    write({"usual": usual(models)})
    print(f"fitted to {len(labels.keys() & {each.key for each in found + clauses})} labels")


if __name__ == "__main__":
    main()
