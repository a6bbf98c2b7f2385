"""These functions tell a file's format from its content or, where that cannot tell, its name."""

import re
from collections.abc import Mapping
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.streams import head_of, open_bytes
from moses_ext.corpus.formats import READERS
from moses_ext.corpus.formats.reader import CorpusReader
from moses_ext.corpus.paths import last_ending
from moses_ext.formats.po import PO_START

_FOREIGN = {"doc", "docx", "odt", "ods", "xls", "xlsx", "epub", "html", "htm", "rtf", "mo"}
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?([\w.-]+)[\s>/]",
    re.DOTALL | re.IGNORECASE,
)
_JSON_START = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_TAR_HEADER_BYTES = 512
_TAR_MARK = slice(257, 262)


def _binary_format(path: PathArg) -> str | None:
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if file.read(4) == b"PK\x03\x04":
                return "archive"
    with open_bytes(path) as stream:
        start = stream.read(_TAR_HEADER_BYTES)
    if start[_TAR_MARK] == b"ustar" and b"\0" in start:
        return "archive"
    return "pdf" if start.startswith(b"%PDF-") else None


def _markup_format(root: str, head: str, readers: Mapping[str, CorpusReader]) -> str | None:
    if root in ("doc", "url") and "<talkid>" in head and "<seg" not in head:
        return "iwslt-train"
    if root == "doc" and "<seg" in head.lower():
        return "sgml"
    return next((name for name, reader in readers.items() if root in reader.roots), None)


def detect(path: PathArg, readers: Mapping[str, CorpusReader]) -> str:
    """Return the name of the reader for a file that can be read more than once."""
    ending = last_ending(path)
    by_ending = next((name for name, reader in readers.items() if ending in reader.endings), None)
    # Only a plugin knows what its files hold, and a PDF that cannot be opened is skipped later.
    if by_ending and (by_ending not in READERS.built_in or ending == "pdf"):
        return by_ending
    if ending in _FOREIGN:
        raise InputError(f".{ending} files are not read; save it as text, CSV or PDF", path)
    if binary := _binary_format(path):
        return binary
    head = head_of(path)
    root = found[1].lower() if (found := _ROOT.match(head)) else ""
    if known := _markup_format(root, head, readers) or by_ending:
        return known
    if root and (ending == "xml" or head.lstrip().startswith("<?xml")):
        raise InputError(
            f"is XML with the root <{root}>, not TMX, XLIFF or a test set of WMT or IWSLT; "
            "to read it as it is, give the format `text`",
            path,
        )
    if ending == "xml" and head.strip():
        return "wmt-xml"  # It has no root to be seen, and the XML parser will say why.
    if PO_START.match(head):
        return "po"
    return "jsonl" if _JSON_START.match(head) else "text"
