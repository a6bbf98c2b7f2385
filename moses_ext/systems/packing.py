"""Packing copies a system with all its models into one folder, which can be moved anywhere."""

import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from moses_base.errors import InputError, blame
from moses_base.progress import log
from moses_base.scratch import scratch_folder
from moses_base.threads import thread_count
from moses_base.writer import write_text
from moses_ext.decoder.backends.indexing import index_own_models
from moses_ext.decoder.backends.repacking import Repacker
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.paths import files_under
from moses_ext.systems.model_check import require_models
from moses_ext.systems.readme import README, readme_of
from moses_ext.systems.system import INI, System
from moses_ext.text.preparation import PREPARATION, RECASER, Preparation, Side, truecaser_name

# The folder's other files start with these.
_OWN_NAMES = (".", INI, README, PREPARATION, RECASER, "truecase-model.", "adaptation.json")


class _Packer:
    """A packer gives each model a place in the folder. It copies them when all are known."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.copies: dict[Path, Path] = {}  # The original of each copy.
        self._places: dict[tuple[str, tuple[Path, ...]], str] = {}

    def _is_free(self, stem: str) -> bool:
        """Return whether no file's name starts with the stem, and the stem with no file's name."""
        taken = [*_OWN_NAMES, *(copy.relative_to(self._folder).parts[0] for copy in self.copies)]
        return not any(name.startswith(stem) or stem.startswith(name) for name in taken)

    def place(self, label: str, path: str, files: Sequence[Path] | None = None) -> str:
        """Return the new path of a model. The paths of its files all start with `path`."""
        files = files_under(Path(path)) if files is None else files
        if not files:
            raise InputError(f"{label} names {path}, which does not exist")
        if (path, tuple(files)) in self._places:
            return self._places[path, tuple(files)]
        name = Path(path).name
        wanted = (name, f"{label}.{name}", f"{label}.{len(self._places)}.{name}")
        *preferred, last = (re.sub(r"[^\w.-]", "_", stem) for stem in wanted)
        stem = next(filter(self._is_free, preferred), last)
        place = str(self._folder / stem) + ("/" if path.endswith("/") else "")
        # What follows the named path is a binarised model's ending, or a folder's content.
        self.copies |= {Path(place + str(file)[len(path) :]): file for file in files}
        self._places[path, tuple(files)] = place
        return place

    def place_models(self, ini: Ini) -> Ini:
        """Return the system with the new path of every file that it names."""
        for feature in ini.features:
            for key, path in feature.paths.items():
                text = feature.text_file() if key == "path" else None
                with blame(ini.path or INI, feature.line):
                    place = self.place(feature.name, str(text or path), feature.files_of(key))
                ini = ini.with_path(feature.name, key, place)
        with blame(ini.path or INI):
            return ini.with_option_paths(lambda path: self.place("weight-file", path))

    def place_preparation(self, preparation: Preparation) -> Preparation:
        """Return the preparation with the new path of each of its models."""

        def place(model: Path | None, name: str) -> Path | None:
            if model is None:
                return None
            if not model.is_file():
                raise InputError("is gone, and raw text needs it; run the system again", model)
            self.copies[self._folder / name] = model
            return self._folder / name

        def side(given: Side) -> Side:
            model = place(given.truecase_model, truecaser_name(given.language))
            return replace(given, truecase_model=model)

        recaser = place(preparation.recaser, RECASER)
        return Preparation(side(preparation.source), side(preparation.target), recaser)

    def place_system(self, system: System) -> System:
        """Return the system as it will stand in the folder."""
        placed = replace(system, ini=self.place_models(system.ini))
        for name, model in system.own_models().items():
            placed = replace(placed, **{name: Path(self.place(name, str(model)))})  # type: ignore[arg-type]
        if editing := system.editing:
            editing = editing.with_paths(lambda path: self.place("drafts", str(path)))
            ini = self.place_models(editing.ini) if editing.ini else None
            placed = replace(placed, editing=replace(editing, ini=ini))
        if system.reranker:
            reranker = system.reranker.with_paths(partial(self.place, "reranker"))
            placed = replace(placed, reranker=reranker)
        if system.preparation:
            placed = replace(placed, preparation=self.place_preparation(system.preparation))
        return placed

    def copy(self) -> None:
        """Copy the files of all models."""
        for copy, original in self.copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)


def check_packable(system: System, trust: bool) -> None:
    """Refuse a system that lacks a model or, unless the user trusts it, names any other file."""
    packer = _Packer(Path())
    packer.place_system(system)
    if not trust:
        require_models(system, packer.copies.values())


def pack_system(system: System, folder: Path) -> None:
    """Fill an empty folder with a system that `check_packable` has passed, and a README.

    Text models get a form that Moses reads, and an index for our decoder.
    """
    packer = _Packer(folder)
    with scratch_folder() as scratch:
        ini = Repacker(scratch).apply(system.ini)
        packed = packer.place_system(replace(system, ini=ini))
        packer.copy()
        try:
            index_own_models(packed.ini, folder, thread_count(None), originals=packer.copies)
        except InputError as error:
            log.warning("our decoder cannot read this model, so it gets no index: %s", error)
    packed.write(folder / INI, movable=folder)
    if packed.preparation:
        packed.preparation.write(folder)
        for command in packed.preparation.commands():
            log.warning("the system needs `%s`, which is not copied with it", shlex.join(command))
    write_text(folder / README, readme_of(packed))
