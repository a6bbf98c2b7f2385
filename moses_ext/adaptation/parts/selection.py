"""This part finds the pool's lines that belong to the domain."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.draft import Draft, NotApplicable, Part, Task
from moses_ext.selection.select import select

_LARGEST_PERCENT = 30
_OTHER_SIZES = (0.4, 6.0)  # The language model also gets selections of these relative sizes.


def _head(text: Path, lines: int) -> Path:
    head = text.with_name(f"{text.name}.{lines}")
    write_lines(head, islice(read_lines(text), lines))
    return head


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Rank the pool, and cut the ranking where held-out text has the lowest perplexity."""
    texts = draft.materials
    if texts.pool is None:
        raise NotApplicable("There is no pool.")
    ranked = task.folder / "selected"
    ranked_source = task.folder / "selected-source" if texts.pool_source else None
    result = select(
        texts.in_domain,
        texts.pool,
        ranked,
        dev=texts.held_out,
        percent=_LARGEST_PERCENT,
        pool_source=texts.pool_source,
        output_source=ranked_source,
        seed=task.settings.seed,
        threads=task.threads,
    )
    best = min(min(result.sweep, key=lambda point: point.united).lines, result.lines)
    others = (min(result.lines, max(1, round(best * factor))) for factor in _OTHER_SIZES)
    selections = tuple(_head(ranked, lines) for lines in dict.fromkeys([best, *others]))
    selected_source = _head(ranked_source, best) if ranked_source else None
    texts = replace(texts, selections=selections, selected_source=selected_source)
    return draft._replace(materials=texts), (
        f"The best {best:,} of the pool's {result.pool_lines:,} lines are selected, since that "
        "size gives the held-out text its lowest perplexity."
    )


PART = Part(run)
