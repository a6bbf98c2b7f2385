import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError, MosesExtError
from support import write
from tuning.bleu import bleu, statistics
from tuning.checkpoint import Round
from tuning.loop import best_round, next_weights
from tuning.nbest import Hypothesis, format_n_best, read_n_best
from tuning.optimizers import OPTIMIZERS
from tuning.optimizers.expected_bleu import ExpectedBleuSettings, expected_bleu
from tuning.optimizers.mert import mert
from tuning.optimizers.mira import mira
from tuning.optimizers.pro import pro
from tuning.pool import Pool, TuningTask

SENTENCE = st.lists(st.sampled_from("abcd"), max_size=9).map(" ".join)


@given(st.lists(st.tuples(SENTENCE, SENTENCE, SENTENCE), min_size=1, max_size=4))
def test_bleu_equals_sacrebleu(rows):
    outputs, *references = zip(*rows, strict=True)
    expected = sacrebleu.corpus_bleu(outputs, references, tokenize="none").score
    counts = statistics([[row[0]] for row in rows], [row[1:] for row in rows])
    assert bleu(counts.sum(axis=0)) == pytest.approx(expected)


def random_pool(seed, sentences=30, size=25):
    """Feature 0 tells the errors, with noise; 1 misleads; 2 is a whole number with many ties."""
    rng = random.Random(seed)
    lists, references = [], []
    for _ in range(sentences):
        reference = rng.choices("abcdefgh", k=rng.randint(6, 12))
        references.append([" ".join(reference)])
        lists.append([])
        for _ in range(rng.randint(1, size)):
            kept = [word if rng.random() < 0.7 else "z" for word in reference]
            errors = kept.count("z")
            features = (rng.gauss(-errors, 0.5), rng.gauss(errors / 3, 2), rng.randint(0, 3))
            lists[-1].append(Hypothesis(" ".join(kept), features, 0))
    return Pool.from_lists(lists, references)


def objective(pool, scores):
    best = [a + np.argmax(scores[a:b]) for a, b in pairwise(pool.offsets)]
    return bleu(pool.stats[best].sum(axis=0)) / 100


def task(pool, free=(True, True, True), threads=1):
    start = np.array([0.05, 0.6, 0.35])
    return TuningTask(
        pool, start, np.array(free), np.random.default_rng(1), restarts=4, threads=threads
    )


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("seed", range(5))
def test_the_line_search_finds_the_best_of_all_intervals(seed, axis):
    pool = random_pool(seed, sentences=6, size=14)
    scores = pool.features @ np.float32([0.1, 0.5, 0.4])
    slopes = np.ascontiguousarray(pool.features[:, axis])
    crossings = sorted(
        (float(scores[i]) - float(scores[j])) / float(slopes[j] - slopes[i])
        for a, b in pairwise(pool.offsets)
        for i in range(a, b)
        for j in range(a, i)
        if slopes[i] != slopes[j]
    )
    edges = pairwise([crossings[0] - 1, *crossings, crossings[-1] + 1])
    best = max(objective(pool, scores + (a + b) / 2 * slopes.astype(float)) for a, b in edges)
    step, found = task(pool).lists().line_search(scores, slopes)
    assert found == pytest.approx(best) == objective(pool, scores + step * slopes.astype(float))


@pytest.mark.parametrize("optimise", [mert, pro, mira, expected_bleu])
def test_optimisers_find_the_telling_feature_and_keep_fixed_weights(optimise):
    pool = random_pool(1)
    start, ideal = (objective(pool, pool.features @ w) for w in (task(pool).weights, [1, 0, 0]))
    found = optimise(task(pool))
    later = optimise(replace(task(pool), weights=optimise(replace(task(pool), weights=found))))
    assert objective(pool, pool.features @ later) > start + 0.7 * (ideal - start)
    assert found.tolist() == optimise(task(pool, threads=3)).tolist()
    held = optimise(task(pool, free=(True, False, True)))
    assert held[1] == 0.6 and held[0] > 0.05


def test_expected_bleu_keeps_the_size_of_weights_beside_a_fixed_zero():
    given = replace(task(random_pool(1), (True, True, False)), weights=np.array([0.5, 0.1, 0]))
    assert 0.4 < np.abs(expected_bleu(given)).sum() <= 0.6 + 1e-9


def sparse_pool(seed):
    """Only the sparse features WT_good and WT_bad tell the hypotheses apart."""
    rng = random.Random(seed)
    lists, references = [], []
    for _ in range(40):
        words = rng.choices("abcdefgh", k=9)
        references.append([" ".join(words)])
        wrong = " ".join([*words[:4], "z", "z", *words[6:]])
        noise = (f"WT_{rng.randrange(99)}", 1.0)
        lists.append(
            [
                Hypothesis(wrong, (rng.random(), 1.0), 0, sparse=(("WT_bad", 1.0), noise)),
                Hypothesis(" ".join(words), (rng.random(), 1.0), 0, sparse=(("WT_good", 2.0),)),
            ]
        )
    return Pool.from_lists(lists, references)


@pytest.mark.parametrize("name", OPTIMIZERS.built_in)
def test_sparse_weights_are_tuned_or_else_kept(name):
    pool = sparse_pool(1)
    start = np.concatenate([[0.5, 0.5], pool.sparse.vector({"WT_bad": 0.125})])
    given = TuningTask(pool, start, np.ones(len(start), bool), np.random.default_rng(1), restarts=2)
    found = next_weights(given, OPTIMIZERS[name])
    weights = dict(zip(pool.sparse.names, found[2:], strict=True))
    if OPTIMIZERS[name].accepts_sparse:
        assert weights["WT_good"] > 0 > weights["WT_bad"] - 0.125
        assert given.objective(found) > 0.95 > given.objective(start)
    else:
        assert (weights["WT_bad"], weights["WT_good"]) == (0.125, 0)


