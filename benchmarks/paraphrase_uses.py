"""Three uses of paraphrases are tried in translating medicine leaflets.

The baseline is a given system with a further language model of the in-domain text. It is tuned for
expected BLEU, and then each variant and the baseline itself get two more rounds from those weights.
"""

import argparse
import logging
from pathlib import Path

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext import api
from moses_ext.cli.tables import print_table
from moses_ext.decoder.ini.ini import Ini, read_ini
from phrase_tables.lexica.back_off import add_back_off
from phrase_tables.lexica.settings import BackOffSettings

VOCABULARY = 300_000
SEARCH = {"search-algorithm": ["1"], "cube-pruning-pop-limit": ["100"]}
TABLE, REORDERING, DOMAIN_LM = "TranslationModel0", "LexicalReordering0", "LM1"


class Trial:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work
        self.tune_source, self.reference = args.data / "tune.en.gz", args.data / "tune.de.gz"
        self.inputs = [self.tune_source, args.data / "test.en.gz"]

    def filtered(self, table: object, name: str) -> dict[str, str]:
        if not (self.work / name).exists():
            api.filter_table(table, self.inputs, self.work / name)
        return {"path": str(self.work / name)}

    def lm(self, text: Path, name: str) -> Path:
        api.train_lm(text, self.work / name, order=4, vocab_pad=VOCABULARY)
        return self.work / name

    def tuned(self, ini: Ini, name: str, rounds: int, *more_references: Path) -> Path:
        start, tuned = self.work / f"{name}.start.ini", self.work / f"{name}.ini"
        if not tuned.exists():
            ini.write(start)
            references = [self.reference, *more_references]
            options = {"optimizer": "expected-bleu", "rounds": rounds, "n_best": 60}
            api.tune(start, self.tune_source, references, tuned, **options)
        return tuned

    def translated(self, ini: Path, source: Path, name: str) -> Path:
        if not (self.work / name).exists():
            api.decode(ini, source, self.work / name)
        return self.work / name

    def baseline(self) -> Path:
        ini = read_ini(self.args.ini).with_options(SEARCH)
        for feature in (TABLE, REORDERING):
            path = ini.feature(feature).arguments["path"]
            ini = ini.with_arguments(feature, self.filtered(path, feature))
        in_domain = self.lm(self.args.data / "in-domain.de.gz", "in-domain.arpa")
        return self.tuned(ini.with_lm(in_domain, 0.3), "first", rounds=3)

    def reworded(self, text: Path, name: str, method: str, **options: object) -> Path:
        if method == "best":
            options["lm"] = self.args.lm
        output, lexicon = self.work / name, self.args.german
        api.paraphrase(text, output, lexicon=lexicon, method=method, input="tokenized", **options)
        return output

    def references(self, first: Path) -> list[Path]:
        toward = {"toward": str(self.translated(first, self.tune_source, "tune.out"))}
        return [
            self.reworded(self.reference, "ref.1", "targeted", settings=toward, line_by_line=True),
            self.reworded(self.reference, "ref.2", "best", line_by_line=True),
        ]

    def mixed_lm(self) -> dict[str, str]:
        """The mixture's weight for the paraphrases is the fraction that their counts get."""
        text = self.args.data / "in-domain.de.gz"
        pairs = self.reworded(text, "pairs.tsv", "best", pairs=True, n_best=10)
        rows = list(read_lines(pairs))[1:]
        write_lines(self.work / "paraphrases", (row.split("\t")[2] for row in rows))
        models = [self.work / "in-domain.arpa", self.lm(self.work / "paraphrases", "other.arpa")]
        weights = api.mix_lms(models, self.reference, self.work / "mixed.arpa")
        print(f"weight of the paraphrases: {weights[1]:.2f}")
        return {"path": str(self.work / "mixed.arpa")}

    def larger_table(self) -> dict[str, str]:
        table = read_ini(self.args.ini).feature(TABLE).arguments["path"]
        add_back_off(BackOffSettings(self.args.english, table, self.work / "whole"))
        return self.filtered(self.work / "whole", "larger")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with in-domain, tune and test text")
    parser.add_argument("work", type=Path)
    parser.add_argument("--ini", required=True, help="a system as `moses-ext train` writes it")
    parser.add_argument("--german", required=True, help="a German lexicon")
    parser.add_argument("--lm", required=True, help="a German model for the method `best`")
    parser.add_argument("--english", required=True, help="an English lexicon from other text")
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    args.work = args.work.absolute()
    args.work.mkdir(parents=True, exist_ok=True)
    trial = Trial(args)
    first = trial.baseline()
    ini = read_ini(first)
    systems = {
        "baseline": trial.tuned(ini, "baseline", 2),
        "references": trial.tuned(ini, "references", 2, *trial.references(first)),
        "lm": trial.tuned(ini.with_arguments(DOMAIN_LM, trial.mixed_lm()), "lm", 2),
        "back-off": trial.tuned(ini.with_arguments(TABLE, trial.larger_table()), "back-off", 2),
    }
    outputs = [trial.translated(ini, trial.inputs[1], name) for name, ini in systems.items()]
    scores = api.score([args.data / "test.de.gz"], outputs, tokenize="none").systems
    rows = [[name, s.bleu, s.p_value] for name, s in zip(systems, scores, strict=True)]
    print_table(["use", "BLEU", "p"], rows)


if __name__ == "__main__":
    main()
