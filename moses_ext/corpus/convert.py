"""Any source to plain text, one segment a line, cleaned if the source says so."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from moses_base.errors import InputError, PathArg
from moses_base.progress import Progress
from moses_base.reader import Skipped
from moses_base.writer import open_output
from moses_ext.corpus.clean import cleaned
from moses_ext.corpus.reading import Corpus, Row
from moses_ext.corpus.source import Source
from moses_ext.text.normalise import normalise
from moses_ext.text.workers import batches

_BATCH_ROWS = 4096


@dataclass
class Converted:
    """How many lines or pairs were written, and how many each cleaning rule removed."""

    kept: int = 0
    removed: Counter[str] = field(default_factory=Counter)

    def table(self) -> str:
        """The counts as lines for a terminal."""
        rows = [*self.removed.items(), ("kept", self.kept)]
        return "\n".join(f"{name:<16}{count:>12,}" for name, count in rows)


def _write(rows: Iterable[Row], outputs: Sequence[PathArg], stack: ExitStack) -> int:
    """Write a file for each cell, or one file with tabs between the cells."""
    files = [stack.enter_context(open_output(output)) for output in outputs]
    progress = Progress("converting", "lines")
    count, has_text = 0, False
    for batch in batches(rows, _BATCH_ROWS):
        columns = zip(*batch, strict=True) if len(files) > 1 else [tuple(map("\t".join, batch))]
        for file, lines in zip(files, columns, strict=True):
            text = "\n".join([*lines, ""])
            has_text = has_text or not text.isspace()
            file.write(text.encode())
        count += len(batch)
        progress.advance(len(batch))
    return count if has_text else 0


def _convert(
    source: Source,
    languages: Sequence[str],
    outputs: Sequence[PathArg],
    *,
    raw: bool,
    allow_empty: bool = False,
    removed: PathArg | None,
    skipped: Skipped | None,
    threads: int | None,
) -> Converted:
    if len({os.fspath(output) for output in outputs}) < len(outputs):
        raise InputError("is named for both languages; give each its own file", outputs[0])
    result = Converted()
    with ExitStack() as stack:
        corpus = Corpus(source, languages, stack, skipped=skipped, threads=threads)
        rows: Iterable[Row] = (tuple(map(normalise, row)) for row in corpus) if raw else corpus
        if source.clean:
            rejects = None if removed is None else stack.enter_context(open_output(removed))
            rows = cleaned(rows, corpus.languages, source.clean, result.removed, rejects, threads)
        result.kept = _write(rows, outputs, stack)
        if allow_empty:
            return result
        if not result.kept and (rules := (+result.removed).most_common()):
            causes = ", ".join(f"{rule} {count:,}" for rule, count in rules)
            raise InputError(f"{corpus.name}: cleaning removed every line ({causes}); relax it")
        if not result.kept:
            wanted = f" in {' and '.join(languages)}" if languages else ""
            raise InputError(f"{corpus.name}: holds no text{wanted}; check the file and languages")
    return result


def convert(
    source: Source,
    outputs: Mapping[str, PathArg],
    *,
    raw: bool = False,
    allow_empty: bool = False,
    removed: PathArg | None = None,
    skipped: Skipped | None = None,
    threads: int | None = None,
) -> Converted:
    """Write the source's text in one language, or its pairs in two, to each language's file.

    Plain text may be tokenised already, so it is normalised only if `raw`. `removed` gets the
    lines that cleaning removes, each after its rule. The caller reports what `skipped` counts.
    `allow_empty` is for one part of a larger corpus, which need not hold any text.
    """
    if not 1 <= len(outputs) <= 2:
        raise InputError(f"a corpus has one or two languages, not {len(outputs)}")
    files = list(outputs.values())
    return _convert(
        source,
        list(outputs),
        files,
        raw=raw,
        allow_empty=allow_empty,
        removed=removed,
        skipped=skipped,
        threads=threads,
    )


def convert_to_table(
    source: Source,
    output: PathArg,
    *,
    languages: Sequence[str] = (),
    removed: PathArg | None = None,
    skipped: Skipped | None = None,
    threads: int | None = None,
) -> Converted:
    """`convert` into one file, with a tab inside each pair. By default the files' own languages."""
    return _convert(
        source, languages, [output], raw=True, removed=removed, skipped=skipped, threads=threads
    )
