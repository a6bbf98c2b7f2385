"""What `corpus convert` and `corpus clean` share: naming a source, and writing it."""

import argparse
import os
import re
from typing import TYPE_CHECKING, Any

from moses_base.errors import InputError
from moses_base.sizes import parse_size
from moses_ext.cli import options

if TYPE_CHECKING:
    from moses_ext.corpus.convert import Converted

_FORMATS = "text, tsv, csv, jsonl, tmx, xliff, po, sgml, wmt-xml, iwslt-train, pdf or archive"


def _languages(text: str) -> list[str]:
    codes = [code.strip() for code in text.split(",")]
    valid = {code for code in codes if re.fullmatch(r"[A-Za-z]{2,}([-_]\w+)*", code)}
    if not len(valid) == len(codes) <= 2:
        raise argparse.ArgumentTypeError(f"needs one language or two, such as en,de, not '{text}'")
    return codes


def _by_language(text: str) -> dict[str, str]:
    pairs = [part.strip().partition("=")[::2] for part in text.split(",")]
    if not all(map(all, pairs)):
        raise argparse.ArgumentTypeError(f"needs a form such as en=1,de=2, not '{text}'")
    return dict(pairs)


def size(text: str) -> int:
    """An argparse type for bytes, such as 500M."""
    try:
        return parse_size(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_source(parser: argparse.ArgumentParser) -> None:
    """The inputs, how to read them, and the output."""
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="IN",
        help="files, globs or folders of PDFs; or one URL, opus:NAME or sacrebleu:NAME",
    )
    options.add_output(
        parser,
        what="the file to write, with a tab inside each pair; with --lang en,de, "
        "OUT.en and OUT.de, unless OUT is `-` or ends in .tsv",
    )
    parser.add_argument(
        "--lang",
        type=_languages,
        action="extend",
        default=[],
        metavar="CODES",
        help="de for one language, en,de for pairs; default: what the files state",
    )
    parser.add_argument("--format", metavar="NAME", help=f"{_FORMATS}; default: detected")
    parser.add_argument(
        "--columns", type=_by_language, metavar="MAP", help="of a table: en=1,de=3 or en=Source"
    )
    parser.add_argument(
        "--fields", type=_by_language, metavar="MAP", help="of JSON Lines: en=src,de=tgt.text"
    )
    parser.add_argument("--sha256", metavar="SUM", help="the checksum of the file at a URL")
    parser.add_argument(
        "--skip-bad-lines", action="store_true", help="pass over undecodable lines, and count them"
    )
    options.add_encoding(parser)
    options.add_threads(parser)
    options.add_json(parser)


def _origin(inputs: list[str]) -> dict[str, Any]:
    for name in inputs:
        kind, _, rest = name.partition(":")
        if kind in ("opus", "sacrebleu", "http", "https") and rest and not os.path.lexists(name):
            if len(inputs) > 1:
                raise InputError("is fetched, and so must be the only input", name)
            return {"url": name} if kind.startswith("http") else {kind: rest}
    return {"path": inputs}


def write_source(
    args: argparse.Namespace, clean: dict[str, Any] | None = None, removed: str | None = None
) -> "Converted":
    """Convert the source that the command line names."""
    from pydantic import ValidationError

    from moses_base.reader import Skipped
    from moses_ext.corpus.convert import convert, convert_to_table
    from moses_ext.corpus.source import Source

    columns = args.columns and {k: int(v) if v.isdecimal() else v for k, v in args.columns.items()}
    settings = {key: getattr(args, key) for key in ("format", "encoding", "fields", "sha256")}
    try:
        source = Source(**_origin(args.inputs), **settings, columns=columns, clean=clean)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{key}: " for key in fault["loc"][:1])
        raise InputError(place + fault["msg"].removeprefix("Value error, ")) from None
    # A pool may hold a line of a megabyte; a test set must not lose one unnoticed.
    skipped = Skipped(args.skip_bad_lines) if args.skip_bad_lines or clean else None
    shared: dict[str, Any] = {"removed": removed, "skipped": skipped, "threads": args.threads}
    stem, packing = re.split(r"(?=\.(?:gz|bz2|xz)$|$)", args.output)[:2]
    if len(args.lang) < 2 or stem == "-" or stem.endswith(".tsv") or stem.startswith("/dev/"):
        result = convert_to_table(source, args.output, languages=args.lang, **shared)
    else:
        outputs = {lang: f"{stem}.{lang}{packing}" for lang in args.lang}
        result = convert(source, outputs, raw=True, **shared)
    if skipped:
        skipped.report(", ".join(args.inputs[:3]))
    return result


def check_json(args: argparse.Namespace) -> None:
    """Standard output cannot take both the text and the counts."""
    if args.json and args.output == "-":
        raise InputError("--json needs standard output for itself; name a file with -o")
