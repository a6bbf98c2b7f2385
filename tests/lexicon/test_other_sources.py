import json
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moses_base.errors import InputError
from moses_ext.selection.select import select
from phrase_tables.lexica.lexicon import lexicon_of, read_lexicon
from phrase_tables.lexica.targeted import targeted_references
from phrase_tables.rae.codebook import train_code_book
from phrase_tables.rae.forest import Tree, forest_of
from phrase_tables.rae.settings import CodeBookSettings
from phrase_tables.rae.texts import open_texts
from phrase_tables.rae.upper_layer import Batch, LayerWeights, error_and_gradient, new_layer
from phrase_tables.rae.word2vec import read_code_book
from support import read, write

PPDB = [
    "[NN] ||| haus ||| heim ||| p(f|e)=2 p(e|f)=1 ||| 0-0",
    "[X] ||| haus ||| heim ||| p(f|e)=5 p(e|f)=4 ||| 0-0",
    "[NP] ||| [DT,1] haus ||| [DT,1] heim ||| p(f|e)=1 p(e|f)=1 ||| 0-0",
    "[JJ] ||| gut ||| schlecht ||| p(f|e)=1 p(e|f)=1 ||| 0-0 ||| Exclusion",
    "[VB] ||| geht es ||| geht 's ||| p(f|e)=0 p(e|f)=-0.0 ||| 0-0",
]


def entries(path):
    lexicon = read_lexicon(path)
    pairs = zip(lexicon.sources, lexicon.targets, strict=True)
    return dict(zip(pairs, lexicon.probability.tolist(), strict=True))


def test_ppdb_gives_its_plain_rules(tmp_path):
    expected = {("haus", "heim"): math.exp(-1), ("geht es", "geht &apos;s"): 1}
    assert entries(write(tmp_path / "ppdb", PPDB)) == pytest.approx(expected)
    with pytest.raises(InputError, match=r"line 2: .*cut off"):
        read_lexicon(write(tmp_path / "ppdb", [PPDB[0], PPDB[1][:30]]))


def test_ppdb_2_has_other_names_for_its_probabilities(tmp_path):
    features = "PPDB2.0Score=4.1 -logp(e1|e2)=2 -logp(e1|e2,LHS)=7 -logp(e2|e1)=1 MVLSASim=NA"
    line = f"[NN] ||| car ||| automobile ||| {features} ||| 0-0 ||| Equivalence"
    lexicon = read_lexicon(write(tmp_path / "ppdb", [line]))
    found = [*lexicon.probability, *lexicon.reverse_probability]
    assert found == pytest.approx([math.exp(-1), math.exp(-2)])


def test_openthesaurus_gives_its_neutral_terms(tmp_path):
    lines = ["# OpenThesaurus - German", "Auto;(der) Wagen (Kfz; Pkw);Karre (ugs.);Auto..."]
    assert entries(write(tmp_path / "sets", lines)) == {("auto", "wagen"): 1, ("wagen", "auto"): 1}


PIECES = [*PPDB[0].split(" "), "\n", " ", ";", "(", ")", "p(e|f)=nan", "p(f|e)=1e999", "\t"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.sampled_from([PPDB[0], "# OpenThesaurus"]), st.lists(st.sampled_from(PIECES)))
def test_any_published_file_is_read_or_refused(tmp_path_factory, start, pieces):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed", [start, " ".join(pieces)])
    try:
        assert all(0 < value <= 1 for value in entries(path).values())
    except InputError as error:
        assert error.path == path


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("probabilty", "did you mean 'probability'"),
        ("probability\treverse prob.ability", "did you mean 'reverse_probability'"),
        ("score", "rename 'score'"),
    ],
)
def test_a_column_that_may_be_a_probability_is_pointed_out(tmp_path, caplog, names, message):
    values = "\t0.5" * len(names.split("\t"))
    read_lexicon(write(tmp_path / "lexicon", [f"source\ttarget\t{names}", f"a\tb{values}"]))
    assert message in caplog.text


