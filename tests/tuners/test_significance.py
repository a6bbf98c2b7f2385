import numpy as np
import pytest

from tuning.significance import approximate_randomisation, paired_bootstrap

TESTS = [paired_bootstrap, approximate_randomisation]


def system(random, lengths, difficulty, runs=3, skill=0.0):
    """Counts of a system whose runs mostly agree on a sentence, as tuning runs do."""
    own = difficulty + skill + random.normal(0, 0.08, len(lengths))
    quality = np.clip(own + random.normal(0, 0.02, (runs, len(lengths))), 0.05, 0.95)
    totals = np.broadcast_to(lengths[:, None] - np.arange(4), (*quality.shape, 4))
    matches = np.round(totals * quality[..., None] ** np.arange(1, 5))
    return np.concatenate([matches, totals, totals[..., [0, 0]]], axis=-1).astype(int)


def sentences(random):
    return random.integers(8, 30, 150), random.uniform(0.4, 0.7, 150)


@pytest.mark.parametrize("test", TESTS)
def test_identical_systems_get_one(test):
    random = np.random.default_rng(1)
    counts = system(random, *sentences(random))
    assert test(counts, counts.copy()) == 1


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize("test", TESTS)
def test_about_one_chance_difference_in_twenty_is_significant(test, runs):
    random = np.random.default_rng(2)
    alarms = 0
    for trial in range(600):
        shared = sentences(random)
        pair = (system(random, *shared, runs) for _ in range(2))
        alarms += test(*pair, samples=199, seed=trial) <= 0.05
    assert 0.03 <= alarms / 600 <= 0.075


@pytest.mark.parametrize("test", TESTS)
def test_a_real_difference_is_found_in_either_direction(test):
    random = np.random.default_rng(3)
    shared = sentences(random)
    weak, strong = system(random, *shared, runs=2), system(random, *shared, skill=0.05)
    assert test(weak, strong) < 0.01 and test(strong, weak) < 0.01


@pytest.mark.parametrize("differing", [1, 2, 4])
@pytest.mark.parametrize("test", TESTS)
def test_a_few_sentences_prove_nothing(test, differing):
    random = np.random.default_rng(4)
    shared = [values[:differing] for values in sentences(random)]
    assert test(system(random, *shared, 1), system(random, *shared, 1, skill=0.3)) > 0.1
