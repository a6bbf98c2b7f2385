"""Another package can add a format and a filter."""

import json

import pytest

from moses_ext.corpus.source import Source
from support import read, write

MODULE = """
from dataclasses import dataclass
from moses_base.reader import read_lines
from moses_base.settings import Settings, input_file, setting
from moses_ext.corpus.filters import CorpusFilter
from moses_ext.corpus.formats.reader import CorpusReader

@dataclass(frozen=True)
class Bars(Settings):
    bar: str = setting("|", "What stands between the sides.")

@dataclass(frozen=True)
class Digits(Settings):
    most: int = setting(0, "The digits that a line may have.")
    known: str | None = input_file("Numbers that do not count.", None)

def read(path, request):
    for line in read_lines(path):
        yield dict(zip(("en", "de"), line.split(request.settings.bar)))

READER = CorpusReader(read, endings=("bars",), settings=Bars, revision=3)
FILTER = CorpusFilter(
    lambda row, languages, settings: sum(map(str.isdigit, "".join(row))),
    lambda digits, settings: digits <= settings.most,
    settings=Digits,
    revision=2,
)
"""
ENTRY_POINTS = [
    "[moses_ext.corpus_readers]",
    "bars = corpus_lab:READER",
    "[moses_ext.corpus_filters]",
    "digits = corpus_lab:FILTER",
]


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    write(tmp_path / "corpus_lab.py", [MODULE])
    write(tmp_path / "corpus_lab-1.dist-info/METADATA", ["Name: corpus-lab", "Version: 1"])
    write(tmp_path / "corpus_lab-1.dist-info/entry_points.txt", ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    return write(tmp_path / "a.bars", ["yes=ja", "1 car=1 Auto", "10 cars=10 Autos"])


def test_both_work_with_their_own_settings(cli, pairs, tmp_path):
    settings = "--setting", "bar==", "--filter", "digits", "--setting", "digits.most=2"
    done = cli("corpus", "clean", pairs, *settings, "-o", tmp_path / "out", "--json")
    assert json.loads(done.out)["removed"]["digits"] == 1
    assert read(tmp_path / "out") == ["yes\tja", "1 car\t1 Auto"]


def test_a_misspelt_name_is_refused(cli, pairs):
    for option, value, meant in (("--setting", "bra=x", "bar"), ("--filter", "digit", "digits")):
        assert f"mean '{meant}'" in cli("corpus", "clean", pairs, option, value, "-o", "-").err


def test_a_source_names_its_parts_and_their_files(pairs, tmp_path):
    keys = {"clean": {"filters": "digits"}, "settings": {"digits.known": "numbers"}}
    source = Source(path="a.bars", **keys).resolved(tmp_path)
    assert [name for _, name in source.parts(["de"])] == ["bars", "empty", "language", "digits"]
    assert source.files(["de"]) == [pairs, tmp_path / "numbers"]
