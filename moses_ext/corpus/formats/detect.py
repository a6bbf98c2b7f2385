"""Telling a file's format from its content and, where that cannot tell, from its name."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_base.streams import open_bytes
from moses_ext.corpus.formats import evaluation, json_lines, memories, po, tables
from moses_ext.corpus.formats.markup import head_of
from moses_ext.corpus.formats.unit import UNSTATED, Request, Unit
from moses_ext.corpus.paths import endings
from moses_ext.corpus.source import Format

_ROOTS: dict[str, Format] = {
    "tmx": "tmx",
    "xliff": "xliff",
    "dataset": "wmt-xml",
    "pdf2xml": "pdf",
    **dict.fromkeys(("mteval", "srcset", "refset", "tstset"), "sgml"),
}
_ENDINGS: dict[str, Format] = {
    "tsv": "tsv",
    "csv": "csv",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "jsonl",
    "po": "po",
    "pot": "po",
    "tmx": "tmx",
    "xlf": "xliff",
    "xliff": "xliff",
    "sgm": "sgml",
    "sgml": "sgml",
    "pdf": "pdf",
}
_FOREIGN = {"doc", "docx", "odt", "ods", "xls", "xlsx", "epub", "html", "htm", "rtf", "mo"}
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?([\w.-]+)[\s>/]",
    re.DOTALL | re.IGNORECASE,
)
_PO_START = re.compile(r'(?:\s|#[^\r\n]*)*+msg(?:id|ctxt)\s+"')
_TAR_MARK = slice(257, 262)


def _read_text(path: PathArg, request: Request) -> Iterator[Unit]:
    return ({UNSTATED: line} for line in read_lines(path, skipped=request.skipped))


# PDFs and archives are not read unit by unit; see moses_ext.corpus.reading.
READERS: dict[Format, Callable[[PathArg, Request], Iterator[Unit]]] = {
    "text": _read_text,
    "tsv": tables.read_tsv,
    "csv": tables.read_csv,
    "jsonl": json_lines.read_json_lines,
    "tmx": memories.read_tmx,
    "xliff": memories.read_xliff,
    "po": po.read_po,
    "sgml": evaluation.read_sgml,
    "wmt-xml": evaluation.read_wmt_xml,
    "iwslt-train": evaluation.read_iwslt_training,
}


def _binary_format(path: PathArg) -> Format | None:
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if file.read(4) == b"PK\x03\x04":
                return "archive"
    with open_bytes(path) as stream:
        start = stream.read(512)
    if start[_TAR_MARK] == b"ustar" and b"\0" in start:
        return "archive"
    return "pdf" if start.startswith(b"%PDF-") else None


def detect(path: PathArg) -> Format:
    """The format of a file that can be read more than once."""
    ending = "".join(endings(path)[-1:]).lower()
    if ending in _FOREIGN:
        raise InputError(f".{ending} files are not read; save it as text, CSV or PDF", path)
    if binary := "pdf" if ending == "pdf" else _binary_format(path):
        return binary
    head = head_of(path)
    root = found[1].lower() if (found := _ROOT.match(head)) else ""
    if root in _ROOTS:
        return _ROOTS[root]
    if root in ("doc", "url") and "<talkid>" in head and "<seg" not in head:
        return "iwslt-train"
    if root == "doc" and "<seg" in head.lower():
        return "sgml"
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    if (ending == "xml" and root) or (root and head.lstrip().startswith("<?xml")):
        raise InputError(
            f"is XML with the root <{root}>, not TMX, XLIFF or a test set of WMT or IWSLT; "
            "to read it as it is, give the format `text`",
            path,
        )
    if ending == "xml" and head.strip():
        return "wmt-xml"  # It has no root to be seen, and the XML parser will say why.
    if _PO_START.match(head):
        return "po"
    return "jsonl" if re.match(r'\s*\{\s*"[^"]*"\s*:', head) else "text"
