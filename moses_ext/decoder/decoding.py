"""Decoding a file or a pipe, as `moses` does."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.progress import Progress, log
from moses_base.reader import read_blocks, read_lines
from moses_base.threads import MAX_THREADS
from moses_base.writer import open_output
from moses_ext.decoder.backends.backend import Backend, Decoder, open_decoder
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.decoder.ini.settings import MAX_N_BEST, number
from tuning.nbest import format_n_best

# Options that change what is printed, which would spoil a translation's BLEU.
PRINTING_OPTIONS = (
    *("n-best-list", "input-file", "report-segmentation", "mark-unknown"),
    *("print-alignment-info", "print-alignment-info-in-n-best"),
)
# A larger file is streamed, and the tables are loaded whole.
_READ_AHEAD_BYTES = 1 << 23


class NBestList(NamedTuple):
    """Moses's `-n-best-list FILE SIZE [distinct]`."""

    path: PathArg
    size: int
    distinct: bool = False


def n_best_option(ini: Ini) -> NBestList | None:
    """The n-best list that the ini or its flags ask for."""
    if "n-best-list" not in ini.options:
        return None
    values = ini.options["n-best-list"]
    path, *rest = (values[0].split() if len(values) == 1 else values) or [""]
    try:
        if rest[1:] in ([], ["distinct"]):
            return NBestList(path, number(int, 1, MAX_N_BEST)(rest[:1]), len(rest) == 2)
    except ValueError:
        pass
    message = f"-n-best-list needs FILE SIZE [distinct], with a size from 1 to {MAX_N_BEST:,}"
    raise ini.error(message, "[n-best-list]")


def threads_option(ini: Ini) -> int | None:
    """The threads that the ini or its flags ask for; None for all cores."""
    values = ini.options.get("threads", ("all",))
    try:
        return None if values == ("all",) else int(number(int, 1, MAX_THREADS)(values))
    except ValueError as error:
        raise ini.error(f"-threads {error}; or 'all'", "[threads]") from None


def show_weights(ini: Ini) -> str:
    """What Moses prints for `-show-weights`."""
    return "".join(
        f"{feature.name}={''.join(f' {w:f}' for w in ini.weights.get(feature.name, ()))}\n"
        if feature.tuneable
        else f"{feature.name} UNTUNEABLE\n"
        for feature in ini.ordered_features()
    )


@contextmanager
def blame_input(source: PathArg, lines_before: int = 0) -> Iterator[None]:
    """Name the source in a decoder's errors about a line of its input."""
    try:
        yield
    except InputError as error:
        if error.path is None and error.line is not None:
            error.path, error.line = source, lines_before + error.line
        raise


def write_translations(
    decoder: Decoder,
    ini: Ini,
    batches: Iterable[Sequence[str]],
    source: PathArg,
    output: PathArg,
) -> int:
    """Decode batch after batch, writing each before the next is read. Returns the lines done."""
    wanted = n_best_option(ini)
    layout = ini.layout
    total = sum(map(len, batches)) if isinstance(batches, list) else None
    progress = Progress("Decoding", "sentences", total)
    done = 0
    with ExitStack() as stack:
        file = stack.enter_context(open_output(output))
        lists = stack.enter_context(open_output(wanted.path)) if wanted else None
        # As in Moses, an n-best list on standard output takes the place of the translations.
        replaced = wanted and os.fspath(wanted.path) == os.fspath(output) == "-"
        for lines in batches:
            with blame_input(source, done):
                for result in decoder.decode(lines, ini, *(wanted[1:] if wanted else (0, False))):
                    if lists:
                        lists.write(format_n_best(done, result.n_best, layout).encode())
                    if not replaced:
                        file.write(f"{result.line}\n".encode())
                    done += 1
                    log.debug("Line %d: %s", done, result.line)
                    progress.advance()
            file.flush()
    return done


def _is_small_file(source: PathArg) -> bool:
    try:
        status = os.fstat(0) if os.fspath(source) == "-" else Path(source).stat()
    except OSError:
        return True  # The reader will say what is wrong, before any model is loaded.
    return 0 < status.st_size < _READ_AHEAD_BYTES and status.st_mode >> 12 == 0o10


def decode_system(
    ini: Ini,
    source: PathArg,
    output: PathArg,
    *,
    backend: Backend | None = None,
    threads: int | None = None,
) -> int:
    """Translate `source` with a system in memory. A pipe is answered line by line."""
    n_best_option(ini)
    streaming = (backend or Backend()).name == "embedded" and not _is_small_file(source)
    lines = None if streaming else list(read_lines(source, "words"))
    with open_decoder(
        ini, lines, backend=backend, threads=threads or threads_option(ini)
    ) as opened:
        if lines is None:
            list(opened.decode([], ini))  # Load before the first line comes.
            blocks = read_blocks(source, "words")
            batches: Iterable[Sequence[str]] = (b.data.decode().split("\n")[:-1] for b in blocks)
        else:
            batches = [lines]
        started = time.monotonic()
        done = write_translations(opened, ini, batches, source, output)
    log.debug("Decoded %d lines in %.2f s", done, time.monotonic() - started)
    return done


def decode(
    ini: PathArg,
    source: PathArg,
    output: PathArg,
    *,
    flags: Sequence[str] = (),
    weights: Mapping[str, Sequence[float]] | None = None,
    backend: Backend | None = None,
    threads: int | None = None,
) -> int:
    """Translate a tokenised file with a moses.ini and Moses's flags. Returns the lines done."""
    system = apply_flags(read_ini(ini), parse_flags(flags)).with_weights(weights or {})
    return decode_system(system, source, output, backend=backend, threads=threads)
