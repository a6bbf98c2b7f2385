"""These temporary folders do not pile up, even when their process is killed."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from moses_base.progress import log


def temporary_root() -> Path:
    """Return the folder for temporary files. Python passes over a bad TMPDIR, so warn of that."""
    root, wanted = Path(tempfile.gettempdir()), os.environ.get("TMPDIR")
    if wanted and not (Path(wanted).is_dir() and os.access(wanted, os.W_OK)):
        log.warning("TMPDIR (%s) is not a folder that can be written to; using %s", wanted, root)
    return root


def _lock(folder: Path, stack: ExitStack) -> None:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    stack.callback(os.close, handle)
    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give a new folder in TMPDIR, locked while in use. Remove those that dead processes left."""
    # Machines that share a TMPDIR do not see each other's locks on folders.
    prefix = f"moses-ext-{os.getuid()}-{crc32(os.uname().nodename.encode()):08x}-"
    for old in temporary_root().glob(f"{prefix}*"):
        with suppress(OSError), ExitStack() as stack:
            _lock(old, stack)
            shutil.rmtree(old)
    folder = Path(tempfile.mkdtemp(prefix="moses-ext-new-"))
    with ExitStack() as stack:
        # It gets the name that others look for only once it is locked.
        with suppress(OSError):
            _lock(folder, stack)
            folder = folder.rename(folder.with_name(prefix + os.urandom(6).hex()))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder
