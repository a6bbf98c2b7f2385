"""A translation system has all that paraphrasing needs: tables to pivot through, and a model.

What is built from them is kept in the user's cache under their checksums, so a system's folder is
never written to, and a changed system gets a new lexicon.
"""

from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

from moses_base.cache import cache_folder
from moses_base.checksums import checksum
from moses_base.errors import InputError, PathArg, display_name
from moses_base.job_files import note_own
from moses_base.progress import log
from moses_ext.languages.codes import primary_language
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.loading import is_binary
from moses_ext.systems.building.language_models import word_lms
from moses_ext.systems.system import INI, System, open_system, systems_in
from phrase_tables.lexica.builders import LexiconInputs
from phrase_tables.lexica.pivot import SMOOTHED_BUILDER

_TEXT_TABLE = "PhraseDictionaryMemory"


def _models(system: System) -> list[Path]:
    return [Path(lm.arguments["path"]) for lm in word_lms(system.ini) if lm.kind == "KENLM"]


def _size(model: Path) -> int:
    """Return about how large a model is as a binary file, which takes half the room of text."""
    size = model.stat().st_size
    return size if is_binary(model) else size // 2


def translates_into(system: System, lang: str) -> bool:
    """Return whether the system has a language model, and names no other language for it."""
    own = system.preparation.target.language if system.preparation else lang
    return bool(_models(system)) and primary_language(own) == primary_language(lang)


def richest_system(place: PathArg, lang: str) -> System:
    """Return the system that a user names, or the one of a work folder that has seen most text."""
    several = [] if Path(place, INI).exists() else systems_in(Path(place))
    systems = [
        each for each in map(open_system, several or [Path(place)]) if translates_into(each, lang)
    ]
    if not systems:
        message = f"has no system into '{lang}' with a KenLM model; check --lang, or give --lm"
        raise InputError(message, place)
    return max(systems, key=lambda each: sum(map(_size, _models(each))))


def _kept(name: str, sources: Sequence[Path], build: Callable[[Path], object]) -> Path:
    key = sha256(" ".join(map(checksum, sources)).encode()).hexdigest()[:16]
    path = cache_folder() / "paraphrase" / f"{key}.{name}"
    if not path.exists():
        log.info("building %s from %s, once", path, " and ".join(map(display_name, sources)))
        note_own(path)
        build(path)
    return path


def lm_of(system: System) -> Path:
    """Return the system's largest model of words, as a binary file."""
    model = max(_models(system), key=_size)
    if is_binary(model):
        return model
    return _kept("lm.bin", [model], lambda output: binarize_lm(model, output))


def lexicon_of_system(system: System, threads: int | None = None) -> Path:
    """Return the smoothed pivot lexicon of the system's first table."""
    tables = [step.feature for step in system.ini.steps() if step.feature.kind == _TEXT_TABLE]
    advice = "give --lexicon, which `moses-ext lexicon pivot` builds from a text table with counts"
    if not tables:
        raise InputError(f"has no text table to pivot through; {advice}", system.ini.path)
    table, builder = Path(tables[0].arguments["path"]), SMOOTHED_BUILDER
    inputs = LexiconInputs(tables=[table], settings=builder.settings(), threads=threads)
    try:
        return _kept(f"{builder.revision}.tsv", [table], lambda out: builder.build(inputs, out))
    except InputError as error:
        if error.path not in (None, table):
            raise
        cause = error.message.partition(";")[0]
        raise InputError(f"gives no lexicon ({cause}); {advice}", table, error.line) from None
