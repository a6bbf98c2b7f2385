"""Alignment and training give what fast_align and Moses gave on a corpus of our own."""

import pytest

from phrase_tables.alignment.align import align, symmetrize
from phrase_tables.parallel import read_corpus, read_links
from phrase_tables.tools.check import check_table
from phrase_tables.training.operations import write_operations
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE, train
from support import read


@pytest.fixture
def corpus(recorded):
    return [recorded / f"train.{ending}" for ending in ("en", "de", "align")]


def test_links_are_those_of_fast_align_and_atools(corpus, recorded, tmp_path):
    align(*corpus[:2], tmp_path / "ours")
    differing = [a for a, b in zip(read(tmp_path / "ours"), read(corpus[2]), strict=True) if a != b]
    assert len(differing) <= 3
    symmetrize(recorded / "train.forward", recorded / "train.reverse", tmp_path / "joined")
    assert read(tmp_path / "joined") == read(corpus[2])


def test_tables_are_those_of_moses(corpus, recorded, tmp_path):
    train(*corpus, tmp_path, max_phrase_length=3)
    for name in (PHRASE_TABLE, REORDERING_TABLE):
        assert read(tmp_path / name) == read(recorded / "plain" / name)
    for name in ("lex.e2f", "lex.f2e"):
        assert sorted(read(tmp_path / name)) == sorted(read(recorded / "plain" / name))
    assert check_table(recorded / "plain" / PHRASE_TABLE).faults == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gt", {"smoothing": "good-turing"}),
        ("kn", {"smoothing": "kneser-ney", "count_bins": [1, 2, 4]}),
    ],
)
def test_smoothing_and_bins_are_those_of_moses(corpus, recorded, tmp_path, name, options):
    train(*corpus, tmp_path, max_phrase_length=3, threads=2, **options)
    ours, theirs = (
        [line.split(" ||| ") for line in read(folder / PHRASE_TABLE)]
        for folder in (tmp_path, recorded / name)
    )
    scores = [[float(s) for row in rows for s in row.pop(2).split()] for rows in (ours, theirs)]
    assert ours == theirs
    assert scores[0] == pytest.approx(scores[1], rel=2e-5)
    assert check_table(tmp_path / PHRASE_TABLE).faults == []


def test_domain_indicators_are_those_of_moses(corpus, recorded, tmp_path):
    train(*corpus, tmp_path, max_phrase_length=3, domains=recorded / "domains")
    assert read(tmp_path / PHRASE_TABLE) == read(recorded / "by-domain" / PHRASE_TABLE)


def test_operations_are_those_of_moses(corpus, recorded, tmp_path):
    pairs = read_corpus(*corpus[:2], 1)
    write_operations(pairs, read_links(corpus[2], pairs), tmp_path / "operations", 2)
    theirs = [line.strip() for line in read(recorded / "operations")]
    assert read(tmp_path / "operations") == theirs
    kinds = ("_JMP_BCK_2", "_JMP_FWD_", "_CONT_CEPT_", "_TRANS_SLF_", "_DEL_", "^_^")
    assert all(kind in " ".join(theirs) for kind in kinds)
