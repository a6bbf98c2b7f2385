"""The phrase-based tests of moses-smt/moses-regression-tests, if MOSES_REGRESSION names them.

With MOSES_ROOT too, a recorded result counts only where today's Moses still gives it.
"""

import os
import re
from pathlib import Path

import pytest

from moses_ext.decoder.ini.ini import read_ini
from toy import n_best

SUITE = Path(os.environ.get("MOSES_REGRESSION", "absent")).absolute()
NAMES = sorted(folder.name for folder in SUITE.glob("tests/phrase.*"))
# A binary table needs one file of each of these kinds.
TREE_PARTS = ("idx", "srctree", "tgtdata")


def localised(folder, tmp_path):
    text = (folder / "moses.ini").read_text("latin-1")
    places = {"TEST_PATH": folder, "MODEL_PATH": SUITE / "models", "LM_PATH": SUITE / "lm"}
    for name, place in places.items():
        text = text.replace(f"${{{name}}}", str(place))
    (tmp_path / "moses.ini").write_text(text, "latin-1")
    return tmp_path / "moses.ini"


def is_present(ini):
    for feature in read_ini(ini).features:
        for key in feature.paths:
            names = " ".join(file.name for file in feature.files_of(key))
            is_tree = ".binphr." in names or ".binlexr." in names
            if not names or (is_tree and not all(part in names for part in TREE_PARTS)):
                return False
    return True


def recorded(folder, label):
    lines = (folder / "truth" / "results.txt").read_bytes().split(b"\n")
    found = (re.fullmatch(rb"%b_\d+ ?= ?(.*)" % label, line) for line in lines)
    return [match[1] for match in found if match]


def as_text(data):
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


@pytest.mark.skipif(not NAMES, reason="set MOSES_REGRESSION to a copy of moses-regression-tests")
@pytest.mark.parametrize("name", NAMES or ["none"])
def test_translations_and_scores_are_the_recorded_ones(cli, tmp_path, name):
    folder = SUITE / "tests" / name
    ini = localised(folder, tmp_path)
    if not is_present(ini):
        pytest.skip("this copy of the suite lacks one of the test's models")
    arguments = ["-f", ini, "-i", folder / "to-translate.txt", "-v", "0"]
    arguments += ["-n-best-list", tmp_path / "list", "1"]
    done = cli("decode", *arguments)
    if "UTF-8" in done.err:
        done = cli("decode", *arguments, "--encoding", "latin-1")
    assert done.code == 0, done.err
    if "show-weights" in name:
        expected = as_text((folder / "truth" / "results.txt").read_bytes())
        assert all(line in expected for line in done.out.splitlines()) and done.out
        return
    translations = [as_text(line).strip() for line in recorded(folder, b"TRANSLATION")]
    assert [line.strip() for line in done.out.splitlines()] == translations
    scores = [entries[0][2] for entries in n_best(tmp_path / "list").values()]
    if expected := recorded(folder, b"SCORE"):
        assert scores == pytest.approx(list(map(float, expected)), abs=0.01)
