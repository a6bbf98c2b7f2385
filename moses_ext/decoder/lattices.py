"""These functions read Moses's two forms of ambiguous input: lattices and confusion networks."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from moses_base.errors import InputError
from moses_base.reader import split_words
from moses_ext.decoder.markup import MAX_WORDS

MAX_ARCS = 20_000

_EPSILON = "*EPS*"
_LOWEST_SCORE = -100.0
# In Moses's PLF, a lattice is a tuple of nodes, a node is a tuple of arcs, and an arc is a tuple.
_PLF_PIECE = re.compile(r"""\(\s*(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")([^()]*+)\)|[^\s,]""")
_PLF_FORM = "((('word', 0.5, 1), ('other', 0.5, 2)), (('next', 1.0, 1),),)"


class Arc(NamedTuple):
    """An arc leads from its node to the one that is `nodes` further on."""

    word: str  # It is empty for Moses's *EPS*.
    nodes: int
    scores: list[float]  # These are the logs of its probabilities.


Lattice = list[list[Arc]]  # It has the arcs that leave each node but the last.


def _arc(word: str, nodes: int, probabilities: Iterable[str], highest: float) -> Arc:
    scores = []
    for text in probabilities:
        try:
            probability = float(text)
        except ValueError:
            probability = math.nan
        if not 0 <= probability < math.inf:
            raise InputError(f"'{text[:40]}' after '{word[:40]}' is not a probability such as 0.25")
        log = math.log(min(probability, highest)) if probability else _LOWEST_SCORE
        scores.append(max(log, _LOWEST_SCORE))
    return Arc("" if word == _EPSILON else word, nodes, scores)


def _checked(lattice: Lattice) -> Lattice:
    if len(lattice) > MAX_WORDS or sum(map(len, lattice)) > MAX_ARCS:
        raise InputError(f"may have {MAX_WORDS:,} nodes and {MAX_ARCS:,} arcs; split or prune it")
    for node, arcs in enumerate(lattice):
        if not arcs:
            raise InputError(f"no arc leaves node {node}; remove the node")
        for arc in arcs:
            if not 1 <= arc.nodes <= len(lattice) - node:
                raise InputError(f"the arc '{arc.word[:40]}' of node {node} leads to no later node")
    return lattice


def _plf_arc(piece: re.Match[str], scores: int) -> Arc:
    words = split_words(re.sub(r"\\(.)", r"\1", piece[1] or piece[2] or ""))
    numbers = piece[3].replace(",", " ").split()
    if len(numbers) == scores == 1:  # Moses lets such an arc leave out its length.
        numbers.append("1")
    if len(words) > 1 or len(numbers) != scores + 1 or not re.fullmatch("[0-9]{1,9}", numbers[-1]):
        raise InputError(
            f"the arc {piece[0][:60]} needs one word, {scores} probabilities and a whole length"
        )
    return _arc("".join(words), int(numbers[-1]), numbers[:-1], highest=math.inf)


def parse_lattice(line: str, scores: int) -> Lattice:
    """Read a line of PLF, whose arcs have this many probabilities."""
    lattice: Lattice = []
    outside, in_node = 0, 2  # These are depths of brackets.
    depth, has_ended = outside, False
    for piece in _PLF_PIECE.finditer(line):
        if piece[3] is not None and depth == in_node:
            lattice[-1].append(_plf_arc(piece, scores))
        elif piece[0] == "(" and depth < in_node and not has_ended:
            depth += 1
            lattice += [[]] if depth == in_node else []
        elif piece[0] == ")" and depth > outside:
            depth -= 1
            has_ended = depth == outside
        else:
            found = line[piece.start() :][:30]
            raise InputError(f"expected a lattice such as {_PLF_FORM}, but found '{found}'")
    if depth != outside:
        raise InputError("the lattice ends before its brackets are closed")
    return _checked(lattice)


def parse_network(text: str, scores: int) -> Lattice:
    """Read a confusion network. Each line is a column of words, each with its probabilities."""
    lattice = []
    for column in filter(None, map(split_words, text.split("\n"))):
        if len(column) % (scores + 1):
            start = " ".join(column)[:40]
            raise InputError(f"each word of the column '{start}' needs {scores} probabilities")
        starts = range(0, len(column), scores + 1)
        lattice.append([_arc(column[i], 1, column[i + 1 : i + 1 + scores], 1) for i in starts])
    return _checked(lattice)


def join_networks(lines: Iterable[str]) -> Iterator[str]:
    """Return each confusion network of a file as one text. An empty line ends a network."""
    columns: list[str] = []
    for line in lines:
        if line:
            columns.append(line)
        else:
            yield "\n".join(columns)
            columns = []
    if columns:
        yield "\n".join(columns)
