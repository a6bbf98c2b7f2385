"""`status --clean` deletes what no system needs, and nothing else."""

import json

import pytest

from moses_ext import api
from moses_ext.experiment import cleaning
from support import read, write

OFF = ["unknown-words", "back-translation", "input-words", "class-lm", "osm", "train-pairs"]


@pytest.fixture
def run(toy_system, tmp_path, ran, monkeypatch):
    """Trains and adapts a toy system, and returns the labels of the steps that ran."""
    monkeypatch.setattr(cleaning, "_SMALLEST_SPARE_BYTES", 15_000)
    monkeypatch.setattr("moses_ext.decoder.index_cache._SMALLEST_INDEXED_BYTES", 15_000)

    def run(name="config.yaml", order=3, **adapt):
        corpora = {
            role: {"prefix": str(toy_system / role.replace("_", "-")), "tokenized": True}
            for role in ("train", "in_domain", "test")
        }
        systems = {"own": {"adapt": {"without": OFF, **adapt}}}
        keys = {"ter": False, "lm": {"order": order}, "decoder": {"flags": "-stack 5"}}
        ran.clear()
        config = write(
            tmp_path / name, [json.dumps({"corpora": corpora, "systems": systems} | keys)]
        )
        api.run(config, work=tmp_path / "w")
        return list(ran)

    return run


@pytest.fixture
def status(cli, tmp_path):
    return lambda *flags: json.loads(cli("status", tmp_path / "w", "--json", *flags).out)


def files(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def test_a_cleaned_folder_translates_stays_finished_and_goes_on(run, status, toy_system, tmp_path):
    run()
    system, before = tmp_path / "w/systems/own", files(tmp_path / "w")
    lines = read(toy_system / "test.en")[:9]
    expected = list(map(api.Translator(system).translate, lines))
    offered = status()["spare_bytes"]
    assert files(tmp_path / "w") == before
    assert status("--clean")["deleted_bytes"] == offered > 0 == status()["spare_bytes"]
    gone = before.keys() - files(tmp_path / "w").keys()
    (base_table,) = (path for path in gone if path.match("train-train-*/phrase-table.gz"))
    assert list((tmp_path / "w").glob("adapt-own-*/*/phrase-table.gz.index"))
    assert list(map(api.Translator(system).translate, lines)) == expected
    assert run() == []
    assert "train-train" in run(rounds=1) and base_table.exists()


def test_earlier_systems_and_the_users_files_stay(run, status, toy_system, tmp_path):
    work = tmp_path / "w"
    run("first.yaml", order=2)
    (of_earlier_system,) = work.glob("lm-train-*/lm.arpa")
    run(order=3)
    (unused,) = set(work.glob("lm-train-*/lm.arpa")) - {of_earlier_system}
    edited = list(work.glob("adapt-domain-lm-*/domain.blm"))
    run(order=4)
    mine = [write(folder / "notes", ["mine"] * 9000) for folder in (unused.parent, work)]
    edited = [path for path in edited if path.parent.name in status()["unused"]]
    mine += [write(path, ["mine"] * 9000) for path in edited]
    assert edited and len(status()["unused"]) > len(status("--clean")["unused"])
    assert of_earlier_system.exists() and not unused.exists()
    assert all(len(read(path)) == 9000 for path in mine)
    for system in ("earlier/first.yaml-own", "systems/own"):
        assert api.Translator(work / system).translate(read(toy_system / "test.en")[0])


def test_nothing_goes_while_a_system_cannot_be_read(run, cli, tmp_path):
    run()
    write(tmp_path / "w/systems/own/moses.ini", ["[weight]", "Mine0= 1"])
    before = files(tmp_path / "w").keys()
    done = cli("status", tmp_path / "w", "--clean")
    assert done.code == 2 and "nothing can be deleted" in done.err
    assert files(tmp_path / "w").keys() == before and cli("status", tmp_path / "w").code == 0
