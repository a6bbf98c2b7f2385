import json

import pytest

import toy
from moses_ext.decoder import loader as models
from support import read, write

JOBS = """
defaults: {{system: "{system}", flags: -stack 30}}
jobs:
  - input: in/*.en
    output: out/{{stem}}.de
    reference: "{{dir}}/{{stem}}.de"
  - input: in/a.en
    output: out/short.de
    weights: {{WordPenalty0: 5}}
    flags: [-dl, 0]
    n_best: 3
  - input: raw.en
    output: out/raw.de
    raw: {{lowercase: true}}
    reference: raw.de
"""


@pytest.fixture
def batch(cli, toy_system, tmp_path):
    for seed, name in enumerate("ab"):
        toy.write_pairs(tmp_path / "in" / name, toy.tokenised(toy.pairs(9, 0, seed + 50)))
    toy.write_pairs(tmp_path / "raw", toy.pairs(9, 0, 50))

    def run(extra=""):
        write(
            tmp_path / "jobs.yaml", [JOBS.format(system=toy_system / "model" / "moses.ini") + extra]
        )
        done = cli("decode", "--batch", tmp_path / "jobs.yaml", "--json")
        return done, done.out and json.loads(done.out)["jobs"]

    return run


def test_jobs_equal_single_decodings_and_share_their_models(
    batch, cli, toy_system, tmp_path, monkeypatch
):
    loaded, load = [], models.load_table
    monkeypatch.setattr(models, "load_table", lambda *a: loaded.append(a[0]) or load(*a))
    done, jobs = batch()
    assert done.code == 0 and len(loaded) == 2 and [job["status"] for job in jobs] == ["done"] * 4
    single = ["decode", "-f", toy_system / "model" / "moses.ini", "-i", tmp_path / "in" / "a.en"]
    assert cli(*single, "-s", 30).out.splitlines() == read(tmp_path / "out" / "a.de")
    changed = cli(*single, "-dl", 0, "-weight-overwrite", "WordPenalty0= 5").out.splitlines()
    assert changed == read(tmp_path / "out" / "short.de") != read(tmp_path / "out" / "a.de")
    assert len(read(tmp_path / "out" / "short.de.nbest")) == 27
    assert jobs[3]["bleu"] == pytest.approx(jobs[0]["bleu"]) and jobs[2]["bleu"] is None
    assert all(
        line.endswith(".") and " ." not in line for line in read(tmp_path / "out" / "raw.de")
    )


def test_only_changed_jobs_run_again(batch, tmp_path):
    first = batch()[1]
    toy.write_pairs(tmp_path / "in" / "b", toy.tokenised(toy.pairs(5, 0, 99)))
    (tmp_path / "out" / "raw.de").unlink()
    second = batch()[1]
    assert [job["status"] for job in second] == ["skipped", "done", "skipped", "done"]
    assert second[0]["bleu"] == first[0]["bleu"]


def test_an_output_that_was_changed_is_made_again(batch, tmp_path):
    first = batch()[1]
    write(tmp_path / "out" / "a.de", read(tmp_path / "in" / "a.de"))
    write(tmp_path / "out" / "short.de.nbest", [])
    second = batch()[1]
    assert [job["status"] for job in second] == ["done", "skipped", "done", "skipped"]
    assert second[0]["bleu"] == first[0]["bleu"]


@pytest.mark.parametrize(
    "job",
    [
        "input: in/a.en, output: jobs.yaml",
        "input: in/a.en, output: copy.ini, system: copy.ini",
        "input: in/a.en, output: out/short.de.nbest",
        "input: x.nbest, output: x, n_best: 2",
    ],
)
def test_no_job_writes_over_a_file_of_the_batch(batch, toy_system, tmp_path, job):
    ini = read(toy_system / "model" / "moses.ini")
    write(tmp_path / "copy.ini", ini)
    write(tmp_path / "x.nbest", ["a"])
    done, jobs = batch(f"  - {{{job}}}")
    assert done.code == 1 and "give each output its own file" in jobs[4]["error"]
    assert (read(tmp_path / "copy.ini"), read(tmp_path / "x.nbest")) == (ini, ["a"])


@pytest.mark.parametrize(
    "job", ["input: none/*.en", "input: in/a.en, flags: -nonsense", "input: in/a.en, system: x.ini"]
)
def test_a_failed_job_does_not_stop_the_rest(batch, tmp_path, job):
    done, jobs = batch(f"  - {{{job}, output: out/bad}}\n  - {{input: in/b.en, output: out/last}}")
    assert done.code == 1 and [job["status"] for job in jobs] == [*["done"] * 4, "failed", "done"]
    assert jobs[4]["error"] in done.err and not (tmp_path / "out" / "bad").exists()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("input: in/*.en, output: one", "would be written twice"),
        ("input: in/a.en, output: in/a.de", "over an input"),
        ("input: in/a.en, output: 'x.{lang}'", "{lang} is unknown"),
        ("inptu: in/a.en, output: x", "did you mean 'input'?"),
    ],
)
def test_a_bad_jobs_file_is_refused_before_any_work(batch, tmp_path, job, message):
    done, _ = batch(f"  - {{{job}}}")
    assert done.code == 2 and "line 16" in done.err and message in done.err
    assert not (tmp_path / "out").exists()
