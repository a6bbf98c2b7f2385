"""This module writes KenLM's binary files, which Moses and our decoder load at once."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError, blame
from moses_base.scratch import scratch_folder
from moses_base.settings import public_function
from moses_base.threads import interruptible
from moses_base.writer import atomic_path, is_plain_file, open_output
from moses_ext.lm import _native
from moses_ext.lm.loading import arpa_counts, is_binary, loadable
from moses_ext.lm.settings import BinarizeSettings


@dataclass(frozen=True)
class BinaryLm:
    """This describes the file that `binarize_lm` wrote."""

    structure: str
    ngrams: list[int]  # How many of each order, from 1.
    bytes: int


def run_binarizing(settings: BinarizeSettings) -> BinaryLm:
    """Write an ARPA model as a binary file, the same that KenLM's `build_binary` writes."""
    with loadable(settings.model) as arpa, scratch_folder() as scratch:
        if is_binary(arpa):
            raise InputError("is a KenLM binary already; give its ARPA file", settings.model)

        def write(path: Path) -> int:
            files = os.fsencode(arpa), os.fsencode(path), os.fsencode(scratch / "sorting")
            is_trie = settings.structure == "trie"
            layout = is_trie, settings.quantize or 0, settings.compress_pointers
            with blame(settings.model):
                interruptible(lambda: _native.write_binary(*files, *layout))
            return path.stat().st_size

        if is_plain_file(settings.output):
            with atomic_path(settings.output) as temporary:
                size = write(temporary)
        else:  # KenLM seeks in the file that it writes.
            size = write(scratch / "binary")
            with (scratch / "binary").open("rb") as binary, open_output(settings.output) as copy:
                shutil.copyfileobj(binary, copy)
        return BinaryLm(settings.structure, arpa_counts(arpa), size)


binarize_lm = public_function("binarize_lm", BinarizeSettings, run_binarizing)
