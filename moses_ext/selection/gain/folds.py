"""A fold splits the in-domain text into evidence and held-out text, to fit weights on."""

from typing import NamedTuple

import numpy as np

from moses_base.progress import log
from moses_ext.selection.corpus import Corpus, Flags

_PARTS = 5
_ENOUGH_TOKENS = 30_000  # No more folds are made once they hold out this many.
_MOST_WORDS = 2_000_000  # Of each text. A longer one is sampled.


class Fold(NamedTuple):
    """A fold marks two disjoint sets of lines of one text."""

    kept: Flags
    held: Flags


def make_folds(
    in_domain: Corpus, dev: Corpus | None, random: np.random.Generator
) -> tuple[Corpus, Fold, list[Fold]]:
    """Return both texts joined, a fold that keeps all in-domain lines, and the other folds.

    Dev text is only ever held out. Copies of an in-domain line are held out together.
    """
    in_domain = _limited(in_domain, random)
    dev = None if dev is None else _limited(dev, random)
    text = in_domain if dev is None else in_domain + dev
    is_dev = np.arange(len(text)) >= len(in_domain)
    whole = Fold(~is_dev, np.zeros_like(is_dev))
    folds = [] if dev is None else [Fold(~is_dev, is_dev)]
    different, copy_of = np.unique(text.hashes(), return_inverse=True)
    parts = (random.permutation(len(different)) % _PARTS)[copy_of]
    for part in range(_PARTS):
        if sum((text.lengths[fold.held] + 1).sum() for fold in folds) >= _ENOUGH_TOKENS:
            break
        fold = Fold(~is_dev & (parts != part), ~is_dev & (parts == part))
        if fold.kept.any() and fold.held.any():
            folds.append(fold)
    return text, whole, folds


def _limited(text: Corpus, random: np.random.Generator) -> Corpus:
    if text.lengths.sum() <= _MOST_WORDS:
        return text
    log.info("using a sample of %s words of the domain's text", f"{_MOST_WORDS:,}")
    return text.take(text.reaching(random.permutation(len(text)), _MOST_WORDS))
