from collections import Counter

import numpy as np
import pytest
from scipy.optimize import minimize

from lm_support import zipf_lines
from moses_ext.lm._native import Words
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.query import perplexity
from moses_ext.selection import _native
from moses_ext.selection.corpus import read_corpus
from moses_ext.selection.gain.folds import make_folds
from moses_ext.selection.gain.regression import fit_blend, fit_logistic, fit_poisson
from moses_ext.selection.select import select
from support import read, write


def corpora(folder, *texts):
    words = Words()
    return words, *(read_corpus(write(folder / "text", lines), words) for lines in texts)


def measured(folder, in_domain, pool, test, **options):
    result = select(in_domain, pool, folder / "out", **options)
    train_lm(folder / "out", folder / "lm", vocab_pad=5000)
    return perplexity(folder / "lm", test).perplexity, result


def spellings(words, index, order):
    """The n-grams of an index by id, put together from their parts."""
    if order == 1:
        return [(word,) for word in words.spell(np.arange(len(words), dtype=np.uint32))]
    shorter = spellings(words, index, order - 1)
    pairs = zip(index.prefixes(order), index.suffixes(order), strict=True)
    return [shorter[prefix] + shorter[suffix][-1:] for prefix, suffix in pairs]


def ngrams(line, order):
    words = ["<s>", *line.split(), "</s>"]
    return [tuple(words[at : at + order]) for at in range(len(words) - order + 1)]


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_index_counts_as_a_counter_does(tmp_path, order):
    lines = ["w1", *zipf_lines(80, words=20)]
    words, text = corpora(tmp_path, lines)
    index = _native.NgramIndex(text, len(words), False, 2)
    counts = index.count(order, 30, np.ones(51, np.float32))
    found = Counter(dict(zip(spellings(words, index, order), counts, strict=True)))
    assert +found == Counter(ngram for line in lines[30:] for ngram in ngrams(line, order))


def test_paraphrases_count_in_their_context_by_probability(tmp_path):
    words, pool, text, sources, targets = corpora(
        tmp_path, ["a x y d", "x y e"], ["a b c d", "b c"], ["b c", "d"], ["x y", "e"]
    )
    index = _native.NgramIndex(pool, len(words), True, 1)
    counts = _native.count_paraphrased(index, text, sources, targets, np.array([0.25, 0.125]))
    found = {
        " ".join(ngram): count
        for order in (1, 2, 4)
        for ngram, count in zip(spellings(words, index, order), counts[order - 1], strict=True)
        if count
    }
    twice, once = ["x", "y", "x y"], ["a x", "y d", "<s> x", "<s> a x y", "a x y d", "x y d </s>"]
    expected = dict.fromkeys(twice, 0.5) | dict.fromkeys(once, 0.25)
    assert found == expected | {"e": 0.125, "e </s>": 0.125}


def test_the_next_picks_gain_more_than_any_others_by_retraining(tmp_path):
    words, pool, target = corpora(tmp_path, zipf_lines(4000), zipf_lines(2000, seed=2))
    index = _native.NgramIndex(pool + target, len(words), False, 1)
    weights = np.full(len(target), 1 / len(target.tokens), np.float32)
    rates = [index.count(order, len(pool), weights) for order in (1, 2, 3, 4)]
    order = _native.greedy_order(index, rates, pool.lengths, len(pool), 0, len(pool), 1)
    assert sorted(order) == list(range(len(pool)))

    def likelihood(lines):
        model = _native.GrowingLm(4, np.arange(len(words), dtype=np.uint32), 10_000)
        model.add(pool.take(lines))
        return np.log(model.probabilities(target, len(words), False)).sum()

    for done in (500, 1000):
        starts = range(done, len(pool) - 200, 400)
        extended = [np.append(order[:done], pool.reaching(order[at:], 800)) for at in starts]
        gains = [likelihood(lines) for lines in extended]
        assert gains[0] > gains[1] > max(gains[2:])


