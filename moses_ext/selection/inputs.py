"""Reading the texts of a selection, and keeping dev and test lines apart from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moses_base.errors import InputError, PathArg, blame, display_name
from moses_base.progress import log
from moses_base.reader import Skipped, read_lines, require_equal_lengths
from moses_ext.lm._native import NumberedBlock, Words
from moses_ext.lm.tokens import UNKNOWN
from moses_ext.selection.corpus import Corpus, Flags, Hashes, Integers, read_corpus
from moses_ext.selection.holdout import held_lines
from moses_ext.selection.task import Paraphrases, Side

_ODD = np.uint64(0x9E3779B97F4A7C15)  # Combines the hashes of a pair's sides.
_FILTER_SIZE = 1 << 20


@dataclass(frozen=True)
class Inputs:
    """The texts, and what had to be set aside."""

    target: Side
    source: Side | None
    usable: Integers
    hashes: Hashes
    skipped: int  # Pool lines that are empty or unreadable, on either side.
    excluded: int  # Pool lines that are dev or test lines.
    dev_overlap: int  # Dev lines left out because the in-domain text has them.


def read_inputs(
    *,
    in_domain: PathArg,
    pool: PathArg,
    dev: PathArg | None,
    hold_out: bool,
    exclude: Sequence[PathArg],
    in_domain_source: PathArg | None,
    pool_source: PathArg | None,
    skip_bad_encoding: bool,
    seed: int,
    threads: int,
) -> Inputs:
    """Read the small texts first, so that their faults show before the long work."""
    words, source_words = Words(), Words()
    inside = _read_text(in_domain, words)
    inside_source = None if in_domain_source is None else _read_text(in_domain_source, source_words)
    held, overlap = None, 0
    banned: list[tuple[str, Hashes]] = []
    if dev is not None:
        whole = _read_text(dev, words)
        banned.append((display_name(dev), whole.hashes()))
        held = _without_overlap(whole, inside, dev)
        overlap = len(whole) - len(held)
    elif hold_out:
        with blame(in_domain):
            marked = held_lines(inside.hashes().tolist(), seed)
        if inside_source is not None and len(inside_source) == len(inside):
            inside_source = inside_source.where(~marked)  # Translations would give them away.
        inside, held = inside.where(~marked), inside.where(marked)
        banned.append(("the held-out in-domain text", held.hashes()))
    # Excluded texts are only matched, so they must not enlarge the vocabulary.
    excluded_texts = [(path, list(read_lines(path, "fields"))) for path in exclude]

    lines = _read_pool(pool, words, skip_bad_encoding, threads)
    hashes, readable = lines.hashes(threads), lines.lengths > 0
    banned += [(display_name(path), _known(text, words).hashes()) for path, text in excluded_texts]
    source = None
    pair_hashes = hashes
    if pool_source is not None:
        source_lines = _read_pool(pool_source, source_words, skip_bad_encoding, threads)
        require_equal_lengths((pool_source, len(source_lines)), (pool, len(lines)))
        readable &= source_lines.lengths > 0
        pair_hashes = hashes * _ODD + source_lines.hashes(threads)
        if inside_source is not None:
            source = Side(source_words, inside_source, source_lines)

    allowed = readable.copy()
    for name, unwanted in banned:
        found = readable & _among(hashes, unwanted)
        if found.any():
            log.info(
                "%s: removed %s lines that are in %s", display_name(pool), f"{found.sum():,}", name
            )
        allowed &= ~found
    if not allowed.any():
        raise InputError(
            "has no line to select: all are empty, unreadable, or dev or test lines", pool
        )
    return Inputs(
        Side(words, inside, lines, held),
        source,
        np.flatnonzero(allowed),
        pair_hashes,
        skipped=int((~readable).sum()),
        excluded=int((readable & ~allowed).sum()),
        dev_overlap=overlap,
    )


def read_paraphrases(path: PathArg, words: Words) -> Paraphrases:
    """The entries of a lexicon that change something and have only words of the texts."""
    from phrase_tables.lexicon import read_lexicon

    lexicon = read_lexicon(path)
    sources, targets = _known(lexicon.sources, words), _known(lexicon.targets, words)
    useful = (sources.hashes() != targets.hashes()) & (lexicon.probability > 0)
    for side in (sources, targets):
        useful &= side.lengths > 0
        useful[
            np.searchsorted(side.starts, np.flatnonzero(side.tokens == UNKNOWN), "right") - 1
        ] = False
    if not useful.any():
        log.warning(
            "%s: no entry matches the texts; check its language and casing", display_name(path)
        )
    probability = np.asarray(lexicon.probability, np.float64)
    return Paraphrases(sources.where(useful), targets.where(useful), probability[useful])


def _known(lines: Sequence[str], words: Words) -> Corpus:
    """The lines, with <unk> for words that are not in `words`."""
    own = Words()
    tokens = own.renumber(NumberedBlock("".join(f"{line}\n" for line in lines).encode()))
    ids = words.find(own.spell(np.arange(len(own), dtype=np.uint32)))
    return Corpus.of([ids[tokens]])


def _among(hashes: Hashes, others: Hashes) -> Flags:
    """As `np.isin`, which would sort the pool."""
    # Few lines match, so a table of low bits rules out nearly all of them.
    mask = np.uint64(_FILTER_SIZE - 1)
    table = np.zeros(_FILTER_SIZE, bool)
    table[others & mask] = True
    found: Flags = table[hashes & mask]
    found[found] = np.isin(hashes[found], others)
    return found


def _read_text(path: PathArg, words: Words) -> Corpus:
    text = read_corpus(path, words)
    if not text.lengths.any():
        raise InputError("has no words; selection needs some text here", path)
    return text.where(text.lengths > 0)


def _read_pool(path: PathArg, words: Words, skip_bad_encoding: bool, threads: int) -> Corpus:
    skipped = Skipped(skip_bad_encoding)
    pool = read_corpus(path, words, threads, skipped)
    skipped.report(path)
    return pool


def _without_overlap(dev: Corpus, in_domain: Corpus, path: PathArg) -> Corpus:
    """Lines that steer the selection cannot also judge it."""
    shared = _among(dev.hashes(), in_domain.hashes())
    if shared.all():
        raise InputError(
            "all its lines are also in-domain lines; give other dev text, or none to hold some out",
            path,
        )
    if shared.any():
        log.warning(
            "%s: left out %s lines that are also in-domain lines",
            display_name(path),
            f"{shared.sum():,}",
        )
    return dev.where(~shared)
