"""The paths of models in a moses.ini: finding them, and writing them so that Moses can."""

import os
import re
from pathlib import Path

from moses_base.errors import InputError, PathArg

# A table's `path` may leave out these endings.
TABLE_ENDINGS = ("", ".gz", ".minphr", ".minlexr", ".binphr.idx", ".binlexr.idx")
# Moses cuts its lines at white space and at '#', and knows no quoting.
UNWRITABLE = re.compile(r"[\s#]")

_MOST_LINKS = 1000


def absolute(path: PathArg) -> str:
    """A path as features hold it. '..' leads where the system would follow it, through links."""
    full = Path(path).absolute()
    return str(full.parent.resolve() / full.name if ".." in full.parts else full)


def locate(path: str, folder: Path, beside: bool) -> str:
    """From the current folder as in Moses, if it is there and not `beside`; else from `folder`."""
    here = not beside and any(os.path.exists(path + end) for end in TABLE_ENDINGS)  # noqa: PTH110
    return absolute(path if here else folder / path)


def relative_for_moses(target: Path, folder: Path) -> str:
    """A path that Moses finds when run from `folder`; through a new link there if need be."""
    relative = os.path.relpath(target.resolve(), folder.resolve())
    if not UNWRITABLE.search(relative):
        return relative
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(_MOST_LINKS):
        link = folder / f"link{number}.{UNWRITABLE.sub('_', target.name)}"
        if not os.path.lexists(link):
            link.symlink_to(relative)
        if link.resolve() == target.resolve():
            return link.name
    raise InputError("Moses cannot read a path with spaces or '#'; rename it", target)