@pytest.mark.parametrize("kind", ["poisson", "logistic"])
def test_regressions_reach_the_optimum(kind):
    random = np.random.default_rng(1)
    features = np.array([np.ones(500), *random.normal(size=(2, 500))], np.float32)
    exposure, prior = random.random(500), np.array([0, 2.0, 0])
    counts = random.poisson(exposure * np.exp(features[1] - features[2])).astype(float)
    outcomes = counts if kind == "poisson" else np.sign(counts)

    def loss(at):
        linear = at @ features
        partition = exposure * np.exp(linear) if kind == "poisson" else np.logaddexp(0, linear)
        return (partition - outcomes * linear).sum() + 5 * ((at - prior)[1:] ** 2).sum() / 2

    if kind == "poisson":
        found = fit_poisson(features, outcomes, exposure, prior, 5)
    else:
        found = fit_logistic(features, outcomes, prior, 5)
    assert found == pytest.approx(minimize(loss, prior).x, abs=0.03)


@pytest.mark.parametrize("weight", [0, 0.5])
def test_the_lexicon_gets_the_weight_that_it_deserves(weight):
    random = np.random.default_rng(1)
    own, suggested = random.random((2, 5000), np.float32) ** 4 + np.float32(1e-3)
    counts = random.poisson(10 * (own + weight * suggested)).astype(float)
    assert fit_blend(own, suggested, counts, np.full(5000, 10.0)) == pytest.approx(
        (1, weight), abs=0.04
    )


def test_folds_keep_dev_text_and_copies_out_of_the_evidence(tmp_path):
    _, in_domain, dev = corpora(tmp_path, zipf_lines(30) * 2, zipf_lines(10, prefix="v"))
    text, whole, folds = make_folds(in_domain, dev, np.random.default_rng(1))
    assert (sum(fold.held.astype(int) for fold in folds) == 1).all()
    for fold in [whole, *folds]:
        assert not fold.kept[60:].any()
        assert not set(text.hashes()[fold.kept]) & set(text.hashes()[fold.held])


def test_it_beats_moore_lewis_and_takes_no_copy(texts, tmp_path):
    files = texts.in_domain, write(tmp_path / "pool", texts.pool_lines * 2), texts.test
    theirs, _ = measured(tmp_path, *files, words=1000, method="moore-lewis")
    ours, _ = measured(tmp_path, *files, words=1000)
    assert len(set(read(tmp_path / "out"))) == len(read(tmp_path / "out"))
    assert ours < 0.9 * theirs


def test_a_smaller_selection_is_the_start_of_a_larger_one(texts, tmp_path):
    for lines in (40, 400):
        select(texts.in_domain, texts.pool, tmp_path / str(lines), lines=lines)
    assert read(tmp_path / "400")[:40] == read(tmp_path / "40")


def test_a_lexicon_leads_to_words_that_the_sample_lacks(texts, tmp_path):
    # The dev and test texts say x7 where the in-domain text says d7, and so on.
    # The dev text is long enough to be the only fold.
    dev, test = (
        write(tmp_path / name, [line.replace("d", "x") for line in read(text)] * copies)
        for name, text, copies in (("dev", texts.dev, 30), ("test", texts.test, 1))
    )
    rows = ["source\ttarget\tprobability", *(f"d{n}\tx{n}\t0.5" for n in range(300))]
    files = texts.in_domain, texts.pool, test
    plain, without = measured(tmp_path, *files, dev=dev, words=1000)
    helped, result = measured(
        tmp_path, *files, dev=dev, words=1000, lexicon=write(tmp_path / "lex", rows)
    )
    assert without.lexicon_weight is None
    assert result.lexicon_weight > 0
    assert helped < 0.97 * plain


def test_one_in_domain_line_is_enough(texts, tmp_path):
    line = " ".join(texts.in_domain_lines[:4])
    select(write(tmp_path / "in", [line]), texts.pool, tmp_path / "out", lines=10)
    assert sum(" d" in line for line in read(tmp_path / "out")) >= 8


def test_a_lexicon_filtered_against_the_in_domain_text_does_no_harm(texts, tmp_path):
    in_domain = write(tmp_path / "in", texts.in_domain_lines[:50])
    unseen = {f"d{n}" for n in range(300)} - set(in_domain.read_text().split())
    rows = ["source\ttarget\tprobability", *(f"d0\t{word}\t0.002" for word in sorted(unseen))]
    files, lexicon = (in_domain, texts.pool, texts.test), write(tmp_path / "lexicon", rows)
    plain, _ = measured(tmp_path, *files, words=1000)
    assert measured(tmp_path, *files, words=1000, lexicon=lexicon)[0] < 1.03 * plain
