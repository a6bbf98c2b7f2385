"""Four uses of paraphrases are tried in translating medicine leaflets.

The baseline is a given system with a further language model of the in-domain text. It is tuned for
expected BLEU. Each variant, and the baseline itself, then gets three more rounds from those
weights. That optimiser is deterministic, so a seed draws the three quarters of the tuning set
that these rounds see. The row `terms-untuned` adds the domain's terms to each tuned baseline.
"""

import argparse
import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext import api
from moses_ext.cli.tables import print_table
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.lm.paraphrased import train_paraphrased_lm
from moses_ext.paraphrase.domain_terms import add_domain_terms
from moses_ext.paraphrase.settings import DomainTermSettings
from phrase_tables.lexica.back_off import add_back_off
from phrase_tables.lexica.settings import BackOffSettings

VOCABULARY = 300_000
USES = ("terms", "terms-untuned", "references", "lm", "back-off")
SEEDS = (1, 2, 3)
TUNED_SHARE = 0.75
SEARCH = {"search-algorithm": ["1"], "cube-pruning-pop-limit": ["100"]}
TABLE, REORDERING, DOMAIN_LM = "TranslationModel0", "LexicalReordering0", "LM1"


class Trial:
    """Each file is made when a row first needs it, unless the work folder has it."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work
        self.tuning = [args.data / "tune.en.gz", args.data / "tune.de.gz"]
        self.test = args.data / "test.en.gz"
        lines = (line for text in args.in_domain for line in read_lines(args.data / text))
        self.text = self.made("in-domain", lambda out: write_lines(out, lines))

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.work / name).exists():
            make(self.work / name)
        return self.work / name

    def filter(self, table: object, output: Path) -> None:
        api.filter_table(table, [self.tuning[0], self.test], output)

    def tuned(self, ini: Ini, name: str, texts: Sequence[Path]) -> Path:
        def tune(output: Path) -> None:
            start = self.work / "start.ini"
            ini.write(start)
            options = {"optimizer": "expected-bleu", "rounds": 3, "n_best": 60}
            api.tune(start, texts[0], texts[1:], output, threads=self.args.threads, **options)

        return self.made(f"{name}.ini", tune)

    def translated(self, ini: Path, source: Path, name: str) -> Path:
        return self.made(name, lambda out: api.decode(ini, source, out, threads=self.args.threads))

    def first(self) -> Path:
        ini = read_ini(self.args.ini).with_options(SEARCH)
        for feature in (TABLE, REORDERING):
            path = ini.feature(feature).arguments["path"]
            filtered = self.made(feature, lambda out, path=path: self.filter(path, out))
            ini = ini.with_path(feature, "path", filtered)
        lm = self.made("lm.arpa", lambda out: api.train_lm(self.text, out, vocab_pad=VOCABULARY))
        return self.tuned(ini.with_lm(lm, 0.3), "first", self.tuning)

    def reworded(self, text: Path, name: str, method: str, **options: object) -> Path:
        options |= {"lexicon": self.args.german[0], "method": method, "input": "tokenized"}
        if method == "best":
            options["lm"] = self.args.lm
        return self.made(name, lambda out: api.paraphrase(text, out, **options))

    def references(self, first: Path) -> list[Path]:
        source, reference = self.tuning
        toward = {"toward": str(self.translated(first, source, "tune.out"))}
        return [
            self.reworded(reference, "ref.1", "targeted", settings=toward, line_by_line=True),
            self.reworded(reference, "ref.2", "best", line_by_line=True),
        ]

    def paraphrased_lm(self, output: Path) -> None:
        pairs = self.reworded(self.text, "pairs.tsv", "best", pairs=True, n_best=10)
        train_paraphrased_lm(self.text, pairs, output, vocab_pad=VOCABULARY)

    def larger_table(self, output: Path) -> None:
        table = read_ini(self.args.ini).feature(TABLE).arguments["path"]
        add_back_off(BackOffSettings(self.args.english, table, self.work / "whole"))
        self.filter(self.work / "whole", output)
        (self.work / "whole").unlink()

    def with_terms(self, ini: Path, name: str) -> Path:
        def add(folder: Path) -> None:
            texts = [self.text], [self.args.general]
            add_domain_terms(DomainTermSettings(self.args.german, ini, *texts, folder))

        return self.made(name, add) / "moses.ini"

    def system(self, use: str, first: Path) -> tuple[Ini, list[Path]]:
        """Return the system to tune, and the source and references to tune it on."""
        ini = read_ini(first)
        if use == "lm":
            ini = ini.with_path(DOMAIN_LM, "path", self.made("with.arpa", self.paraphrased_lm))
        elif use == "back-off":
            ini = ini.with_path(TABLE, "path", self.made("larger", self.larger_table))
        elif use == "terms":
            ini = read_ini(self.with_terms(first, use))
        return ini, self.tuning + (self.references(first) if use == "references" else [])

    def sample(self, text: Path, seed: int) -> Path:
        lines = list(read_lines(text))
        drawn = random.Random(seed).sample(lines, round(TUNED_SHARE * len(lines)))
        return self.made(f"{text.name}.{seed}", lambda out: write_lines(out, drawn))

    def outputs(self, use: str, first: Path) -> list[Path]:
        """Return the test set's translation for each seed."""
        ini, texts = self.system(use, first)
        outputs = []
        for seed in SEEDS:
            name = f"{use}.{seed}"
            if use == "terms-untuned":
                tuned = self.with_terms(self.work / f"baseline.{seed}.ini", name)
            else:
                tuned = self.tuned(ini, name, [self.sample(text, seed) for text in texts])
            outputs.append(self.translated(tuned, self.test, f"{name}.out"))
        return outputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with in-domain, tune and test text")
    parser.add_argument("work", type=Path)
    parser.add_argument("--ini", required=True, help="a system as `moses-ext train` writes it")
    parser.add_argument("--general", required=True, help="the German text of that system")
    parser.add_argument("--german", nargs="+", required=True, help="lexica; `terms` reads all")
    parser.add_argument("--lm", required=True, help="a German model for the method `best`")
    parser.add_argument("--english", required=True, help="an English lexicon from other text")
    parser.add_argument("--in-domain", nargs="+", default=["in-domain.de.gz", "more.de.gz"])
    parser.add_argument("--uses", nargs="+", default=USES, choices=USES)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    args.work = args.work.absolute()
    args.work.mkdir(parents=True, exist_ok=True)
    trial = Trial(args)
    first, uses = trial.first(), ["baseline", *args.uses]
    by_seed = zip(*(trial.outputs(use, first) for use in uses), strict=True)
    reference = [args.data / "test.de.gz"]
    scores = [api.score(reference, outputs, tokenize="none").systems for outputs in by_seed]
    rows = [
        [use, *(s.bleu for s in found), mean(s.bleu for s in found), found[0].p_value]
        for use, found in zip(uses, zip(*scores, strict=True), strict=True)
    ]
    print_table(["use", *(f"seed {seed}" for seed in SEEDS), "mean", "p, seed 1"], rows)


if __name__ == "__main__":
    main()
