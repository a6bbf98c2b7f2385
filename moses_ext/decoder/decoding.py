"""These functions decode a file or a pipe, as `moses` does."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.job_files import one_job
from moses_base.progress import Progress, log
from moses_base.reader import read_blocks, read_lines
from moses_base.streams import is_file_of_size
from moses_base.threads import MAX_THREADS
from moses_base.writer import open_output
from moses_ext.decoder.backends.backend import Backend, Decoder
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.decoder.ini.settings import CONFUSION_NETWORK, MAX_N_BEST, TEXT, number
from moses_ext.decoder.lattices import join_networks
from moses_ext.text.raw_or_tokens import looks_raw
from tuning.nbest import format_n_best

# A larger file is streamed, and the tables are loaded whole.
_SIZES_READ_AHEAD = range(1, 1 << 23)


class NBestList(NamedTuple):
    """This is Moses's `-n-best-list FILE SIZE [distinct]`."""

    path: PathArg
    size: int
    distinct: bool = False


def n_best_option(ini: Ini) -> NBestList | None:
    """Return the n-best list that the ini or its flags ask for."""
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
    """Return the threads that the ini or its flags ask for, or None for all cores."""
    values = ini.options.get("threads", ("all",))
    try:
        return None if values == ("all",) else int(number(int, 1, MAX_THREADS)(values))
    except ValueError as error:
        raise ini.error(f"-threads {error}; or 'all'", "[threads]") from None


def show_weights(ini: Ini) -> str:
    """Return what Moses prints for `-show-weights`."""
    lines = []
    for feature in ini.ordered_features():
        weights = "".join(f" {weight:f}" for weight in ini.weights.get(feature.name, ()))
        if not feature.tuneable:
            lines.append(f"{feature.name} UNTUNEABLE\n")
        else:
            lines.append(f"{feature.name}={weights}\n")
    return "".join(lines)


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
    """Decode batch after batch, writing each before the next is read. Return the lines done."""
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
        graphs = None  # The moses backend writes its search graphs itself.
        for lines in batches:
            with blame_input(source, done):
                for result in decoder.decode(lines, ini, *(wanted[1:] if wanted else (0, False))):
                    if lists:
                        lists.write(format_n_best(done, result.n_best, layout).encode())
                    if not replaced:
                        file.write(f"{result.line}\n".encode())
                    if result.search_graph:
                        path = ini.options["output-search-graph"][0]
                        graphs = graphs or stack.enter_context(open_output(path))
                        arcs = result.search_graph.split("\n")[:-1]
                        graphs.write("".join(f"{done} {arc}\n" for arc in arcs).encode())
                    done += 1
                    log.debug("Line %d: %s", done, result.line)
                    progress.advance()
            file.flush()
    return done


def _warning_of_raw_text(batches: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """Pass the batches on, with a warning before the first one that looks raw."""
    has_warned = False
    for lines in batches:
        if not has_warned and looks_raw(lines):
            has_warned = True
            log.warning(
                "the input looks like raw text, but `decode` needs it prepared as the training "
                "text was; use `moses-ext translate --system DIR`, or `moses-ext prepare` first"
            )
        yield lines


@contextmanager
def _blame_first_column(networks: Sequence[str], source: PathArg) -> Iterator[None]:
    """Turn the number of a faulty confusion network into that of its first line."""
    try:
        yield
    except InputError as error:
        if error.path == source and error.line:
            earlier = networks[: error.line - 1]
            error.line += sum(network.count("\n") + 1 for network in earlier if network)
        raise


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
    threads = threads or threads_option(ini)
    input_type = " ".join(ini.options.get("inputtype", [TEXT]))
    is_embedded = (backend or Backend()).name == "embedded"
    is_small = is_file_of_size(source, _SIZES_READ_AHEAD)
    streaming = is_embedded and input_type != CONFUSION_NETWORK and not is_small
    lines = None if streaming else list(read_lines(source, "words"))
    with ExitStack() as stack:
        if lines is not None and input_type == CONFUSION_NETWORK:
            lines = list(join_networks(lines))
            stack.enter_context(_blame_first_column(lines, source))
        decoder = stack.enter_context(open_decoder(ini, lines, backend=backend, threads=threads))
        batches: Iterable[Sequence[str]]
        if lines is None:
            list(decoder.decode([], ini))  # This loads the models before the first line comes.
            blocks = read_blocks(source, "words")
            batches = (block.data.decode().split("\n")[:-1] for block in blocks)
        else:
            batches = [lines]
        if input_type == TEXT:
            batches = _warning_of_raw_text(batches)
        started = time.monotonic()
        done = write_translations(
            decoder, ini, batches if streaming else list(batches), source, output
        )
    log.debug("Decoded %d lines in %.2f s", done, time.monotonic() - started)
    return done


@one_job()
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
    """Translate a tokenised file with a moses.ini and Moses's flags. Return the lines done."""
    system = apply_flags(read_ini(ini, as_moses=True), parse_flags(flags))
    system = system.with_weights(weights or {})
    return decode_system(system, source, output, backend=backend, threads=threads)
