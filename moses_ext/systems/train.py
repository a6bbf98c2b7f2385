"""Training a whole system: its tables, and the moses.ini that joins them with language models."""

import os
from collections.abc import Sequence
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_ext.decoder.ini.ini import standard_ini
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE, train


def train_system(
    source: PathArg,
    target: PathArg,
    language_models: Sequence[PathArg],
    output_dir: PathArg,
    *,
    alignment: PathArg | None = None,
    max_phrase_length: int = 7,
    fast_align: PathArg | None = None,
    memory: int | None = None,
    threads: int | None = None,
) -> Path:
    """Train on tokenised pairs, aligning them unless `alignment` is given. Returns the ini."""
    if os.fspath(output_dir) == "-":
        raise InputError("train writes several files; name a folder")
    for model in language_models:
        if not Path(model).is_file():
            raise InputError("no such file; make the model with `moses-ext lm train`", model)
    folder = Path(output_dir)
    ini = standard_ini(folder / PHRASE_TABLE, language_models, folder / REORDERING_TABLE)
    train(
        source,
        target,
        alignment,
        folder,
        max_phrase_length=max_phrase_length,
        threads=threads,
        memory=memory,
        fast_align=fast_align,
    )
    ini.write(folder / "moses.ini")
    return folder / "moses.ini"
