"""Reading a parallel corpus and its word links into memory."""

import os
from itertools import chain
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame, display_name
from moses_base.reader import read_blocks, require_equal_lengths
from moses_base.threads import ordered_map
from phrase_tables._native import Alignments, GizaReader, Sentences

_GIZA_START = b"# Sentence pair"
_GIZA_LINES_PER_PAIR = 3
# GIZA++ writes about four times as many bytes as the sentence has.
_MAX_LINK_LINE_BYTES = 1 << 21


class Corpus(NamedTuple):
    """The two sides as word ids, and a file to name in messages."""

    source: Sentences
    target: Sentences
    path: PathArg


def require_one_stdin(*paths: PathArg | None) -> None:
    """Refuse to read standard input twice."""
    if [os.fspath(path) for path in paths if path is not None].count("-") > 1:
        raise InputError("only one input can be standard input; name a file for the others")


def _read_side(path: PathArg) -> Sentences:
    sentences = Sentences()
    for block in read_blocks(path, "tokens"):
        sentences.add(block.data)
    return sentences


def read_corpus(source: PathArg, target: PathArg, threads: int) -> Corpus:
    """Two tokenised files of equal length, with words on both sides of at least one pair."""
    require_one_stdin(source, target)
    one, other = ordered_map(_read_side, [source, target], threads)
    require_equal_lengths((source, len(one)), (target, len(other)))
    if not ((one.lengths() > 0) & (other.lengths() > 0)).any():
        raise InputError(
            f"no line has words both here and in {display_name(target)}; check the files", source
        )
    return Corpus(one, other, source)


def parse_links(path: PathArg) -> Alignments | GizaReader:
    """A Pharaoh file, or a GIZA++ file that is not yet turned the right way."""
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
    """Source-target links, checked against the corpus if there is one.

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
        require_equal_lengths((corpus.path, len(corpus.source)), (path, len(links)))
        with blame(path):
            links.check_fit(corpus.source, corpus.target, lines_per_pair)
    return links
