"""ITG decoding with the two classifiers, at their starting weights."""

from collections.abc import Iterator

from decoding import decoding_side, system
from measuring import Bench, Row

_FLAGS = "-cube-pruning-pop-limit 200"


def itg(bench: Bench) -> Iterator[Row]:
    system(bench)
    source, sides = bench.text("test.en", bench.lines), []
    texts = "--source train.en --target train.de --alignment train.align"
    for method in ("rae", "maxent"):
        if bench.lacks(f"{method}.npz"):
            bench.ours(f"reordering train {texts} --method {method} -o {method}.npz")
        bench.ours(f"ini add-reordering -f ours.ini --model {method}.npz -o {method}.ini")
        sides.append(decoding_side(bench, "ours", f"{method}.ini", _FLAGS, source))
    rae, maxent = bench.medians(sides)
    yield Row("ITG decoding with the RAE", rae, "with MaxEnt", maxent)
