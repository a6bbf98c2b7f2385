import re
import subprocess

import pytest

from moses_base.errors import InputError
from moses_ext.text.tokenise import tokenise
from moses_ext.text.truecase import Truecaser, capitalise_sentences, train_truecaser
from support import SAVED_FORMS, read, write

TEXT = ["Heute steht das Haus hier .", "&quot; Das Haus ist das haus . Das Haus , 12"]
MODEL = ["das (2/2)", "Haus (3/4) haus (1)", "hier (1/1)", "ist (1/1)", "steht (1/1)"]


def test_training_applying_and_undoing(cli, tmp_path):
    model = tmp_path / "model"
    assert cli("truecaser", write(tmp_path / "text", TEXT), "-o", model).code == 0
    assert read(model) == MODEL
    raw = write(tmp_path / "raw", ["Das HAUS: Hier ist Neues haus."])
    options = ["prepare", "--lang", "de", "--truecase", model]
    cli(*options, raw, "-o", tmp_path / "tokens")
    assert read(tmp_path / "tokens") == ["das Haus : hier ist Neues haus ."]
    undone = cli(*options, "--undo", tmp_path / "tokens", "-o", "-")
    assert undone.out == "Das Haus: Hier ist Neues haus.\n"


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_model_loads_however_it_was_saved(tmp_path, form):
    (tmp_path / "model").write_bytes(SAVED_FORMS[form]("\n".join([*MODEL, ""])))
    assert Truecaser(tmp_path / "model")("Das HAUS Steht") == "das Haus steht"


def test_what_is_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: expected a truecasing model"):
        Truecaser(write(tmp_path / "model", [MODEL[0], "ein ganzer Satz"]))
    with pytest.raises(InputError, match="no words to learn"):
        train_truecaser([write(tmp_path / "text", ["", "Wort"])], tmp_path / "model")


def test_results_equal_those_of_moses(shared, moses_root, tmp_path):
    lines = [tokenise(line, "de") for line in read(shared / "data/raw/europarl.de.gz")[:2000]]
    text, ours, theirs = write(tmp_path / "text", lines), tmp_path / "ours", tmp_path / "theirs"

    def moses(script, *arguments):
        command = ["perl", moses_root / "scripts/recaser" / script, *arguments]
        return subprocess.check_output(command, input=text.read_bytes()).decode().split("\n")[:-1]

    def counts(model):
        return set(re.findall(r"(\S+) \((\d+)", model.read_text(encoding="utf-8")))

    moses("train-truecaser.perl", "--corpus", text, "--model", theirs)
    train_truecaser([text], ours)
    assert counts(ours) == counts(theirs) != set()
    assert list(map(Truecaser(theirs), lines)) == moses("truecase.perl", "--model", theirs)
    assert [capitalise_sentences(line) for line in lines] == moses("detruecase.perl")
