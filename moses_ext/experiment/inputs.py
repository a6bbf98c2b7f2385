"""The checksums of the user's files. A file is read again only if its size or date changed."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError
from moses_base.writer import write_text

_CACHE = ".checksums.json"
_CACHE_VERSION = 1
# A file may change again within its date's resolution, so a fresh one is not remembered.
_SETTLED_SECONDS = 2
# Text for each byte of a file, roughly.
_EXPANSION = {".gz": 2.8, ".bz2": 3.6, ".xz": 3.8, ".pdf": 0.15}


@dataclass(frozen=True)
class Input:
    """A file that a run reads."""

    path: str
    sha256: str
    bytes: int

    @property
    def text_megabytes(self) -> float:
        """An estimate of its unpacked size."""
        return self.bytes * _EXPANSION.get(Path(self.path).suffix.lower(), 1) / 1e6


def checksum(path: Path) -> str:
    """The SHA-256 of a file as it is stored."""
    try:
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "no such file"
            raise InputError(f"{problem}; check the path", path)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path", path) from None


class Inputs:
    """Every file that was added, with checksums remembered in the work folder."""

    def __init__(self, work: Path) -> None:
        self._cache_path = work / _CACHE
        self._known: dict[str, str] = {}
        self._kept: dict[str, str] = {}
        self.files: dict[Path, Input] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            cache = json.loads(self._cache_path.read_bytes())
            self._known = dict(cache["files"]) if cache["version"] == _CACHE_VERSION else {}

    def add(self, path: Path) -> Input:
        """Record a file, which must exist."""
        if path not in self.files:
            try:
                status = path.stat()
            except OSError:
                raise InputError("no such file; check the path", path) from None
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {path}"
            settled = time.time() - status.st_ctime > _SETTLED_SECONDS
            self.files[path] = Input(
                str(path), self._known.get(stamp) or checksum(path), status.st_size
            )
            if settled:
                self._kept[stamp] = self.files[path].sha256
        return self.files[path]

    def remember(self) -> None:
        """Save the checksums for the next run."""
        write_text(self._cache_path, json.dumps({"version": _CACHE_VERSION, "files": self._kept}))
