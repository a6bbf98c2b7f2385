from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_support import backed_off, entries, zipf_lines
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.fractional import _count_chances
from moses_ext.lm.paraphrased import train_paraphrased_lm
from moses_ext.lm.query import perplexity
from support import SAVED_FORMS, write

HEADER = "line\tscore\tparaphrase"


def test_without_paraphrases_it_is_the_usual_model(tmp_path):
    text = write(tmp_path / "text", zipf_lines(1500, words=4000))
    usual = train_lm(text, tmp_path / "usual", order=3, vocab_pad=9000, threads=1)
    pairs = write(tmp_path / "pairs", [HEADER, "1\t0.9\tnew words"])
    options = {"order": 3, "vocab_pad": 9000, "weight": 0}
    assert train_paraphrased_lm(text, pairs, tmp_path / "lm", **options) == usual
    ours, theirs = entries(tmp_path / "lm"), entries(tmp_path / "usual")
    assert ours.keys() == theirs.keys()
    # lmplz counts the last n-gram of each order differently, which moves its discounts a little.
    assert max(abs(a - b) for k in ours for a, b in zip(ours[k], theirs[k], strict=True)) < 0.01


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([1e-6, 0.1, 0.5, 0.9, 0.998, 1]), min_size=1, max_size=7))
def test_the_chance_of_each_count_is_the_sum_over_all_outcomes(chances):
    expected = np.zeros(len(chances) + 5)
    for outcome in product((0, 1), repeat=len(chances)):
        pairs = zip(chances, outcome, strict=True)
        expected[sum(outcome)] += prod(p if is_real else 1 - p for p, is_real in pairs)
    exactly, seen = _count_chances(np.zeros(len(chances), int), np.array(chances), 1)
    assert exactly[:, 0] == pytest.approx(expected[:5], abs=1e-6)
    assert seen[0] == pytest.approx(1 - expected[0])


LINES = st.lists(st.sampled_from("abcd"), min_size=1, max_size=6).map(" ".join)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(LINES, st.floats(0, 1), LINES), min_size=1, max_size=9), st.integers(2, 6)
)
def test_every_context_sums_to_one(tmp_path_factory, rows, order):
    folder = tmp_path_factory.getbasetemp()
    text = write(folder / "text", [*(line for line, _, _ in rows), ""])
    pairs = [f"{n}\t{score}\t{new} e" for n, (_, score, new) in enumerate(rows, 1)]
    pairs = write(folder / "pairs", [HEADER, *pairs])
    train_paraphrased_lm(text, pairs, folder / "lm", order=order, weight=1)
    model = entries(folder / "lm")
    words = [key[0] for key in model if len(key) == 1 and key != ("<s>",)]
    for context in [(), *(key for key in model if len(key) < order)]:
        total = sum(backed_off(model, (*context, word)) for word in words)
        assert total == pytest.approx(1, abs=1e-4)


def test_a_paraphrase_counts_by_its_score_and_only_once(tmp_path):
    text = write(tmp_path / "text", ["das auto ist neu", "das haus ist alt"])
    unseen = write(tmp_path / "unseen", ["das fahrzeug ist neu"])

    def measured(*scores):
        rows = [f"1\t{score}\tdas fahrzeug ist neu" for score in scores]
        pairs = write(tmp_path / "pairs", [HEADER, *rows])
        train_paraphrased_lm(text, pairs, tmp_path / "lm", vocab_pad=1000)
        return perplexity(tmp_path / "lm", unseen).perplexity

    assert measured() > measured(0.2) > measured(0.9) == measured(0.2, 0.9, 0.9)


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_same_model(tmp_path, form):
    text, rows = write(tmp_path / "text", ["a b", "", "b c"]), [HEADER, "3\t0.5\tb ä"]
    (tmp_path / "saved").write_bytes(SAVED_FORMS[form]("\n".join(rows) + "\n"))
    for pairs in (write(tmp_path / "clean", rows), tmp_path / "saved"):
        train_paraphrased_lm(text, pairs, pairs.with_suffix(".arpa"))
    assert entries(tmp_path / "saved.arpa") == entries(tmp_path / "clean.arpa")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a c"], "line 1: expected the columns"),
        ([HEADER, "2\t0.5\ta c"], "has no line 2"),
        ([HEADER, "1\t-12.5\ta c"], "line 2: expected a line's number, a chance"),
        ([HEADER, "1\tnan\ta c"], "a chance from 0 to 1"),
        ([HEADER, "1\t0.5"], "a chance from 0 to 1"),
        ([HEADER, "1\t0.5\ta <s> c"], "<s>"),
    ],
)
def test_bad_pairs_are_refused(tmp_path, cli, rows, message):
    text, pairs = write(tmp_path / "text", ["a b"]), write(tmp_path / "pairs", rows)
    result = cli("lm", "train-paraphrased", text, "--pairs", pairs, "-o", tmp_path / "lm")
    assert result.code == 2 and message in result.err
    assert not (tmp_path / "lm").exists()
