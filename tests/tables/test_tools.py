import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from moses_ext.decoder.ini.ini import standard_ini
from phrase_tables.table import UnusableTable
from phrase_tables.tools.check import check_table
from phrase_tables.tools.combine import combine_tables
from phrase_tables.tools.filter import filter_table
from phrase_tables.tools.prune import prune_table
from support import SAVED_FORMS, read, write

TABLE = [
    "a b ||| x y ||| 1 0.5 1 0.5 ||| 0-0 1-1 ||| 1 1 1 ||| |||",
    "a ||| x ||| 0.5 0.5 0.6 0.5 ||| 0-0 ||| 12 10 6 ||| |||",
    "a ||| y ||| 0.9 0.5 0.1 0.5 ||| 0-0 ||| 1 10 1 ||| |||",
    "a ||| z ||| 0.5 0.5 0.3 0.5 ||| 0-0 ||| 6 10 3 ||| |||",
    "c ||| z ||| 0.5 0.5 1 0.5 ||| 0-0 ||| 6 3 3 ||| |||",
]
PHRASE = st.lists(st.sampled_from(["a", "ab", "ä"]), min_size=1, max_size=3).map(" ".join)


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "table", TABLE)


@given(st.lists(PHRASE, min_size=1), st.lists(PHRASE))
def test_filtering_keeps_just_the_phrases_of_the_input(tmp_path, sources, text):
    table = write(tmp_path / "table", (f"{source} ||| x ||| 1" for source in sources))
    filter_table(table, [write(tmp_path / "in", text)], tmp_path / "out")
    expected = [s for s in sources if any(f" {s} " in f" {line} " for line in text)]
    assert read(tmp_path / "out") == [f"{source} ||| x ||| 1" for source in expected]


def test_filtering_has_no_length_limit(tmp_path):
    words = list("abcdefghijklmn")
    lines = [f"{' '.join(phrase)} ||| x ||| 1" for phrase in (words, [*words, "o"])]
    text = write(tmp_path / "in", [" ".join(words)])
    filter_table(write(tmp_path / "table", lines), [text], tmp_path / "out")
    assert read(tmp_path / "out") == lines[:1]


def test_a_filter_that_leaves_nothing_is_an_error(table, tmp_path, cli):
    text = write(tmp_path / "in", ["q"])
    result = cli("table", "filter", table, "--input", text, "-o", tmp_path / "out")
    assert (result.code, (tmp_path / "out").exists()) == (2, False)
    assert "the filter left nothing" in result.err


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"top": 2}, [0, 1, 3, 4]),
        ({"top": 1, "score": 1}, [0, 2, 4]),
        ({"top": 0, "min_score": 0.6}, [0, 1, 4]),
        ({"min_count": 3}, [1, 3, 4]),
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [1, 4, 3, 0, 2]])
def test_pruning(tmp_path, options, kept, order):
    table = write(tmp_path / "table", (TABLE[i] for i in order))
    assert prune_table(table, tmp_path / "out", **options) == len(kept)
    assert read(tmp_path / "out") == [TABLE[i] for i in kept]


def test_pruning_errors(table, tmp_path):
    with pytest.raises(InputError, match="left nothing"):
        prune_table(table, tmp_path / "out", min_count=100)
    with pytest.raises(UnusableTable, match="line 1: the table has no counts"):
        prune_table(write(table, ["a ||| b ||| 1"]), tmp_path / "out", min_count=2)


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms(table, tmp_path, form):
    table.write_bytes(SAVED_FORMS[form](table.read_text().replace(" ", "  ") + "\n"))
    prune_table(table, tmp_path / "out")
    assert read(tmp_path / "out") == TABLE
    assert check_table(table).bad_lines == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a x 1 1 1 1", "is not an entry"),
        ("d ||| x", "no scores"),
        ("||| x ||| 1 1 1 1", "source phrase is empty"),
        ("d ||| x ||| 1 1 1", "3 scores and the table 4"),
        ("d ||| x ||| 1 1 0 1", "score 0 is not a probability"),
        ("d ||| x ||| 1 1.5 1 1", "score 1.5 is not a probability"),
        ("d ||| x ||| 1 nan 1 1", "'nan' is not a number"),
        ("d ||| x ||| 1 0,5 1 1", "'0,5' is not a number"),
        ("d ||| x ||| 1 1 1 1 ||| 0-1", "lies outside"),
        ("d ||| x ||| 1 1 1 1 ||| 0-0 ||| 1 one", "'one' is not a number"),
        ("d ||| [x] ||| 1 1 1 1", "non-terminal"),
        ("d|N ||| x ||| 1 1 1 1", "factors"),
        (TABLE[-1], "in the line before"),
    ],
)
def test_checking_names_the_line(tmp_path, cli, line, message):
    result = cli("table", "check", write(tmp_path / "t", [*TABLE, line, TABLE[0]]), "--json")
    (fault,) = json.loads(result.out)["faults"]
    assert (result.code, fault["line"]) == (2, 6)
    assert message in fault["message"]


