"""Turning a phrase-based system into an ITG system, and showing the trees of its translations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moses_base.errors import PathArg
from moses_base.reader import read_lines
from moses_ext.decoder.backends.backend import open_decoder
from moses_ext.decoder.decoding import PRINTING_OPTIONS, blame_input
from moses_ext.decoder.features.checking import check_features
from moses_ext.decoder.ini.ini import CLASSIFIER, Ini, read_ini
from moses_ext.decoder.ini.paths import absolute
from moses_ext.decoder.ini.settings import ITG, read_settings
from moses_ext.decoder.markup import parse_sentence
from moses_ext.decoder.segments import Segmented, read_segments
from phrase_tables.reordering import _native
from phrase_tables.reordering.model import load_model

# Distortion charges for an inversion already, so a likely one gets some of that back.
START_WEIGHTS = (0.2, 0.3, 0.6)


def as_itg(ini: Ini, classifier: PathArg | None, *, lexicalised: bool = True) -> Ini:
    """With ITG search, and with this classifier in place of any other."""
    replaced = [CLASSIFIER] * (classifier is not None) + ["LexicalReordering"] * (not lexicalised)
    ini = ini.without([feature.name for feature in ini.features if feature.kind in replaced])
    ini = ini.with_options({"search-algorithm": [ITG]})
    if classifier is None:
        return ini
    return ini.with_feature(CLASSIFIER, CLASSIFIER, {"path": absolute(classifier)}, START_WEIGHTS)


def add_reordering(
    ini: PathArg, model: PathArg, output: PathArg, *, lexicalised: bool = True
) -> None:
    """Write `ini` as an untuned ITG system with a model of `train_reordering`."""
    load_model(model)
    system = as_itg(read_ini(ini), model, lexicalised=lexicalised)
    read_settings(system)
    check_features(system)
    system.write(output)


@dataclass(frozen=True)
class Node:
    """A block of a merge tree. `parts` are in the order of the target, and none for a phrase."""

    source: str
    target: str
    parts: tuple["Node", ...] = ()
    inverted: bool = False
    probability: float | None = None  # Of its order, if the classifier scored it.


def _tree(
    words: Sequence[str], found: Segmented, merges: Sequence[tuple[int, int, bool, list[float]]]
) -> Node:
    target = iter(found.text.split())
    nodes = [
        Node(" ".join(words[begin:end]), " ".join(next(target) for _ in range(count)))
        for begin, end, count in found.segments
    ]
    for left, right, inverted, features in merges:
        parts = nodes[left], nodes[right]
        source = " ".join(part.source for part in (parts[::-1] if inverted else parts))
        text = " ".join(part.target for part in parts if part.target)
        probability = math.exp(features[inverted]) if any(features) else None
        nodes.append(Node(source, text, parts, inverted, probability))
    return nodes[-1] if nodes else Node("", "")


def merge_trees(ini: Ini, source: PathArg, threads: int | None = None) -> Iterator[Node]:
    """Translate each line by ITG search, and give its tree."""
    ini = as_itg(ini, None).with_options(
        dict.fromkeys(PRINTING_OPTIONS) | {"report-segmentation": []}
    )
    settings, lines = read_settings(ini), list(read_lines(source, "words"))
    files = [f.file for f in check_features(ini) if f.kind == CLASSIFIER and f.file]
    classifier = load_model(files[0]).classifier.native() if files else None
    with open_decoder(ini, lines, threads=threads) as decoder, blame_input(source):
        for line, marked in zip(lines, decoder.translate(), strict=True):
            words = parse_sentence(line, settings.xml_input).words
            found = read_segments(marked, "", len(words))
            trees = _native.merge_trees(
                classifier, " ".join(words), [found], settings.itg_span_limit
            )
            yield _tree(words, found, trees[0])


def draw_tree(root: Node) -> Iterator[str]:
    """A line for each phrase and each run of like merges, with the parts in the target's order."""
    pending = [(root, "", "")]
    while pending:
        node, lead, below = pending.pop()
        if not node.parts:
            yield f"{lead}{node.source} → {node.target}"
            continue
        run = [node]
        while run[-1].parts[0].parts and run[-1].parts[0].inverted == node.inverted:
            run.append(run[-1].parts[0])
        scored = [
            f"{merge.probability:.2f}" for merge in run[::-1] if merge.probability is not None
        ]
        yield " ".join([lead + ("inverted" if node.inverted else "straight"), *scored])
        last, *earlier = [*(merge.parts[1] for merge in run), run[-1].parts[0]]
        pending.append((last, f"{below}└─ ", f"{below}   "))
        pending += [(part, f"{below}├─ ", f"{below}│  ") for part in earlier]
