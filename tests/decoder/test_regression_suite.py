"""The phrase-based tests of moses-smt/moses-regression-tests, if MOSES_REGRESSION names them."""

import os
import re
from pathlib import Path

import pytest

from moses_ext.decoder.ini.ini import read_ini
from toy import n_best

SUITE = Path(os.environ.get("MOSES_REGRESSION", "absent")).absolute()
NAMES = sorted(folder.name for folder in SUITE.glob("tests/phrase.*"))
# With an old binary table, Moses records an input path that its lattice does not have. With the
# same table as text, it prints the true one.
TRUE_PATHS = {"C E C D E X ||| 1234 3 4 5": "C D E X ||| 1234 3 4 5"}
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

    def decode(*flags):
        arguments = ["decode", "-f", ini, "-i", folder / "to-translate.txt", "-v", "0", *flags]
        arguments += ["-n-best-list", tmp_path / "list", "1"]
        done = cli(*arguments)
        done = cli(*arguments, "--encoding", "latin-1") if "UTF-8" in done.err else done
        assert done.code == 0, done.err
        return done.out.splitlines()

    def scores():
        return [entries[0][2] for entries in n_best(tmp_path / "list").values()]

    lines = decode()
    if "show-weights" in name:
        expected = as_text((folder / "truth" / "results.txt").read_bytes())
        assert lines and all(line in expected for line in lines)
        return
    translations = [as_text(line).strip() for line in recorded(folder, b"TRANSLATION")]
    # Moses drops a last line that has no line break.
    assert translations and len(lines) - len(translations) in (0, 1)
    ours = [line.strip() for line in lines[: len(translations)]]
    assert ours == [TRUE_PATHS.get(line, line) for line in translations]
    expected = list(map(float, recorded(folder, b"SCORE")))
    assert scores()[: len(expected)] == pytest.approx(expected, abs=0.01)
