"""Reordering classifiers with random weights, and examples written by hand."""

from itertools import product

import numpy as np

from phrase_tables.rae.codebook import UNKNOWN, CodeBook
from phrase_tables.rae.model import Rae
from phrase_tables.rae.network import Weights, new_network
from phrase_tables.rae.settings import TrainingSettings
from phrase_tables.reordering import _native
from phrase_tables.reordering.examples import Examples, Phrases
from phrase_tables.reordering.model import MaxEnt, Neural


def examples_of(rows):
    """From (first source, second source, first target, second target, inverted)."""

    def side(columns):
        phrases = [list(phrase) for row in rows for phrase in row[columns]]
        vocabulary = sorted({word for phrase in phrases for word in phrase})
        words = [vocabulary.index(word) for phrase in phrases for word in phrase]
        return Phrases(np.array(words, np.intp), np.array([len(p) for p in phrases]), vocabulary)

    return Examples(side(slice(2)), side(slice(2, 4)), np.array([row[4] for row in rows]))


def random_classifier(method, source, target, seed, dimension=4, activation="tanh"):
    """For these words of the two languages."""
    chance = np.random.default_rng(seed)

    def normal(*shape):
        return chance.normal(0, 0.8, shape).astype(np.float32)

    if method == "maxent":
        words = product(source, source, target, target)
        found = examples_of([(*([word] for word in row), False) for row in words])
        keys = np.unique(_native.boundary_features(found.source.hashed(), found.target.hashed()))
        return MaxEnt(keys, normal(len(keys)), -0.5)
    raes = []
    for words in (source, target):
        shape = TrainingSettings(variant="standard", activation=activation)
        network = new_network(dimension, shape, chance)
        network = network.with_weights(Weights(*(normal(*w.shape) for w in network.weights)))
        raes.append(Rae(CodeBook([*words, UNKNOWN], normal(len(words) + 1, dimension)), network))
    pretrained = tuple(normal(*rae.code_book.vectors.shape) for rae in raes)
    return Neural(tuple(raes), normal(2, 2, dimension), -0.5, pretrained)
