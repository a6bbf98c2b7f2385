"""General tables lose the rare pairs that the domain has no use for."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from moses_ext import api
from moses_ext.adaptation.settings import PART_NAMES
from phrase_tables.entries import find, read_entries
from phrase_tables.glossary import word_counts
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE
from support import read, write

KEYS = st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 50) | st.integers(2**63, 2**63 + 50))


@given(KEYS, KEYS)
def test_keys_are_found_however_they_are_spread(keys, others):
    keys, wanted = sorted(set(keys)), [*others, *keys[::-1]]
    rows, places = find(np.array(keys, np.uint64), np.array(wanted, np.uint64))
    expected = [(row, keys.index(key)) for row, key in enumerate(wanted) if key in keys]
    assert list(zip(rows.tolist(), places.tolist(), strict=True)) == expected


@given(st.lists(st.text("aä \t", max_size=9)))
def test_words_are_counted_in_the_order_of_the_text(tmp_path, lines):
    counts = word_counts([write(tmp_path / "text", lines)])
    assert list(counts.items()) == list(Counter(" ".join(lines).split()).items())


def test_an_error_in_a_wanted_row_has_its_line(tmp_path):
    lines = ["a ||| b ||| 1 1 1 1", "", "a ||| c ||| 1 1 1 1", "a ||| d ||| 1 x 1 1"]
    with pytest.raises(InputError, match="line 4"):
        list(read_entries(write(tmp_path / "table", lines), wanted=lambda _: np.array([2])))


def rows(table):
    return {tuple(line.split(" ||| ")[:2]): line for line in read(table)}


@pytest.fixture
def adapted(toy_system, tmp_path, monkeypatch):
    monkeypatch.setattr("moses_ext.adaptation.tables._LEAST_BYTES_TO_PRUNE", 0)

    def run(name, *parts, **texts):
        off = [part for part in PART_NAMES if part not in ("table-mixture", *parts)]
        domain, dev = toy_system / "in-domain.de", toy_system / "tune.de"
        api.adapt(toy_system / "model", domain, tmp_path / name, without=off, dev=dev, **texts)
        return rows(tmp_path / name / PHRASE_TABLE), rows(tmp_path / name / REORDERING_TABLE)

    return run


def test_only_long_pairs_that_were_seen_once_and_are_foreign_go(adapted, toy_system):
    (whole, _), (pruned, _) = adapted("whole"), adapted("pruned", "pruning")
    domain = "\n".join(f" {line} " for line in read(toy_system / "in-domain.de"))

    def stays(source, target, line):
        sources, targets = len(source.split()), len(target.split())
        is_short = sources == 1 or max(sources, targets) <= 2
        is_frequent = line.split(" ||| ")[4].split()[2] != "1"
        return is_short or is_frequent or (targets <= 5 and f" {target} " in domain)

    assert pruned == {pair: line for pair, line in whole.items() if stays(*pair, line)}
    assert 0 < len(pruned) < len(whole)


def test_each_pair_of_pruned_tables_has_its_reordering_scores(adapted, toy_system):
    train = {"train_source": toy_system / "train.en", "train_target": toy_system / "train.de"}
    _, whole = adapted("whole", "train-pairs", **train)
    phrases, reordering = adapted("pruned", "pruning", "train-pairs", **train)
    assert phrases.keys() <= reordering.keys() < whole.keys()
    words = [pair for pair in reordering if " " not in pair[0]]
    assert words and all(reordering[pair] == whole[pair] for pair in words)
