import pytest

from moses_ext.api import Paraphraser
from moses_ext.decoder.ini.ini import standard_ini
from support import read, write

SYNONYMS = {"chair": ("stuhl", "sessel"), "already": ("schon", "bereits")}


def table_rows(counts=" ||| 0-0 ||| 20 40 20"):
    return [
        f"{source} ||| {target} ||| 1 1 0.5 0.5{counts}"
        for source in sorted(SYNONYMS)
        for target in sorted(SYNONYMS[source])
    ]


@pytest.fixture
def system(german_lm, tmp_path, monkeypatch):
    monkeypatch.setenv("MOSES_EXT_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "work/systems/base"
    folder.mkdir(parents=True)
    standard_ini(write(folder / "table", table_rows()), [german_lm]).write(folder / "moses.ini")
    return folder


@pytest.fixture
def run(tmp_path, cli):
    text = write(tmp_path / "text", ["Es ist schon alt."])
    options = ["--line-by-line", "--setting", "min_chance=0.5"]  # The toy model vouches for little.
    return lambda place: cli("paraphrase", "--system", place, *options, text, "-o", "-")


def test_one_command_builds_what_it_needs_once(system, run, tmp_path):
    own = sorted(system.iterdir())
    assert run(system).out == "Es ist bereits alt.\n"
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.*")}
    assert run(tmp_path / "work").out == run(system / "moses.ini").out == "Es ist bereits alt.\n"
    assert kept == {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.*")}
    assert len(kept) == 2 and sorted(system.iterdir()) == own


def test_a_changed_table_gets_a_new_lexicon(system):
    def found():
        own = {"known_synonyms": False, "min_chance": 0.01, "min_further_chance": 0.01}
        with Paraphraser(system, **own) as paraphraser:
            return {each.text for each in paraphraser.paraphrase("Der Stuhl ist neu.")}

    assert found() == {"Der Sessel ist neu."}
    write(system / "table", [row.replace("sessel", "tisch") for row in read(system / "table")])
    assert found() == {"Der Tisch ist neu."}


def test_the_guesses_in_an_adapted_table_are_passed_over(system, run):
    write(system / "table", ["abacus ||| abakus ||| 1 1 1 1 ||| 0-0", *table_rows()])
    assert run(system).out == "Es ist bereits alt.\n"


def test_a_table_without_counts_is_refused_with_advice(system, run):
    write(system / "table", table_rows(counts=""))
    refusal = run(system)
    assert refusal.code == 2 and "--lexicon" in refusal.err and "table" in refusal.err
