"""Packing a system into one folder that can be copied anywhere."""

import os
import re
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_ext.decoder.ini.ini import read_ini


def export_system(ini: PathArg, output_dir: PathArg, *, extras: Sequence[Path] = ()) -> Path:
    """Copy the ini and every model into a new folder, with relative paths. Returns the new ini.

    Moses runs it from inside the folder, and our decoder from anywhere. `extras` go along.
    """
    system = read_ini(ini)
    final = Path(os.path.realpath(output_dir))
    if final.exists() and (not final.is_dir() or any(final.iterdir())):
        raise InputError("exists already; name a new or empty folder", output_dir)
    folder = final.with_name(f".{final.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        for feature in (feature for feature in system.features if "path" in feature.arguments):
            path = feature.text_file() or Path(feature.arguments["path"])
            if not (files := feature.files()):
                raise InputError(
                    f"{feature.name} names {path}, which does not exist", ini, feature.line
                )
            stem = re.sub(r"[^\w.-]", "_", f"{feature.name}.{path.name}")
            for file in files:
                # What follows the named path is a binarised model's ending, or a folder's content.
                copy = folder / (stem + str(file)[len(str(path)) :])
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            system = system.with_arguments(feature.name, {"path": str(folder / stem)})
        system.write(folder / "moses.ini", movable=folder)
        for extra in extras:
            shutil.copyfile(extra, folder / extra.name)
        folder.replace(final)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return Path(output_dir, "moses.ini")
