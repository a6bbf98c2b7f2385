import json

import numpy as np
import pytest

from lm_support import backed_off, entries, zipf_lines
from moses_base.errors import InputError
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.mix import fit_weights, mix_lms, mixture_weights
from moses_ext.lm.query import perplexity
from support import write


def train(folder, name, lines, **options):
    train_lm(write(folder / name, lines), folder / f"{name}.arpa", **options)
    return folder / f"{name}.arpa"


def two_models(folder, pad):
    first = train(folder, "first", zipf_lines(150, words=60), order=3, vocab_pad=pad)
    lines = zipf_lines(100, seed=2, prefix="v", words=60) + zipf_lines(20, seed=3, words=30)
    return [first, train(folder, "second", lines, order=2, vocab_pad=pad)]


@pytest.fixture
def dev(tmp_path):
    lines = zipf_lines(90, seed=4, words=60) + zipf_lines(30, seed=5, prefix="v", words=60)
    return write(tmp_path / "dev", [*lines, "unheard of"])


def test_the_weights_maximise_the_likelihood():
    rows = np.random.default_rng(1).random((2, 200)) ** np.array([[1], [1.2]])
    grid = np.linspace(0, 1, 2001)
    likelihoods = np.log(np.outer(grid, rows[0]) + np.outer(1 - grid, rows[1])).sum(axis=1)
    assert fit_weights(rows)[0] == pytest.approx(grid[likelihoods.argmax()], abs=1e-3)


@pytest.mark.parametrize("pad", [0, 500])
def test_each_ngram_has_its_mixed_probability(tmp_path, dev, pad):
    models = two_models(tmp_path, pad)
    weights = mix_lms(models, dev, tmp_path / "mixed")
    assert weights == mixture_weights(models, dev)
    assert 0.55 < weights[0] < 0.8  # Three quarters of the dev text suit it.
    parts, mixed = [entries(model) for model in models], entries(tmp_path / "mixed")
    assert mixed.keys() == parts[0].keys() | parts[1].keys()
    for ngram in mixed.keys() - {("<s>",)}:
        # Without padding, a model has no probability to spare for the other's words.
        expected = sum(
            weight * backed_off(part, ngram)
            for weight, part in zip(weights, parts, strict=True)
            if pad or ngram[-1:] in part
        )
        assert 10 ** mixed[ngram][0] == pytest.approx(expected, rel=1e-4)
    measured = [perplexity(model, dev).perplexity for model in [tmp_path / "mixed", *models]]
    assert measured[0] == min(measured)


def test_each_context_sums_to_one(tmp_path, dev):
    mix_lms(two_models(tmp_path, 0), dev, tmp_path / "mixed")
    mixed = entries(tmp_path / "mixed")
    words = [key for key in mixed if len(key) == 1 and key != ("<s>",)]
    for context in [(), *(key for key in mixed if len(key) < 3)]:
        assert sum(backed_off(mixed, context + word) for word in words) == pytest.approx(1, 1e-4)


def test_knowing_few_words_wins_no_weight(tmp_path):
    models = [train(tmp_path, "good", zipf_lines(300)), train(tmp_path, "ignorant", ["x y z"])]
    dev = write(tmp_path / "dev", zipf_lines(100, seed=2))
    assert perplexity(models[1], dev).perplexity < perplexity(models[0], dev).perplexity
    assert mixture_weights(models, dev)[1] < 0.02


def test_a_binary_model_gets_weights_and_an_explanation(cli, shared, small, tmp_path):
    models = [small / "lm2.trie.blm", small / "lm2.probing.blm"]
    command = ["lm", "mix", *models, "--dev", shared / "data/ted/dev.de.gz", "--json"]
    weights_only, refused = cli(*command), cli(*command, "-o", tmp_path / "mixed")
    assert (weights_only.code, refused.code) == (0, 2)
    assert json.loads(refused.out)["weights"] == pytest.approx([0.5, 0.5], abs=1e-3)
    assert refused.out == weights_only.out
    assert "KenLM binary" in refused.err
    assert not list(tmp_path.iterdir())


def test_empty_dev_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no words"):
        mixture_weights(two_models(tmp_path, 0), write(tmp_path / "dev", [""]))
