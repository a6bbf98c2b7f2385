"""Zip and tar archives with a plain file for each language, as OPUS and Europarl come."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from moses_base.errors import InputError, PathArg, display_name
from moses_base.streams import TextFile
from moses_ext.corpus.paths import language_in_name
from moses_ext.text.language import best_match
from moses_ext.text.normalise import normalise

MAX_EXPANSION = 200  # Text packs to a tenth at best.
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
_UNSUPPORTED = (RuntimeError, ValueError)  # A password, or an unknown way of packing.


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as content:
                    yield entry.filename, entry.file_size, content
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield member.name, member.size, file


def unpack(path: PathArg, languages: Sequence[str], folder: Path) -> dict[str, TextFile]:
    """Copy each language's member into `folder`, under a name of our own."""
    found: dict[str, TextFile] = {}
    try:
        for name, size, content in _members(Path(path)):
            tag = "" if Path(name).name.startswith(".") else language_in_name(name)
            language = best_match(tag, languages) if languages else tag
            if not tag or not language:
                continue
            if language in found:
                raise InputError(f"has several files for {language}; unpack it and name one", path)
            if size > max(1 << 24, MAX_EXPANSION * Path(path).stat().st_size):
                raise InputError(f"would grow over {MAX_EXPANSION} times; unpack it yourself", path)
            copy = folder / str(len(found))
            with copy.open("wb") as file:
                shutil.copyfileobj(content, file)
            label = f"{display_name(path)}: {normalise(name)}"
            found[language] = TextFile(copy, getattr(path, "encoding", None), label)
    except (*_DAMAGED, *_UNSUPPORTED) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot be unpacked ({cause}); get the file again", path) from None
    for language in languages or found or ["LANGUAGE"]:
        if language not in found:
            raise InputError(f"has no file named like *.{language}; unpack it and name one", path)
    return {language: found[language] for language in languages or found}
