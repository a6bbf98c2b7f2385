"""What both paraphrasers read and write."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain, compress, tee

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines

Reworded = tuple[str, str]  # A line and a paraphrase of it.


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


def _accepted(pairs: Iterable[Reworded], detector: PathArg) -> Iterator[Reworded]:
    from phrase_tables.rae.detection import load_detector

    loaded = load_detector(detector)
    changed, copy = tee(pair for pair in pairs if pair[1] and pair[0] != pair[1])
    found = loaded.probabilities((one.split(" "), other.split(" ")) for one, other in copy)
    return compress(changed, (probability >= 0.5 for probability in found))


def write_joined(
    output: PathArg,
    text: PathArg,
    originals: Sequence[str],
    pairs: Iterable[Reworded],
    detector: PathArg | None,
) -> int:
    """Write the originals and then the paraphrases, each line once. Returns the lines written."""
    accepted = pairs if detector is None else _accepted(pairs, detector)
    paraphrases = (paraphrase for _, paraphrase in accepted)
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
