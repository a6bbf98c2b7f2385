import json
import re
import subprocess

import pytest
import sacrebleu

import toy
from moses_ext.adaptation.final_tuning import length_to_aim_at
from moses_ext.adaptation.interim import Materials
from moses_ext.adaptation.recipe import parts_to_run
from moses_ext.adaptation.settings import PART_NAMES, AdaptOptions
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.arguments import for_worker, from_stored
from moses_ext.experiment.config.loading import load_config
from moses_ext.experiment.planning.plan import make_plan
from moses_ext.experiment.step import Job
from moses_ext.systems.building.factors import table_words
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE
from support import SAVED_FORMS, read, write
from toy import n_best


@pytest.fixture
def adapt(cli, toy_system, tmp_path):
    def run(*flags, tune=True, output="out", ini=None, in_domain=None):
        files = ["-f", ini or toy_system / "model" / "moses.ini", "-o", tmp_path / output]
        files += ["--in-domain", in_domain or toy_system / "in-domain.de"]
        if tune:
            files += ["--source", toy_system / "tune.en", "--reference", toy_system / "tune.de"]
        return cli("adapt", *files, "--rounds", 2, "--json", "-stack", 20, *flags)

    return run


def used(done):
    return {choice["part"] for choice in json.loads(done.out)["choices"] if choice["used"]}


def bleu_of(cli, ini, folder, name):
    lines = cli("decode", "-f", ini, "-i", folder / f"{name}.en", "-s", 20).out.splitlines()
    return sacrebleu.corpus_bleu(lines, [read(folder / f"{name}.de")], tokenize="none").score


def test_the_result_beats_its_base_on_unseen_text(cli, adapt, toy_system, tmp_path):
    done = adapt(
        "--pool", toy_system / "pool.de", "--in-domain-source", toy_system / "in-domain.en"
    )
    assert used(done) >= {"selection", "pairs", "back-translation", "table-mixture", "pool-lm"}
    base, adapted = toy_system / "model" / "moses.ini", tmp_path / "out" / "moses.ini"
    result = json.loads(done.out)
    assert bleu_of(cli, adapted, toy_system, "tune") == pytest.approx(result["bleu"])
    assert bleu_of(cli, base, toy_system, "tune") == pytest.approx(result["base_bleu"])
    assert bleu_of(cli, adapted, toy_system, "test") > bleu_of(cli, base, toy_system, "test") + 10
    assert json.loads((tmp_path / "out" / "adaptation.json").read_text())["bleu"] == result["bleu"]


def test_threads_and_the_form_of_a_file_change_nothing(adapt, toy_system, tmp_path):
    saved = tmp_path / "saved"
    saved.write_bytes(SAVED_FORMS["utf-16-le"]((toy_system / "in-domain.de").read_text()))
    first, second = adapt("--threads", 1), adapt("--threads", 3, output="b", in_domain=saved)
    assert first.out == second.out != ""
    assert read(tmp_path / "out" / "phrase-table.gz") == read(tmp_path / "b" / "phrase-table.gz")


def test_a_worse_result_gives_way_to_the_base(adapt, toy_system, tmp_path, monkeypatch):
    from moses_ext.systems.tuning.tune import Tuned

    spoilt = Tuned({"WordPenalty0": [9.0], "Distortion0": [-9.0]}, 1, [1])
    monkeypatch.setattr("moses_ext.adaptation.final_tuning.tune_on", lambda *_, **__: spoilt)
    done = adapt("--without", "back-translation")
    assert used(done) == set() and "the base system is kept" in done.out
    written, base = (
        read_ini(each / "moses.ini") for each in (tmp_path / "out", toy_system / "model")
    )
    assert written.weights == base.weights
    assert list(map(read, written.files())) == list(map(read, base.files()))


def test_parts_can_be_switched_off(adapt, tmp_path):
    done = adapt("--without", *(name for name in PART_NAMES if name != "domain-lm"), tune=False)
    assert (
        used(done) == {"texts", "domain-lm", "relearning"} and json.loads(done.out)["bleu"] is None
    )
    models = {path.name for path in read_ini(tmp_path / "out" / "moses.ini").files()}
    assert models == {"domain.blm", "lm.arpa", PHRASE_TABLE, REORDERING_TABLE}


def test_moses2_gets_only_the_parts_that_it_can_run():
    usual, limited = (parts_to_run(AdaptOptions(), b) for b in (None, Backend("moses2")))
    assert usual.keys() - limited.keys() == {"class-lm", "sparse"}


