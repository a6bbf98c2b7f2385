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
from tuning.loop import best_round
from tuning.nbest import Hypothesis, format_n_best, read_n_best
from tuning.optimizers.mert import mert
from tuning.optimizers.mira import mira
from tuning.optimizers.pro import pro
from tuning.pool import Pool, Task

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
    return Task(pool, start, np.array(free), np.random.default_rng(1), restarts=4, threads=threads)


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


@pytest.mark.parametrize("optimise", [mert, pro, mira])
def test_optimisers_find_the_telling_feature_and_keep_fixed_weights(optimise):
    pool = random_pool(1)
    start, ideal = (objective(pool, pool.features @ w) for w in (task(pool).weights, [1, 0, 0]))
    found = optimise(task(pool))
    later = optimise(replace(task(pool), weights=optimise(replace(task(pool), weights=found))))
    assert objective(pool, pool.features @ later) > start + 0.7 * (ideal - start)
    assert found.tolist() == optimise(task(pool, threads=3)).tolist()
    held = optimise(task(pool, free=(True, False, True)))
    assert held[1] == 0.6 and held[0] > 0.05


def test_merging_keeps_each_hypothesis_once_and_in_its_sentence():
    first, second = random_pool(1), random_pool(2)
    merged = first.merged(second)
    assert len(merged) == len(merged.merged(first)) == len(first) + len(second)
    assert (np.diff(merged.offsets) == np.diff(first.offsets) + np.diff(second.offsets)).all()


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
