"""Test perplexity of language models trained on selections, and BLEU with them.

Each selection gets a 4-gram model with the vocabulary padded to 300,000 words; unknown words count.
No selection sees dev or test text. DSIR is measured too if `data-selection` is installed.
"""

import argparse
import importlib.util
import json
import logging
import random
import tempfile
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path

import numpy as np

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.cli.tables import print_scores, print_table
from moses_ext.experiment.running.run import run
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.mix import fit_weights
from moses_ext.lm.query import perplexity, token_scores
from moses_ext.selection.methods import DEFAULT_METHOD, METHODS
from moses_ext.selection.select import select
from phrase_tables.lexica.pivot import pivot_lexicon
from phrase_tables.training.train import train

VOCABULARY = 300_000
SIZES = (100_000, 250_000, 500_000, 1_000_000)
OTHER_DOMAINS = ("captions", "news", "libreoffice")
OTHER_WORDS = 30_000
PARALLEL_ONE_IN, PARALLEL_WORDS = 5, 50_000
DSIR_FORMS = ("dsir", "dsir top-k")
DSIR_SAMPLE = 100_000  # Pool lines for its general model, which has 10,000 buckets.


@dataclass(frozen=True)
class Domain:
    in_domain: Path
    pool: Path
    test: Path


class Dsir:
    """DSIR (Xie et al. 2023) with no minimum length. Its slow features are computed only once."""

    def __init__(self, work: Path) -> None:
        self.work = work
        self.buckets: dict[str, np.ndarray] = {}
        self.weights: dict[Domain, np.ndarray] = {}

    def ranked(self, domain: Domain, resample: bool) -> list[str]:
        """By importance weight, plus the Gumbel noise of its resampling if asked."""
        pool = list(read_lines(domain.pool))
        if domain not in self.weights:
            self.weights[domain] = self.weigh(pool, list(read_lines(domain.in_domain)))
        noise = np.random.default_rng(1).gumbel(size=len(pool)) * resample
        return [pool[line] for line in np.argsort(-self.weights[domain] - noise, kind="stable")]

    def weigh(self, pool: list[str], in_domain: list[str]) -> np.ndarray:
        from data_selection import HashedNgramDSIR

        files = [f"{self.work}/pool.jsonl", f"{self.work}/target.jsonl"]
        sample = random.Random(1).sample(pool, DSIR_SAMPLE)
        for file, lines in zip(files, (sample, in_domain), strict=True):
            write_lines(file, (json.dumps({"text": line}) for line in lines))
        dsir = HashedNgramDSIR(files[:1], files[1:], self.work, num_proc=1, min_example_length=1)
        dsir.fit_importance_estimator()
        for line in pool:
            if line not in self.buckets:
                counts = dsir.featurizer(line)
                used = np.flatnonzero(counts > 0)
                self.buckets[line] = np.repeat(used, counts[used]).astype(np.uint16)
        return np.array([dsir.log_diff[self.buckets[line]].sum() for line in pool])


class Bench:
    def __init__(self, work: Path) -> None:
        self.work = work
        self.dsir = Dsir(work)
        self.checks: list[tuple[str, float, float]] = []  # Name, figure, and its upper limit.

    def ranked(
        self, domain: Domain, words: int, method: str, lexicon: Path | None = None
    ) -> list[str]:
        if method in DSIR_FORMS:
            return self.dsir.ranked(domain, resample=method == "dsir")
        out = self.work / "selected"
        select(domain.in_domain, domain.pool, out, method=method, words=words, lexicon=lexicon)
        return list(read_lines(out))

    def model(self, lines: list[str], words: int) -> Path:
        """Of the shortest start of the lines that has this many words."""
        totals = accumulate(len(line.split()) for line in lines)
        count = next((n for n, total in enumerate(totals, 1) if total >= words), len(lines))
        write_lines(self.work / "text", lines[:count])
        train_lm(self.work / "text", self.work / "lm.arpa", vocab_pad=VOCABULARY)
        return self.work / "lm.arpa"

    def measure(
        self, domain: Domain, words: int, method: str, lexicon: Path | None = None
    ) -> float:
        model = self.model(self.ranked(domain, words, method, lexicon), words)
        return perplexity(model, domain.test).perplexity