def test_no_model_sees_a_tuning_line(adapt, toy_system, tmp_path):
    leaky = write(tmp_path / "a", read(toy_system / "tune.de") + read(toy_system / "in-domain.de"))
    off = "--without", "back-translation"
    leaked, clean = json.loads(adapt(*off, in_domain=leaky).out), json.loads(adapt(*off).out)
    assert leaked["weights"] == clean["weights"]
    assert "40 others" in leaked["choices"][0]["reason"]


def test_pairs_provide_a_tuning_set(adapt, toy_system):
    flags = "--in-domain-source", toy_system / "train.en", "--without", "unknown-words"
    done = adapt(*flags, tune=False, in_domain=toy_system / "train.de")
    assert "140 in-domain pairs are held out" in done.out and json.loads(done.out)["bleu"] > 0


def test_bad_input_is_refused_before_any_work(adapt, toy_system, tmp_path):
    assert "invalid choice" in adapt("--without", "pears").err
    assert "name a new or empty folder" in adapt(output=toy_system / "model").err
    assert "at least 10" in adapt(in_domain=write(tmp_path / "few", ["a b"] * 50)).err
    assert "has 80 lines" in adapt("--in-domain-source", toy_system / "tune.en").err
    sides = "--train-source", toy_system / "tune.en", "--train-target", toy_system / "train.de"
    assert "has 40 lines" in adapt(*sides).err
    assert "needs both" in adapt("--source", toy_system / "tune.en", tune=False).err


def test_a_config_runs_each_part_as_a_step(cli, toy_system, tmp_path):
    corpora = {"in_domain": "in-domain", "tune": "tune", "test": "test"}
    off = [name for name in PART_NAMES if name not in ("pairs", "table-mixture")]
    config = {
        "data_dir": str(toy_system),
        "base": {"ini": "model/moses.ini"},
        "corpora": {role: {"prefix": name, "tokenized": True} for role, name in corpora.items()},
        "decoder": {"flags": "-stack 20"},
        "ter": False,
        "systems": {"adapted": {"adapt": {"without": off, "rounds": 1}}},
    }
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    plan = make_plan(load_config(tmp_path / "c.yaml"))
    work, results = plan.experiment.work, {}
    for node in plan.graph.nodes[:-1]:  # The last step only scores.
        (work / node.folder).mkdir(parents=True)
        step = from_stored(for_worker(node.step), work)
        results[node.label] = step.run(Job(work / node.folder, 1))
    report = results["adapt-adapted-1"]
    assert [c.part for c in report.choices] == ["texts", "pairs", "table-mixture", "tuning"]
    ini = work.rename(tmp_path / "moved") / plan.systems[0].inis[0].path
    assert bleu_of(cli, ini, toy_system, "tune") == pytest.approx(report.bleu)


def test_moses_gives_the_same_model_scores(cli, adapt, toy_system, moses_root, tmp_path):
    adapt("--pool", toy_system / "pool.de", "--in-domain-source", toy_system / "in-domain.en")
    flags = ["-f", tmp_path / "out" / "moses.ini", "-i", toy_system / "test.en", "-n-best-list"]
    cli("decode", *flags, tmp_path / "ours", 1)
    command = [moses_root / "bin" / "moses", *flags, tmp_path / "theirs", "1"]
    subprocess.run(command, check=True, capture_output=True)
    ours, theirs = ([e[0][2] for e in n_best(tmp_path / n).values()] for n in ("ours", "theirs"))
    assert ours == pytest.approx(theirs, abs=2e-3) and len(ours) == 40


def test_a_factored_base_keeps_its_factors(cli, adapt, toy_system, tmp_path):
    def tagged(line):
        source, target, rest = line.split(" ||| ", 2)
        return " ||| ".join([source, " ".join(f"{w}|T{len(w)}" for w in target.split()), rest])

    table = write(tmp_path / "table", map(tagged, read(toy_system / "model" / "phrase-table.gz")))
    tags = [" ".join(f"T{len(w)}" for w in line.split()) for line in read(toy_system / "train.de")]
    cli("lm", "train", write(tmp_path / "tags", tags), "-o", tmp_path / "tags.arpa")
    base = read_ini(toy_system / "model" / "moses.ini").with_lm(tmp_path / "tags.arpa", 0.1, "1")
    base = base.with_arguments("TranslationModel0", {"path": str(table), "output-factor": "0,1"})
    base.write(tmp_path / "factored.ini")
    pool = write(tmp_path / "pool", read(toy_system / "pool.de")[:2])
    flags = "--in-domain-source", toy_system / "in-domain.en", "--pool", pool
    done = adapt(*flags, ini=tmp_path / "factored.ini")
    assert "stands beside it" in done.out and used(done) >= {"table-mixture", "tuning"}
    ini = tmp_path / "out" / "moses.ini"
    assert bleu_of(cli, ini, toy_system, "tune") == pytest.approx(json.loads(done.out)["bleu"])


