"""This module reads a source as rows of text, with one cell for each language."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, display_name
from moses_base.job_files import note_input
from moses_base.part_settings import read_record
from moses_base.progress import log
from moses_base.reader import Skipped, require_equal_lengths, squeeze, warn_of_blank_end
from moses_base.scratch import scratch_folder
from moses_base.streams import TextFile, rereadable
from moses_ext.corpus.formats import READERS
from moses_ext.corpus.formats.detect import detect
from moses_ext.corpus.formats.parallel import TSV
from moses_ext.corpus.formats.plain import TEXT
from moses_ext.corpus.formats.reader import CorpusReader
from moses_ext.corpus.paths import language_in_name
from moses_ext.corpus.source import PDF_PAIRS, Source
from moses_ext.formats.sides import picked
from moses_ext.formats.unit import UNSTATED, Request, Row
from moses_ext.languages.codes import best_match, is_language, primary_language
from moses_ext.text.normalise import normalise

_UNITS_TO_SAMPLE = 1000


class _File(NamedTuple):
    path: PathArg
    reader: CorpusReader
    request: Request
    language: str | None = None  # If it is known without reading the file or its name.


def _stated_tags(file: _File) -> list[str]:
    """Return the language tags near the start of a file, or else the one in its name."""
    if not file.reader.states_language:
        return [file.language or language_in_name(display_name(file.path))]
    skipped = file.request.skipped
    uncounted = replace(file.request, skipped=skipped and Skipped(skipped.bad_encoding))
    units = islice(file.reader.read(file.path, uncounted), _UNITS_TO_SAMPLE)
    return list(dict.fromkeys(tag for unit in units for tag in unit))


def _stated_languages(files: Iterable[_File]) -> list[str]:
    tags: list[str] = []
    for file in files:
        for tag in _stated_tags(file):
            # Two letters at the end of a name, as in `text.lc`, need not be a language.
            is_guess = file.reader.one_language and not is_language(tag)
            if tag and not is_guess and best_match(tag, tags) is None:
                tags.append(primary_language(tag))
    return tags or [UNSTATED]


def _warn_of_another_language(file: _File, language: str) -> None:
    named = language_in_name(display_name(file.path))
    is_other = is_language(named) and is_language(language) and not best_match(named, [language])
    if is_other and not file.reader.states_language:
        name = display_name(file.path)
        log.warning("%s: its name says %s, but it is read as %s", name, named, language)


def _rows(files: Sequence[_File], languages: Sequence[str]) -> Iterator[Row]:
    """Read files of one format, one after the other."""
    reader, request = files[0].reader, replace(files[0].request, languages=languages)
    if len(languages) == 1:
        for file in files:
            _warn_of_another_language(file, languages[0])
    if reader.read_lines:
        return zip(reader.read_lines([file.path for file in files], request))
    each = (picked(reader.read(file.path, request), request, file.path) for file in files)
    return chain.from_iterable(each)


def _joined(left: _File, right: _File, languages: Sequence[str]) -> Iterator[Row]:
    """Pair the segments of two files: by their ids if they have any, and else by position."""
    if left.reader.read_by_id and right.reader is left.reader:
        firsts, seconds = map(left.reader.read_by_id, (left.path, right.path))
        require_equal_lengths((left.path, len(firsts)), (right.path, len(seconds)))
        for place, first in firsts.items():
            if place not in seconds:
                raise InputError(
                    f"has no {place}, which {display_name(left.path)} has; "
                    "the two are not one test set",
                    right.path,
                )
            yield tuple(normalise(next(iter(unit.values()))) for unit in (first, seconds[place]))
        return
    sides = _rows([left], languages[:1]), _rows([right], languages[1:])
    for count, (one, other) in enumerate(zip_longest(*sides)):
        if one is None or other is None:
            longer, rest = (right, sides[1]) if one is None else (left, sides[0])
            is_blank = Counter(not squeeze(line) for (line,) in chain([one or other], rest))
            if count and not is_blank[False]:
                warn_of_blank_end(longer.path)
                return
            lengths = [count + is_blank.total() if f is longer else count for f in (left, right)]
            require_equal_lengths((left.path, lengths[0]), (right.path, lengths[1]))
        yield one + other


class Corpus:
    """A corpus gives the rows of a source. `stack` keeps temporary copies while they are read.

    Without `languages`, they are those that the files state. Plain text keeps its lines as they
    are; all other text is normalised, unless it is wanted `as_written`.
    """

    def __init__(
        self,
        source: Source,
        languages: Sequence[str],
        stack: ExitStack,
        *,
        skipped: Skipped | None = None,
        threads: int | None = None,
        as_written: bool = False,
    ) -> None:
        self._source, self._stack, self._readers = source, stack, READERS.working()
        languages = languages or [*(source.paths or source.columns or source.fields or ())]
        self._request = Request(
            languages, source.columns, source.fields, skipped, threads, as_written=as_written
        )
        if source.url or source.opus or source.sacrebleu:
            from moses_ext.corpus.remote import fetch

            paths = fetch(source, languages)
        else:
            paths = source.sides(languages)
        sides = [[file for path in side for file in self._open(path)] for side in paths]
        self.name = ", ".join(display_name(side[0].path) for side in sides)
        if len(sides[0]) > 1:
            self.name += f" and {sum(map(len, sides)) - len(sides):,} more"
        self.languages = list(languages or _stated_languages(chain(*sides)))
        if len(self.languages) > 2:
            raise InputError(
                f"{self.name}: has {', '.join(self.languages)}; choose one or two with --lang"
            )
        self._parts = self._paired(sides) if len(sides) > 1 else self._sorted_out(sides[0])

    def _open(self, path: Path) -> list[_File]:
        source = self._source
        note_input(path)
        file: PathArg = TextFile(path, source.encoding)
        if path.suffix.lower() != ".pdf":  # A PDF that cannot be read is skipped later.
            file = self._stack.enter_context(rereadable(file))
        name = source.format or detect(file, self._readers)
        if self._readers[name] is TEXT:
            name = source.format_for_text()
        reader = self._readers[name]
        settings = read_record(reader.settings, source.reader_settings(), f"the format {name}")
        request = replace(self._request, settings=settings)
        if reader.unpack is None:
            return [_File(file, reader, request)]
        folder = self._stack.enter_context(scratch_folder())
        members = reader.unpack(file, request.languages, folder)
        sides = zip_longest(members, request.languages)
        return [_File(member, TEXT, request, language) for member, language in sides]

    def _paired(self, sides: list[list[_File]]) -> list[tuple[_File, ...]]:
        if len(sides[0]) != len(sides[1]):
            counts = (f"{len(s)} in {lang}" for s, lang in zip(sides, self.languages, strict=True))
            raise InputError(
                f"{self.name}: the files do not pair up ({', '.join(counts)}); "
                "give one for each language, named like train.en and train.de"
            )
        return list(zip(*sides, strict=True))

    def _sorted_out(self, files: list[_File]) -> list[tuple[_File, ...]]:
        """Return the files that stand alone, and then the pairs of files in one language each."""
        if len(self.languages) == 1:
            return [(file,) for file in files]
        whole: list[tuple[_File, ...]] = []
        sides: dict[str, list[_File]] = {language: [] for language in self.languages}
        for file in files:
            if not file.reader.gives_pairs:
                raise InputError(PDF_PAIRS, file.path)
            tags = _stated_tags(file) if file.reader.one_language else []
            if len(tags) == 1 and (language := best_match(tags[0], self.languages)):
                sides[language].append(file)
            else:
                whole.append((file._replace(reader=TSV) if file.reader is TEXT else file,))
        return whole + self._paired(list(sides.values()))

    def stated_tags(self) -> set[str]:
        """Return the language tags near the start of its files, as they are written."""
        return {tag for part in self._parts for file in part for tag in _stated_tags(file)}

    def __iter__(self) -> Iterator[Row]:
        for readers, parts in groupby(self._parts, lambda part: [file.reader for file in part]):
            if len(readers) == 1:
                yield from _rows([file for (file,) in parts], self.languages)
            else:
                for left, right in parts:
                    yield from _joined(left, right, self.languages)
