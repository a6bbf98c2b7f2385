import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from phrase_tables._native import PhraseCounter
from phrase_tables.rae.codebook import train_code_book
from phrase_tables.rae.parses import from_heads, read_trees, spacy_trees
from phrase_tables.rae.settings import CodeBookSettings
from phrase_tables.rae.texts import open_texts
from phrase_tables.rae.word2vec import read_code_book
from support import SAVED_FORMS, write

BRACKETED = "( (S (NP (ART der) (ADJA alte) (NN Mann))\n   (VP (V ruht)) ($*LRB* -LRB-)))\n(X ja)\n"
CONLLU = "".join(
    "\t".join([number, word, *"____", head, *"___"]) + "\n"
    for number, word, head in map(
        str.split, ["1-2 im _", "1 in 4", "2 dem 4", "3 alten 4", "4 Haus 0"]
    )
)
AS_GIVEN = CodeBookSettings(scaling="none")


def shown(tree):
    nodes = list(tree.words)
    for left, right in tree.merges:
        nodes.append(f"[{nodes[left]} {nodes[right]}]")
    return nodes[-1]


def assert_binary(tree):
    children = sorted(child for merge in tree.merges for child in merge)
    assert children == list(range(2 * len(tree.words) - 2))
    spans = tree.spans()
    assert all(spans[left][1] == spans[right][0] for left, right in tree.merges)


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize(
    ("text", "trees"),
    [
        (BRACKETED, ["[[[[der alte] Mann] ruht] (]", "ja"]),
        (f"# text = im alten Haus\n{CONLLU}\n{CONLLU}", ["[in [dem [alten Haus]]]"] * 2),
    ],
    ids=["bracketed", "conllu"],
)
def test_parses_are_binarised(tmp_path, form, text, trees):
    (tmp_path / "trees").write_bytes(SAVED_FORMS[form](text))
    assert list(map(shown, read_trees(tmp_path / "trees", 50))) == trees


def test_deep_brackets_need_no_stack(tmp_path):
    path = write(tmp_path / "trees", ["(X a " * 20_000 + ")" * 20_000])
    (tree,) = read_trees(path, 20_000)
    assert_binary(tree)
    assert list(read_trees(path, 50)) == [None]


@given(st.permutations(range(8)), st.lists(st.integers(0, 99), min_size=8, max_size=8))
def test_any_dependency_tree_gives_a_binary_one(order, draws):
    heads = [0] * 8
    for rank, word in enumerate(order[1:], 1):
        heads[word] = order[draws[rank] % rank] + 1
    tree = from_heads("abcdefgh", heads)
    assert_binary(tree)
    assert all(shown(tree.subtree(node)) in shown(tree) for node in range(15))


def test_subtrees_of_a_treebank_stay_phrases(shared):
    trees = list(read_trees(shared / "data" / "gold" / "de-gsd-dev.conllu.gz", 300))
    assert len(trees) > 700
    for tree in trees:
        assert_binary(tree)
    words = ["der", "Mann", "sieht", "den", "Hund"]
    assert shown(from_heads(words, [2, 3, 0, 5, 3])) == "[[[der Mann] sieht] [den Hund]]"


def test_spacy_parses_the_tokens_as_given():
    pytest.importorskip("de_core_news_sm")
    (tree,) = spacy_trees("de_core_news_sm", [["Der", "Mann", "sieht", "den", "Hund"]])
    assert shown(tree) == "[[[Der Mann] sieht] [den Hund]]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no trees"),
        ("(X a)\n(X (Y b)", "line 2: this tree's brackets are never closed"),
        ("(X a))", r"line 1: '\)' stands outside"),
        ("plain text", "line 1: expected word 1"),
        (CONLLU + CONLLU, "line 7: expected word 5"),
        (CONLLU.replace("\t0\t", "\t3\t"), "line 2: the heads"),
        (CONLLU.replace("\t0\t", "\t9\t"), "line 2: the heads"),
    ],
)
def test_bad_parses(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        list(read_trees(write(tmp_path / "trees", [text]), 50))


@given(st.text("() ab\n"))
def test_any_brackets_give_trees_or_an_error(tmp_path, text):
    try:
        for tree in read_trees(write(tmp_path / "trees", ["(" + text]), 50):
            assert_binary(tree)
    except InputError as error:
        assert error.line


VECTORS = np.array([[0.5, -2], [1.5, 4], [1, 1]], np.float32)
TEXT = "3 2\nüber 0.5 -2 \nb 1.5 4e0 \nc 1 1 \n"
BINARY = b"3 2\n" + b"".join(
    f"{word} ".encode() + row.tobytes() + b"\n"
    for word, row in zip(["über", "b", "c"], VECTORS, strict=True)
)


@pytest.mark.parametrize(
    "data", [BINARY, TEXT[4:].encode(), *(save(TEXT) for save in SAVED_FORMS.values())], ids=len
)
def test_word2vec_files(tmp_path, data):
    (tmp_path / "v").write_bytes(data)
    words = ["über", "b", "c", "unknown"]
    plain = read_code_book(tmp_path / "v", AS_GIVEN)
    assert plain.vectors[plain.lookup(words)].tolist() == [*VECTORS.tolist(), [0, 0]]
    scaled = read_code_book(tmp_path / "v", CodeBookSettings())
    assert scaled.vectors[scaled.lookup(words)].tolist() == [[-1, -1], [1, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no vectors"),
        (BINARY[:-5], "ends at vector 3 of 3"),
        (b"3 2\na 1 1\n", "lacks 2 of the vectors"),
        (b"a 1 1\nb 1\n", "line 2: expected a word and 2 numbers"),
        (b"plain text here\n", "line 1"),
        (b"a 1 nan\n", "not finite"),
    ],
)
def test_bad_word2vec_files(tmp_path, data, message):
    (tmp_path / "v").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_code_book(tmp_path / "v", AS_GIVEN)


def test_numbers_and_unknown_words_can_be_tagged(tmp_path):
    pytest.importorskip("gensim")
    settings = CodeBookSettings(dimension=4, min_count=2, numbers="tag", unknown="tag")
    with open_texts([write(tmp_path / "text", ["a 12 b", "a 3,5 c", "a2 a2"])]) as texts:
        book = train_code_book(texts, settings, 1)
    a, a2, twelve, seven, b, unseen = book.lookup(["a", "a2", "12", "7", "b", "unseen"])
    assert (twelve, b) == (seven, unseen)
    assert len({a, a2, twelve, b}) == len(book.words)
    assert book.vectors[unseen].any()


def test_phrases_are_counted_within_a_capacity():
    words = [f"w{i}" for i in range(3000)]
    exact, bounded = PhraseCounter(["a", "b"], 2, 100), PhraseCounter(["a", "b", *words], 2, 100)
    for start in range(0, 3000, 30):
        block = f"a b , a\n{' '.join(words[start : start + 30])}\n".encode()
        exact.add(block)
        bounded.add(block)
    assert exact.top(True, 10, 1) == bounded.top(True, 2, 1) == [("a", 200), ("b", 100)]
    assert exact.top(False, 10, 1) == bounded.top(False, 1, 1) == [("a b", 100)]
    assert len(bounded.top(True, 10_000, 1)) <= 100
