"""These functions read a parallel corpus and its word links into memory."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame, display_name
from moses_base.file_checks import check_files
from moses_base.progress import log
from moses_base.reader import read_blocks, require_equal_lengths, warn_of_blank_end
from moses_base.threads import ordered_map
from phrase_tables import spaces
from phrase_tables._native import Alignments, GizaReader, Sentences

_GIZA_START = b"# Sentence pair"
_GIZA_LINES_PER_PAIR = 3
# GIZA++ writes about four times as many bytes as the sentence has.
_MAX_LINK_LINE_BYTES = 1 << 21

Spacings = Mapping[int, spaces.Spacing]


class Corpus(NamedTuple):
    """A corpus has its two sides as word ids, and a file to name in messages."""

    source: Sentences
    target: Sentences
    path: PathArg
    # For each side, the lines whose words other aligners count differently.
    spacings: tuple[Spacings, Spacings] = ({}, {})


def require_one_stdin(*paths: PathArg | None) -> None:
    """Refuse to read standard input twice."""
    check_files([path for path in paths if path is not None], [])


def _read_side(path: PathArg) -> tuple[Sentences, Spacings]:
    sentences, spacings = Sentences(), {}
    for raw in read_blocks(path, "verbatim"):
        plain = spaces.squeezed(raw)
        for index, line in spaces.lines_with_wide_spaces(raw, plain):
            if not spaces.is_plain(spacing := spaces.spacing_of(line)):
                spacings[len(sentences) + index] = spacing
        sentences.add(plain.data)
    return sentences, spacings


def read_corpus(source: PathArg, target: PathArg, threads: int) -> Corpus:
    """Read two tokenised files of equal length, with words on both sides of at least one pair."""
    require_one_stdin(source, target)
    (one, one_spacings), (other, other_spacings) = ordered_map(
        _read_side, [source, target], threads
    )
    for path, side in ((source, one), (target, other)):
        if side.drop_empty_after(min(len(one), len(other))):
            warn_of_blank_end(path)
    require_equal_lengths((source, len(one)), (target, len(other)))
    if not ((one.lengths() > 0) & (other.lengths() > 0)).any():
        raise InputError(
            f"no line has words both here and in {display_name(target)}; check the files", source
        )
    return Corpus(one, other, source, (one_spacings, other_spacings))


def parse_links(path: PathArg) -> Alignments | GizaReader:
    """Read a Pharaoh file, or a GIZA++ file that is not yet turned the right way."""
    blocks = read_blocks(path, "fields", max_line_bytes=_MAX_LINK_LINE_BYTES)
    head = next(blocks, None)
    if head is None:
        return Alignments()
    parsed = GizaReader() if head.data.startswith(_GIZA_START) else Alignments()
    add = parsed.add if isinstance(parsed, GizaReader) else parsed.add_pharaoh
    with blame(path):
        for block in chain([head], blocks):
            add(block.data)
    return parsed


def orient_links(
    parsed: Alignments | GizaReader, path: PathArg, corpus: Corpus | None, *, reverse: bool = False
) -> Alignments:
    """Return source-target links, checked against the corpus if there is one.

    A GIZA++ file's words tell which side has the braces. Without a corpus to compare them with,
    that is the source, or the target if `reverse`.
    """
    with blame(path):
        if isinstance(parsed, Alignments):
            links, lines_per_pair = parsed, 1
        else:
            links, lines_per_pair = parsed.finish(), _GIZA_LINES_PER_PAIR
            if corpus is not None:
                as_source, as_target = parsed.matches(corpus.source), parsed.matches(corpus.target)
                if as_source == as_target == 0:
                    raise InputError("has none of the corpus's sentences; check the files")
                reverse = reverse if as_source == as_target else as_target > as_source
            if reverse:
                links.transpose()
    if corpus is not None:
        _fit_blank_ends(links, path, corpus)
        require_equal_lengths((corpus.path, len(corpus.source)), (path, len(links)))
        _follow_wide_spaces(links, path, corpus)
        with blame(path):
            links.check_fit(corpus.source, corpus.target, lines_per_pair)
    return links


def read_links(path: PathArg, corpus: Corpus) -> Alignments:
    """Read the source-target links of a corpus from a Pharaoh or GIZA++ file."""
    return orient_links(parse_links(path), path, corpus)


def _fit_blank_ends(links: Alignments, path: PathArg, corpus: Corpus) -> None:
    """Let the links and the text differ by blank lines at their ends."""
    pairs = len(corpus.source)
    if links.drop_empty_after(pairs):
        warn_of_blank_end(path)
    unlinked = [side.lengths()[len(links) :] for side in (corpus.source, corpus.target)]
    if len(links) < pairs and not any(lengths.any() for lengths in unlinked):
        links.add_pharaoh(b"\n" * (pairs - len(links)))


def _follow_wide_spaces(links: Alignments, path: PathArg, corpus: Corpus) -> None:
    """Move links that count tokens onto the words.

    A link past the last token shows that the aligner split the words as we do.
    """
    pairs = sorted({*corpus.spacings[0], *corpus.spacings[1]})
    if not pairs:
        return
    sides = list(
        zip(corpus.spacings, (corpus.source.lengths(), corpus.target.lengths()), strict=True)
    )
    moved = {}
    for pair in pairs:
        source, target = (odd.get(pair, [1] * int(lengths[pair])) for odd, lengths in sides)
        if not spaces.fits(links.links_of(pair), source, target):
            return
        moved[pair] = spaces.links_of_words(links.links_of(pair), source, target)
    log.warning(
        "%s lines have a no-break or other wide space, the first is line %d; the links of %s are "
        "taken to count words between plain spaces, as those of fast_align and GIZA++ do. If they "
        "do not, replace these spaces with `moses-ext prepare` and align again",
        f"{len(pairs):,}",
        pairs[0] + 1,
        display_name(path),
    )
    links.replace(moved)
