"""Measure a language model's perplexity on tokenised text.

Unknown words and each line's end count as tokens, as in KenLM's `query`. Perplexities compare
only between models that were trained with the same --vocab-pad.
"""

import argparse
import dataclasses

from moses_ext.cli import options

NAME = "lm perplexity"
EXAMPLE = "moses-ext lm perplexity corpus.arpa test.de --json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an ARPA file or a KenLM binary")
    parser.add_argument("text", metavar="TEXT", help="the text to score")
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.query import perplexity

    result = perplexity(args.model, options.text_file(args, args.text), threads=args.threads)
    if args.json:
        options.print_json(dataclasses.asdict(result))
    else:
        print(
            f"perplexity {result.perplexity:.3f} on {result.tokens:,} tokens, "
            f"{result.oov_rate:.2%} of them unknown"
        )
