"""Putting systems together, tuning them, and translating with them."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from moses_base.errors import InputError
from moses_base.reader import read_lines
from moses_base.streams import TextFile
from moses_base.writer import write_lines
from moses_ext.decoder.backends.backend import Backend, open_decoder
from moses_ext.decoder.decoding import PRINTING_OPTIONS, blame_input
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, read_ini, standard_ini
from moses_ext.decoder.models import index_system
from moses_ext.experiment.actions import Job

_OUR_REORDERING = "wbe-msd-bidirectional-fe"


def _write(job: Job, ini: Ini) -> None:
    ini.write(job / "moses.ini", movable=job.folder.parent)


def trained(job: Job, phrase_table: Path, reordering_table: Path, lm: Path, index: bool) -> None:
    """The base system from our own models. An index saves each later step reading the tables."""
    ini = standard_ini(phrase_table, [lm], reordering_table)
    if index:
        index_system(ini, job.threads)
    _write(job, ini)


def existing(job: Job, ini: Path, arguments: list[dict[str, str]]) -> None:
    """The lab's system, with its paths as they were found where the run was started."""
    system = read_ini(ini)
    features = zip(system.features, arguments, strict=True)
    found = tuple(replace(feature, arguments=given) for feature, given in features)
    _write(job, replace(system, features=found))


def check(job: Job, base: Path, texts: list[tuple[str, Path]]) -> list[dict[str, Any]]:
    """Warn of text that does not fit the lab's system."""
    from moses_ext.systems.check import check_texts

    labelled = [TextFile(path, label=f"corpora.{name}") for name, path in texts]
    checks = zip(texts, check_texts(read_ini(base), labelled), strict=True)
    return [asdict(found) | {"text": name} for (name, _), found in checks]


def _with_lm(job: Job, ini: Ini, lm: Path, lm_use: str, dev: Path | None) -> Ini:
    from moses_ext.lm.mix import mix_lms
    from moses_ext.systems.adapt import with_shared_weight, word_lms

    if lm_use == "feature":
        return with_shared_weight(ini, lm, dev)
    old = word_lms(ini)
    if lm_use == "mix" and dev:
        models = [*(Path(feature.arguments["path"]) for feature in old), lm]
        mix_lms(models, dev, lm := job / "mixed.arpa", threads=job.threads)
    weight = sum(ini.weights[feature.name][0] for feature in old) or 0.5
    return ini.without([feature.name for feature in old]).with_lm(lm, weight)


def _with_tables(
    job: Job,
    ini: Ini,
    table: str,
    table_weight: float | None,
    phrase_table: Path,
    reordering_table: Path,
) -> Ini:
    from phrase_tables.tools.combine import combine_tables

    first = next(feature for feature in ini.features if feature.is_phrase_table)
    weights, old = ini.weights[first.name], first.text_file()
    if table_weight is None:
        ini = ini.with_table(phrase_table, weights if len(weights) == 4 else [0.2] * 4)
    elif old is None or len(weights) != 4:
        raise InputError(f"`table: {table}` needs a text table with 4 scores; use `table: second`")
    else:
        shares = [1 - table_weight, table_weight]
        combine_tables([old, phrase_table], job / phrase_table.name, weights=shares)
        ini = ini.with_arguments(first.name, {"path": str(job / phrase_table.name)})
    for feature in ini.features:
        old = feature.text_file()
        if old and feature.arguments.get("type", "").startswith(_OUR_REORDERING):
            # The new pairs need reordering scores too.
            combine_tables([old, reordering_table], job / reordering_table.name, method="fill-up")
            return ini.with_arguments(feature.name, {"path": str(job / reordering_table.name)})
    return ini


def adapted(
    job: Job,
    base: Path,
    flags: list[str],
    lm: Path | None = None,
    lm_use: str = "feature",
    dev: Path | None = None,
    itg: dict[str, Any] | None = None,
    **tables: Any,
) -> None:
    """The base system with a system's own models and flags."""
    ini = read_ini(base)
    if lm:
        ini = _with_lm(job, ini, lm, lm_use, dev)
    if tables:
        ini = _with_tables(job, ini, **tables)
    ini = apply_flags(ini, parse_flags(flags))
    if itg:
        from moses_ext.systems.itg import as_itg

        ini = as_itg(ini, **itg)
    _write(job, ini)


def tune(
    job: Job, ini: Path, source: Path, references: list[Path], backend: list[str], **options: Any
) -> dict[str, Any]:
    """Tune with one seed."""
    from moses_ext.systems.tune import tune as tune_system

    output, chosen = job / "moses.ini", Backend.choose(*backend)
    tuned = tune_system(
        ini, source, references, output, backend=chosen, threads=job.threads, **options
    )
    _write(job, read_ini(ini).with_weights(tuned.weights))
    return asdict(tuned)


def translate(
    job: Job, ini: Path, source: Path, backend: list[str], shard: list[int] | None
) -> None:
    """Translate a test set, or the piece of it that `shard` names: its number, and their count."""
    lines = list(read_lines(source, "fields"))
    number, count = shard or (0, 1)
    first, end = (len(lines) * edge // count for edge in (number, number + 1))
    system = read_ini(ini).with_options(dict.fromkeys(PRINTING_OPTIONS))
    chosen = Backend.choose(*backend)
    with (
        open_decoder(system, lines[first:end], backend=chosen, threads=job.threads) as decoder,
        blame_input(source, first),
    ):
        write_lines(job / "translation", decoder.translate())