def test_a_small_pool_of_the_domain_is_mostly_selected(adapt, tmp_path):
    pool = write(tmp_path / "pool", [pair[1] for pair in toy.tokenised(toy.pairs(400, 1, 99))])
    done = adapt("--pool", pool, "--without", *PART_NAMES[1:], tune=False)
    assert int(re.search(r"The best (\d+) of", done.out)[1]) >= 160


def test_a_parallel_pool_gives_real_pairs(adapt, toy_system):
    done = adapt(
        "--pool", toy_system / "pool.de", "--pool-source", toy_system / "pool.en", tune=False
    )
    assert "pool-pairs" in used(done) and "72 lines are translated backwards" in done.out


def test_training_pairs_are_aligned_anew_and_weighed_by_rank(cli, adapt, toy_system, tmp_path):
    flags = "--train-source", toy_system / "train.en", "--train-target", toy_system / "train.de"
    done = adapt(*flags, "--without", "back-translation", "class-lm")
    reasons = {choice["part"]: choice["reason"] for choice in json.loads(done.out)["choices"]}
    best, further = map(int, re.findall(r"(\d+) pairs give", reasons["train-pairs"]))
    assert best == (best + further) // 5 and best + further > 400
    assert "further-train-pairs" in reasons["osm"] and "base" not in reasons["osm"]
    shares = re.findall(r"(\d+)%", reasons["table-mixture"])
    assert sum(map(int, shares)) == pytest.approx(100, abs=2)


def test_sparse_weights_and_their_word_lists_move_with_the_result(cli, adapt, toy_system, tmp_path):
    done = adapt("--without", "back-translation", "class-lm", "osm")
    assert used(done) >= {"sparse", "punctuation"}
    ini = read_ini(tmp_path / "out" / "moses.ini")
    assert any(name.startswith("WT0_") for name in ini.all_sparse_weights())
    assert all(file.exists() for file in ini.files())
    assert "monotone-at-punctuation" in ini.options


@pytest.mark.parametrize("pairs", [[("a b", "c d")], [("a " * 101, "b " * 101)] * 9])
def test_useless_training_text_does_not_stop_the_other_parts(adapt, tmp_path, pairs):
    source, target = (
        write(tmp_path / str(n), side) for n, side in enumerate(zip(*pairs, strict=True))
    )
    off = "--without", "back-translation", "class-lm", "unknown-words"
    done = adapt("--train-source", source, "--train-target", target, *off, tune=False)
    assert done.out, done.err
    assert used(done) >= {"domain-lm"}


@pytest.mark.parametrize(("extra", "expected"), [(0, 1), (6, 1.03), (30, 1)])
def test_in_domain_pairs_have_half_a_say_in_the_length(tmp_path, extra, expected):
    source, short = write(tmp_path / "en", ["a " * 100] * 9), write(tmp_path / "t", ["a " * 100])
    target = write(tmp_path / "de", ["b " * (100 + extra)] * 9)
    texts = Materials(tmp_path, target, short, in_domain_source=source, tuning=(short, short))
    assert length_to_aim_at(texts) == pytest.approx(expected)


@pytest.mark.parametrize("has_pool", [False, True])
def test_class_models_share_one_weight_and_know_every_word(adapt, toy_system, tmp_path, has_pool):
    pool = ["--pool", toy_system / "pool.de"] * has_pool
    adapt(*pool, "--without", *(name for name in PART_NAMES if name != "class-lm"), tune=False)
    ini = read_ini(tmp_path / "out" / "moses.ini")
    models = [feature for feature in ini.features if feature.name.startswith("ClassLM")]
    assert [model.arguments["factor"] for model in models] == ["1", "2"][: 1 + has_pool]
    assert sum(ini.weights[model.name][0] for model in models) == ini.weights["LM0"][0] / 2
    for table in (feature for feature in ini.features if feature.kind == "Generation"):
        assert {line.split()[0] for line in read(table.files()[0])} >= table_words(ini)
