"""Word alignment: fast_align's model in both directions, joined by grow-diag-final-and."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import InputError, MosesExtError, PathArg, display_name
from moses_base.programs import find_program, run_program
from moses_base.progress import log
from moses_base.reader import read_lines, require_equal_lengths
from moses_base.scratch import scratch_folder
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import open_output, write_lines
from phrase_tables import _native
from phrase_tables._native import MAX_ALIGNED_WORDS, Alignments, GizaReader
from phrase_tables.parallel import Corpus, orient_links, parse_links, read_corpus, require_one_stdin

_PAIRS_PER_TASK = 4096


def align(
    source: PathArg,
    target: PathArg,
    output: PathArg,
    *,
    threads: int | None = None,
    fast_align: PathArg | None = None,
) -> None:
    """Write one Pharaoh line for each pair. `fast_align` names the lab's program, to run instead.

    A pair with an empty side, or one of over 1,000 words, gets an empty line.
    """
    threads = thread_count(threads)
    program = None if fast_align is None else find_program(fast_align)
    with open_output(output) as file:
        corpus = read_corpus(source, target, threads)
        _write(file, aligned_blocks(corpus, threads, program))


def symmetrize(
    forward: PathArg,
    reverse: PathArg,
    output: PathArg,
    *,
    source: PathArg | None = None,
    target: PathArg | None = None,
    threads: int | None = None,
) -> None:
    """Join two directions, each a Pharaoh file of source-target links or a GIZA++ A3.final file.

    In GIZA++'s `forward` file the source words have the braces, and in `reverse` the target words.
    With `source` and `target` either order will do, and the links are checked against the text.
    """
    threads = thread_count(threads)
    if (source is None) != (target is None):
        raise InputError("give both --source and --target, or neither")
    require_one_stdin(forward, reverse, source, target)
    with open_output(output) as file:
        corpus = None if source is None or target is None else read_corpus(source, target, threads)
        first, second = parse_links(forward), parse_links(reverse)
        if (
            isinstance(first, GizaReader)
            and isinstance(second, GizaReader)
            and first.same_direction(second)
        ):
            raise InputError(
                f"has the same direction as {display_name(forward)}; name the other A3.final file",
                reverse,
            )
        one = orient_links(first, forward, corpus)
        other = orient_links(second, reverse, corpus, reverse=True)
        if require_equal_lengths((forward, len(one)), (reverse, len(other))) == 0:
            raise InputError("is empty; check the file", forward)
        _write(file, _joined(one, other, threads))


def aligned_blocks(corpus: Corpus, threads: int, program: Path | None = None) -> Iterator[bytes]:
    """The corpus's Pharaoh lines, in blocks."""
    usable = _usable_pairs(corpus)
    log.info("aligning %s pairs", f"{usable.sum():,}")
    if program is not None:
        forward, reverse = _run_fast_align(program, corpus, usable, threads)
        return _joined(forward, reverse, threads)
    forward = _native.align_one_way(corpus.source, corpus.target, threads)
    log.info("aligning them in reverse")
    reverse = _native.align_one_way(corpus.target, corpus.source, threads)
    reverse.transpose()
    return _joined(forward, reverse, threads)


def _write(file: IO[bytes], blocks: Iterator[bytes]) -> None:
    for block in blocks:
        file.write(block)


def _joined(forward: Alignments, reverse: Alignments, threads: int) -> Iterator[bytes]:
    return ordered_map(
        lambda begin: _native.symmetrize(forward, reverse, begin, begin + _PAIRS_PER_TASK),
        range(0, len(forward), _PAIRS_PER_TASK),
        threads,
    )


def _usable_pairs(corpus: Corpus) -> NDArray[np.bool_]:
    lengths = np.stack([corpus.source.lengths(), corpus.target.lengths()])
    empty = lengths.min(axis=0) == 0
    long = ~empty & (lengths.max(axis=0) > MAX_ALIGNED_WORDS)
    too_long = f"over {MAX_ALIGNED_WORDS:,} words"
    for left_out, reason in ((empty, "an empty side"), (long, too_long)):
        if left_out.any():
            log.warning(
                "pairs left unaligned for %s: %s, the first in line %d",
                reason,
                f"{left_out.sum():,}",
                left_out.argmax() + 1,
            )
    usable: NDArray[np.bool_] = ~(empty | long)
    if not usable.any():
        raise InputError(f"every pair has {too_long}; put one sentence on each line", corpus.path)
    return usable


def _run_fast_align(
    program: Path, corpus: Corpus, usable: NDArray[np.bool_], threads: int
) -> list[Alignments]:
    """Both directions. The program sees only the usable pairs; the others get no links."""
    pairs = np.flatnonzero(usable).tolist()
    directions = []
    with scratch_folder() as folder:
        text, printed, spread = (folder / name for name in ("text", "printed", "links"))
        write_lines(text, (f"{corpus.source.line(i)} ||| {corpus.target.line(i)}" for i in pairs))
        for flags in ([], ["-r"]):
            with printed.open("wb") as file:
                command: list[PathArg] = [program, "-i", text, "-d", "-o", "-v", *flags]
                run_program(command, stdout=file, env={"OMP_NUM_THREADS": str(threads)})
            try:
                found = list(read_lines(printed))
                if len(found) != len(pairs):
                    raise InputError(f"{len(found)} lines for {len(pairs)} pairs")
                by_pair = dict(zip(pairs, found, strict=True))
                write_lines(spread, (by_pair.get(i, "") for i in range(len(usable))))
                directions.append(orient_links(parse_links(spread), spread, corpus))
            except InputError as error:
                raise MosesExtError(
                    f"{program} did not write fast_align's links: {error.message}"
                ) from None
    return directions
