"""This module packs a system into one folder that can be copied anywhere."""

from dataclasses import replace
from pathlib import Path

from moses_base.errors import InputError, suggest
from moses_base.folders import check_output_folder, output_folder
from moses_base.progress import log
from moses_base.scratch import scratch_folder
from moses_base.settings import public_function
from moses_ext.decoder.backends.recoding import Recoder
from moses_ext.decoder.ini.ini import Ini
from moses_ext.systems.building.settings import ExportSettings
from moses_ext.systems.packing import check_packable, pack_system
from moses_ext.systems.system import INI, open_system
from moses_ext.work_folder import read_results
from phrase_tables.binary.formats import COMPACT_PHRASES, COMPACT_REORDERING
from phrase_tables.tools.compact import compact_table


def _with_compact_tables(ini: Ini, scratch: Path) -> Ini:
    """Return the system with compact tables, which are written into `scratch`."""
    for number, feature in enumerate(ini.features):
        text = feature.text_file()
        # A compact reordering table is looked up by the pairs of the phrase tables.
        is_by_pairs = "fe" in feature.arguments.get("type", "").split("-")
        is_by_plain_pairs = is_by_pairs and not feature.has_factors
        if text is None or not (feature.is_phrase_table or is_by_plain_pairs):
            continue
        if feature.is_phrase_table:
            feature, form = replace(feature, kind="PhraseDictionaryCompact"), COMPACT_PHRASES
        else:
            form = COMPACT_REORDERING
        stem = scratch / str(number) / "table"
        compact_table(text, f"{stem}{form.ending}")
        ini = ini.with_replaced(feature.with_path("path", str(stem)))
    return ini


def _ini_in(work: Path, name: str | None) -> Path:
    """Return the ini of a work folder's system, by default of the best one on the tuning set."""
    systems = {system["name"]: system for system in read_results(work)["systems"]}
    if name is None:
        bleu = {
            name: max((run["bleu"] for run in system["tuning"]), default=0)
            for name, system in systems.items()
        }
        name = max(reversed(bleu), key=bleu.__getitem__)
        log.info("Exporting %s", name)
    if name not in systems:
        raise InputError(f"has no system '{name}'; {suggest(name, systems)}", work)
    return Path(work, systems[name]["files"][INI])


def run_export(settings: ExportSettings) -> Path:
    """Copy a system and every model into a new folder, with relative paths. Returns the new ini.

    Moses runs it from inside the folder, and our decoder from anywhere.
    """
    source = settings.source
    if Path(source).is_dir() and not Path(source, INI).exists():
        source = _ini_in(Path(source), settings.system)
    elif settings.system:
        raise InputError("--system goes with a work folder", source)
    system = open_system(source)
    check_output_folder(settings.output_dir, "export")
    check_packable(system, settings.trust)
    with scratch_folder() as scratch, output_folder(settings.output_dir, "export", INI) as folder:
        ini = Recoder(scratch).apply(system.ini)
        if settings.compact:
            ini = _with_compact_tables(ini, scratch)
        pack_system(replace(system, ini=ini), folder)
    return Path(settings.output_dir, INI)


export_system = public_function("export_system", ExportSettings, run_export)
