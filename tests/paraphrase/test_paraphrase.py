from collections import Counter

import pytest

from moses_base.errors import InputError
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.lm.estimate import train_lm
from moses_ext.paraphrase.methods.decoding import paraphrase_by_decoding
from moses_ext.paraphrase.methods.replacement import paraphrase_randomly
from support import read, write

TEXT = ["zum beispiel ein auto", "", "ein beispiel", "zum beispiel ein auto"]
ORIGINALS = ["zum beispiel ein auto", "ein beispiel"]
WORDINGS = {f"{a} ein {b}" for a in ("zum beispiel", "etwa") for b in ("auto", "wagen", "pkw")}


@pytest.fixture
def files(tmp_path):
    rows = ["source\ttarget", "auto\twagen", "auto\tpkw", "zum beispiel\tetwa"]
    return write(tmp_path / "lexicon", rows), write(tmp_path / "text", TEXT), tmp_path / "out"


def assert_all_wordings(output):
    lines = read(output)
    assert lines[:2] == ORIGINALS
    assert sorted(lines) == sorted({*ORIGINALS, *WORDINGS})


def test_replacement_reaches_every_wording_once(files):
    assert paraphrase_randomly(*files, rate=0.5, rounds=200) == 7
    assert_all_wordings(files[2])


def test_the_ends_of_the_rate(files, caplog):
    paraphrase_randomly(*files, rate=1, rounds=50)
    assert sorted(read(files[2])[2:]) == ["etwa ein pkw", "etwa ein wagen"]
    paraphrase_randomly(*files, rate=0)
    assert read(files[2]) == ORIGINALS
    assert "nothing was paraphrased" in caplog.text


def test_rate_and_uniform_choice(files):
    write(files[1], [" ".join(["auto"] * 5000)])
    paraphrase_randomly(*files, rounds=1)
    counts = Counter(read(files[2])[1].split())
    assert counts == pytest.approx({"auto": 4000, "wagen": 500, "pkw": 500}, abs=80)


def test_the_scan_goes_on_after_a_replaced_phrase(files):
    write(files[0], ["source\ttarget", "a b\tx", "b c\ty", "x\tz"])
    write(files[1], ["a b c b c"])
    paraphrase_randomly(*files, rate=1)
    assert read(files[2]) == ["a b c b c", "x c y"]


def test_the_seed_decides(files):
    write(files[1], [" ".join(["auto"] * 50)])

    def run(seed):
        paraphrase_randomly(*files, seed=seed)
        return read(files[2])

    assert run(1) == run(1) != run(2)


@pytest.mark.parametrize("paraphrase", [paraphrase_randomly, paraphrase_by_decoding])
@pytest.mark.parametrize(("lines", "message"), [([""], "no words"), (["a", "<s>"], "line 2")])
def test_bad_text(files, paraphrase, lines, message):
    write(files[1], lines)
    with pytest.raises(InputError, match=message):
        paraphrase(*files)


def test_decoding_reaches_every_wording_once(files, cli):
    assert (
        cli("paraphrase", "--lexicon", *files[:2], "--method", "decode", "-o", files[2]).code == 0
    )
    assert_all_wordings(files[2])


def test_moses_gives_the_same_wordings(files, moses_root):
    paraphrase_by_decoding(*files, backend=Backend.choose("moses", moses_root))
    assert_all_wordings(files[2])


def test_the_model_and_the_weights_choose(files, tmp_path, cli):
    lm = tmp_path / "lm"
    train_lm(write(tmp_path / "other", ["etwa ein pkw"] * 20 + ["zum beispiel auto"]), lm, order=2)
    paraphrase_by_decoding(*files, lm=lm, n_best=1)
    assert read(files[2]) == [*ORIGINALS, "etwa ein pkw"]

    assert cli("lexicon", "system", files[0], "--lm", lm, "-o", tmp_path).code == 0
    ini = read_ini(tmp_path / "moses.ini")
    ini.with_weights({"TranslationModel0": [100, 100]}).write(tmp_path / "tuned.ini")
    options = ["--method", "decode", "--lm", lm, "--n-best", 1, "--weights", tmp_path / "tuned.ini"]
    cli("paraphrase", "--lexicon", *files[:2], *options, "-o", files[2])
    assert read(files[2]) == [*ORIGINALS, "etwa ein auto"]


def test_a_rare_word_with_many_synonyms_can_stay(files, tmp_path):
    synonyms = [f"w{i}" for i in range(25)]
    write(files[0], ["source\ttarget\tprobability", "x\ty\t1", *(f"a\t{w}\t1" for w in synonyms)])
    write(files[1], ["a x"])
    train_lm(write(tmp_path / "other", synonyms * 5), tmp_path / "lm", order=2)
    paraphrase_by_decoding(*files, lm=tmp_path / "lm", n_best=100)
    assert "a y" in read(files[2])


def test_weights_of_another_system_are_refused(files):
    with pytest.raises(InputError, match="not those of a paraphrasing system"):
        paraphrase_by_decoding(*files, weights={"TranslationModel0": [0.2] * 4})