def test_a_word_with_odd_space_keeps_to_itself(tmp_path):
    path = write(tmp_path / "vectors", ["3 2", "a\u00a0 5 5", "a 1 2", "b\u2009c 3 4"])
    book = read_code_book(path, CodeBookSettings(scaling="none"))
    assert book.vectors[book.lookup(["a", "b"])].tolist() == [[1, 2], [0, 0]]


def test_a_neural_model_gives_its_input_vectors(tmp_path):
    header = np.frombuffer(json.dumps({"tokens": ["a", "|aen"]}).encode(), np.uint8)
    weights = {"0.words.weight": [[1.0], [2.0]], "1.words.weight": [[3.0], [4.0]]}
    np.savez(tmp_path / "lm.npz", header=header, **weights)
    book = read_code_book(tmp_path / "lm.npz", CodeBookSettings(scaling="none"))
    assert book.vectors[book.lookup(["a", "|aen"])].tolist() == [[1, 3], [0, 0]]
    with pytest.raises(InputError, match="no whole model"):
        read_code_book(write(tmp_path / "lm.npz", ["a 1 2"]), CodeBookSettings())


def test_ranking_vectors_and_units(tmp_path):
    chance = random.Random(1)
    frames = {"der {} bellt laut": ["hund", "köter"], "wir fahren {} weg": ["auto", "wagen"]}
    lines = [f.format(chance.choice(words)) for f, words in frames.items() for _ in range(1500)]
    own = CodeBookSettings(vector_model="ranking", phrase_units=True, dimension=8, scaling="none")
    with open_texts([write(tmp_path / "text", [*lines, *["new york"] * 20])]) as texts:
        book = train_code_book(texts, own, seed=1)
    hund, köter, auto = book.vectors[book.lookup(["hund", "köter", "auto"])]
    assert np.linalg.norm(hund - köter) < np.linalg.norm(hund - auto) / 2
    assert book.tokens(["der", "hund", "new", "york"]) == ["der", "hund", "new|york"]


@pytest.mark.parametrize("taken", [5, 7], ids=["untied", "deep"])
def test_the_upper_layers_gradient_is_the_numerical_one(taken):
    chance = np.random.default_rng(1)
    trees = [Tree("abc", [(1, 2), (0, 3)]), Tree("d", []), Tree("e", [])]
    batch = Batch(forest_of(trees), chance.normal(size=(taken, 4)))
    weights = LayerWeights(*(array.astype(float) for array in new_layer(4, 3, chance)))
    direction = [chance.normal(size=array.shape) for array in weights]

    def error(step):
        moved = (w + step * d for w, d in zip(weights, direction, strict=True))
        return error_and_gradient(LayerWeights(*moved), batch)[0]

    slope = sum(map(np.vdot, error_and_gradient(weights, batch)[1], direction))
    assert slope == pytest.approx((error(1e-6) - error(-1e-6)) / 2e-6, rel=1e-5)


def test_comparable_sentences_give_a_lexicon(tmp_path, cli):
    names = [a + b for a in "abcdef" for b in "uvwxyz"]
    lines = [f"{n} und {n}er sehen das {car} heute" for n in names for car in ("auto", "fahrzeug")]
    command = ["lexicon", "build", "--method", "comparable", "-o", tmp_path / "lexicon"]
    assert cli(*command, "--text", write(tmp_path / "text", lines), "--threads", 1).code == 0
    assert entries(tmp_path / "lexicon")["auto", "fahrzeug"] == 1
    assert "needs --text" in cli(*command).err


