"""These are the pairs from which a draft model and its editor learn the domain."""

from collections.abc import Iterable, Iterator
from itertools import chain

from moses_base.reader import read_lines, read_parallel
from moses_base.scratch import scratch_folder
from moses_base.writer import write_lines
from moses_ext.adaptation.drafts.back_translations import back_translations
from moses_ext.adaptation.interim import Materials, Pairs, PartJob
from moses_ext.adaptation.language_models import first_words, mixed_lm
from moses_ext.translating.drafts.engine import Languages

_MOST_FURTHER_WORDS = 250_000  # Of related or back-translated pairs. Fine-tuning could see no more.
_LEAST_RELATED_SHARE = 0.25
_GENERAL_WORDS, _GENERAL_LENGTHS = 30_000, range(8, 45)

Pair = tuple[str, str]


def real_pairs(texts: Materials) -> list[Pair]:
    """Return the tokenised in-domain pairs, if there are any."""
    if texts.in_domain_source is None:
        return []
    return list(zip(*read_parallel(texts.in_domain_source, texts.in_domain), strict=True))


def first_pairs(pairs: Iterable[Pair], limit: int) -> list[Pair]:
    """Return the first pairs, up to so many source words."""
    chosen = []
    for source, target in pairs:
        limit -= source.count(" ") + 1
        if limit < 0:
            break
        chosen.append((source, target))
    return chosen


def _pairs_of(text: Pairs) -> Iterator[Pair]:
    return zip(read_lines(text.source), read_lines(text.target), strict=True)


def back_translated_pairs(texts: Materials, languages: Languages) -> list[Pair]:
    """Return the best lines of the domain that have no real translation, each with a made one."""
    return first_pairs(back_translations(texts, languages), _MOST_FURTHER_WORDS)


def _chosen_pairs(texts: Materials) -> list[Pairs]:
    """Return the pairs of the pool and of the training text that are most like the domain."""
    names = ("pool-pairs", "train-pairs")
    return [table.text for table in texts.tables if table.text and table.name in names]


def related_pairs(job: PartJob, texts: Materials) -> list[Pair]:
    """Return the best pairs of the pool or the training text, if they resemble the domain.

    They do if their language model earns a good share beside one of as much text of the domain.
    """
    for text in _chosen_pairs(texts):
        with scratch_folder() as folder:
            groups = []
            for number, files in enumerate(([text.target], texts.domain_texts)):
                groups.append([folder / str(number)])
                write_lines(groups[-1][0], first_words(files, _MOST_FURTHER_WORDS))
            _, (share, _) = mixed_lm(job._replace(folder=folder), "mixed", groups, texts.held_out)
        if share >= _LEAST_RELATED_SHARE:
            return first_pairs(_pairs_of(text), _MOST_FURTHER_WORDS)
    return []


def general_sources(texts: Materials) -> list[str]:
    """Return some whole sentences that people have written in the source language."""
    pairs = chain.from_iterable(map(_pairs_of, _chosen_pairs(texts)))
    whole = (pair for pair in pairs if len(pair[0].split()) in _GENERAL_LENGTHS)
    return [source for source, _ in first_pairs(whole, _GENERAL_WORDS)]
