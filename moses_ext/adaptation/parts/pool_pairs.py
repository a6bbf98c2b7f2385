"""This part trains phrase and reordering tables on the pairs that were selected from the pool."""

from moses_ext.adaptation.draft import Draft, NotApplicable, Pairs, Part, Task
from moses_ext.adaptation.tables import aligned, require_phrase_based, trained_table

_USUAL_WEIGHT = 2.0


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Align the selected pairs, and extract their phrases."""
    texts = draft.materials
    if texts.selected_source is None:
        raise NotApplicable("There is no selection from a pool that has a source side.")
    require_phrase_based(draft.system)
    text = aligned(task, draft, Pairs(texts.selected_source, texts.selections[0]))
    table, entries = trained_table(task, "pool-pairs", text, _USUAL_WEIGHT)
    return draft.with_table(table), f"The selected pairs give {entries:,} phrase pairs."


PART = Part(run)
