"""Plain text keeps its lines and their ends, its indentation, its list marks and its code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from moses_base.errors import InputError, PathArg
from moses_base.reader import MAX_LINE_BYTES
from moses_base.streams import is_file_of_size, text_chunks
from moses_ext.translating.formats.format import DocumentFormat, DocumentJob
from moses_ext.translating.formats.passage import LINE, Joined, Passage, space, translate_passages
from moses_ext.translating.raw.pieces import Piece
from moses_ext.translating.raw.protect import LIST_MARK

# A larger file is translated block by block, as a pipe is.
_LARGEST_WHOLE_BYTES = 1 << 21

_MARGIN = re.compile(rf"[\s\ufeff]*(?:{LIST_MARK}\s+)*")
_FENCE = re.compile(r"[\s>\ufeff]*(`{3,})[^`]*$")
_COMMAND_OR_LINK_TARGET = re.compile(r"\s*(?:\$ [a-z.]|>>> |\[[^\]]+\]: \S+(?: +[\"'(].*)?\s*$)")
_STANDS_ALONE = re.compile(r"[\s>]*[#|]|.* \| ")  # A heading, or a row of a table.


@dataclass
class _Reader:
    """A reader tells text from code. It remembers what the lines of earlier blocks left open."""

    number: int = 0
    closing_fence: str = ""

    def is_text(self, line: str) -> bool:
        self.number += 1
        if self.closing_fence:
            if line.strip(" \t>").startswith(self.closing_fence):
                self.closing_fence = ""
            return False
        if fence := _FENCE.match(line):
            self.closing_fence = fence[1]
            return False
        has_text = any(map(str.isalnum, line[len(_margin(line)) :]))
        return has_text and not _COMMAND_OR_LINK_TARGET.match(line)


def _margin(line: str) -> str:
    found = _MARGIN.match(line)
    return found[0] if found else ""


def _runs_on(before: str, line: str) -> bool:
    """Return whether a line continues the paragraph of the line before it."""
    has_hard_break = before.rstrip("\r\n").endswith(("  ", "\\"))
    starts_item = bool(_margin(line).strip("> \t"))
    return not (has_hard_break or starts_item or any(map(_STANDS_ALONE.match, (before, line))))


def _translated(job: DocumentJob, reader: _Reader, lines: Sequence[str]) -> str:
    document, passages = Joined(), []
    pieces: list[Piece] = []
    before = ""  # The last line, if it was text.
    for line in lines:
        if not reader.is_text(line):
            document.append(line)
            before = ""
            continue
        margin, end = _margin(line), len(line.rstrip())
        if job.wrapped and before and _runs_on(before, line):
            pieces += [space(f"{document.pop()}{margin}"), line[len(margin) : end]]
        else:
            pieces = [line[len(margin) : end]]
            passages.append(Passage(reader.number, pieces))
            document += [margin, passages[-1]]
        document.append(line[end:])
        before = line
    translate_passages(job, passages)
    return str(document)


def _blocks(path: PathArg) -> Iterator[tuple[str, list[str]]]:
    """Yield whole lines with their ends, as soon as they arrive, and the encoding to write."""
    rest, count, written = "", 0, "utf-8"
    for encoding, chunk in text_chunks(path):
        written = encoding if encoding.startswith("utf-16-") else "utf-8"
        lines = LINE.findall(rest + chunk)
        for number, line in enumerate(lines, count + 1):
            if len(line) > MAX_LINE_BYTES:
                problem = f"the line has more than {MAX_LINE_BYTES:,} characters; split it"
                raise InputError(problem, path, number)
        rest = "" if lines[-1].endswith("\n") else lines.pop()
        count += len(lines)
        yield written, lines
    yield written, [rest] if rest else []


def _translate(job: DocumentJob) -> Iterator[bytes]:
    reader = _Reader()
    if job.wrapped or is_file_of_size(job.path, range(_LARGEST_WHOLE_BYTES + 1)):
        encodings, blocks = zip(*_blocks(job.path), strict=True)
        yield _translated(job, reader, list(chain(*blocks))).encode(encodings[0])
        return
    job.load_models()
    for encoding, lines in _blocks(job.path):
        yield _translated(job, reader, lines).encode(encoding)


FORMAT = DocumentFormat(_translate, (".txt",))
