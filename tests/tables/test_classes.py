"""Word classes are a local optimum of mkcls's criterion, at any thread count."""

import math
import random
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from phrase_tables.classes.induce import class_lines, induce_classes, read_classes
from support import SAVED_FORMS, read, write


def likelihood(lines, classes):
    sentences = [["<s>", *(classes[word] for word in line.split()), "<s>"] for line in lines]
    bigrams = Counter(bigram for sentence in sentences for bigram in pairwise(sentence))
    unigrams = Counter(label for sentence in sentences for label in sentence[1:])
    of_bigrams, of_unigrams = (
        sum(n * math.log(n) for n in c.values()) for c in (bigrams, unigrams)
    )
    return of_bigrams - 2 * of_unigrams


@given(st.lists(st.lists(st.sampled_from("abcdefä"), min_size=1).map(" ".join), min_size=1))
def test_no_single_move_raises_the_likelihood(tmp_path, lines):
    induce_classes([write(tmp_path / "text", lines)], tmp_path / "classes", classes=3, threads=1)
    classes = read_classes(tmp_path / "classes")
    moves = (classes | {word: label} for word in classes for label in "234")
    assert max(likelihood(lines, moved) for moved in moves) < likelihood(lines, classes) + 1e-5


def test_planted_classes_are_found_at_any_thread_count(tmp_path):
    chance = random.Random(1)
    lines = [" ".join(f"{kind}{chance.randrange(150)}" for kind in "dandv") for _ in range(3000)]
    text = write(tmp_path / "text", lines)
    for threads in (1, 3):
        induce_classes([text], tmp_path / str(threads), classes=4, threads=threads)
    assert read(tmp_path / "1") == read(tmp_path / "3")
    classes = read_classes(tmp_path / "1")
    assert (
        len({(word[0], label) for word, label in classes.items()}) == len({*classes.values()}) == 4
    )


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms(tmp_path, form):
    (tmp_path / "classes").write_bytes(SAVED_FORMS[form]("ä\t2\nb 3\n"))
    text = write(tmp_path / "text", ["ä c b", ""])
    assert list(class_lines([text], read_classes(tmp_path / "classes"))) == ["2 UNK 3", ""]


@pytest.mark.parametrize(
    ("lines", "message"),
    [(["a"], "line 1: expected"), (["a\t2", "a\t3"], "line 2: 'a' has another"), ([], "no word")],
)
def test_bad_class_files(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_classes(write(tmp_path / "classes", lines))


def test_the_command_refuses_an_empty_text(tmp_path, cli):
    done = cli("classes", write(tmp_path / "text", [""]), "-o", "-")
    assert done.code == 2 and "has no words" in done.err


@pytest.mark.parametrize("names", ["234", "342", "423"])
def test_the_search_keeps_a_good_start_and_mends_a_wrong_word(tmp_path, names):
    chance = random.Random(1)
    lines = [" ".join(f"{kind}{chance.randrange(9)}" for kind in "dan") for _ in range(300)]
    planted = {
        f"{kind}{n}": name for kind, name in zip("dan", names, strict=True) for n in range(9)
    }
    given = planted | {"d0": names[1], "absent": "2"}
    del given["n0"]
    start = write(tmp_path / "start", [f"{word}\t{name}" for word, name in given.items()])
    text, output = write(tmp_path / "text", lines), tmp_path / "classes"
    induce_classes([text], output, classes=3, start=start)
    assert read_classes(output) == planted
    with pytest.raises(InputError, match="has 3 classes; give at least"):
        induce_classes([text], output, classes=2, start=start)
