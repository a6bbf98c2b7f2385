import json

import pytest

import toy
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.lm.mix import mixture_weights
from support import read, write


def test_add_lm_splits_the_old_weight_by_the_mixture(cli, toy_system, tmp_path):
    lm, dev = tmp_path / "new.arpa", toy_system / "dev.de"
    cli("lm", "train", toy_system / "in-domain.de", "-o", lm)
    command = ["ini", "add-lm", "-f", toy_system / "model" / "moses.ini", "--lm", lm]
    assert "untuned" in cli(*command, "--dev", dev, "-o", tmp_path / "a.ini").err
    weights = read_ini(tmp_path / "a.ini").weights
    shares = mixture_weights([toy_system / "lm.arpa", lm], dev)
    assert [*weights["LM0"], *weights["LM1"]] == pytest.approx([0.5 * share for share in shares])
    assert cli("ini", "check", "-f", tmp_path / "a.ini").code == 0
    given = json.loads(cli(*command, "--weight", 0.1, "-o", tmp_path / "b.ini", "--json").out)
    assert given["weights"] == {"LM0": 0.5, "LM1": 0.1}


def test_add_lm_keeps_features_that_only_moses_runs(cli, toy_system, tmp_path):
    text = (toy_system / "model" / "moses.ini").read_text()
    text = text.replace("[weight]", "OpSequenceModel name=OSM x=1\n[weight]\nOSM= 1 2\nwt_a 3")
    (tmp_path / "old.ini").write_text(f"[stack-diversity]\n2\n{text}")
    cli(
        "ini",
        "add-lm",
        "-f",
        tmp_path / "old.ini",
        "--lm",
        toy_system / "lm.arpa",
        "-o",
        tmp_path / "new.ini",
    )
    kept = {"OpSequenceModel name=OSM x=1", "OSM= 1 2", "wt_a 3", "[stack-diversity]", "LM1= 0.25"}
    assert kept <= set(read(tmp_path / "new.ini"))


@pytest.mark.parametrize(
    ("change", "problems"),
    [(str, []), (str.title, ["cased"]), (lambda line: line.replace(" .", "."), ["not tokenised"])],
)
def test_check_warns_of_text_prepared_differently(cli, toy_system, tmp_path, change, problems):
    text = write(
        tmp_path / "text", [change(pair[1]) for pair in toy.tokenised(toy.pairs(50, 1, 3))]
    )
    done = cli("ini", "check", "-f", toy_system / "model" / "moses.ini", "--text", text, "--json")
    found = json.loads(done.out)["texts"][0]["problems"]
    assert len(found) == len(problems) == done.err.count("warning")
    assert all(word in problem for word, problem in zip(problems, found, strict=True))


def test_check_reads_lines_that_no_input_would_reach(cli, toy_system, tmp_path):
    lines = [*read(toy_system / "model" / "phrase-table.gz"), "never ||| nie ||| 1 1 1"]
    ini = read_ini(toy_system / "model" / "moses.ini")
    ini.with_arguments("TranslationModel0", {"path": str(write(tmp_path / "pt", lines))}).write(
        tmp_path / "i"
    )
    done = cli("ini", "check", "-f", tmp_path / "i")
    assert done.code == 2 and f"pt, line {len(lines)}: has 3 scores" in done.err
