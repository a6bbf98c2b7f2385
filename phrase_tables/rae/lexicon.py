"""A lexicon of the nearest neighbours in the RAE's space (Koch 2015, sections 3.1.2 and 4.4)."""

from collections.abc import Sequence

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.threads import thread_count
from moses_base.writer import check_writable
from phrase_tables.lexica.filters import (
    is_alphabetic,
    keep,
    keep_different,
    keep_domain,
    require_both_texts,
)
from phrase_tables.lexica.lexicon import Lexicon, write_lexicon
from phrase_tables.rae.build import Recipe, build_rae
from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.forest import Tree
from phrase_tables.rae.model import Rae
from phrase_tables.rae.neighbours import Neighbours
from phrase_tables.rae.phrases import capped, constituents, frequent_phrases, phrase_vectors
from phrase_tables.rae.settings import SearchSettings
from phrase_tables.rae.texts import Texts, open_texts

_THESIS_NEIGHBOURS = 50
_THESIS_PROBABILITY = 0.015


def rae_lexicon(
    texts: Sequence[PathArg],
    output: PathArg,
    *,
    in_domain: PathArg | None = None,
    pool: PathArg | None = None,
    recipe: Recipe | None = None,
    search: SearchSettings | None = None,
    min_probability: float | None = None,
    min_levenshtein: float = 0.7,
    min_coverage: float = 0.3,
    max_distance: float | None = None,
    top: int | None = None,
    skip_bad_encoding: bool = False,
    seed: int = 1,
    threads: int | None = None,
) -> int:
    """Write the lexicon, and return its number of entries. `top` limits those of one source.

    The RAE learns from the tokenised `texts`, `in_domain` and `pool` together. The thesis's
    `min_probability` of 0.015 and `max_distance` of 0.1 are the defaults for its 50 neighbours,
    and scale with any other number.
    """
    threads, search = thread_count(threads), search or SearchSettings()
    require_both_texts(in_domain, pool)
    paths = [path for path in (*texts, in_domain, pool) if path is not None]
    if not paths:
        raise InputError("an RAE lexicon needs at least one text")
    if top is not None and top < 1:
        raise InputError(f"`top` must be at least 1, not {top}")
    check_writable(output)
    with open_texts(paths, skip_bad_encoding=skip_bad_encoding) as opened:
        rae, trees = build_rae(opened, recipe or Recipe(), seed, threads)
        domain = None if in_domain is None else opened.only(in_domain)
        phrases, sources, parses = _choose_phrases(rae, trees, opened, domain, search)
        log.info("comparing %s phrases with %s", f"{sources:,}", f"{len(phrases):,}")
        count = min(search.neighbours, len(phrases) - 1)
        vectors = phrase_vectors(rae, phrases, threads, parses)
        lexicon = _neighbour_entries(phrases, vectors, sources, count, threads)
        if in_domain is not None and pool is not None:
            lexicon = keep_domain(
                lexicon,
                opened.copy_of(in_domain),
                opened.copy_of(pool),
                skip_bad_encoding=skip_bad_encoding,
                threads=threads,
            )
    scale = _THESIS_NEIGHBOURS / count
    least = _THESIS_PROBABILITY * scale if min_probability is None else min_probability
    most = 0.1 * scale if max_distance is None else max_distance
    weaker = np.minimum(lexicon.probability, lexicon.reverse_probability)
    passes = (weaker >= least) & (weaker > 0)
    lexicon = keep(lexicon, passes, f"--min-probability {least:g}", "lower it")
    passes = lexicon.columns["distance"] <= most
    lexicon = keep(lexicon, passes, f"--max-distance {most:g}", "raise it")
    lexicon = keep_different(lexicon, min_levenshtein, min_coverage)
    lexicon = lexicon if top is None else lexicon.best(top)
    write_lexicon(output, lexicon)
    return len(lexicon)


def _choose_phrases(
    rae: Rae, trees: list[Tree], texts: Texts, domain: Texts | None, search: SearchSettings
) -> tuple[list[str], int, dict[str, Tree] | None]:
    """The candidates, how many at their start are sources, and the parses if there are trees."""
    words = [word for word in rae.code_book.words if is_alphabetic(word)]
    length = search.max_phrase_length
    frequent = frequent_phrases(
        texts, words, max_length=length, limit=search.max_phrases, min_count=search.min_phrase_count
    )
    counts = frequent
    if domain is not None:
        local = frequent_phrases(
            domain, words, max_length=length, limit=search.max_phrases, min_count=1
        )
        counts = {p: n for p, n in local.items() if p in frequent or n >= search.min_phrase_count}
    parses = constituents(trees, frequent.keys() | counts.keys(), length) if trees else None

    def usable(phrase: str) -> bool:
        return parses is None or " " not in phrase or phrase in parses

    sources = capped(filter(usable, counts), min(search.max_sources, search.max_phrases))
    phrases = list(dict.fromkeys([*sources, *capped(filter(usable, frequent), search.max_phrases)]))
    if not sources or len(phrases) < 3:
        raise InputError(
            f"too few alphabetic phrases pass --min-phrase-count {search.min_phrase_count}; "
            "lower it, or give more text"
        )
    return phrases, len(sources), parses


def _neighbour_entries(
    phrases: list[str], vectors: Vectors, sources: int, count: int, threads: int
) -> Lexicon:
    """Each source with its `count` neighbours, scored by equation 3.3 from both sides."""
    neighbours = Neighbours(vectors, count)
    distances, targets = neighbours.of(np.arange(sources), threads)
    totals = np.zeros(len(phrases))
    totals[:sources] = distances.sum(axis=1)
    others = np.unique(targets[targets >= sources])
    if len(others):
        totals[others] = neighbours.of(others, threads)[0].sum(axis=1)
    totals = np.maximum(totals, 1e-12)
    one, other, distance = np.repeat(np.arange(sources), count), targets.ravel(), distances.ravel()
    columns = {
        "probability": (1 - distance / totals[one]) / (count - 1),
        "reverse_probability": (1 - distance / totals[other]) / (count - 1),
        "distance": distance / totals[one],
        "cosine": 1 - distance.astype(np.float64) ** 2 / 2,
    }
    return Lexicon(
        [phrases[i] for i in one.tolist()], [phrases[i] for i in other.tolist()], columns
    )
