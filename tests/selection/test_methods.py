"""The published methods against their definitions, computed by brute force."""

import math
from collections import Counter

import numpy as np
import pytest

from lm_support import zipf_lines
from moses_ext.lm._native import Words
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.query import perplexity
from moses_ext.selection._native import GrowingLm
from moses_ext.selection.corpus import read_corpus
from moses_ext.selection.scoring_lm import class_count, limited_to
from moses_ext.selection.select import select
from support import read, write

IN_DOMAIN = zipf_lines(40, seed=1, words=50)
POOL = zipf_lines(60, seed=2, words=90)
SIZE = len({word for line in IN_DOMAIN + POOL for word in line.split()}) + 3


def scores(folder, method, in_domain=IN_DOMAIN, pool=POOL, **options):
    files = write(folder / "in", in_domain), write(folder / "pool", pool), folder / "out"
    select(*files, method=method, percent=100, scores=folder / "scores", **options)
    return [float(row.split("\t")[1]) for row in read(folder / "scores")[1:]]


def counts(lines):
    return Counter(word for line in lines for word in [*line.split(), "</s>"])


def unigram_likelihood(lines, smoothing):
    model, target = counts(lines), counts(IN_DOMAIN)
    total = model.total() + smoothing * SIZE
    logs = (n * math.log((model[word] + smoothing) / total) for word, n in target.items())
    return sum(logs) / target.total()


def bits(folder, training, line, pad):
    train_lm(write(folder / "training", training), folder / "lm", vocab_pad=pad, threads=1)
    return math.log2(perplexity(folder / "lm", write(folder / "line", [line])).perplexity)


def test_cross_entropy(tmp_path):
    expected = [bits(tmp_path, IN_DOMAIN, line, SIZE - 1) for line in POOL[:10]]
    assert scores(tmp_path, "cross-entropy")[:10] == pytest.approx(expected, rel=1e-5)


def test_moore_lewis_scores_no_line_with_a_model_that_saw_it(tmp_path):
    frequent = {word for word, n in counts(IN_DOMAIN).items() if n >= 2}

    def limited(line):
        return " ".join(word if word in frequent else "rare" for word in line.split())

    def difference(line, other):
        models = list(map(limited, IN_DOMAIN)), [limited(other)]
        inside, outside = (bits(tmp_path, m, limited(line), len(frequent) + 1) for m in models)
        return inside - outside

    first, second = POOL[:2]
    expected = [difference(first, second), difference(second, first)]
    # `lm train` follows lmplz in counting one n-gram differently for the discounts.
    assert scores(tmp_path, "moore-lewis", pool=POOL[:2]) == pytest.approx(expected, abs=0.02)


def test_klakow(tmp_path):
    whole = unigram_likelihood(POOL, 0.5)
    expected = [unigram_likelihood(POOL[:i] + POOL[i + 1 :], 0.5) - whole for i in range(60)]
    assert scores(tmp_path, "klakow") == pytest.approx(expected, abs=1e-9)


def test_cynical(tmp_path):
    chosen, left = [], list(POOL)
    while left:
        chosen.append(max(left, key=lambda line: unigram_likelihood([*chosen, line], 0.01)))
        left.remove(chosen[-1])
    scores(tmp_path, "cynical")
    assert read(tmp_path / "out") == chosen


def test_mediani_reads_an_unknown_word_as_its_paraphrase(tmp_path):
    lexicon = write(tmp_path / "lexicon", ["source\ttarget\tprobability", "w1\tsynonym\t0.5"])
    # These lines are too unlikely to be drawn into the general sample.
    pool = [*POOL, *(f"q r s t u v {word} w8" for word in ("w1", "synonym", "stranger"))]
    known, synonym, stranger = scores(tmp_path, "mediani", pool=pool, lexicon=lexicon)[-3:]
    assert known == synonym != stranger


def test_the_intersected_vocabulary_gets_all_the_probability(tmp_path):
    words = Words()
    text = read_corpus(write(tmp_path / "text", POOL), words)
    kept = text.counts(len(words)) > 5
    classes = limited_to(kept)
    model = GrowingLm(4, classes, 0)
    model.add(text)
    followers = words.spell(np.flatnonzero(kept).astype(np.uint32))
    lines = [f"w0 w1 {word}".removesuffix("</s>") for word in followers]
    dev = read_corpus(write(tmp_path / "dev", lines), words)
    probabilities = model.probabilities(dev, class_count(classes), True)
    assert probabilities[dev.starts[:-1] + 2].sum() == pytest.approx(1)


def test_moore_lewis_meets_the_reference_figure(shared, tmp_path):
    ted = shared / "data/ted"
    files = ted / "in-domain.de.gz", ted / "pool.de.gz", tmp_path / "out"
    select(*files, method="moore-lewis", words=250_000)
    train_lm(tmp_path / "out", tmp_path / "lm", vocab_pad=300_000)
    assert perplexity(tmp_path / "lm", ted / "test.de.gz").perplexity <= 356


def test_relevance_depends_less_on_the_seed_than_moore_lewis(tmp_path):
    in_domain, pool = zipf_lines(100, seed=1, words=50), zipf_lines(2000, seed=2, words=300)

    def agreement(method):
        found = [scores(tmp_path, method, in_domain, pool, seed=seed) for seed in (1, 2)]
        return np.corrcoef(found)[0, 1]

    assert agreement("relevance") > 0.98 > agreement("moore-lewis")
