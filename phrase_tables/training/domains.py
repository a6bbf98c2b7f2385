"""This module reads the file that says which parts of a corpus belong to which domain."""

from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines

MAX_DOMAINS = 100
_LONGEST_NUMBER = 18


class Domains(NamedTuple):
    """Part i of the corpus ends with line ends[i], and belongs to names[indexes[i]]."""

    names: list[str]
    ends: list[int]
    indexes: list[int]


def read_domains(path: PathArg, pairs: int) -> Domains:
    """Read lines such as `50000 news`, as Moses's training does, for a corpus of `pairs` lines."""
    domains = Domains([], [], [])
    for number, line in enumerate(read_lines(path, "fields"), 1):
        if not line:
            continue
        end, _, name = line.partition(" ")
        is_number = end.isascii() and end.isdecimal() and len(end) <= _LONGEST_NUMBER
        if not is_number or not name or " " in name:
            message = "expected the last line of a part and its domain, such as `50000 news`"
            raise InputError(message, path, number)
        if int(end) <= max(domains.ends[-1:], default=0):
            raise InputError("the line numbers must rise, from 1 on; sort the file", path, number)
        if name not in domains.names:
            domains.names.append(name)
        if len(domains.names) > MAX_DOMAINS:
            raise InputError(f"has more than {MAX_DOMAINS} domains; join some", path, number)
        domains.ends.append(int(end))
        domains.indexes.append(domains.names.index(name))
    last = max(domains.ends, default=0)
    if last != pairs:
        raise InputError(f"ends at line {last:,}, but the corpus has {pairs:,} lines", path)
    return domains
