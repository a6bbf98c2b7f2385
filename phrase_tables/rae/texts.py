"""An RAE learns from tokenised texts. Each is read like a pool, and several times."""

import os
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from moses_base.errors import PathArg
from moses_base.reader import Skipped, read_blocks
from moses_base.streams import rereadable


def _identity(path: PathArg) -> str:
    return os.path.realpath(path)


@dataclass(frozen=True)
class Texts:
    """These files can be read again. One that was named twice counts once."""

    copies: dict[str, PathArg]
    skip_bad_encoding: bool

    def copy_of(self, path: PathArg) -> PathArg:
        """Return the readable form of one of the named files."""
        return self.copies[_identity(path)]

    def only(self, path: PathArg) -> "Texts":
        """Return one of the named files alone."""
        return Texts({_identity(path): self.copy_of(path)}, self.skip_bad_encoding)

    def blocks(self) -> Iterator[bytes]:
        """Yield whole lines, about a megabyte at a time."""
        for path in self.copies.values():
            skipped = Skipped(self.skip_bad_encoding)
            for block in read_blocks(path, "tokens", skipped=skipped):
                yield block.data
            skipped.report(path)

    def lines(self) -> Iterator[str]:
        """Yield the lines that are not empty."""
        for block in self.blocks():
            yield from filter(None, block.decode().split("\n"))

    def sample(self, size: int, max_length: int, seed: int) -> list[list[str]]:
        """Return sentences of 2 to `max_length` words, drawn uniformly (Vitter's algorithm R)."""
        chance = random.Random(seed)
        sample: list[str] = []
        fitting = (line for line in self.lines() if 0 < line.count(" ") < max_length)
        for seen, line in enumerate(fitting, 1):
            if seen <= size:
                sample.append(line)
            elif (slot := int(chance.random() * seen)) < size:
                sample[slot] = line
        return [line.split(" ") for line in sample]


@contextmanager
def open_texts(paths: Sequence[PathArg], *, skip_bad_encoding: bool = False) -> Iterator[Texts]:
    """Open the texts. Standard input and pipes are copied to temporary files."""
    distinct = {_identity(path): path for path in paths}
    with ExitStack() as stack:
        copies = {key: stack.enter_context(rereadable(path)) for key, path in distinct.items()}
        yield Texts(copies, skip_bad_encoding)
