"""This part trains phrase and reordering tables on the in-domain pairs."""

from moses_ext.adaptation.draft import Draft, NotApplicable, Pairs, Part, Task
from moses_ext.adaptation.tables import aligned, require_phrase_based, trained_table

_USUAL_WEIGHT = 4.0


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Align the pairs with the help of the base system's table, and extract their phrases."""
    texts = draft.materials
    if texts.in_domain_source is None:
        raise NotApplicable("The in-domain text has no source side.")
    require_phrase_based(draft.system)
    text = aligned(task, draft, Pairs(texts.in_domain_source, texts.in_domain))
    table, entries = trained_table(task, "pairs", text, _USUAL_WEIGHT)
    return draft.with_table(table), f"The in-domain pairs give {entries:,} phrase pairs."


PART = Part(run, revision=1)
