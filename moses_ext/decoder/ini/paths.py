"""These functions find the models that a moses.ini names, and write paths that Moses can read."""

import glob
import os
import re
from itertools import islice
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.progress import log

# A table's `path` may leave out these endings.
TABLE_ENDINGS = ("", ".gz", ".minphr", ".minlexr", ".binphr.idx", ".binlexr.idx")
# Moses cuts its lines at white space and at '#', and knows no quoting.
UNWRITABLE = re.compile(r"[\s#]")

_MOST_LINKS = 1000
_MOST_FILES = 10_000


def _with_slash_of(original: PathArg, path: str) -> str:
    """Keep a slash at the end of a path, because Mmsapt appends the names of its files to it."""
    return os.path.join(path, "") if os.fspath(original).endswith("/") else path  # noqa: PTH118


def absolute(path: PathArg) -> str:
    """Return a path as features hold it. '..' leads where the system would go, through links."""
    full = Path(path).absolute()
    plain = full.parent.resolve() / full.name if ".." in full.parts else full
    return _with_slash_of(path, str(plain))


def files_under(path: Path) -> list[Path]:
    """Return the file itself, or all files inside the folder."""
    inside = list(islice(path.rglob("*"), _MOST_FILES + 1))
    if len(inside) > _MOST_FILES:
        raise InputError(
            f"holds more than {_MOST_FILES:,} files, so it is no model; check it", path
        )
    return sorted(file for file in (path, *inside) if file.is_file())


def files_starting(prefix: str) -> list[Path]:
    """Return the files whose paths start with `prefix`."""
    matches = sorted(glob.glob(glob.escape(prefix) + "*"))  # noqa: PTH207
    return [file for match in matches for file in files_under(Path(match))]


def _existing(path: str) -> str | None:
    named = (path + ending for ending in TABLE_ENDINGS)
    return next(filter(os.path.exists, named), None)


def locate(path: str, folder: Path, beside: bool) -> str:
    """Return the absolute form of a model's path.

    As in Moses, a relative path starts from the current folder. It starts from `folder` instead if
    nothing is there, or if `beside` is set.
    """
    from_folder = _with_slash_of(path, str(folder / path))
    here = None if beside else _existing(path)
    if here is None:
        is_prefix_here = not beside and path.endswith(".") and bool(files_starting(path))
        return absolute(path if is_prefix_here else from_folder)
    rival = _existing(from_folder)
    if rival is not None and not Path(here).samefile(rival):
        log.warning(
            "%s is read from the current folder, as in Moses, although %s exists too", here, rival
        )
    return absolute(path)


def relative_for_moses(path: PathArg, folder: Path) -> str:
    """Return a path that Moses finds when it runs in `folder`, through a new link if need be."""
    target = Path(path)
    # Where the path is only the start of some files' names, the link leads to their folder.
    anchor, rest = (target, "") if target.exists() else (target.parent, target.name)
    relative = os.path.relpath(anchor.resolve(), folder.resolve())
    if UNWRITABLE.search(relative):
        relative = _link_to(anchor, relative, folder)
    if UNWRITABLE.search(rest):
        raise InputError("Moses cannot read a name with spaces or '#'; rename it", target)
    return _with_slash_of(path, str(Path(relative, rest)))


def _link_to(target: Path, relative: str, folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(_MOST_LINKS):
        link = folder / f"link{number}.{UNWRITABLE.sub('_', target.name)}"
        if not os.path.lexists(link):
            link.symlink_to(relative)
        if link.resolve() == target.resolve():
            return link.name
    raise InputError("Moses cannot read a path with spaces or '#'; rename it", target)
