import logging
import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from moses_base.errors import InputError, MosesExtError
from phrase_tables.rae import model
from phrase_tables.rae.codebook import CodeBook
from phrase_tables.rae.forest import Tree, forest_of
from phrase_tables.rae.gradient import Noise, reconstruction_gradient
from phrase_tables.rae.model import Rae, load_rae, save_rae
from phrase_tables.rae.network import Weights, encode, greedy_forest, new_network
from phrase_tables.rae.settings import TrainingSettings
from phrase_tables.rae.training import Descent, mean_error, train_network

D = 3
TREES = [
    Tree("abcde", [(0, 1), (3, 4), (2, 6), (5, 7)]),
    Tree("a", []),
    Tree("abc", [(1, 2), (0, 3)]),
]
VARIANTS = list(product(["standard", "unfolding"], ["identity", "tanh", "sigmoid"], [False, True]))


@pytest.fixture
def chance():
    return np.random.default_rng(1)


def random_network(chance, variant="unfolding", activation="tanh", linear=False):
    settings = TrainingSettings(variant=variant, activation=activation, linear_decoder=linear)
    network = new_network(D, settings, chance)
    return network.with_weights(Weights(*(chance.normal(0, 0.5, w.shape) for w in network.weights)))


ACTIVATIONS = {"identity": lambda x: x, "tanh": np.tanh, "sigmoid": lambda x: 1 / (1 + np.exp(-x))}


def join(network, pairs):
    hidden = ACTIVATIONS[network.activation](pairs @ network.weights[0] + network.weights[1])
    length = np.linalg.norm(hidden, axis=-1, keepdims=True)
    return hidden / length if network.variant == "standard" else hidden


def decode(network, parents):
    activation = ACTIVATIONS["identity" if network.linear_decoder else network.activation]
    return activation(parents @ network.weights[2] + network.weights[3])


def plain_error(network, tree, leaves):
    """Equations 6.1 and 6.2, node by node."""
    nodes, n = list(leaves), len(leaves)
    for left, right in tree.merges:
        nodes.append(join(network, np.concatenate([nodes[left], nodes[right]])))

    def unfold(node, vector):
        return sum(
            unfold(child, half)
            if child >= n and network.variant == "unfolding"
            else ((half - nodes[child]) ** 2).sum()
            for child, half in zip(
                tree.merges[node - n], np.split(decode(network, vector), 2), strict=True
            )
        )

    return sum(unfold(node, nodes[node]) for node in range(n, len(nodes)))


@pytest.mark.parametrize(("variant", "activation", "linear"), VARIANTS)
@pytest.mark.parametrize("noisy", [False, True])
def test_gradients_agree_with_finite_differences(chance, variant, activation, linear, noisy):
    network, forest = random_network(chance, variant, activation, linear), forest_of(TREES)
    leaves = chance.normal(size=(9, D))
    masks = (1.25 * (chance.random((rows, D)) > 0.2) for rows in (9, 6))
    noise = Noise(*masks) if noisy else None
    slopes = chance.normal(size=(15, D)) * (not noisy)  # A loss of its own, on every node.
    found = reconstruction_gradient(
        network, forest, leaves, noise, error_weight=0.7, at_nodes=slopes
    )

    def loss():
        error = reconstruction_gradient(network, forest, leaves, noise).error
        return 0.7 * error + (slopes * encode(network, forest, leaves)).sum()

    if not noisy:
        parts = zip(TREES, np.split(leaves, [5, 6]), strict=True)
        assert found.error == pytest.approx(sum(plain_error(network, *part) for part in parts))
    arrays = zip([*network.weights, leaves], [*found.weights, found.leaves], strict=True)
    for array, gradient in arrays:
        for index in np.ndindex(array.shape):
            errors = []
            for step in (1e-6, -2e-6):
                array[index] += step
                errors.append(loss())
            array[index] += 1e-6
            assert gradient[index] == pytest.approx((errors[0] - errors[1]) / 2e-6, 1e-4, 1e-5)


@pytest.mark.parametrize("variant", ["standard", "unfolding"])
def test_greedy_trees_equal_the_plain_algorithm(chance, variant):
    network, lengths = random_network(chance, variant), np.array([4, 1, 9, 2, 9])
    leaves = chance.normal(size=(lengths.sum(), D))
    forest, nodes = greedy_forest(network, leaves, lengths)
    for root, sentence in zip(forest.roots, np.split(leaves, np.cumsum(lengths)[:-1]), strict=True):
        while len(sentence) > 1:
            pairs = np.hstack([sentence[:-1], sentence[1:]])
            parents = join(network, pairs)
            at = ((decode(network, parents) - pairs) ** 2).sum(axis=1).argmin()
            sentence = np.vstack([sentence[:at], parents[at], sentence[at + 2 :]])
        assert nodes[root] == pytest.approx(sentence[0])
    assert encode(network, forest, leaves) == pytest.approx(nodes)
    assert [rows[-1] for rows in forest.nodes_by_sentence()] == list(forest.roots)
    if variant == "standard":
        assert np.linalg.norm(nodes[len(leaves) :], axis=1) == pytest.approx(1)


