"""Enlarge a text with paraphrases from a lexicon.

Writes the text and then its paraphrases, each distinct line once.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "paraphrase"
EXAMPLE = "moses-ext paraphrase --lexicon lexicon.tsv --method random in-domain.de -o enlarged.de"

_OPTIONS_OF = {"random": ("rate", "rounds"), "decode": ("lm", "n_best", "weights")}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="IN", help="tokenised text")
    parser.add_argument("--lexicon", required=True, metavar="LEXICON.tsv")
    parser.add_argument(
        "--method", choices=list(_OPTIONS_OF), default="random", help="default: random"
    )
    parser.add_argument(
        "--rate",
        type=options.bounded(float, 0, 1),
        metavar="P",
        help="random: the chance of a replacement wherever one is possible; default: 0.2",
    )
    parser.add_argument(
        "--rounds",
        type=options.bounded(int, 1, 10_000),
        metavar="N",
        help="random: tries for each line; default: 10",
    )
    parser.add_argument("--lm", help="decode: default is a 4-gram model of IN")
    parser.add_argument(
        "--n-best",
        type=options.bounded(int, 1, 10_000),
        metavar="N",
        help="decode: wordings for each line; default: 20",
    )
    parser.add_argument(
        "--weights", metavar="TUNED.ini", help="decode: a tuned copy of `lexicon system`'s ini"
    )
    parser.add_argument("--detector", help="from `moses-ext detector`; drops what it rejects")
    options.add_output(parser)
    options.add_backend(parser)
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    given = {"detector": args.detector}
    for method, names in _OPTIONS_OF.items():
        for name in (name for name in names if getattr(args, name) is not None):
            if method == args.method:
                given[name] = getattr(args, name)
            else:
                log.warning(
                    "--%s has no effect without --method %s", name.replace("_", "-"), method
                )
    files = options.text_file(args, args.lexicon), options.text_file(args, args.text), args.output
    if args.method == "random":
        from moses_ext.paraphrase.methods.replacement import paraphrase_randomly

        paraphrase_randomly(*files, seed=args.seed, **given)
        return

    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.paraphrase.methods.decoding import paraphrase_by_decoding

    if args.weights is not None:
        given["weights"] = read_ini(args.weights).weights
    backend = options.backend_from(args)
    paraphrase_by_decoding(*files, backend=backend, threads=args.threads, **given)
