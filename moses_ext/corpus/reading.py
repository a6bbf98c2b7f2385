"""From a source to rows of text, one cell for each language."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_base.reader import Skipped, read_lines, require_equal_lengths
from moses_base.scratch import scratch_folder
from moses_base.streams import TextFile, rereadable
from moses_ext.corpus.formats.archives import unpack
from moses_ext.corpus.formats.detect import READERS, detect
from moses_ext.corpus.formats.evaluation import sgml_segments
from moses_ext.corpus.formats.unit import UNSTATED, Request, Unit
from moses_ext.corpus.paths import language_in_name
from moses_ext.corpus.source import PDF_PAIRS, Format, Source
from moses_ext.text.language import best_match, is_language
from moses_ext.text.normalise import normalise

Row = tuple[str, ...]

_ONE_SIDED: tuple[Format, ...] = ("text", "sgml", "iwslt-train", "pdf")
_UNITS_TO_SAMPLE = 1000


class _File(NamedTuple):
    path: PathArg
    format: Format


def _stated_tags(file: _File, request: Request) -> list[str]:
    """The language tags near the start of a file, or else the one in its name."""
    if file.format in ("text", "iwslt-train", "pdf"):
        return [language_in_name(display_name(file.path))]
    sample = replace(request, skipped=request.skipped and Skipped(request.skipped.bad_encoding))
    units = islice(READERS[file.format](file.path, sample), _UNITS_TO_SAMPLE)
    return list(dict.fromkeys(tag for unit in units for tag in unit))


def _pick(unit: Unit, languages: Sequence[str]) -> Row | None:
    if len(languages) == len(unit) == 1 and (UNSTATED in unit or languages[0] == UNSTATED):
        return tuple(unit.values())
    tags = [best_match(language, unit) for language in languages]
    found = [tag for tag in dict.fromkeys(tags) if tag is not None]
    return tuple(unit[tag] for tag in found) if len(found) == len(languages) else None


def _picked(units: Iterable[Unit], languages: Sequence[str], path: PathArg) -> Iterator[Row]:
    tags: set[str] = set()
    kept = dropped = 0
    for unit in units:
        if (row := _pick(unit, languages)) is None:
            tags.update(unit)
            dropped += 1
        else:
            kept += 1
            yield tuple(map(normalise, row))
    if dropped:
        wanted = " and ".join(languages) or "text"
        has = f" (it has {', '.join(sorted(tags))})" if not kept and any(tags) else ""
        log.warning(
            "%s: left out %s of %s entries, which lack usable %s%s",
            *(display_name(path), f"{dropped:,}", f"{kept + dropped:,}", wanted, has),
        )


def _joined_by_id(files: Sequence[_File]) -> Iterator[Row]:
    """Test sets list their documents in any order, so ids pair the segments."""
    sides = [sgml_segments(file.path) for file in files]
    require_equal_lengths(*((f.path, len(side)) for f, side in zip(files, sides, strict=True)))
    for place in sides[0]:
        if place not in sides[-1]:
            raise InputError(
                f"has no segment {place[1]} of document '{place[0]}', which "
                f"{display_name(files[0].path)} has; the two are not one test set",
                files[-1].path,
            )
        yield tuple(normalise(next(iter(side[place].values()))) for side in sides)


class Corpus:
    """The rows of a source. `stack` keeps temporary copies for as long as they are read.

    Without `languages`, they are those that the files state. Plain text keeps its lines as they
    are; all other text is normalised.
    """

    def __init__(
        self,
        source: Source,
        languages: Sequence[str],
        stack: ExitStack,
        *,
        skipped: Skipped | None = None,
        threads: int | None = None,
    ) -> None:
        self._source, self._stack, self._threads = source, stack, threads
        languages = languages or [*(source.paths or source.columns or source.fields or ())]
        self._request = Request(languages, source.columns, source.fields, skipped)
        if source.url or source.opus or source.sacrebleu:
            from moses_ext.corpus.remote import fetch

            paths = fetch(source, languages)
        else:
            paths = source.sides(languages)
        sides = [[file for path in side for file in self._open(path)] for side in paths]
        self.name = ", ".join(display_name(side[0].path) for side in sides)
        if len(sides[0]) > 1:
            self.name += f" and {sum(map(len, sides)) - len(sides):,} more"
        self.languages = list(languages or self._stated_languages(chain(*sides)))
        if len(self.languages) > 2:
            raise InputError(
                f"{self.name}: has {', '.join(self.languages)}; choose one or two with --lang"
            )
        self._parts = self._paired(sides) if len(sides) > 1 else self._sorted_out(sides[0])

    def _open(self, path: Path) -> list[_File]:
        source = self._source
        file: PathArg = TextFile(path, source.encoding)
        if path.suffix.lower() != ".pdf":  # A PDF that cannot be read is skipped later.
            file = self._stack.enter_context(rereadable(file))
        kind = source.format or detect(file)
        if kind == "text" and not source.format and (source.columns or source.fields):
            kind = "tsv" if source.columns else "jsonl"
        if kind != "archive":
            return [_File(file, kind)]
        folder = self._stack.enter_context(scratch_folder())
        members = unpack(file, self._request.languages, folder)
        return [_File(member, "text") for member in members.values()]

    def _stated_languages(self, files: Iterable[_File]) -> list[str]:
        tags: list[str] = []
        for file in files:
            for tag in _stated_tags(file, self._request):
                # Two letters at the end of a name, as in `text.lc`, need not be a language.
                is_guess = file.format in _ONE_SIDED and not is_language(tag)
                if tag and not is_guess and best_match(tag, tags) is None:
                    tags.append(tag)
        return tags or [UNSTATED]

    def _paired(self, sides: list[list[_File]]) -> list[tuple[_File, ...]]:
        if len(sides[0]) != len(sides[1]):
            counts = (f"{len(s)} in {lang}" for s, lang in zip(sides, self.languages, strict=True))
            raise InputError(
                f"{self.name}: the files do not pair up ({', '.join(counts)}); "
                "give one for each language, named like train.en and train.de"
            )
        return list(zip(*sides, strict=True))

    def _sorted_out(self, files: list[_File]) -> list[tuple[_File, ...]]:
        """For pairs, match the files that hold one language each."""
        if len(self.languages) == 1:
            return [(file,) for file in files]
        whole: list[tuple[_File, ...]] = []
        sides: dict[str, list[_File]] = {language: [] for language in self.languages}
        for file in files:
            if file.format == "pdf":
                raise InputError(PDF_PAIRS, file.path)
            tags = _stated_tags(file, self._request) if file.format in _ONE_SIDED else []
            if len(tags) == 1 and (language := best_match(tags[0], self.languages)):
                sides[language].append(file)
            else:
                whole.append((file._replace(format="tsv") if file.format == "text" else file,))
        return whole + self._paired(list(sides.values()))

    def _rows(self, file: _File, languages: Sequence[str]) -> Iterator[Row]:
        if file.format == "text":
            return zip(read_lines(file.path, skipped=self._request.skipped))
        if file.format == "pdf":
            return self._pdf_rows([file], languages[0])
        request = self._request
        if len(languages) < len(request.languages):
            request = replace(request, languages=languages)
        return _picked(READERS[file.format](file.path, request), languages, file.path)

    def _pdf_rows(self, files: Sequence[_File], language: str) -> Iterator[Row]:
        from moses_ext.corpus.pdf.extract import pdf_lines

        paths = [file.path for file in files]
        return zip(pdf_lines(paths, lang=language or None, threads=self._threads))

    def _joined(self, files: Sequence[_File]) -> Iterator[Row]:
        sides = [self._rows(f, [lang]) for f, lang in zip(files, self.languages, strict=True)]
        for count, (left, right) in enumerate(zip_longest(*sides)):
            if left is None or right is None:
                counts = [
                    count + (row is not None) + sum(1 for _ in side)
                    for row, side in zip((left, right), sides, strict=True)
                ]
                require_equal_lengths(*zip((file.path for file in files), counts, strict=True))
            yield left + right

    def __iter__(self) -> Iterator[Row]:
        for kinds, parts in groupby(self._parts, lambda part: [file.format for file in part]):
            if kinds == ["pdf"]:
                yield from self._pdf_rows([file for (file,) in parts], self.languages[0])
                continue
            for part in parts:
                if len(part) == 1:
                    yield from self._rows(part[0], self.languages)
                elif kinds == ["sgml", "sgml"]:
                    yield from _joined_by_id(part)
                else:
                    yield from self._joined(part)
