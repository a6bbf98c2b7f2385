"""These functions give a system a reordering classifier, and show the trees of its translations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_base.settings import public_function
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.decoding import blame_input
from moses_ext.decoder.features.checking import check_features
from moses_ext.decoder.ini.ini import CLASSIFIER, Ini
from moses_ext.decoder.ini.paths import absolute
from moses_ext.decoder.ini.settings import ITG, read_settings, search_algorithm
from moses_ext.decoder.markup import parse_sentence
from moses_ext.decoder.segments import Segmented, read_segments
from moses_ext.systems.building.itg_settings import AddReorderingSettings
from moses_ext.systems.system import read_system
from phrase_tables.reordering import _native
from phrase_tables.reordering.model import load_model

# Distortion charges for an inversion already, so a likely one gets some of that back.
START_WEIGHTS = (0.2, 0.3, 0.6)


def _without_kind(ini: Ini, kind: str) -> Ini:
    return ini.without([feature.name for feature in ini.features if feature.kind == kind])


def with_classifier(ini: Ini, classifier: PathArg, *, beside: bool = False) -> Ini:
    """Return the system with this classifier in place of any others, or `beside` them."""
    kept = ini if beside else _without_kind(ini, CLASSIFIER)
    return kept.with_feature(CLASSIFIER, CLASSIFIER, {"path": absolute(classifier)}, START_WEIGHTS)


def as_itg(
    ini: Ini, classifier: PathArg | None, *, lexicalised: bool = True, left_to_right: bool = False
) -> Ini:
    """Return the system with ITG search, and with this classifier in place of any other.

    `left_to_right` keeps phrase-based search, and confines it to the orders that ITG can make.
    """
    ini = ini if lexicalised else _without_kind(ini, "LexicalReordering")
    ini = ini.with_options(
        {"itg-constraint": ["true"]} if left_to_right else {"search-algorithm": [ITG]}
    )
    return ini if classifier is None else with_classifier(ini, classifier)


def run_adding(settings: AddReorderingSettings) -> None:
    """Write `ini` as an untuned ITG system with a model of `train_reordering`."""
    load_model(settings.model)
    system = read_system(settings.ini, reranked=False)
    if settings.left_to_right and search_algorithm(system.ini) == ITG:
        raise InputError("has ITG search; start from the phrase-based system", settings.ini)
    ini = as_itg(
        system.ini, None, lexicalised=settings.lexicalised, left_to_right=settings.left_to_right
    )
    ini = with_classifier(ini, settings.model, beside=settings.beside)
    read_settings(ini)
    check_features(ini)
    system.with_ini(ini).write(settings.output)


add_reordering = public_function("add_reordering", AddReorderingSettings, run_adding)


@dataclass(frozen=True)
class Node:
    """A node is a phrase, or a merge whose `parts` are in the order of the target."""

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
        log_probability = features[1] if inverted else features[0]
        probability = math.exp(log_probability) if any(features) else None
        nodes.append(Node(source, text, parts, inverted, probability))
    return nodes[-1] if nodes else Node("", "")


def merge_trees(ini: Ini, source: PathArg, threads: int | None = None) -> Iterator[Node]:
    """Translate each line by ITG search, and give its tree."""
    ini = as_itg(ini, None).without_printing().with_options({"report-segmentation": []})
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
    """Yield a line for each phrase and each run of like merges, in the target's order."""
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