def test_a_deep_tree_needs_no_stack(chance):
    n = 1200
    chain = Tree(["a"] * n, [(0, 1), *((n + i, i + 2) for i in range(n - 2))])
    network = random_network(chance)
    found = reconstruction_gradient(network, forest_of([chain]), chance.normal(size=(n, D)))
    assert found.terms == n * (n + 1) // 2 - 1


@pytest.fixture
def corpus(chance):
    """Words on a plane in 8 dimensions, so that two fit into one vector."""
    vectors = (chance.normal(size=(30, 2)) @ chance.normal(0, 0.2, (2, 8))).astype(np.float32)
    words = [f"w{i}" for i in range(30)]
    return CodeBook(words, vectors), [list(chance.choice(words, 3)) for _ in range(400)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"variant": "standard", "activation": "tanh", "linear_decoder": True},
        {"dropout": 0.02, "input_dropping": 0.1},
        {"normalise_gradient": True, "clip": 0.1, "local_rates": True},
    ],
)
def test_training_lowers_the_error_and_repeats(corpus, options):
    settings = TrainingSettings(epochs=30, learning_rate=0.1, **options)
    untrained = train_network(*corpus, replace(settings, learning_rate=0, epochs=1))
    one, other = (train_network(*corpus, settings, threads=n) for n in (1, 3))
    assert mean_error(one, corpus[1]) < 0.5 * mean_error(untrained, corpus[1])
    assert all(map(np.array_equal, one.network.weights, other.network.weights))


def test_early_stopping_keeps_the_checkpoint(corpus, tmp_path, caplog):
    settings = TrainingSettings(epochs=10_000, check_every=5, patience=2)
    with caplog.at_level(logging.INFO):
        best = train_network(*corpus, settings, checkpoint=tmp_path / "rae")
    assert "stopping early" in caplog.text
    assert all(
        map(np.array_equal, best.network.weights, load_rae(tmp_path / "rae").network.weights)
    )


def test_a_loss_that_is_no_number_stops_training(corpus):
    with pytest.raises(MosesExtError, match=r"not a number at step \d+; lower --learning-rate"):
        train_network(*corpus, TrainingSettings(learning_rate=1e4, clip=0))


@pytest.mark.parametrize(
    ("options", "moved"),
    [
        ({}, [-2, -2]),
        ({"clip": 1}, [-2 / 3, -2 / 3]),
        ({"clip": 6, "normalise_gradient": True}, [-4, -4]),
        ({"momentum": 0.5}, [-2.5, -2.5]),
        ({"adaptation": 0.25}, [-2.25, -2.25]),
        ({"local_rates": True}, [-1, -2]),
        ({"l2": 0.5}, [-2.25, -2.25]),
    ],
)
def test_each_aid_on_two_equal_gradients(options, moved):
    ones = Weights(np.ones((2, 1)), np.ones(1), np.ones((1, 2)), np.ones(2))
    gradient = ones._replace(decoder_bias=np.full(2, np.sqrt(2)))  # Of length 3.
    plain = {"learning_rate": 1, "momentum": 0, "adaptation": 0, "clip": 0, "l2": 0}
    descent = Descent(ones, TrainingSettings(**plain | options))
    descent.step(gradient)
    descent.step(gradient)
    assert [descent.weights.encoder[0, 0] - 1, descent.weights.decoder[0, 0] - 1] == pytest.approx(
        moved
    )


def test_saved_models_identify_themselves(corpus, chance, tmp_path, monkeypatch):
    path = tmp_path / "rae"
    rae = Rae(corpus[0], new_network(8, TrainingSettings(activation="tanh"), chance))
    save_rae(path, rae)
    assert np.array_equal(load_rae(path).encode(corpus[1])[1], rae.encode(corpus[1])[1])
    with np.load(path, allow_pickle=False) as arrays:
        assert all(array.dtype != object for array in arrays.values())
    whole = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(model, "FORMAT", model.FORMAT._replace(version=2))
        with pytest.raises(InputError, match="format version 1"):
            load_rae(path)
    for damaged in (b"", whole[:-50], whole[:900] + b"x" + whole[901:], pickle.dumps([1])):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="not a whole RAE model"):
            load_rae(path)


def test_settings_are_checked():
    with pytest.raises(InputError, match="did you mean 'tanh'"):
        TrainingSettings(activation="tan")
    with pytest.raises(InputError, match="dropout must be at least 0"):
        TrainingSettings(dropout=1)
