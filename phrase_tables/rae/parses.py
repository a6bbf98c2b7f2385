"""Binary trees come from bracketed files, CoNLL-U or spaCy (Koch 2015, section 6.1.3).

No function here recurses, so a tree may be as deep as its sentence is long.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import chain
from typing import Any

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_lines
from phrase_tables.rae.forest import Tree

Lines = Iterable[tuple[int, str]]

_BRACKET_TOKEN = re.compile(r"[()]|[^\s()]+")
_BRACKET_NAMES = {"-LRB-": "(", "-RRB-": ")", "*LRB*": "(", "*RRB*": ")"}
_CONLLU_COLUMNS = 10


def from_heads(words: Sequence[str], heads: Sequence[int]) -> Tree:
    """Binarise a dependency tree. Heads count from 1, and 0 is the root.

    Neighbouring blocks join over the shortest way through the tree, the deepest first. So a head
    takes its nearest complete dependent first, and crossing arcs still give contiguous phrases.
    """
    ancestors = []
    for word in range(1, len(words) + 1):
        path = [word]
        while path[-1] != 0:
            if len(path) > len(words) or not 0 <= heads[path[-1] - 1] <= len(words):
                raise InputError("the heads of this sentence do not form a tree; correct them")
            path.append(heads[path[-1] - 1])
        ancestors.append(frozenset(path))

    def rank(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
        one, other = ancestors[left[1]], ancestors[right[1]]
        return -len(one & other), len(one ^ other)

    blocks = [(word, word) for word in range(len(words))]  # The node, and its highest word.
    ranks = [rank(blocks[i], blocks[i + 1]) for i in range(len(blocks) - 1)]
    merges: list[tuple[int, int]] = []
    while ranks:
        at = ranks.index(min(ranks))
        (left, one), (right, other) = blocks[at : at + 2]
        highest = min(one, other, key=lambda word: len(ancestors[word]))
        blocks[at : at + 2] = [(len(words) + len(merges), highest)]
        merges.append((left, right))
        del ranks[at]
        for i in range(max(at - 1, 0), min(at + 1, len(ranks))):
            ranks[i] = rank(blocks[i], blocks[i + 1])
    return Tree(words, merges)


def _conllu(lines: Lines, path: PathArg, max_length: int) -> Iterator[Tree | None]:
    words: list[str] = []
    heads: list[int] = []
    first_line = 0
    for number, line in chain(lines, [(0, "")]):
        cells = line.strip().split("\t")
        if not line.strip() and words:
            with blame(path, first_line):
                yield from_heads(words, heads) if len(words) <= max_length else None
            words, heads = [], []
        elif line.strip() and not re.match(r"#|\d+[-.]\d", line):  # Nor a contraction or a gap.
            whole = len(cells) == _CONLLU_COLUMNS and re.fullmatch("[0-9]{1,9}", cells[6])
            if not whole or cells[0] != str(len(words) + 1):
                raise InputError(
                    f"expected word {len(words) + 1} in CoNLL-U's ten columns, with a number as "
                    "its head; an empty line ends a sentence",
                    path,
                    number,
                )
            first_line = number - len(words)
            words.append(cells[1])
            heads.append(int(cells[6]))


def _bracketed(lines: Lines, path: PathArg, max_length: int) -> Iterator[Tree | None]:
    """Siblings join from left to right. Inner nodes are numbered ~0, ~1, ... until the end."""
    words: list[str] = []
    merges: list[tuple[int, int]] = []
    open_nodes: list[int | None] = []  # For each open bracket, its children so far as one node.
    previous, first_line = "", 0
    for number, line in lines:
        for token in _BRACKET_TOKEN.findall(line):
            is_label, previous, node = previous == "(", token, None
            if token == "(":
                first_line = first_line if open_nodes else number
                open_nodes.append(None)
            elif not open_nodes:
                raise InputError(f"'{token}' stands outside any tree; check it", path, number)
            elif token == ")":
                node = open_nodes.pop()
            elif not is_label:
                node = len(words)
                words.append(_BRACKET_NAMES.get(token, token))
            if node is not None and open_nodes:
                if (siblings := open_nodes[-1]) is not None:
                    merges.append((siblings, node))
                open_nodes[-1] = node if siblings is None else ~(len(merges) - 1)
            elif node is not None:
                n = len(words)
                merges = [(a if a >= 0 else n + ~a, b if b >= 0 else n + ~b) for a, b in merges]
                yield Tree(words, merges) if n <= max_length else None
                words, merges = [], []
    if open_nodes:
        raise InputError("this tree's brackets are never closed; check it", path, first_line)


def read_trees(path: PathArg, max_length: int) -> Iterator[Tree | None]:
    """Yield the trees of a bracketed or CoNLL-U file, and None for a sentence that is too long."""
    lines = enumerate(read_lines(path), 1)
    first = next(((number, line) for number, line in lines if line.strip()), None)
    if first is None:
        raise InputError("has no trees; check the file", path)
    parse = _bracketed if first[1].lstrip().startswith("(") else _conllu
    return parse(chain([first], lines), path, max_length)


def load_spacy(model: str, component: str) -> Any:
    """Load a spaCy model, given by name or folder, which must have that component."""
    try:
        import spacy
    except ImportError as error:
        raise InputError(f"'{model}' needs spaCy ({error}); install the extra `spacy`") from None
    try:
        loaded = spacy.load(model)
    except OSError:
        raise InputError(
            f"spaCy has no model '{model}'; get it with `python -m spacy download`, "
            "or from conda-forge (spacy-model-de_core_news_sm)"
        ) from None
    if component not in loaded.pipe_names:
        raise InputError(f"the spaCy model '{model}' has no {component}; try de_core_news_sm")
    return loaded


def spacy_trees(model: str, sentences: Sequence[list[str]]) -> Iterator[Tree]:
    """Parse tokenised sentences with a spaCy model."""
    parser = load_spacy(model, "parser")
    from spacy.tokens import Doc

    parser.select_pipes(
        enable=[n for n in ("tok2vec", "transformer", "parser") if n in parser.pipe_names]
    )
    texts = (Doc(parser.vocab, list(map(unescape, words))) for words in sentences)
    for words, parsed in zip(sentences, parser.pipe(texts), strict=True):
        yield from_heads(words, [0 if word.head == word else word.head.i + 1 for word in parsed])
