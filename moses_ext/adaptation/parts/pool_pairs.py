"""This part trains phrase and reordering tables on the best pairs of a parallel pool."""

from moses_base.reader import read_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.ranked_pairs import with_tables_by_rank
from moses_ext.adaptation.tables import require_phrase_based


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Train one table on the selection, and one on the pairs that rank next."""
    texts = interim.materials
    if texts.ranked_pool is None:
        raise NotApplicable("There is no selection from a pool that has a source side.")
    require_phrase_based(interim.system)
    selected = sum(1 for _ in read_lines(texts.selections[0]))
    return with_tables_by_rank(job, interim, "pool-pairs", texts.ranked_pool, selected)


PART = Part(run, revision=3, makes_table=True)
