import math

import pytest

from moses_base.errors import InputError, MosesExtError
from moses_ext.paraphrase.methods import PARAPHRASERS
from moses_ext.paraphrase.paraphrase import paraphrase
from moses_ext.paraphrase.task import Paraphraser
from moses_ext.paraphrase.true_score import TrueScorer
from phrase_tables.lexica.lexicon import lexicon_of
from support import read, write

LINE = "das auto ist schon hier ."
SILENT = Paraphraser(lambda task: [], needs_lexicon=False)


@pytest.fixture
def run(tmp_path, german_lm):
    rows = ["source\ttarget", "auto\tfahrzeug", "auto\twagen", "schon\tbereits"]
    lexicon = write(tmp_path / "lexicon", rows)

    def rows_of(method, **options):
        text, output = write(tmp_path / "text", ["", LINE]), tmp_path / "out"
        paraphrase(text, output, lexicon=lexicon, method=method, pairs=True, threads=1, **options)
        return [row.split("\t") for row in read(output)[1:]]

    return rows_of


def test_the_true_score_sums_over_derivations(german_lm):
    def score(entries):
        scorer = TrueScorer(lexicon_of(entries), german_lm)
        return scorer.scores(["a", "b"], scorer.rules(["a", "b"]), [["a", "c"]])[0]

    short, long = {("b", "c"): (0.1, 0.1)}, {("a b", "a c"): (0.3, 0.3)}
    assert score(short | long) - score(short) == pytest.approx(math.log(4))


def test_both_searches_find_all_wordings_with_equal_scores(run, german_lm):
    decoded = run("summed", lm=german_lm)
    assert len(decoded) == 5
    assert run("monte-carlo", lm=german_lm) == decoded


def test_targeted_takes_the_other_texts_words(run, tmp_path):
    toward = write(tmp_path / "toward", ["", "Der Wagen kam."])
    assert run("targeted", settings={"toward": str(toward)}) == [
        ["2", "0", LINE.replace("auto", "wagen")]
    ]
    with pytest.raises(InputError, match="has 1 lines"):
        run("targeted", settings={"toward": str(write(toward, ["wagen"]))})


def test_a_round_trip_uses_both_systems(run, german_lm, tmp_path, cli):
    systems = {"there": "auto\tcar", "back": "car\tfahrzeug"}
    for name, row in systems.items():
        lexicon = write(tmp_path / f"{name}.tsv", ["source\ttarget", row])
        cli("lexicon", "system", lexicon, "--lm", german_lm, "-o", tmp_path / name)
        write(tmp_path / name / "phrase-table.gz", [row.replace("\t", " ||| ") + " ||| 1 1"])
    found = run("round-trip", settings={name: f"{tmp_path}/{name}/moses.ini" for name in systems})
    assert [row[2] for row in found] == [LINE.replace("auto", "fahrzeug")]


def test_a_paraphraser_must_answer_each_line(run, monkeypatch):
    monkeypatch.setitem(PARAPHRASERS.built_in, "silent", f"{__name__}:SILENT")
    monkeypatch.setattr(PARAPHRASERS, "load", lambda claim: SILENT)
    with pytest.raises(MosesExtError, match="too few answers"):
        run("silent")
