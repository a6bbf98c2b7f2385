"""An index is a KenLM binary beside an ARPA file, which either decoder loads in its place.

A stamp beside it says which version of the ARPA file it was made from, and holds its checksum. An
index that does not agree with its stamp is ignored.
"""

import json
from functools import lru_cache
from pathlib import Path

from isal import isal_zlib

from moses_base.job_files import note_own
from moses_base.progress import log
from moses_base.streams import CHUNK_BYTES
from moses_base.writer import write_text
from moses_ext.decoder.ini.ini import Ini

STAMP_VERSION = 1

_SMALLEST_INDEXED_BYTES = 1 << 20  # A smaller model loads at once as it is.


def _index_and_stamp(model: Path) -> tuple[Path, Path]:
    return Path(f"{model}.index"), Path(f"{model}.stamp.index")


def _version(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=64)
def _checksum(file: Path, version: tuple[int, int]) -> int:
    """Return the CRC-32 of a file. `version` is only there to renew the cached value."""
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(CHUNK_BYTES):
            checksum = isal_zlib.crc32(chunk, checksum)
    return checksum


def _stamp_text(model: Path, index: Path) -> str:
    checksum = _checksum(index, _version(index))
    return json.dumps({"version": STAMP_VERSION, "model": _version(model), "crc32": checksum})


def _usable_index(model: Path) -> Path | None:
    index, stamp = _index_and_stamp(model)
    try:
        return index if stamp.read_bytes() == _stamp_text(model, index).encode() else None
    except OSError:
        return None


def _models(ini: Ini) -> dict[str, Path]:
    kinds = ("KENLM", "OpSequenceModel")
    return {
        f.name: Path(f.paths["path"]) for f in ini.features if f.kind in kinds and "path" in f.paths
    }


def index_lms(ini: Ini, inside: Path | None = None) -> list[Path]:
    """Index the system's large ARPA models, or those `inside` a folder. Returns the indexes."""
    from moses_ext.lm.binarize import binarize_lm
    from moses_ext.lm.loading import is_binary

    indexes = []
    for model in _models(ini).values():
        is_wanted = inside is None or model.resolve().is_relative_to(inside.resolve())
        if not is_wanted or is_binary(model) or model.stat().st_size < _SMALLEST_INDEXED_BYTES:
            continue
        index, stamp = _index_and_stamp(model)
        if _usable_index(model) is None:
            log.info("Indexing %s", model)
            note_own(index)
            binarize_lm(model, index)
            write_text(stamp, _stamp_text(model, index))
        indexes.append(index)
    return indexes


def with_indexed_lms(ini: Ini) -> Ini:
    """Return the system with each model that has a usable index replaced by that."""
    for name, model in _models(ini).items():
        if index := _usable_index(model):
            ini = ini.with_arguments(name, {"path": str(index)})
    return ini