@given(st.lists(st.sampled_from(["|||", "|", " ", "a", "0.5", "0-0", "[x]", "\n", "ä"])))
def test_a_table_that_passes_the_check_can_be_combined(tmp_path, pieces):
    table = write(tmp_path / "t", ["a ||| b ||| 0.5", "".join(pieces)])
    if check_table(table, scores=1).bad_lines == 0:
        combine_tables([table, table], tmp_path / "out")
        assert check_table(tmp_path / "out").bad_lines == 0


def test_moses_own_tables_pass_the_check(small):
    report = check_table(small / "phrase-table.gz")
    assert (report.entries, report.scores, report.faults) == (281774, 4, [])


ENTRIES = st.dictionaries(st.tuples(PHRASE, PHRASE), st.sampled_from([0.25, 0.5, 1]), min_size=1)


@given(ENTRIES, ENTRIES)
def test_combining_equals_its_definition(tmp_path, one, other):
    tables = [
        write(tmp_path / name, (f"{s} ||| {t} ||| {p}" for (s, t), p in entries.items()))
        for name, entries in (("one", one), ("other", other))
    ]

    def combined(**options):
        combine_tables(tables, tmp_path / "out", **options)
        lines = read(tmp_path / "out")
        assert lines == sorted(set(lines))
        return {(s, t): float(p) for s, t, p in (line.split(" ||| ") for line in lines)}

    pairs = one | other
    linear = {pair: 0.75 * one.get(pair, 0) + 0.25 * other.get(pair, 0) for pair in pairs}
    assert combined(weights=[3, 1]) == linear
    both = {pair: linear[pair] for pair in one.keys() & other.keys()}
    assert combined(weights=[3, 1], skip_missing=True) == pairs | both
    assert combined(method="fill-up") == other | one


def test_fill_up_keeps_links_and_marks_provenance(table, tmp_path):
    other = write(tmp_path / "other", ["a ||| x ||| 1 1 1 1", "b ||| x ||| 1 1 0 1"])
    combine_tables([table, other], tmp_path / "out", method="fill-up", provenance=True)
    lines = read(tmp_path / "out")
    assert lines[1] == "a ||| x ||| 0.5 0.5 0.6 0.5 1 ||| 0-0 ||| 12 10 6 ||| |||"
    assert lines[4] == "b ||| x ||| 1 1 3.72008e-44 1 0.367879"


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("a ||| x ||| 1 1", {}, "has 2 scores but"),
        ("a ||| x ||| 1 1 1 -2", {}, "other, line 1: the score -2"),
        ("", {}, "is empty"),
        (TABLE[0], {"weights": [1]}, "1 weights for 2 tables"),
        (TABLE[0], {"weights": [1, 0]}, "above 0"),
        (TABLE[0], {"method": "fillup"}, "did you mean 'fill-up'"),
        (TABLE[0], {"method": "fill-up", "weights": [1, 1]}, "linear method"),
    ],
)
def test_combining_errors(table, tmp_path, line, options, message):
    with pytest.raises(InputError, match=message):
        combine_tables([table, write(tmp_path / "other", [line])], tmp_path / "out", **options)


def test_moses_loads_what_the_tools_write(small, moses_root, tmp_path, cli):
    text = write(tmp_path / "in", read(small / "input.en")[:5])
    filtered, pruned, mixed = (tmp_path / name for name in ("f.gz", "p.gz", "m.gz"))
    cli("table", "filter", small / "phrase-table.gz", "--input", text, "-o", filtered)
    cli("table", "prune", filtered, "--top", "3", "-o", pruned)
    cli("table", "combine", pruned, filtered, "--weights", "0.7", "0.3", "-o", mixed)
    reordering = tmp_path / "r.gz"
    filter_table(small / "reordering-table.wbe-msd-bidirectional-fe.gz", [text], reordering)

    def translate(table):
        standard_ini(table, [small / "lm.arpa.gz"], reordering).write(tmp_path / "moses.ini")
        command = [moses_root / "bin" / "moses", "-f", tmp_path / "moses.ini", "-i", text]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert translate(filtered).splitlines() == read(small / "decoded" / "default.de")[:5]
    assert len(translate(mixed).splitlines()) == 5
