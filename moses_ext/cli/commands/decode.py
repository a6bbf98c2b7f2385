"""Translate tokenised text with a moses.ini, or run a file of decoding jobs.

It takes Moses's own flags, and is also installed as `moses-ext-decode`:

  -f, -config INI            -i, -input-file FILE       -th, -threads N|all
  -n-best-list FILE N [distinct]                        -n-best-factor N
  -dl, -distortion-limit N   -s, -stack N               -b, -beam-threshold X
  -search-algorithm 0|1      -cbp, -cube-pruning-pop-limit N
  -max-phrase-length N       -max-trans-opt-per-coverage N
  -weight-overwrite 'LM0= 0.5 ...'                      -show-weights
  -feature-overwrite 'TranslationModel0 table-limit=50'
  -t, -report-segmentation   -print-alignment-info      -print-alignment-info-in-n-best
  -du, -drop-unknown         -mu, -mark-unknown         -mp, -monotone-at-punctuation
  -mbr, -minimum-bayes-risk  -mbr-size N                -mbr-scale X
  -lmbr, -lminimum-bayes-risk                           -con, -consensus-decoding
  -xi, -xml-input exclusive|inclusive|constraint|ignore|pass-through
  -placeholder-factor N      -inputtype 0|1|2           -r, -recover-input-path
  -output-factors N...       -report-all-factors        -edc, -early-distortion-cost
  -osg, -output-search-graph FILE                       -include-segmentation-in-n-best
  -wf, -weight-file FILE     -v, -verbose 0|1|2

Its own are -imitate-moses, -search-algorithm itg, -itg-constraint, -itg-span-limit N and
-itg-pop-limit N.
"""

import argparse
import logging
from typing import TYPE_CHECKING

from moses_base.errors import InputError
from moses_base.progress import log
from moses_ext.cli import options

if TYPE_CHECKING:
    from moses_ext.decoder.backends.backend import Backend
    from moses_ext.decoder.ini.flags import Flags

NAME = "decode"
EXAMPLE = "moses-ext decode -f moses.ini -n-best-list best.txt 100 distinct < test.en > test.de"
TAKES_OTHER_FLAGS = True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--batch", metavar="JOBS.yaml", help="run the jobs of this file")
    options.add_backend(parser, follows_environment=False)
    options.add_encoding(parser)
    options.add_json(parser)


def _run_batch(args: argparse.Namespace, flags: "Flags", backend: "Backend | None") -> int:
    from dataclasses import asdict

    from moses_ext.cli.tables import print_table
    from moses_ext.decoder.decoding import threads_option
    from moses_ext.decoder.ini.ini import Ini
    from moses_ext.translating.batches.batch import decode_batch

    if others := [name for name in flags if name != "threads"]:
        raise InputError(f"-{others[0]} does not go with --batch; put it in the jobs' `flags`")
    threads = threads_option(Ini((), {}, {}).with_options(flags))
    outcomes = decode_batch(args.batch, backend=backend, threads=threads)
    if args.json:
        options.print_json({"jobs": [asdict(outcome) for outcome in outcomes]})
    else:
        rows = [(o.output, o.status, o.lines, o.bleu, o.chrf, o.seconds) for o in outcomes]
        print_table(["output", "status", "lines", "BLEU", "chrF", "seconds"], rows)
    return 1 if any(outcome.status == "failed" for outcome in outcomes) else 0


def run(args: argparse.Namespace) -> int:
    from moses_ext.decoder import decoding
    from moses_ext.decoder.backends.binary_tables import with_stand_ins
    from moses_ext.decoder.features.checking import check_features
    from moses_ext.decoder.ini.flags import apply_flags, parse_flags
    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.decoder.ini.settings import read_settings

    flags = parse_flags(args.other_flags)
    backend = options.named_backend(args)
    if args.batch:
        return _run_batch(args, flags, backend)
    if args.json:
        raise InputError("--json goes with --batch")
    if len(flags.get("config", ())) != 1:
        raise InputError("name the system with -f moses.ini, or a file of jobs with --batch")
    config = options.text_file(args, flags.pop("config")[0])
    ini = apply_flags(read_ini(config, as_moses=True), flags)
    verbose = " ".join(ini.options.get("verbose", ())) or "1"
    if not verbose.isdecimal():
        raise InputError(f"-verbose needs 0, 1 or 2, not '{verbose}'")
    log.setLevel({"0": logging.WARNING, "1": logging.INFO}.get(verbose, logging.DEBUG))
    if "show-weights" in ini.options:
        if backend is None or backend.name == "embedded":
            read_settings(ini)
            check_features(with_stand_ins(ini))
        print(decoding.show_weights(ini), end="")
        return 0
    sources = ini.options.get("input-file", ("-",))
    if len(sources) != 1:
        raise InputError("-input-file needs one file; for several, use --batch")
    decoding.decode_system(ini, options.text_file(args, sources[0]), "-", backend=backend)
    return 0
