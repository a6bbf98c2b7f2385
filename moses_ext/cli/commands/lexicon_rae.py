"""Build a lexicon from monolingual text, with a recursive autoencoder.

Trains word vectors and the autoencoder on all the texts given, and lists each frequent word's and
phrase's nearest neighbours. The filters default to those of Koch 2015.
"""

import argparse

from moses_ext.cli import lexicon_options, options, rae_options
from phrase_tables.rae.settings import SearchSettings

NAME = "lexicon rae"
EXAMPLE = "moses-ext lexicon rae --text pool.de --save-model rae.npz -o lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--text", required=True, nargs="+", action="extend", metavar="T", help="tokenised text"
    )
    lexicon_options.add_filters(parser, probability=0.015, levenshtein=0.7, coverage=0.3)
    parser.add_argument(
        "--max-distance",
        type=options.bounded(float, 0, 1),
        metavar="X",
        help="the greatest share of the summed distances to the neighbours; default: 0.1",
    )
    parser.add_argument(
        "--top", type=options.bounded(int, 1), metavar="N", help="entries a source; default: all"
    )
    parser.add_argument("--save-model", metavar="FILE", help="rewritten at each checkpoint")
    parser.add_argument(
        "--trees",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="bracketed or CoNLL-U parses, instead of greedy trees",
    )
    parser.add_argument("--spacy", metavar="MODEL", help="or a parser, such as de_core_news_sm")
    rae_options.add_recipe(parser)
    rae_options.add_settings(parser, "search", SearchSettings)
    options.add_output(parser, "LEXICON.tsv")
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.rae.lexicon import rae_lexicon

    trees = [options.text_file(args, path) for path in args.trees]
    rae_lexicon(
        [options.text_file(args, path) for path in args.text],
        args.output,
        recipe=rae_options.recipe_from(
            args, save_model=args.save_model, trees=trees, spacy=args.spacy
        ),
        search=rae_options.settings_from(args, SearchSettings),
        max_distance=args.max_distance,
        top=args.top,
        seed=args.seed,
        threads=args.threads,
        **lexicon_options.filters_from(args),
    )
