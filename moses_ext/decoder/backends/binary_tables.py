"""The embedded decoder reads text tables, so binary ones are looked up for its input first.

A conversion of the whole table is not possible, because compact and probing tables do not store
their source phrases.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError
from moses_base.reader import Block
from moses_base.writer import open_output
from moses_ext.decoder.ini.ini import Feature, Ini
from moses_ext.decoder.inputs import source_phrases
from phrase_tables.binary import formats
from phrase_tables.binary.formats import Located, Reading, locate_binary
from phrase_tables.binary.reading import LONGEST_PHRASE, BinaryTable
from phrase_tables.table import text_blocks

_REORDERING = "LexicalReordering"
_FORMATS = {
    "PhraseDictionaryCompact": [formats.COMPACT_PHRASES],
    "PhraseDictionaryOnDisk": [formats.ON_DISK],
    "PhraseDictionaryBinary": [formats.TREE_PHRASES],
    "ProbingPT": [formats.PROBING],
    _REORDERING: [formats.COMPACT_REORDERING, formats.TREE_REORDERING],
}
# These arguments only say how a binary table is loaded or found.
_LOADING_ARGUMENTS = ("cache-size", "load", "property-index")
# These options decide which phrases an input line has.
_OPTIONS_OF_INPUT = (
    *("inputtype", "input-factors", "factor-delimiter", "placeholder-factor"),
    *("xml-input", "xml-brackets", "max-phrase-length"),
)
_DEFAULT_TABLE_LIMIT = 20
_LARGEST_NUMBER = 10**9
_MEMORY_BYTES = 1 << 27
_BYTES_PER_PHRASE = 150  # Python needs about this much for an entry of a dictionary.


class _Source(NamedTuple):
    """A source is a binary table, and the way in which a feature reads it."""

    located: Located
    reading: Reading
    encoding: str | None


def _whole_number(text: str, default: int) -> int:
    """Return the number in a text. The decoder's own checks report one that is wrong."""
    return int(text) if text.isdecimal() and len(text) < len(str(_LARGEST_NUMBER)) else default


def _source_of(feature: Feature, ini: Ini) -> _Source | None:
    """Return the binary table that the feature reads, if it reads one."""
    if feature.kind not in _FORMATS or feature.text_file():
        return None
    if feature.kind == _REORDERING and "path" not in feature.arguments:
        # For Moses2, a probing table can hold the reordering scores too.
        probing = next((other for other in ini.features if other.kind == "ProbingPT"), None)
        source = _source_of(probing, ini) if probing else None
        return source and source._replace(reading=source.reading._replace(reordering=True))
    path = feature.arguments.get("path", "")
    located = locate_binary(path, _FORMATS[feature.kind])
    if located is None and feature.kind != _REORDERING:
        noun = _FORMATS[feature.kind][0].noun
        message = f"{feature.kind} is {noun}, and there is none at '{path}'"
        raise InputError(f"{message}; check the path and the kind", ini.path, feature.line)
    limit = _whole_number(feature.arguments.get("table-limit", ""), _DEFAULT_TABLE_LIMIT)
    reading = Reading(len(feature.factors("output-factor")), limit)
    return located and _Source(located, reading, ini.encoding)


def _as_text(feature: Feature, path: Path) -> Feature:
    kept = {key: value for key, value in feature.arguments.items() if key not in _LOADING_ARGUMENTS}
    kind = _REORDERING if feature.kind == _REORDERING else "PhraseDictionaryMemory"
    return replace(feature, kind=kind, arguments=kept | {"path": str(path)})


def with_stand_ins(ini: Ini) -> Ini:
    """Return the system with any file in place of each binary table, for checks that read none."""
    for feature in ini.features:
        if source := _source_of(feature, ini):
            file = source.located.name + source.located.format.witness
            ini = ini.with_replaced(_as_text(feature, Path(file)))
    return ini


def binary_features(ini: Ini) -> list[str]:
    """Return the names of the features that read binary tables."""
    return [feature.name for feature in ini.features if _source_of(feature, ini)]


def _projected(phrase: str, factors: Sequence[str], wanted: Sequence[str]) -> str:
    if factors == wanted:
        return phrase
    words = (dict(zip(factors, word.split("|"), strict=False)) for word in phrase.split(" "))
    return " ".join("|".join(word.get(factor, "") for factor in wanted) for word in words)


