"""Each vector model of `lexicon rae` builds a lexicon from one text, and a thesaurus judges it."""

import argparse
import logging
import tempfile
from pathlib import Path

from moses_base.progress import log
from moses_ext.cli.tables import print_table
from phrase_tables.lexica.evaluation import measure
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS, read_thesaurus
from phrase_tables.rae.lexicon import rae_lexicon
from phrase_tables.rae.settings import CodeBookSettings, Recipe, SearchSettings, TrainingSettings

MIN_COUNT = 5
TRAINING = TrainingSettings(sentences=2000)
SEARCH = {"max_phrases": 20_000, "max_sources": 5000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="tokenised German text")
    parser.add_argument("--neural-lm", help="a model of that text, from `lm train-neural`")
    parser.add_argument("--rows", nargs="+", help="default: all")
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    thesaurus, table = read_thesaurus(DEBIAN_THESAURUS), []

    def trained(**own: object) -> dict:
        return {"code_book": CodeBookSettings(min_count=MIN_COUNT, **own), "training": TRAINING}

    with tempfile.TemporaryDirectory() as folder:
        model, output = Path(folder, "model"), Path(folder, "lexicon")
        rows = {
            "skip-gram": (Recipe(save_model=model, **trained()), "none"),
            "untied": (Recipe(model=model), "untied"),
            "deep": (Recipe(model=model), "deep"),
            "word2phrase": (Recipe(**trained(phrase_units=True)), "none"),
            "ranking": (Recipe(**trained(vector_model="ranking")), "none"),
        }
        if args.neural_lm:
            rows["neural LM"] = Recipe(vectors=args.neural_lm, training=TRAINING), "none"
        for name, (recipe, layer) in rows.items():
            if args.rows is not None and name not in args.rows:
                continue
            search = SearchSettings(upper_layer=layer, **SEARCH)
            rae_lexicon([args.text], output, recipe=recipe, search=search)
            found = measure(read_lexicon(output), thesaurus)
            table.append([name, found.headwords, 100 * found.precision_at_1])
    print_table(["model", "headwords", "precision at 1"], table)


if __name__ == "__main__":
    main()
