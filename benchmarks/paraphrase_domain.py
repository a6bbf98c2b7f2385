"""Does an in-domain text with its paraphrases select or adapt better than the text alone?

This is the question of Koch (2015), on TED talks. A seed draws the in-domain lines and seeds each
job. To keep the 54 jobs short, the pool and the base system's training text are thinned, and
`adapt` gets no tuning set. Both sides of a comparison thus start from the same tuned weights.
"""

import argparse
import logging
import random
import shutil
from collections import defaultdict
from itertools import islice, product
from pathlib import Path
from statistics import mean

from paraphrase_models import Models

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext import api
from moses_ext.cli.tables import print_table
from moses_ext.decoder.ini.ini import read_ini

SIZES, SEEDS = (200, 1000, 10_000), (1, 2, 3)
METHODS = ("moore-lewis", "expected-gain")
POOL_ONE_IN, TRAIN_ONE_IN, DEV_ONE_IN = 10, 5, 3
SELECTED_WORDS, VOCABULARY, PARAPHRASES = 50_000, 300_000, 3
SEARCH = {"search-algorithm": ["1"], "cube-pruning-pop-limit": ["100"]}


class Trial:
    """Each figure is kept in the work folder, so a stopped run goes on."""

    def __init__(self, models: Models, threads: int) -> None:
        self.models, self.made, self.threads = models, models.made, threads
        self.pool, self.dev = self.thin("pool.de", POOL_ONE_IN), self.thin("dev.de", DEV_ONE_IN)
        self.in_domain = self.thin("in-domain.de", 1)
        self.source, self.reference = self.thin("test.en", 1), self.thin("test.de", 1)

    def thin(self, name: str, one_in: int) -> Path:
        lines = islice(read_lines(self.models.data / f"ted/{name}.gz"), 0, None, one_in)
        return self.made(f"thin.{name}", lambda out: write_lines(out, lines))

    def train_base(self, output: Path) -> None:
        source, target, links = (
            self.thin(f"train.{x}", TRAIN_ONE_IN) for x in ("en", "de", "align")
        )
        lm = self.models.lm_of("thin.bin", lambda: target)
        folder = self.models.work / "thin-base"
        api.train_system(source, target, [lm], folder, alignment=links)
        read_ini(folder / "moses.ini").with_options(SEARCH).write(folder / "start.ini")
        source, target = (self.thin(f"tune.{lang}", 2) for lang in ("en", "de"))
        api.tune(folder / "start.ini", source, [target], output, threads=self.threads)

    def paraphrase(self, output: Path) -> None:
        options = {"lexicon": self.models.smoothed, "lm": self.models.lm, "n_best": PARAPHRASES}
        api.paraphrase(self.in_domain, output, pairs=True, threads=self.threads, **options)

    def sample(self, size: int, seed: int, is_enlarged: bool) -> Path:
        lines = list(read_lines(self.in_domain))
        drawn = random.Random(seed).sample(range(len(lines)), size)
        new = defaultdict(list)
        if is_enlarged:
            for row in list(read_lines(self.made("in-domain.tsv", self.paraphrase)))[1:]:
                number, _, text = row.split("\t")
                new[int(number) - 1].append(text.strip())
        path = self.models.work / "sample.de"
        write_lines(path, [*(lines[n] for n in drawn), *(text for n in drawn for text in new[n])])
        return path

    def perplexity(self, sample: Path, seed: int, method: str) -> float:
        text, lm = self.models.work / "selected", self.models.work / "selected.arpa"
        options = {"method": method, "words": SELECTED_WORDS, "seed": seed}
        api.select(sample, self.pool, text, threads=self.threads, **options)
        api.train_lm(text, lm, vocab_pad=VOCABULARY)
        return api.perplexity(lm, self.reference).perplexity

    def bleu(self, sample: Path, seed: int) -> float:
        folder, text = self.models.work / "adapted", self.models.work / "translation"
        options = {"pool": self.pool, "dev": self.dev, "seed": seed, "threads": self.threads}
        api.adapt(self.made("thin.ini", self.train_base), sample, folder, **options)
        api.decode(folder / "moses.ini", self.source, text, threads=self.threads)
        shutil.rmtree(folder)
        return api.score([self.reference], [text], tokenize="none").systems[0].bleu

    def figure(self, job: str, size: int, seed: int, is_enlarged: bool) -> float:
        def measure(output: Path) -> None:
            text = self.sample(size, seed, is_enlarged)
            value = self.bleu(text, seed) if job == "adapt" else self.perplexity(text, seed, job)
            write_lines(output, [str(value)])

        return float(self.made(f"{job}.{size}.{seed}.{is_enlarged}", measure).read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has ted/ and gold/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    trial, rows = Trial(Models(args.data, args.work.absolute()), args.threads), []
    for job, size in product((*METHODS, "adapt"), SIZES):
        alone = [trial.figure(job, size, seed, is_enlarged=False) for seed in SEEDS]
        enlarged = [trial.figure(job, size, seed, is_enlarged=True) for seed in SEEDS]
        changes = [new - old for old, new in zip(alone, enlarged, strict=True)]
        rows.append([job, size, mean(alone), mean(enlarged), *changes])
    seeds = (f"change, seed {seed}" for seed in SEEDS)
    print_table(["perplexity or BLEU", "lines", "alone", "with paraphrases", *seeds], rows)


if __name__ == "__main__":
    main()
