"""Training extracts and scores phrases, and writes the tables of Moses's train-model.perl."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

from moses_base.errors import InputError, MosesExtError, PathArg, blame
from moses_base.file_checks import check_files
from moses_base.programs import find_program
from moses_base.progress import Progress, log
from moses_base.reader import Block
from moses_base.settings import public_function
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import open_output
from phrase_tables._native import Alignments, ScoreOptions, Smoothing, Trainer, select_entries
from phrase_tables.alignment.align import agreed_blocks, aligned_blocks
from phrase_tables.entries import Phrases, Rows
from phrase_tables.parallel import Corpus, read_corpus, read_links
from phrase_tables.training.domains import read_domains
from phrase_tables.training.settings import TableOptions, TableSettings

PHRASE_TABLE = "phrase-table.gz"
REORDERING_TABLE = "reordering-table.wbe-msd-bidirectional-fe.gz"
TABLE_FILES = (PHRASE_TABLE, REORDERING_TABLE, "lex.f2e", "lex.e2f")
USUAL_SCORES = 4

_SMOOTHINGS = {
    None: Smoothing.NONE,
    "good-turing": Smoothing.GOOD_TURING,
    "kneser-ney": Smoothing.KNESER_NEY,
}
_DEFAULT_MEMORY = 4 << 30
_PYTHON_BYTES = 48 << 20
_BYTES_PER_THREAD = 40 << 20  # This holds a piece being scored, and those that wait to be written.
_WORDS_PER_TASK = 2048


class TrainedTables(NamedTuple):
    """These numbers describe a phrase table that training wrote."""

    entries: int
    scores: int


def run_training(settings: TableSettings) -> int:
    """Write the phrase table, the reordering table, lex.e2f and lex.f2e. Returns the entry count.

    `alignment` is a Pharaoh or GIZA++ file; with None, the text is aligned first as by `align`.
    Extracted phrases that don't fit into `memory` bytes (4 GiB by default) go to a temporary file.
    """
    corpus = read_corpus(settings.source, settings.target, thread_count(settings.threads))
    check_files([], [Path(settings.output_dir, name) for name in TABLE_FILES])
    links = find_links(corpus, settings.alignment, settings)
    return write_tables(corpus, links, settings.output_dir, settings).entries


train = public_function("train", TableSettings, run_training)


def find_links(corpus: Corpus, alignment: PathArg | None, options: TableOptions) -> Alignments:
    """Return the links of the file `alignment`, or else align the corpus."""
    by_agreement = options.aligner == "agreement"
    if alignment is not None and (by_agreement or options.fast_align is not None):
        raise InputError("give ready links or an aligner, not both")
    if alignment is not None:
        links = read_links(alignment, corpus)
        _report_empty_pairs(corpus)
        return links
    program = None if options.fast_align is None else find_program(options.fast_align)
    links, threads = Alignments(), thread_count(options.threads)
    blocks = (
        agreed_blocks(corpus, threads) if by_agreement else aligned_blocks(corpus, threads, program)
    )
    for block in blocks:
        links.add_pharaoh(block)
    return links


def write_tables(
    corpus: Corpus,
    links: Alignments,
    folder: PathArg,
    options: TableOptions,
    *,
    word_tables: bool = True,
    wanted: Callable[[Phrases], Rows] | None = None,
) -> TrainedTables:
    """Write an aligned corpus's tables into a folder, or only their `wanted` entries."""
    threads, scoring = thread_count(options.threads), _score_options(options, len(links))
    scores = USUAL_SCORES + len(set(scoring.part_domains)) + options.bin_scores
    with ExitStack() as stack:
        names = TABLE_FILES if word_tables else (PHRASE_TABLE, REORDERING_TABLE)
        phrases, reordering, *lexical = (
            stack.enter_context(open_output(Path(folder, name))) for name in names
        )
        with blame(corpus.path):
            sides = corpus.source, corpus.target
            trainer = Trainer(*sides, links, options.max_phrase_length, scoring)
        for file, f2e in zip(lexical, (True, False), strict=False):
            _write_word_table(trainer, corpus, file, f2e=f2e)
        spill = stack.enter_context(tempfile.TemporaryFile(prefix="moses-ext-"))
        _extract(trainer, spill.fileno(), options.memory, threads)
        entries = 0
        for phrase_lines, reordering_lines, count in _scored(trainer, scores, wanted, threads):
            phrases.write(phrase_lines)
            reordering.write(reordering_lines)
            entries += count
        if entries == 0:
            raise InputError("no phrase pair fits the links; check them", corpus.path)
    log.info("wrote %s phrase pairs", f"{entries:,}")
    return TrainedTables(entries, scores)


def _score_options(options: TableOptions, pairs: int) -> ScoreOptions:
    scoring = ScoreOptions()
    scoring.smoothing = _SMOOTHINGS[options.smoothing]
    scoring.count_bins = list(options.count_bins)
    if options.domains is not None:
        _, scoring.part_ends, scoring.part_domains = read_domains(options.domains, pairs)
    return scoring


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


def _scored(
    trainer: Trainer, scores: int, wanted: Callable[[Phrases], Rows] | None, threads: int
) -> Iterator[tuple[bytes, bytes, int]]:
    """Yield the lines of the phrase table and of the reordering table, with their number."""

    def score(piece: int) -> tuple[bytes, bytes, int]:
        phrases, reordering, count = trainer.score_piece(piece)
        if wanted is None:
            return phrases, reordering, count
        rows = wanted(Phrases.parse(Block(phrases, 1, count), scores))
        return (
            select_entries(phrases, rows, False),
            select_entries(reordering, rows, False),
            len(rows),
        )

    progress = Progress("scoring phrases", "pieces", trainer.pieces())
    for lines in ordered_map(score, range(trainer.pieces()), threads):
        yield lines
        progress.advance()