def probabilities(model: Path, text: Path) -> np.ndarray:
    return 10 ** np.concatenate([log10 for log10, _ in token_scores(model, text)], dtype=float)


def split_off(data: Path, origin: str, work: Path) -> Domain:
    """1,000 in-domain and 2,000 test lines of one source, taken out of the pool."""
    pool = list(read_lines(data / "pool.de.gz"))
    origins = read_lines(data / "pool.origin.gz")
    own = sorted({line for line, source in zip(pool, origins, strict=True) if source == origin})
    drawn = random.Random(1).sample(own, 3000)
    taken = set(drawn)
    domain = Domain(*(work / f"{origin}.{part}" for part in ("in", "pool", "test")))
    write_lines(domain.in_domain, drawn[:1000])
    write_lines(domain.test, drawn[1000:])
    write_lines(domain.pool, (line for line in pool if line not in taken))
    return domain


def by_size(bench: Bench, ted: Domain, dev: Path, methods: list[str]) -> None:
    train_lm(ted.in_domain, bench.work / "in-domain.arpa", vocab_pad=VOCABULARY)
    own = [probabilities(bench.work / "in-domain.arpa", text) for text in (dev, ted.test)]
    alone, mixed = {}, {}
    for method in methods:
        lines = bench.ranked(ted, SIZES[-1], method)
        alone[method], mixed[method] = [], []
        for words in SIZES:
            model = bench.model(lines, words)
            on_dev, on_test = (probabilities(model, text) for text in (dev, ted.test))
            mixture = fit_weights(np.array([own[0], on_dev])) @ np.array([own[1], on_test])
            alone[method].append(float(np.exp(-np.log(on_test).mean())))
            mixed[method].append(float(np.exp(-np.log(mixture).mean())))
    for title, table in (("TED, words selected", alone), ("mixed with the in-domain model", mixed)):
        show([title, *(f"{words:,}" for words in SIZES)], table)
    ours = alone[DEFAULT_METHOD]
    bench.checks += zip(
        (f"TED, {n:,} words" for n in SIZES), ours, (380, 315, 280, 258), strict=True
    )
    for at, limit in ((1, 294), (2, 273)):
        bench.checks.append((f"mixed, {SIZES[at]:,} words", mixed[DEFAULT_METHOD][at], limit))
    bench.checks.append(("Moore-Lewis, 250,000 words", alone["moore-lewis"][1], 356))
    if "dsir" in alone:
        bench.checks.append(
            ("TED, against DSIR", ours[1], min(alone[form][1] for form in DSIR_FORMS))
        )


def small_parallel_pool(bench: Bench, data: Path, embedding_model: Path | None) -> None:
    """Compare the methods that need a source side, or that are too slow for the whole pool."""
    source, target, out = (bench.work / name for name in ("small.en", "small.de", "selected"))
    for file in (source, target):
        lines = read_lines(data / f"pool-parallel{file.suffix}.gz")
        write_lines(file, islice(lines, 0, None, PARALLEL_ONE_IN))
    both_sides = {
        "in_domain_source": data / "in-domain.en.gz",
        "pool_source": source,
        "output_source": bench.work / "selected.en",
    }
    methods: dict[str, dict[str, Path]] = {DEFAULT_METHOD: {}, "moore-lewis": {}, "random": {}}
    methods["bilingual-moore-lewis"] = both_sides
    if embedding_model is not None:
        methods["embedding"] = {"embedding_model": embedding_model}
    table = {}
    for method, more in methods.items():
        select(data / "in-domain.de.gz", target, out, method=method, words=PARALLEL_WORDS, **more)
        model = bench.model(list(read_lines(out)), PARALLEL_WORDS)
        table[method] = [perplexity(model, data / "test.de.gz").perplexity]
    show(["a small parallel pool, words selected", f"{PARALLEL_WORDS:,}"], table)


