"""These functions index a system's text models, so that it starts at once.

Whatever writes a model also writes its index, beside it. A command that only reads a system leaves
its folder alone, and uses the user's cache.
"""

import fcntl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from moses_base.errors import InputError, MosesExtError
from moses_base.progress import log
from moses_base.streams import COMPRESSED_ENDINGS
from moses_ext.decoder.backends.binary_tables import binary_features
from moses_ext.decoder.backends.lm_index import find_lm_index, index_lm, language_models
from moses_ext.decoder.features.checking import check_features
from moses_ext.decoder.features.kinds import FEATURE_KINDS
from moses_ext.decoder.index_cache import index_folder, is_large, make_room
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.table_image import TableFile, find_index, index_table
from moses_ext.lm.loading import is_binary

_INDEX_PER_PACKED_BYTE = 5


def text_tables(ini: Ini) -> list[TableFile]:
    """Return the system's text tables. Raise if the embedded decoder cannot run the system."""
    ini = ini.without(binary_features(ini))
    readers = ((FEATURE_KINDS[feature.kind].table, feature) for feature in check_features(ini))
    return list(filter(None, (read(feature, ini) for read, feature in readers if read)))


def large_arpa_files(ini: Ini) -> list[Path]:
    """Return the system's language models that are worth an index."""
    return [lm for lm in language_models(ini).values() if is_large(lm) and not is_binary(lm)]


def _large_tables(ini: Ini) -> list[TableFile]:
    try:
        return [table for table in text_tables(ini) if is_large(table.path)]
    except InputError:  # Only Moses runs this system.
        return []


@contextmanager
def _one_at_a_time(model: Path) -> Iterator[None]:
    """Let steps that run side by side wait for one index, and not each build it."""
    with model.open("rb") as file:
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def index_own_models(
    ini: Ini,
    folder: Path,
    threads: int,
    *,
    tables: bool = True,
    originals: Mapping[Path, Path] | None = None,
) -> None:
    """Index the large models inside a folder of ours. Moses has no use for those of `tables`.

    A model that is a copy of one of the `originals` gets a copy of its index.
    """

    def is_own(model: Path) -> bool:
        return model.resolve().is_relative_to(folder.resolve())

    originals = originals or {}
    for model in filter(is_own, large_arpa_files(ini)):
        with _one_at_a_time(model):
            index_lm(model, original=originals.get(model))
    for table in _large_tables(ini) if tables else ():
        if is_own(table.path):
            with _one_at_a_time(table.path):
                index_table(table, threads, original=originals.get(table.path))


def cache_indexes(ini: Ini, threads: int) -> None:
    """Index into the user's cache the large models that have no index, if it has room for all."""
    if ini.encoding is not None:
        return
    # Without an index the decoder reads the text, and then reports whatever is wrong with that.
    with suppress(OSError, MosesExtError):
        tables = [table for table in _large_tables(ini) if find_index(table) is None]
        models = [model for model in large_arpa_files(ini) if find_lm_index(model) is None]
        files = [*(table.path for table in tables), *models]
        if not (files and make_room(sum(map(_index_bytes, files)))):
            return
        log.info("Indexing the system's models in %s, for a quick start next time", index_folder())
        for table in tables:
            index_table(table, threads, in_cache=True)
        for model in models:
            index_lm(model, in_cache=True)


def _index_bytes(model: Path) -> int:
    """Return about the most that a model's index takes."""
    is_packed = model.suffix in COMPRESSED_ENDINGS
    return model.stat().st_size * (_INDEX_PER_PACKED_BYTE if is_packed else 1)