def _pairs(ini: Ini, reordering: Feature, sources: Collection[str]) -> Iterator[str]:
    """Yield the text tables' pairs for some sources, in the factors of a reordering table."""
    wanted = reordering.factors("input-factor"), reordering.factors("output-factor")
    for table in (feature for feature in ini.features if feature.is_phrase_table):
        own = table.factors("input-factor"), table.factors("output-factor")
        file = table.text_file()
        if not all(set(one) <= set(other) for one, other in zip(wanted, own, strict=True)):
            message = f"the compact table {reordering.name} has factors that {table.name} lacks"
            raise InputError(f"{message}; use its text form, or the moses backend", ini.path)
        for block in text_blocks(file) if file else ():
            for line in block.data.decode().split("\n"):
                source, _, rest = line.partition(" ||| ")
                if own[0] != wanted[0]:
                    source = _projected(source, own[0], wanted[0])
                if source in sources:
                    target = _projected(rest.partition("|||")[0].strip(), own[1], wanted[1])
                    yield f"{source} ||| {target}"


class _Memory:
    """A memory keeps the lines of the phrases that were looked up, for the inputs that follow.

    A few frequent words have most of the entries that any one sentence needs.
    """

    def __init__(self) -> None:
        self._lines: dict[str, bytes] = {}
        self._bytes = 0

    def lines(
        self, phrases: set[str], look_up: Callable[[set[str]], Iterable[Block]]
    ) -> Iterator[bytes]:
        """Return the lines of some phrases. Only the new ones are looked up."""
        if self._bytes > _MEMORY_BYTES:
            self._lines, self._bytes = {}, 0
        new = {phrase for phrase in phrases if phrase not in self._lines}
        found: dict[bytes, list[bytes]] = {}
        for block in look_up(new):
            for line in block.data.splitlines(keepends=True):
                found.setdefault(line.partition(b" |||")[0], []).append(line)
        for phrase in new:
            self._lines[phrase] = b"".join(found.get(phrase.encode(), ()))
            self._bytes += len(self._lines[phrase]) + _BYTES_PER_PHRASE
        return (self._lines[phrase] for phrase in sorted(phrases))


class TableLookup:
    """A lookup keeps the binary tables open, and writes their entries as text into `folder`.

    If it `remembers`, it is quicker when it is asked for one sentence after another.
    """

    def __init__(self, folder: Path, threads: int, *, remembers: bool) -> None:
        self._folder, self._threads, self._remembers = folder, threads, remembers
        self._opened: dict[_Source, BinaryTable] = {}
        self._memories: defaultdict[str, _Memory] = defaultdict(_Memory)
        self._numbers = count()
        self._lines: list[str] = []
        self._written: dict[str, Path] = {}  # The text tables for those lines, by their request.

    def apply(self, ini: Ini, lines: Sequence[str]) -> Ini:
        """Return the system on text tables that have all entries which the lines can use."""
        if list(lines) != self._lines:
            for file in self._written.values():
                file.unlink()
            self._lines, self._written = list(lines), {}
        converted = ini
        # A compact reordering table is asked for the pairs that the phrase tables have given.
        for feature in sorted(ini.features, key=lambda feature: feature.kind == _REORDERING):
            if (source := _source_of(feature, ini)) is None:
                continue
            request = _request(feature, source, ini)
            if request not in self._written:
                self._written[request] = self._write(request, feature, source, converted)
            converted = converted.with_replaced(_as_text(feature, self._written[request]))
        return converted

    def _write(self, request: str, feature: Feature, source: _Source, ini: Ini) -> Path:
        if source not in self._opened:
            self._opened[source] = BinaryTable(*source)
        table = self._opened[source]
        has_targets = "f" not in feature.arguments.get("type", "").split("-")

        def look_up(phrases: set[str]) -> Iterator[Block]:
            keys = _pairs(ini, feature, phrases) if table.needs_pairs and has_targets else phrases
            return table.look_up(keys, self._threads)

        stated = " ".join(ini.options.get("max-phrase-length", ()))
        longest = min(table.longest_phrase, _whole_number(stated, LONGEST_PHRASE))
        phrases = source_phrases(self._lines, ini, feature, longest)
        path = self._folder / f"{next(self._numbers)}.{Path(source.located.name).name}.txt"
        with open_output(path) as file:
            file.write(b"\n")  # A table without any line would get a warning.
            if self._remembers:
                file.writelines(self._memories[request].lines(phrases, look_up))
            else:
                file.writelines(block.data for block in look_up(phrases))
        return path


def _request(feature: Feature, source: _Source, ini: Ini) -> str:
    """Return a text that is equal for features which get the same entries for the same input."""
    tables = [other.arguments for other in ini.features if other.is_phrase_table]
    options = [ini.options.get(name) for name in _OPTIONS_OF_INPUT]
    return repr((source, feature.arguments, source.located.format.needs_pairs and tables, options))