def test_merging_keeps_sparse_values_with_their_rows():
    def rows(pool):
        scores = pool.sparse.scores(pool.sparse.vector({f"WT_{n}": n for n in range(99)}))
        return sorted(zip(pool.sentence, pool.features[:, 0], scores, strict=True))

    first, second = sparse_pool(1), sparse_pool(2)
    assert rows(first.merged(second).merged(first)) == sorted(rows(first) + rows(second))


def test_the_gradient_of_expected_counts_matches_finite_differences():
    pool = sparse_pool(3)
    chance = np.random.default_rng(1)
    weights, slopes = chance.normal(size=2 + len(pool.sparse.names)), chance.normal(size=10)
    lists = TuningTask(pool, weights, weights != 0, chance).lists()

    def value(point):
        return np.dot(lists.expect(point.tolist(), 1)[1], slopes)

    steps = 1e-5 * np.eye(len(weights))
    expected = [(value(weights + step) - value(weights - step)) / 2e-5 for step in steps]
    shares = lists.expect(weights.tolist(), 2)[0]
    found = lists.gradient(shares, slopes.tolist(), len(weights), 2)
    assert found == pytest.approx(expected, abs=1e-4)


def test_merging_keeps_each_hypothesis_once_and_in_its_sentence():
    first, second = random_pool(1), random_pool(2)
    merged = first.merged(second)
    assert len(merged) == len(merged.merged(first)) == len(first) + len(second)
    assert (np.diff(merged.offsets) == np.diff(first.offsets) + np.diff(second.offsets)).all()


def test_a_later_round_wins_within_the_noise():
    rounds = [Round([n], score, score, 1) for n, score in enumerate([20, 20, 19.9, 19], 1)]
    assert (best_round(rounds).weights, best_round(rounds, noise=0.15).weights) == ([1], [3])


def test_the_best_round_is_returned_and_zero_weights_never():
    rounds = [Round([1.0], 10, 10, 1), Round([2.0], 30, 30, 1), Round([3.0], 20, 20, 1)]
    assert best_round([*rounds, Round([0.0], 40, 40, 1)]).weights == [2.0]
    with pytest.raises(MosesExtError, match="all weights zero"):
        best_round([Round([0.0], 40, 40, 1)])


ENTRY = st.builds(
    Hypothesis,
    SENTENCE,
    st.tuples(*[st.integers(-99, 99)] * 3),
    st.integers(-9, 9),
    st.sampled_from(["", " ||| 0-0 "]),
    st.sampled_from([(), (("WT_a~b", 2), ("WT_%=", -1))]),
)


@given(st.lists(st.lists(ENTRY, max_size=3), max_size=4))
def test_n_best_lists_survive_writing(tmp_path, lists):
    layout = {"LM0": 1, "T%M": 2}
    text = "".join(format_n_best(n, entries, layout) for n, entries in enumerate(lists))
    assert list(read_n_best(write(tmp_path / "a", text.splitlines()), layout, len(lists))) == lists


@pytest.mark.parametrize(
    "line",
    ["0 ||| a ||| LM0= 1 2 ||| 3", "5 ||| a ||| LM0= 1 ||| 3", "0 ||| a ||| LM0= x ||| 3", "a"],
)
def test_a_bad_n_best_line_is_named(tmp_path, line):
    with pytest.raises(InputError, match="line 2"):
        list(read_n_best(write(tmp_path / "a", ["0 ||| a ||| LM0= 1 ||| 3", line]), {"LM0": 1}, 2))


@pytest.mark.parametrize(("length", "words"), [(1.0, 20), (0.8, 16)])
def test_expected_bleu_aims_at_the_length_that_it_is_given(length, words):
    reference = [f"w{at}" for at in range(20)]
    # Most words after the twelfth add errors, so growing pays only while a translation is short.
    longest = [*reference[:12], "z", *reference[13:15], "z", "z", *reference[17:], *"zzzz"]
    found = [Hypothesis(" ".join(longest[:n]), (n - 18, (n - 18) ** 2), 0) for n in (16, 20, 24)]
    pool = Pool.from_lists([found] * 50, [[" ".join(reference)]] * 50)
    settings = ExpectedBleuSettings(step=1, length=length)
    task = TuningTask(pool, np.array([0, -1.0]), np.ones(2, bool), None, settings=settings)
    weights = OPTIMIZERS["expected-bleu"].optimise(task)
    assert len(found[(pool.features[:3] @ weights).argmax()].text.split()) == words


@pytest.mark.parametrize("seed", range(3))
def test_the_anchor_holds_expected_bleu_near_the_first_weights(seed):
    first = np.array([0.5, 0.4, 0.1])

    def found(anchor):
        settings = ExpectedBleuSettings(step=1, anchor=anchor)
        weights = expected_bleu(
            replace(task(random_pool(seed)), settings=settings, first_weights=first)
        )
        return weights / np.abs(weights).sum()

    distances = [np.abs(found(anchor) - first).sum() for anchor in (0, 100, 100_000)]
    assert distances[0] > distances[1] > distances[2]
    assert distances[0] > 0.5 and distances[2] < 0.02
