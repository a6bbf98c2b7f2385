"""Every flag and model type against a real Moses, on the same files."""

import random
import shlex
import subprocess

import numpy as np
import pytest

from moses_ext.decoder.ini.ini import read_ini
from phrase_tables.tools.filter import filter_table
from support import read, write
from toy import n_best

MARKUP = [
    'i think <x translation="das ding">that</x> is very important .',
    'this is <np translation="ein haus||eine hütte" prob="0.4||0.6">a house</np> for people .',
    "we have <wall/> to do this now , <wall /> because it is important .",
    "i think that <zone> we must do <wall/> something </zone> for them .",
    "it is <zone> not <zone> a very good </zone> idea </zone> , i think .",
    'the <x english="welt" span="1"/> world is not what we think it is .',
    "<zone> we want to </zone> <zone> see the people </zone> of europe .",
]
FLAGS = [
    "",
    "-threads 2",
    "-dl 0",
    "-dl 2",
    "-distortion-limit -1",
    "-s 1 -dl 0",
    "-b 0.9 -dl 0",
    "-search-algorithm 1 -cbp 2000",
    "-max-phrase-length 2",
    "-max-trans-opt-per-coverage 3",
    "-weight-overwrite 'LM0= 0.2 Distortion0= 0.05 TranslationModel0= 0.1 0.05 0.3 0'",
    "-feature-overwrite 'TranslationModel0 table-limit=3'",
    "-feature-overwrite 'PhrasePenalty0 tuneable=false'",
    "-t",
    "-print-alignment-info -print-alignment-info-in-n-best",
    "-du",
    "-mu",
    "-mp -weight-overwrite 'Distortion0= -0.2'",
    "-mbr",
    "-minimum-bayes-risk -mbr-size 30 -mbr-scale 0.1",
    "-v 0",
]


