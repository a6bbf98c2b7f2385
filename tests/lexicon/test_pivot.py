from collections import defaultdict

import pytest

from moses_base.errors import InputError
from phrase_tables.lexica.filters import coverage_distance
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.lexica.pivot import UnusableTable, pivot_lexicon
from support import read, write

COUNTS = {
    ("car", "auto"): 12,
    ("car", "wagen"): 4,
    ("car", "autos"): 4,  # Too like "auto".
    ("car", "karre"): 2,  # Too rare.
    ("car", "pkw ,"): 3,  # Not alphabetic.
    ("wagon", "wagen"): 6,
}


def table(path, counts):
    lines = []
    for (source, target), n in counts.items():
        of_source = sum(c for (s, _), c in counts.items() if s == source)
        of_target = sum(c for (_, t), c in counts.items() if t == target)
        scores = f"{n / of_target} 1 {n / of_source} 1"
        lines.append(f"{source} ||| {target} ||| {scores} ||| 0-0 ||| {of_target} {of_source} {n}")
    return write(path, lines)


@pytest.fixture
def build(tmp_path):
    def run(*counts, **options):
        tables = [table(tmp_path / f"t{i}", c) for i, c in enumerate(counts or [COUNTS])]
        pivot_lexicon(tables, tmp_path / "l", **options)
        lexicon = read_lexicon(tmp_path / "l")
        return {
            pair: {name: column[row] for name, column in lexicon.columns.items()}
            for row, pair in enumerate(zip(lexicon.sources, lexicon.targets, strict=True))
        }

    return run


def test_scores_of_a_small_table(build):
    entries = build()
    assert set(entries) == {
        ("auto", "wagen"),
        ("wagen", "auto"),
        ("autos", "wagen"),
        ("wagen", "autos"),
    }
    assert entries["auto", "wagen"] == pytest.approx(
        {
            "probability": 4 / 25,
            "reverse_probability": 0.4 * 12 / 25,
            "joint": 12 / 26 * 4 / 25,
            "difference": 0.032,
            "levenshtein": 0.8,
            "coverage": 2,
        },
        rel=1e-5,
    )


def test_each_filter_can_be_lifted(build):
    assert ("auto", "autos") in build(min_levenshtein=0)
    assert ("auto", "karre") in build(min_count=2)
    assert ("auto", "pkw ,") in build(alphabetic=False)
    assert ("autos", "wagen") not in build(min_probability=0.1)  # Its reverse is 0.064.


def test_the_source_side_is_the_mirror_image(build):
    assert build({(t, s): n for (s, t), n in COUNTS.items()}, side="source") == build()


def test_tables_are_averaged_and_share_no_pivots(build):
    entries = build(COUNTS, {("car", "auto"): 5, ("car", "kfz"): 5})
    assert entries["auto", "wagen"]["probability"] == pytest.approx(4 / 25 / 2)
    assert entries["kfz", "auto"]["probability"] == 0.5
    assert ("kfz", "wagen") not in entries


def test_the_domain_rule(build, tmp_path):
    pool = tmp_path / "pool"
    pool.write_bytes(b"ein wagen\nbad \xff\nautos <s>\nauto\n")
    texts = {"in_domain": write(tmp_path / "in", ["das auto"]), "pool": pool}
    assert set(build(**texts, skip_bad_encoding=True)) == {("auto", "wagen")}
    with pytest.raises(InputError, match="pool, line 2"):
        build(**texts)
    write(pool, ["auto"])
    with pytest.raises(InputError, match="the in-domain/pool rule removed all 4"):
        build(**texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 50}, "--min-count 50"),
        ({"min_probability": 0.9}, "--min-probability 0.9"),
        ({"min_levenshtein": 1.1}, "at most 1"),
        ({"max_cluster": 1}, "at least 2"),
        ({"pool": "p"}, "both --in-domain and --pool"),
        ({"side": "german"}, "unknown side"),
    ],
)
def test_a_filter_that_leaves_nothing_is_named(build, options, message):
    with pytest.raises(InputError, match=message):
        build(**options)


@pytest.mark.parametrize(
    ("one", "other", "distance"),
    [("a", "b", 2), ("a b", "b a", 0), ("a b c", "a b", 1 / 3), ("a a b", "a c", 1)],
)
def test_coverage_is_a_distance(one, other, distance):
    assert coverage_distance(one, other) == distance


def test_unusable_tables_say_why(tmp_path):
    write(tmp_path / "plain", ["a ||| b ||| 1 1 1 1 ||| 0-0"])
    write(tmp_path / "probing" / "probing_hash.dat", [])
    (tmp_path / "compact.minphr").write_bytes(b"\x07\0\0\0\x01\xff")
    for name in ("plain", "probing", "compact", "compact.minphr"):
        with pytest.raises(UnusableTable, match="no counts" if name == "plain" else "binarised"):
            pivot_lexicon([tmp_path / name], tmp_path / "l")


def test_a_real_table_equals_the_plain_sum(small, tmp_path, cli):
    by_pivot = defaultdict(list)
    for line in read(small / "phrase-table.gz"):
        pivot, phrase, scores, _, counts, _ = line.split(" ||| ")
        if int(counts.split()[2]) >= 3 and (pivot + phrase).replace(" ", "").isalpha():
            by_pivot[pivot].append((phrase, *map(float, scores.split()[::2])))
    sums = defaultdict(float)
    for rows in by_pivot.values():
        for one, to_pivot, _ in rows:
            for other, _, from_pivot in rows:
                sums[one, other] += to_pivot * from_pivot
    options = ["--min-levenshtein", "0", "--min-coverage", "0", "-o", tmp_path / "l"]
    assert cli("lexicon", "pivot", "--table", small / "phrase-table.gz", *options).code == 0
    lexicon = read_lexicon(tmp_path / "l")
    pairs = zip(lexicon.sources, lexicon.targets, strict=True)
    expected = {(a, b): p for (a, b), p in sums.items() if a != b and min(p, sums[b, a]) >= 0.001}
    assert dict(zip(pairs, lexicon.probability, strict=True)) == pytest.approx(expected, rel=1e-5)


def test_a_pivot_of_many_phrases_can_be_left_out(build):
    counts = {("the", word): 3 for word in ("der", "haus", "ist")} | {("car", "auto"): 3}
    counts["car", "wagen"] = 3
    assert ("der", "haus") in build(counts)
    assert set(build(counts, max_cluster=2)) == {("auto", "wagen"), ("wagen", "auto")}
