"""A checksum tells whether a file still has the content that it had."""

import hashlib
from pathlib import Path

from moses_base.errors import InputError


def checksum(path: Path) -> str:
    """Return the SHA-256 of a file as it is stored."""
    try:
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "no such file"
            raise InputError(f"{problem}; check the path", path)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path", path) from None