def with_lexicon(bench: Bench, ted: Domain, lexicon: Path) -> None:
    table = {}
    for count in (700, 1400, 10_000):
        write_lines(bench.work / "first", list(read_lines(ted.in_domain))[:count])
        domain = replace(ted, in_domain=bench.work / "first")
        runs = (("moore-lewis", None), (DEFAULT_METHOD, None), (DEFAULT_METHOD, lexicon))
        table[f"{count:,}"] = [bench.measure(domain, SIZES[1], *run) for run in runs]
    show(["in-domain lines; 250,000 words", "moore-lewis", DEFAULT_METHOD, "with lexicon"], table)
    (_, small, small_helped), (_, large, large_helped) = table["700"], table["10,000"]
    bench.checks += [
        ("700 lines", small, 375),
        ("700 lines, the lexicon gains 3%", small_helped, 0.97 * small),
        ("10,000 lines, the lexicon costs at most 0.5%", large_helped, 1.005 * large),
    ]


def other_domains(bench: Bench, data: Path, methods: list[str]) -> None:
    table: dict[str, list[float]] = {method: [] for method in methods}
    for origin in OTHER_DOMAINS:
        domain = split_off(data, origin, bench.work)
        for method in methods:
            table[method].append(bench.measure(domain, OTHER_WORDS, method))
        ours = table[DEFAULT_METHOD][-1]
        bench.checks.append(
            (f"{origin}, 5% below Moore-Lewis", ours, 0.95 * table["moore-lewis"][-1])
        )
        if "dsir" in table:
            bench.checks.append(
                (f"{origin}, against DSIR", ours, min(table[form][-1] for form in DSIR_FORMS))
            )
    show([f"1,000 in-domain lines; {OTHER_WORDS:,} words", *OTHER_DOMAINS], table)


def show(header: list[str], table: dict[str, list[float]]) -> None:
    print_table(header, ([name, *row] for name, row in table.items()))
    print(flush=True)


def translation_quality(data: Path, work: Path) -> None:
    """BLEU over three tuning seeds, each system tested against Moore-Lewis with twice the words."""
    config = Path(__file__).resolve().parents[1] / "examples" / "selection.yaml"
    print_scores(
        run(config, work=work / "systems", settings=[f"data_dir={json.dumps(str(data.resolve()))}"])
    )
    print()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the TED benchmark")
    parser.add_argument("--lexicon", type=Path, help="default: build the pivot lexicon of train.*")
    parser.add_argument("--embedding-model", type=Path, help="also measure the method embedding")
    parser.add_argument("--quick", action="store_true", help="only Moore-Lewis and the default")
    parser.add_argument("--no-bleu", action="store_true", help="leave out the tuned systems")
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    data: Path = args.data
    rivals = [DEFAULT_METHOD, "moore-lewis"]
    others = []
    if not args.quick:
        needy = ("bilingual-moore-lewis", "embedding")
        others = [name for name in METHODS if name not in (*rivals, *needy)]
        if importlib.util.find_spec("data_selection"):
            rivals += DSIR_FORMS
        else:
            print("DSIR is left out; `pip install data-selection` adds it.\n")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        ted = Domain(data / "in-domain.de.gz", data / "pool.de.gz", data / "test.de.gz")
        by_size(bench, ted, data / "dev.de.gz", rivals + others)
        if not args.quick:
            small_parallel_pool(bench, data, args.embedding_model)
        lexicon = args.lexicon or bench.work / "lexicon.tsv"
        if args.lexicon is None:
            train(data / "train.en.gz", data / "train.de.gz", data / "train.align.gz", bench.work)
            pivot_lexicon([bench.work / "phrase-table.gz"], lexicon)
        with_lexicon(bench, ted, lexicon)
        other_domains(bench, data, rivals)
        if not args.no_bleu:
            translation_quality(data, bench.work)
    rows = [(*check, "met" if check[1] <= check[2] else "MISSED") for check in bench.checks]
    print_table(["target", "perplexity", "at most", ""], rows)
    return int(any(row[-1] == "MISSED" for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