def test_a_new_phrase_borrows_translations(tmp_path, cli):
    rows = ["big ||| groß ||| 0.8 0.8 0.4 0.4 ||| 0-0", "large ||| weit ||| 1 1 1 1 ||| 0-0"]
    lexicon = [
        "source\ttarget\tprobability",
        "huge\tbig\t0.5",
        "huge\tlarge\t0.01",
        "large\tbig\t1",
    ]
    files = write(tmp_path / "lexicon", lexicon), "--table", write(tmp_path / "table", rows)
    assert cli("lexicon", "back-off", *files, "-o", tmp_path / "out").code == 0
    assert read(tmp_path / "out") == [*rows, "huge ||| groß ||| 0.4 0.4 0.2 0.2"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("Das Auto, z. B.", "Ein Fahrzeug", "Das Fahrzeug, z. B."),
        ("auto und auto", "fahrzeug", "fahrzeug und auto"),
        ("auto", "auto fahrzeug", "auto"),
        ("zum beispiel nicht", "beispielsweise kann", "beispielsweise nicht"),
    ],
)
def test_a_reference_takes_only_spare_synonyms(reference, hypothesis, expected):
    pairs = [("auto", "fahrzeug"), ("nicht", "kann"), ("zum beispiel", "beispielsweise")]
    lexicon = lexicon_of(dict.fromkeys(pairs, (0.5, 0.5)))
    assert targeted_references(lexicon, [reference], [hypothesis]) == [expected]


def test_mdlsa_sees_which_words_stand_together(tmp_path):
    gap = "x x x x"
    domain = write(tmp_path / "domain", [f"a b {gap} c d {n}" for n in range(20)])
    pool = [f"{words} {n}" for n in range(30, 50) for words in (f"a c {gap} b d", f"a b {gap} c d")]
    select(domain, write(tmp_path / "pool", pool), tmp_path / "out", method="mdlsa", lines=20)
    assert sorted(read(tmp_path / "out")) == pool[1::2]


def test_n_best_lists_give_the_phrases_in_which_their_entries_differ(tmp_path, cli):
    lists = [
        ["das auto ist da", "der wagen ist da", "da ist das auto"],
        ["es ist oft so", "es ist häufig so", "es ist häufig so ."],
        ["oft geht es", "häufig geht es", "oft geht es 2"],
        ["oft"],
    ]
    rows = [f"{n} ||| {text} ||| F= 0 ||| 0" for n, texts in enumerate(lists) for text in texts]
    options = ["--method", "n-best", "--text", write(tmp_path / "lists", rows)]
    assert cli("lexicon", "build", *options, "-o", tmp_path / "out").code == 0
    lexicon = read_lexicon(tmp_path / "out")
    found = dict(
        zip(zip(lexicon.sources, lexicon.targets, strict=True), lexicon.probability, strict=True)
    )
    assert found == pytest.approx(
        {
            ("das auto", "der wagen"): 1 / 11,
            ("der wagen", "das auto"): 1 / 11,
            ("oft", "häufig"): 2 / 13,
            ("häufig", "oft"): 2 / 12,
        },
        rel=1e-4,
    )
    write(tmp_path / "lists", [rows[0], "plain text"])
    assert "line 2" in cli("lexicon", "build", *options, "-o", tmp_path / "out").err


def test_a_smoothed_lexicon_discounts_counts_and_keeps_rare_words(tmp_path, cli):
    counts = {"auto": 5, "ein auto": 1, "wagen": 1}
    rows = [f"car ||| {new} ||| 1 1 0.3 1 ||| 0-0 ||| {n} 7 {n}" for new, n in counts.items()]
    options = ["--method", "smoothed", "--table", write(tmp_path / "table", rows)]
    assert cli("lexicon", "build", *options, "-o", tmp_path / "out").code == 0
    lexicon = read_lexicon(tmp_path / "out")
    auto, wagen = 5 - 0.85, 1 - 0.85
    assert lexicon.targets == ["wagen", "auto"]
    assert lexicon.probability[0] == pytest.approx(
        auto / (auto + 0.5) * wagen / (auto + wagen + 0.5), rel=1e-4
    )
