"""Raw text to tokens and back, line for line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from moses_base.errors import InputError, PathArg
from moses_base.programs import find_program, run_program
from moses_base.progress import Progress
from moses_base.reader import MAX_LINE_BYTES, Skipped, count_lines, read_lines
from moses_base.scratch import scratch_folder
from moses_base.streams import TextFile
from moses_base.threads import thread_count
from moses_base.writer import write_lines
from moses_ext.text.language import checked_language
from moses_ext.text.normalise import normalise
from moses_ext.text.tokenise import detokenise, escape_reserved, tokenise
from moses_ext.text.truecase import capitalise_sentences, casing
from moses_ext.text.workers import batches, process_map

_BATCH_LINES = 4000
# An escaped character and its space take up to seven bytes.
_MAX_TOKENISED_BYTES = 8 * MAX_LINE_BYTES

Step = Callable[[str], str]


def _apply(steps: Sequence[Step], lines: list[str]) -> list[str]:
    for step in steps:
        lines = list(map(step, lines))
    return lines


def _on_all_cores(steps: Sequence[Step], lines: Iterable[str], threads: int) -> Iterator[str]:
    progress = Progress("preparing", "lines")
    for batch in process_map(partial(_apply, steps), batches(lines, _BATCH_LINES), threads):
        yield from batch
        progress.advance(len(batch))


def _through_program(command: Sequence[str], lines: Iterable[str]) -> Iterator[str]:
    with scratch_folder() as folder:
        given, returned = folder / "in", folder / "out"
        expected = write_lines(given, lines)
        with returned.open("wb") as file:
            run_program(command, stdin=given, stdout=file)
        if (found := count_lines(returned)) != expected:
            raise InputError(
                f"{command[0]} was given {expected} lines but wrote {found}; "
                "it must write one line for each line that it reads"
            )
        result = TextFile(returned, label=f"the output of {command[0]}")
        for line in read_lines(result, "fields", max_line_bytes=_MAX_TOKENISED_BYTES):
            yield escape_reserved(line)


def prepare(
    text: PathArg,
    output: PathArg,
    *,
    lang: str,
    lowercase: bool = False,
    truecase: PathArg | None = None,
    tokenizer: Sequence[str] | None = None,
    splitter: Sequence[str] | None = None,
    skipped: Skipped | None = None,
    threads: int | None = None,
) -> None:
    """Normalise, tokenise and escape raw text, then lowercase it or apply the model `truecase`.

    `tokenizer` replaces Moses's tokeniser, and `splitter` splits compounds at the end. Each is a
    program with its arguments that turns standard input into standard output, line for line.
    Lines that `skipped` passes over come out empty; the caller reports them.
    """
    lang = checked_language(lang)
    threads = thread_count(threads)
    for command in filter(None, (tokenizer, splitter)):
        find_program(command[0])
    case = casing(lowercase, truecase)
    lines = read_lines(text, skipped=skipped)
    if tokenizer:
        lines = map(case, _through_program(tokenizer, map(normalise, lines)))
    else:
        lines = _on_all_cores([normalise, partial(tokenise, lang=lang), case], lines, threads)
    write_lines(output, _through_program(splitter, lines) if splitter else lines)


def undo(
    text: PathArg,
    output: PathArg,
    *,
    lang: str,
    detruecase: bool = False,
    threads: int | None = None,
) -> None:
    """Detokenise and unescape. `detruecase` also starts each sentence with a capital."""
    steps: list[Step] = [capitalise_sentences] if detruecase else []
    steps.append(partial(detokenise, lang=checked_language(lang)))
    lines = read_lines(text, "fields", max_line_bytes=_MAX_TOKENISED_BYTES)
    write_lines(output, _on_all_cores(steps, lines, thread_count(threads)))
