"""This part finds the pool's lines that belong to the domain."""

from itertools import islice
from pathlib import Path

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Pairs, Part, PartJob
from moses_ext.adaptation.language_models import trained_lm
from moses_ext.lm.query import perplexity
from moses_ext.selection.select import select

_PERCENTS = (10, 30)
_ENOUGH_WORDS = 4_000_000
_SMALL_POOL_BYTES = 10_000_000  # Every later part can afford all of such a pool.
_GROWTH = 2
_OTHER_SIZES = (0.4, 6.0)  # The language model also gets selections of these relative sizes.


def _head(text: Path, lines: int) -> Path:
    head = text.with_name(f"{text.name}.{lines}")
    write_lines(head, islice(read_lines(text), lines))
    return head


def _grown_size(job: PartJob, interim: Interim, ranked: Path, lines: int, most: int) -> int:
    """Let a size grow for as long as that lowers the perplexity of the held-out text."""

    def measure(size: int) -> float:
        model = trained_lm(job, "size", [interim.materials.in_domain, _head(ranked, size)])
        return perplexity(model, interim.materials.held_out, threads=job.threads).perplexity

    lowest = measure(lines)
    while lines < most and (found := measure(larger := min(most, _GROWTH * lines))) < lowest:
        lines, lowest = larger, found
    return lines


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Rank the pool, and cut the ranking where held-out text has the lowest perplexity."""
    texts = interim.materials
    if texts.pool is None:
        raise NotApplicable("There is no pool.")
    ranked = job.folder / "selected"
    ranked_source = job.folder / "selected-source" if texts.pool_source else None
    is_small = texts.pool.stat().st_size <= _SMALL_POOL_BYTES
    # Ranking takes time by the line, and a narrow domain needs only the first of these shares.
    percents = _PERCENTS[-1:] if ranked_source else _PERCENTS
    for percent in [100] if is_small else percents:
        result = select(
            texts.in_domain,
            texts.pool,
            ranked,
            dev=texts.held_out,
            percent=percent,
            pool_source=texts.pool_source,
            output_source=ranked_source,
            seed=job.options.seed,
            threads=job.threads,
        )
        best = min(min(result.sweep, key=lambda point: point.united).lines, result.lines)
        if best * max(_OTHER_SIZES) <= result.lines or result.words >= _ENOUGH_WORDS:
            break
    if is_small:  # The selection itself tries no more than a tenth of the pool.
        best = _grown_size(job, interim, ranked, best, result.lines)
    others = (min(result.lines, max(1, round(best * factor))) for factor in _OTHER_SIZES)
    selections = tuple(_head(ranked, lines) for lines in dict.fromkeys([best, *others]))
    ranked_pool = Pairs(ranked_source, ranked) if ranked_source else None
    return interim.with_materials(selections=selections, ranked_pool=ranked_pool), (
        f"The best {best:,} of the pool's {result.pool_lines:,} lines are selected. Of the "
        "sizes tried, that gives the held-out text its lowest perplexity."
    )


PART = Part(run, revision=2)