@pytest.fixture(scope="module")
def system(small, moses_root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("system")
    lines = [line for line in read(small / "input.en") if 3 < line.count(" ") < 9][:10]
    write(folder / "input", [*lines, "in 19x7 , xyzzy came"])
    write(folder / "markup", MARKUP)
    write(folder / "words", lines + [" ".join(w for w in m.split() if w.isalpha()) for m in MARKUP])
    ini = read_ini(small / "moses.ini")
    for name in ("TranslationModel0", "LexicalReordering0"):
        filter_table(ini.feature(name).text_file(), [folder / "words"], folder / name)
        ini = ini.with_arguments(name, {"path": str(folder / name)})
    # Short lines and few options, so that neither decoder makes search errors.
    ini = ini.with_arguments("TranslationModel0", {"table-limit": "8"})
    return folder, ini.with_arguments("LM0", {"path": str(small / "lm2.probing.blm"), "order": "3"})


@pytest.fixture
def compare(cli, system, moses_root, tmp_path):
    def run(flags, ini=system[1], source="input", size="5"):
        ini.write(tmp_path / "moses.ini")
        common = ["-f", tmp_path / "moses.ini", "-i", system[0] / source]
        common += [*shlex.split(flags), "-n-best-list"]
        command = [moses_root / "bin" / "moses", *common, tmp_path / "theirs", *size.split()]
        theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        ours = cli("decode", *common, tmp_path / "ours", *size.split()).out
        lines = list(zip(ours.split("\n"), theirs.split("\n"), strict=True))
        # Translations with equal scores may come in either order.
        assert sum(a != b for a, b in lines) <= len(lines) // 7, lines
        lists = n_best(tmp_path / "ours"), n_best(tmp_path / "theirs")
        for number, entries in lists[1].items():
            mine = lists[0][number]
            assert mine[0][2] == pytest.approx(entries[0][2], abs=2e-3)
            if mine[0][0] == entries[0][0]:
                assert list(mine[0][1]) == list(entries[0][1]) and mine[0][3] == entries[0][3]
                for name, values in entries[0][1].items():
                    assert np.allclose(mine[0][1][name], values, atol=2e-3)
        return lists

    return run


@pytest.mark.parametrize("flags", FLAGS)
def test_flags(compare, flags):
    compare(flags)


def test_n_best_factor(compare):
    ours, theirs = compare("-n-best-factor 1", size="10 distinct")
    assert sum(len(ours[n]) == len(theirs[n]) for n in theirs) >= len(theirs) - 2
    assert min(map(len, ours.values())) < 10


@pytest.mark.parametrize("distortion", ["0.3", "-0.5"])
@pytest.mark.parametrize("mode", ["exclusive", "inclusive", "ignore"])
def test_markup(compare, mode, distortion):
    compare(f"-xml-input {mode} -weight-overwrite 'Distortion0= {distortion}'", source="markup")


@pytest.mark.parametrize(
    ("kind", "scores"),
    [
        ("wbe-msd-backward-fe", 3),
        ("wbe-msd-forward-fe", 3),
        ("wbe-msd-bidirectional-f", 6),
        ("wbe-monotonicity-bidirectional-fe", 4),
        ("phrase-mslr-bidirectional-fe", 8),
        ("phrase-leftright-bidirectional-fe", 4),
        ("hier-msd-bidirectional-fe", 6),
        ("hier-mslr-bidirectional-fe", 8),
        ("hier-monotonicity-backward-fe", 2),
    ],
)
def test_a_second_reordering_model_of_each_type(compare, system, tmp_path, kind, scores):
    folder, ini = system
    rng = random.Random(1)
    fields = 1 if kind.endswith("-f") else 2
    keys = dict.fromkeys(
        tuple(x.split(" ||| ")[:fields]) for x in read(folder / "TranslationModel0")
    )
    rows = ((*key, " ".join(f"{rng.uniform(0.01, 1):.4f}" for _ in range(scores))) for key in keys)
    arguments = {"num-features": str(scores), "type": f"{kind}-allff", "input-factor": "0"}
    arguments |= {
        "output-factor": "0",
        "path": str(write(tmp_path / "rt", map(" ||| ".join, rows))),
    }
    if fields == 1:
        del arguments["output-factor"]
    ini = ini.with_feature("LexicalReordering", "LexicalReordering", arguments, [0.6] * scores)
    weights = (
        "-weight-overwrite 'Distortion0= 0.01 LexicalReordering0= 0.1 0.01 0.02 0.1 0.03 0.01'"
    )
    compare(f"-dl 4 {weights}", ini)


@pytest.mark.parametrize("backoff", [None, ["0", "1"], ["0", "2"]])
def test_two_tables_with_other_numbers_of_scores(compare, system, tmp_path, backoff):
    folder, ini = system
    rng = random.Random(2)
    rows = [line.split(" ||| ") for line in read(folder / "TranslationModel0")]
    dropped = {row[0] for row in rows if rng.random() < 0.02}
    write(tmp_path / "first", (" ||| ".join(row) for row in rows if row[0] not in dropped))
    second = ([*row[:2], f"{rng.random():.4f} {rng.random():.4f}", row[3]] for row in rows[::2])
    ini = ini.with_arguments("TranslationModel0", {"path": str(tmp_path / "first")})
    ini = ini.with_table(write(tmp_path / "second", map(" ||| ".join, second)), [1.5, 1.0])
    compare("", ini.with_options({"decoding-graph-backoff": backoff}))


@pytest.mark.parametrize("backend", ["moses", "moses2"])
def test_the_backends_agree_with_the_embedded_decoder(cli, system, moses_root, tmp_path, backend):
    folder, ini = system
    ini.write(tmp_path / "moses.ini")
    source = write(tmp_path / "in", ["", *read(folder / "input")[:8], ""])
    common = ["decode", "-f", tmp_path / "moses.ini", "-i", source, "-n-best-list"]
    cli(*common, tmp_path / "ours", "3")
    done = cli(*common, tmp_path / "theirs", "3", "--backend", backend, "--moses-root", moses_root)
    assert done.code == 0 and done.out.count("\n") == 10 and done.out.startswith("\n")
    ours, theirs = n_best(tmp_path / "ours"), n_best(tmp_path / "theirs")
    assert [theirs[n][0][2] for n in ours] == pytest.approx([ours[n][0][2] for n in ours], abs=0.01)
