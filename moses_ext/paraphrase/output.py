"""What both paraphrasers read and write."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines


def read_text(text: PathArg) -> list[str]:
    """The tokenised lines, of which at least one has words."""
    lines = list(read_lines(text, "tokens"))
    if not any(lines):
        raise InputError("has no words to paraphrase; check the file", text)
    return lines


def _distinct(lines: Iterable[str]) -> Iterator[str]:
    seen: set[bytes] = set()
    for line in lines:
        digest = blake2b(line.encode(), digest_size=16).digest()
        if line and digest not in seen:
            seen.add(digest)
            yield line


def write_joined(
    output: PathArg, text: PathArg, originals: Sequence[str], paraphrases: Iterable[str]
) -> int:
    """Write the originals and then the paraphrases, each line once. Returns the lines written."""
    written = write_lines(output, _distinct(chain(originals, paraphrases)))
    kept = len(set(originals) - {""})
    log.info(
        "wrote %s paraphrases after the %s distinct lines of the %s given",
        *(f"{count:,}" for count in (written - kept, kept, len(originals))),
    )
    if written == kept:
        log.warning(
            "%s: nothing was paraphrased; check that the lexicon has its language and case",
            display_name(text),
        )
    return written
