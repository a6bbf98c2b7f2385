"""What several test files need."""

import bz2
import gzip
import lzma
from pathlib import Path


def write(path, lines):
    """Write lines to a clean file and return its path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def read(path):
    """The lines of a plain or gzipped file, read without our own reader."""
    data = Path(path).read_bytes()
    return (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode().split("\n")[:-1]


# Ways to save a text that must not change any result. Each maps the clean text to bytes.
SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-final-newline": lambda text: text.removesuffix("\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "joined-boms": lambda text: ("\ufeff" + text.replace("\n", "\n\ufeff", 1)).encode(),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}
