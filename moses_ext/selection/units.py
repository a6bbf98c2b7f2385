"""These functions let a method see subwords, or classes in place of rare words."""

import io
import re
from collections.abc import Callable
from contextlib import redirect_stderr

import numpy as np

from moses_ext.lm._native import NumberedBlock, Words
from moses_ext.lm.tokens import END, Ids
from moses_ext.selection.corpus import Corpus, Integers
from moses_ext.selection.task import Side

_MERGES = 4000
_LEARNING_WORDS = 20_000
_LONGEST_SPLIT = 100  # Characters. subword-nmt takes quadratic time in a word's length.
_RARE = 2  # A word that the in-domain text has less often gets a class.
_BATCH_LINES = 50_000


def in_units(side: Side, units: str) -> Side:
    """Return the same lines, with each word rewritten in the units."""
    if units == "words":
        return side
    spelled = side.words.spell(np.arange(END + 1, len(side.words), dtype=np.uint32))
    inside = side.in_domain.counts(len(side.words))[END + 1 :]
    if units == "classes":
        rewritten = [
            w if n >= _RARE else _word_class(w) for w, n in zip(spelled, inside, strict=True)
        ]
    else:
        outside = side.pool.counts(len(side.words))[END + 1 :]
        # Both texts get the same say, so that the domain's own words stay whole.
        balanced = inside + outside * inside.sum() // max(outside.sum(), 1)
        rewritten = list(map(_learn_subwords(spelled, balanced), spelled))

    words = Words()
    # Line w of this table spells word w. The lines of the special words are empty.
    block = "\n" * (END + 1) + "".join(f"{pieces}\n" for pieces in rewritten)
    table = Corpus.of([words.renumber(NumberedBlock(block.encode()))])

    def rewrite_part(part: Corpus) -> Ids:
        lines = table.take(part.tokens.astype(np.int64))
        kept = lines.tokens != END
        kept[lines.starts[:-1][part.tokens == END]] = True
        return np.compress(kept, lines.tokens)

    def rewrite(text: Corpus) -> Corpus:
        return Corpus.of(map(rewrite_part, text.parts(_BATCH_LINES)))

    dev = None if side.dev is None else rewrite(side.dev)
    return Side(words, rewrite(side.in_domain), rewrite(side.pool), dev)


def _word_class(word: str) -> str:
    """Return a word's shape, with the ending of a word of letters. No real word has a `|`."""
    if re.search(r"\d", word):
        return "|number"
    if not word.replace("-", "").isalpha():
        return "|symbol"
    return f"|{'upper' if word[0].isupper() else 'lower'}|{word[-2:].lower()}"


def _learn_subwords(words: list[str], counts: Integers) -> Callable[[str], str]:
    """Learn byte-pair encoding (Sennrich, Haddow and Birch 2016) from the commonest words."""
    from subword_nmt.apply_bpe import BPE
    from subword_nmt.learn_bpe import learn_bpe

    commonest = np.argsort(-counts, kind="stable")[:_LEARNING_WORDS]
    entries = [
        f"{words[i]} {counts[i]}"
        for i in commonest
        if counts[i] and 1 < len(words[i]) <= _LONGEST_SPLIT
    ]
    codes = io.StringIO()
    if entries:
        with redirect_stderr(io.StringIO()):  # It draws a progress bar.
            learn_bpe(entries, codes, _MERGES, is_dict=True)
    if codes.getvalue().count("\n") < 2:  # Only its version line: nothing was worth merging.
        return lambda word: word
    encoder = BPE(codes)
    return lambda word: (
        word if len(word) > _LONGEST_SPLIT else " ".join(encoder.segment_tokens([word]))
    )
