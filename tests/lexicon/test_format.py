import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from phrase_tables.lexica.export import SCORE_COUNT, export_table
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon, write_lexicon
from phrase_tables.tools.check import check_table
from support import SAVED_FORMS, read, write

ROWS = [
    ["source", "target", "probability", "joint"],
    ["auto", "wagen", "0.25", "1.5e-05"],
    ["zum beispiel", "&quot; etwa , ja", "0.125", "0.5"],
]
CLEAN = "".join("\t".join(row) + "\n" for row in ROWS)


def spreadsheet(delimiter, quoting, decimal):
    text = io.StringIO()
    rows = ([*row[:2], *(cell.replace(".", decimal) for cell in row[2:])] for row in ROWS)
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


EDITED = {
    "semicolons": spreadsheet(";", csv.QUOTE_MINIMAL, ","),
    "commas": spreadsheet(",", csv.QUOTE_MINIMAL, ","),
    "quoted": spreadsheet("\t", csv.QUOTE_ALL, "."),
    "title": "My lexicon\t\t\n\n" + CLEAN + "\t\t\t\n",
    "sep": "sep=;\n" + spreadsheet(";", csv.QUOTE_ALL, ","),
    "padded": CLEAN.replace("\t", " \t ").replace("\n", "\t\t\n"),
    "capitals": CLEAN.replace("source", "Source").replace("probability", "PROBABILITY"),
    "percent": CLEAN.replace("0.25", "25%").replace("0.125", "12,5 %"),
    "notes": CLEAN.replace("joint", "joint\tnote").replace("e-05", "e-05\tgood"),
    "moved": "".join("\t".join(row[::-1]) + "\n" for row in ROWS),
}
FORMS = {name: save(CLEAN) for name, save in SAVED_FORMS.items()} | {
    name: text.encode() for name, text in EDITED.items()
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_and_edited_forms(tmp_path, form):
    (tmp_path / "l").write_bytes(FORMS[form])
    lexicon = read_lexicon(tmp_path / "l")
    assert lexicon.sources == ["auto", "zum beispiel"]
    assert lexicon.targets == ["wagen", "&quot; etwa , ja"]
    assert {name: list(column) for name, column in lexicon.columns.items()} == {
        "probability": [0.25, 0.125],
        "reverse_probability": [1, 1],
        "joint": [1.5e-05, 0.5],
    }


def test_two_columns_give_uniform_probabilities(tmp_path, caplog):
    lexicon = read_lexicon(
        write(tmp_path / "l", ["source\ttarget", "a\tx", "a\ty", "b\tx", "a\tx"])
    )
    assert list(lexicon.probability) == [0.5, 0.5, 1]
    assert list(lexicon.reverse_probability) == [0.5, 1, 0.5]
    assert "repeat a pair: 1, the first in line 5" in caplog.text


def test_an_added_row_without_scores_is_reported(tmp_path, caplog):
    lexicon = read_lexicon(write(tmp_path / "l", ["source;target;probability", "a;x;0,1", "a;y"]))
    assert list(lexicon.probability) == [0.1, 0.5]
    assert "empty probability: 1, the first in line 3" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no header"),
        (["auto\twagen"], "no header"),
        (["source\ttarget"], "no entries"),
        (["source\ttarget\tsource", "a\tb\tc"], "line 1: two columns"),
        (["source\ttarget", "a\tb", "a b"], "line 3: the row needs"),
        (["source;target", "a;b;c"], "line 2: the row has 3 cells"),
        (["source\ttarget", "a\t[x]"], r"line 2: the token '\[x\]'"),
        (["source\ttarget", "a|b\tc"], "line 2: the token"),
        *(
            (["source\ttarget\tprobability", f"a\tb\t{value}"], "line 2: the probability")
            for value in ("0", "1.5", "-1", "nan", "high", "1.234,5")
        ),
    ],
)
def test_bad_lexica(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_lexicon(write(tmp_path / "l", lines))


PHRASE = st.lists(st.text('aä"=-;,', min_size=1), min_size=1, max_size=3).map(" ".join)


@given(st.dictionaries(st.tuples(PHRASE, PHRASE), st.sampled_from([1e-9, 0.5, 1]), min_size=1))
def test_round_trip_and_no_cell_is_a_formula(tmp_path, entries):
    sources, targets = map(list, zip(*entries, strict=True))
    column = np.array(list(entries.values()), dtype=float)
    write_lexicon(tmp_path / "l", Lexicon(sources, targets, {"probability": column}))
    back = read_lexicon(tmp_path / "l")
    pairs = zip(back.sources, back.targets, strict=True)
    assert dict(zip(pairs, back.probability, strict=True)) == entries
    cells = [cell for line in read(tmp_path / "l") for cell in line.split("\t")]
    assert not any(cell.startswith(("=", "-", '"')) for cell in cells)


def test_export_lets_every_word_pass(tmp_path):
    header = "source\ttarget\tprobability\treverse_probability"
    export_table(write(tmp_path / "l", [header, "zum beispiel\tetwa\t0.2\t0.1"]), tmp_path / "t.gz")
    assert read(tmp_path / "t.gz") == [
        "beispiel ||| beispiel ||| 1 1",
        "zum beispiel ||| etwa ||| 0.1 0.2",
        "zum ||| zum ||| 1 1",
    ]
    assert check_table(tmp_path / "t.gz", scores=SCORE_COUNT).bad_lines == 0
