"""All builders share these scores and filters (Koch 2015, section 3.1.1)."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import Progress, log
from moses_base.reader import Skipped, read_blocks
from moses_base.threads import ordered_map, thread_count
from phrase_tables._native import PhraseFinder
from phrase_tables.lexica.lexicon import Lexicon
from phrase_tables.lexica.settings import DomainRule
from phrase_tables.rae.texts import Texts

_LITTLE = 0.01  # A filter that leaves less than this share gets a warning.


def is_alphabetic(phrase: str) -> bool:
    """Return whether the phrase has only letters, their accents, and spaces."""
    letters = phrase.replace(" ", "")
    return letters.isalpha() or all(unicodedata.category(c)[0] in "LM" for c in letters)


def coverage_distance(one: str, other: str) -> float:
    """Return the words not shared over the longer phrase's length, from 0 to 2 (equation 3.2)."""
    first, second = one.split(" "), other.split(" ")
    shared = 0 if set(first).isdisjoint(second) else (Counter(first) & Counter(second)).total()
    return (len(first) + len(second) - 2 * shared) / max(len(first), len(second))


def keep(lexicon: Lexicon, passes: NDArray[np.bool_], name: str, remedy: str) -> Lexicon:
    """Return the entries that pass one filter. It is an error if there are none."""
    left = int(passes.sum())
    if left == 0:
        raise InputError(f"{name} removed all {len(lexicon):,} entries; {remedy}")
    if left < _LITTLE * len(lexicon):
        log.warning("%s left only %s of %s entries; %s", name, left, f"{len(lexicon):,}", remedy)
    else:
        log.info("%s left %s of %s entries", name, f"{left:,}", f"{len(lexicon):,}")
    return lexicon.take(np.flatnonzero(passes))


def keep_above(lexicon: Lexicon, column: str, least: float) -> Lexicon:
    """Return the entries with at least this score."""
    option = f"--min-{column}"
    return keep(lexicon, lexicon.columns[column] >= least, f"{option} {least:g}", "lower it")


def keep_different(lexicon: Lexicon, min_levenshtein: float, min_coverage: float) -> Lexicon:
    """Add the thesis's difference and its two distances, and keep the pairs that differ enough."""
    sources, targets = lexicon.sources, lexicon.targets
    lengths = np.maximum([len(phrase) for phrase in sources], [len(phrase) for phrase in targets])
    added = {
        "difference": np.abs(lexicon.probability - lexicon.reverse_probability),
        # Equation 3.1.
        "levenshtein": cpdist(sources, targets, scorer=Levenshtein.distance) / lengths,
        "coverage": np.array(list(map(coverage_distance, sources, targets))),
    }
    lexicon = Lexicon(sources, targets, lexicon.columns | added)
    return keep_above(keep_above(lexicon, "levenshtein", min_levenshtein), "coverage", min_coverage)


def phrases_in(
    text: PathArg, phrases: Iterable[str], threads: int, skipped: Skipped | None = None
) -> set[str]:
    """Return those of the phrases that occur in a tokenised text, which is streamed."""
    distinct = list(dict.fromkeys(phrases))
    finder = PhraseFinder(distinct)
    progress = Progress(f"searching {display_name(text)}", "MB")
    found: set[int] = set()
    blocks = (block.data for block in read_blocks(text, "tokens", skipped=skipped))
    for indices in ordered_map(finder.find, blocks, threads):
        found.update(indices)
        progress.advance()
    return {distinct[index] for index in found}


def keep_domain(lexicon: Lexicon, rule: DomainRule, texts: Texts | None = None) -> Lexicon:
    """Keep the entries that lead from the in-domain text to a phrase that only the pool has.

    If the rule names no texts, all entries stay. `texts` has the rule's files, if they are open.
    """
    if not rule.domain_texts:
        return lexicon
    in_domain, pool = rule.domain_texts if texts is None else map(texts.copy_of, rule.domain_texts)
    threads = thread_count(rule.threads)
    known = phrases_in(in_domain, lexicon.sources + lexicon.targets, threads)
    skipped = Skipped(rule.skip_bad_encoding)
    unknown = (target for target in lexicon.targets if target not in known)
    new = phrases_in(pool, unknown, threads, skipped)
    skipped.report(pool)
    pairs = zip(lexicon.sources, lexicon.targets, strict=True)
    return keep(
        lexicon,
        np.array([source in known and target in new for source, target in pairs]),
        "the in-domain/pool rule",
        "check that both texts have the lexicon's language, case and tokenisation",
    )
