"""Examples, the two classifiers, and their training."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest

import toy
from moses_base.errors import InputError
from phrase_tables.parallel import parse_links, read_corpus
from phrase_tables.reordering.accuracy import log_odds
from phrase_tables.reordering.examples import extract_examples
from phrase_tables.reordering.model import FORMAT, Model, load_model, save_model
from phrase_tables.reordering.objective import Objective
from random_classifier import examples_of, random_classifier
from support import write

CHOSEN = {"alpha": 0.3, "lambda_words": 0.7, "lambda_reconstruction": 0.2, "lambda_reordering": 0.4}


def random_rows(seed, count):
    rng = random.Random(seed)
    return [
        (
            *(rng.choices(w, k=rng.randint(1, 5)) for w in ("abcq", "abcq", "xyzq", "xyzq")),
            n % 3 == 0,
        )
        for n in range(count)
    ]


def rows_of(examples):
    """Each example's four phrases and its order."""
    sides = []
    for side in (examples.source, examples.target):
        words = [side.vocabulary[word] for word in side.words]
        phrases = [tuple(words[a:b]) for a, b in pairwise([0, *np.cumsum(side.lengths)])]
        sides += [phrases[::2], phrases[1::2]]
    return list(zip(*sides, examples.inverted, strict=True))


def aligned_text(folder, links, words=7):
    """Sentences whose words are SENTENCE.POSITION, on both sides."""
    lines = [" ".join(f"{n}.{at}" for at in range(words)) for n in range(len(links))]
    pharaoh = [" ".join(f"{s}-{t}" for s, t in pairs) for pairs in links]
    text = write(folder / "text", lines)
    return read_corpus(text, text, 1), parse_links(write(folder / "links", pharaoh))


def is_block(links, source, target):
    inside = [(s in source, t in target) for s, t in links]
    return (True, True) in inside and all(one == other for one, other in inside)


def test_examples_are_neighbouring_blocks_of_the_alignment(tmp_path):
    rng = random.Random(1)
    links = [{(rng.randrange(7), rng.randrange(7)) for _ in range(5)} for _ in range(300)]
    split = extract_examples(*aligned_text(tmp_path, links), 10**6, 5, 1)
    sentences = []
    for part in split:
        sentences.append(set())
        for *phrases, inverted in rows_of(part):
            (number,) = {int(word.partition(".")[0]) for phrase in phrases for word in phrase}
            a, b, x, y = ([int(word[-1]) for word in phrase] for phrase in phrases)
            for joined in (a + b, y + x if inverted else x + y):
                assert joined == list(range(joined[0], joined[-1] + 1))
            assert is_block(links[number], a, x) and is_block(links[number], b, y)
            assert len(a + b) <= 5
            sentences[-1].add(number)
    assert all(sentences) and sum(map(len, sentences)) == len(set.union(*sentences))
    assert 0.3 < split.training.inverted.mean() < 0.7


def test_each_corner_gives_one_example_and_a_cap_keeps_a_seeded_start(tmp_path):
    text = aligned_text(tmp_path, [list(enumerate([0, 3, 1, 2]))] * 200, words=4)
    whole, capped, other = (
        extract_examples(*text, *how) for how in ((999, 9, 1), (50, 9, 1), (50, 9, 2))
    )
    assert sum(map(len, whole)) == 600 and sum(part.inverted.sum() for part in whole) == 200
    assert rows_of(capped.training) == rows_of(whole.training)[:50] != rows_of(other.training)
    assert rows_of(capped.reporting) == rows_of(whole.reporting)


@pytest.mark.parametrize("activation", ["tanh", "identity"])
def test_gradients_agree_with_finite_differences(activation):
    start = random_classifier("rae", "abc", "xyz", 1, 3, activation)
    objective = Objective(start, examples_of(random_rows(1, 6)), CHOSEN, dtype=np.float64)
    point, steps = objective.start, 1e-6 * np.eye(len(objective.start))
    expected = [(objective(point + step)[0] - objective(point - step)[0]) / 2e-6 for step in steps]
    assert objective(point)[1] == pytest.approx(expected, abs=1e-6)
    assert np.count_nonzero(expected) == len(point)


@pytest.mark.parametrize(("dimension", "activation"), [(3, "tanh"), (8, "identity"), (21, "tanh")])
def test_the_decoders_rae_is_the_trained_one(dimension, activation):
    model, rows = (
        random_classifier("rae", "abc", "xyz", 2, dimension, activation),
        random_rows(2, 60),
    )
    expected = model.bias
    for side, rae in enumerate(model.raes):
        for block in (0, 1):
            forest, nodes = rae.encode([row[2 * side + block] for row in rows])
            expected += nodes[forest.roots] @ model.output[side, block]
    assert log_odds(model.native(), examples_of(rows)) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("dimension", [8, 21, 50])
def test_equal_joins_go_to_the_left_wherever_they_stand_in_a_batch(dimension):
    rae = random_classifier("rae", "abc", "xyz", 2, dimension).raes[0]
    forest, _ = rae.encode([[word] * 3 for word in "abcq" * 13 + "a"])
    first_joins = forest.children[next(forest.levels())]
    assert first_joins[:, 0].tolist() == list(range(0, forest.leaf_count, 3))


def test_maxent_sees_only_boundary_words():
    native = random_classifier("maxent", "abc", "xyz", 1).native()
    rows = [(first, "b", "xy", "z", False) for first in ("ac", "abbc", "ab")]
    one, same, other = log_odds(native, examples_of(rows))
    assert one == same != other


@pytest.mark.parametrize("method", ["maxent", "rae"])
def test_a_saved_model_opens_whole_and_a_damaged_one_is_refused(tmp_path, method):
    model, examples = random_classifier(method, "abc", "xyz", 1), examples_of(random_rows(1, 20))
    save_model(path := tmp_path / "model.npz", Model(model, CHOSEN))
    loaded = load_model(path)
    assert loaded.chosen == CHOSEN and FORMAT.version == 1
    assert (
        log_odds(loaded.classifier.native(), examples) == log_odds(model.native(), examples)
    ).all()
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="not a whole reordering model"):
        load_model(path)


@pytest.mark.parametrize("method", ["maxent", "rae"])
def test_training_learns_the_order_and_is_the_same_on_any_threads(cli, tmp_path, method):
    toy.write_pairs(tmp_path / "t", toy.tokenised(toy.pairs(600, 0, 1)))
    command = f"reordering train --method {method} --trials 2 --trial-examples 1000 --iterations 30"
    for threads in (1, 2):
        files = "--source", tmp_path / "t.en", "--target", tmp_path / "t.de"
        done = cli(
            *command.split(), *files, "--json", "--threads", threads, "-o", tmp_path / str(threads)
        )
        assert done.code == 0, done.err
    held_out = json.loads(done.out)["held_out"]
    assert held_out["majority"] < 75 and held_out["accuracy"] > 95
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_too_little_text_is_refused(cli, tmp_path):
    text = write(tmp_path / "text", ["a b", "b a"])
    done = cli("reordering", "train", "--source", text, "--target", text, "-o", tmp_path / "model")
    assert done.code and "too few aligned sentences" in done.err
