"""Selection with the sweep over 36 sizes, beside the usual script of lmplz and query."""

import json
import random
import resource
import time
from collections import Counter
from collections.abc import Iterator

from measuring import Bench, Cost, Row, timed

from moses_base.writer import write_lines
from moses_ext.selection.inputs import make_task, read_inputs
from moses_ext.selection.methods import METHODS
from moses_ext.selection.settings import SelectSettings
from moses_ext.selection.sweep import PERCENTS, lines_for

_LMPLZ = "lmplz -o 4 -S 1G -T . --discount_fallback"


def _script(bench: Bench, found: list[float]) -> Cost:
    """Moore-Lewis as labs do it. `found` gets the dev perplexity of each size."""
    started, cpu = time.monotonic(), resource.getrusage(resource.RUSAGE_SELF).ru_utime
    domain, pool = bench.read("in-domain.de"), bench.read("pool.de")
    known = {word for word, n in Counter(" ".join(domain).split()).items() if n > 1}

    def mapped(lines: list[str]) -> Iterator[str]:
        return (
            " ".join(word if word in known else "RARE" for word in line.split()) for line in lines
        )

    write_lines(bench.work / "mapped", mapped(pool))
    cost, totals = Cost(), []
    for text in (domain, random.Random(1).sample(pool, len(domain))):
        write_lines(bench.work / "part", mapped(text))
        cost = cost.then(bench.peer(_LMPLZ, stdin="part", stdout="part.arpa"))
        cost = cost.then(bench.peer("query -v sentence part.arpa", stdin="mapped", stdout="totals"))
        totals.append([float(x.split()[1]) for x in bench.read("totals") if x.startswith("Total:")])
    scores = [
        (out - own) / (line.count(" ") + 2) for own, out, line in zip(*totals, pool, strict=True)
    ]
    order = sorted(range(len(pool)), key=scores.__getitem__)
    found.clear()
    for percent in PERCENTS:
        write_lines(bench.work / "part", (pool[n] for n in order[: lines_for(percent, len(pool))]))
        cost = cost.then(
            bench.peer(f"{_LMPLZ} --vocab_pad 300000", stdin="part", stdout="part.arpa")
        )
        cost = cost.then(bench.peer("query -v summary part.arpa", stdin="dev.de", stdout="totals"))
        found.append(float(bench.read("totals")[0].split()[-1]))
    own_cpu = resource.getrusage(resource.RUSAGE_SELF).ru_utime - cpu
    return Cost(time.monotonic() - started, cost.cpu + own_cpu, cost.megabytes)


def select(bench: Bench) -> Iterator[Row]:
    domain, pool, dev = (bench.text(f"{name}.de") for name in ("in-domain", "pool", "dev"))
    command = f"select --in-domain {domain} --pool {pool} -o selected --json"
    found: list[float] = []
    methods = {"moore-lewis": "--method moore-lewis", "default": ""}
    sides = [
        lambda n=name, f=flag: bench.ours(f"{command} --dev {dev} {f} --threads {{t}}", stdout=n)
        for name, flag in methods.items()
    ]
    if bench.has("lmplz", "query"):
        sides.append(lambda: _script(bench, found))
    costs = bench.medians(sides)
    for name, cost in zip(methods, costs, strict=False):
        best = min(point["open"] for point in json.loads((bench.work / name).read_text())["sweep"])
        peer = (
            ("lmplz, query", costs[-1], f"best perplexity {best:.0f}, {min(found):.0f}")
            if found
            else ()
        )
        yield Row(f"select, {name}", cost, *peer)


def select_threads(bench: Bench) -> Iterator[Row]:
    """The scoring of a pool that has been read, and then the whole command."""
    domain, pool = bench.text("in-domain.de"), bench.text("pool.de")
    request = SelectSettings(bench.work / domain, bench.work / pool, "-", words=250_000)
    inputs = read_inputs(request, 2)

    def scoring(threads: int) -> Cost:
        return timed(lambda: METHODS["moore-lewis"].rank(make_task(request, inputs, threads)))

    two, one = bench.medians([lambda: scoring(2), lambda: scoring(1)])
    yield Row("pool scoring, 2 threads", two, "1 thread", one)
    command = f"select --in-domain {domain} --pool {pool} --method moore-lewis --words 250000"
    yield bench.compare(
        "select, 2 threads",
        lambda: bench.ours(f"{command} --threads 2 -o two"),
        "1 thread",
        lambda: bench.ours(f"{command} --threads 1 -o one"),
        lambda: "the same" if bench.read("one") == bench.read("two") else "DIFFERENT",
    )
