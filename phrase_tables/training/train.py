"""Phrase extraction and scoring: the tables of Moses's train-model.perl."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from moses_base.errors import InputError, MosesExtError, PathArg, blame
from moses_base.programs import find_program
from moses_base.progress import Progress, log
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import open_output
from phrase_tables._native import Alignments, Trainer
from phrase_tables.alignment.align import aligned_blocks
from phrase_tables.parallel import Corpus, orient_links, parse_links, read_corpus, require_one_stdin

PHRASE_TABLE = "phrase-table.gz"
REORDERING_TABLE = "reordering-table.wbe-msd-bidirectional-fe.gz"
MAX_PHRASE_LENGTH = 100

_DEFAULT_MEMORY = 4 << 30
_PYTHON_BYTES = 48 << 20
_BYTES_PER_THREAD = 40 << 20  # A piece being scored, and those that wait to be written.
_WORDS_PER_TASK = 2048


def train(
    source: PathArg,
    target: PathArg,
    alignment: PathArg | None,
    output_dir: PathArg,
    *,
    max_phrase_length: int = 7,
    threads: int | None = None,
    memory: int | None = None,
    fast_align: PathArg | None = None,
) -> int:
    """Write the phrase table, the reordering table, lex.e2f and lex.f2e. Returns the entry count.

    `alignment` is a Pharaoh or GIZA++ file; with None, the text is aligned first as by `align`.
    Extracted phrases that don't fit into `memory` bytes (4 GiB by default) go to a temporary file.
    """
    threads = thread_count(threads)
    if not 1 <= max_phrase_length <= MAX_PHRASE_LENGTH:
        raise InputError(
            f"the phrase length must be from 1 to {MAX_PHRASE_LENGTH}, not {max_phrase_length}"
        )
    if alignment is not None and fast_align is not None:
        raise InputError("give ready links or a fast_align program, not both")
    program = None if fast_align is None else find_program(fast_align)
    require_one_stdin(source, target, alignment)
    corpus = read_corpus(source, target, threads)
    links = None if alignment is None else orient_links(parse_links(alignment), alignment, corpus)
    with ExitStack() as stack:
        phrases, reordering, f2e, e2f = (
            stack.enter_context(open_output(Path(output_dir, name)))
            for name in (PHRASE_TABLE, REORDERING_TABLE, "lex.f2e", "lex.e2f")
        )
        if links is None:
            links = Alignments()
            for block in aligned_blocks(corpus, threads, program):
                links.add_pharaoh(block)
        else:
            _report_empty_pairs(corpus)
        with blame(source):
            trainer = Trainer(corpus.source, corpus.target, links, max_phrase_length)
        _write_word_table(trainer, corpus, f2e, f2e=True)
        _write_word_table(trainer, corpus, e2f, f2e=False)
        spill = stack.enter_context(tempfile.TemporaryFile(prefix="moses-ext-"))
        _extract(trainer, spill.fileno(), memory, threads)
        entries = _write_tables(trainer, phrases, reordering, threads)
        if entries == 0:
            raise InputError("no phrase pair fits the links; check them", alignment or source)
    log.info("wrote %s phrase pairs", f"{entries:,}")
    return entries


def _report_empty_pairs(corpus: Corpus) -> None:
    empty = (corpus.source.lengths() == 0) | (corpus.target.lengths() == 0)
    if empty.any():
        log.warning(
            "pairs dropped for an empty side: %s, the first in line %d",
            f"{empty.sum():,}",
            empty.argmax() + 1,
        )


def _write_word_table(trainer: Trainer, corpus: Corpus, file: IO[bytes], *, f2e: bool) -> None:
    for begin in range(0, corpus.source.vocabulary_size(), _WORDS_PER_TASK):
        file.write(trainer.word_lines(f2e, begin, begin + _WORDS_PER_TASK))


def _extract(trainer: Trainer, spill_file: int, memory: int | None, threads: int) -> None:
    needed = _PYTHON_BYTES + trainer.fixed_bytes() + threads * _BYTES_PER_THREAD
    if memory is not None and memory < needed:
        log.warning(
            "the corpus and %d threads need about %d MB, which cannot be spilled",
            threads,
            needed >> 20,
        )
    budget = max((_DEFAULT_MEMORY if memory is None else memory) - needed, 0)
    log.info("extracting phrases")
    try:
        trainer.extract_and_count(budget, spill_file, threads)
    except OSError as error:
        raise MosesExtError(
            f"spilling to {tempfile.gettempdir()} failed ({error.strerror}); "
            "set TMPDIR to a folder with more room, or raise --memory"
        ) from None
    if trainer.spilled_bytes():
        log.info("spilled %.1f MB to %s", trainer.spilled_bytes() / 2**20, tempfile.gettempdir())


def _write_tables(trainer: Trainer, phrases: IO[bytes], reordering: IO[bytes], threads: int) -> int:
    entries = 0
    progress = Progress("scoring phrases", "pieces", trainer.pieces())
    pieces = ordered_map(trainer.score_piece, range(trainer.pieces()), threads)
    for phrase_lines, reordering_lines, count in pieces:
        phrases.write(phrase_lines)
        reordering.write(reordering_lines)
        entries += count
        progress.advance()
    return entries
