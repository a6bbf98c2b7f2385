"""This part aligns the base's training pairs anew, and gives those near the domain their own table.

The aligner of an adaptation finds better links than fast_align does. So the new tables hold phrase
pairs that the base lacks, and their absence marks those of the base that rest on wrong links.
"""

from moses_ext.adaptation.interim import Interim, NotApplicable, Pairs, Part, PartJob
from moses_ext.adaptation.ranked_pairs import MOST_WORDS, with_tables_by_rank
from moses_ext.adaptation.tables import require_phrase_based
from moses_ext.selection.select import select

_BEST_SHARE = 0.2


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Rank the pairs by their target side, and train tables on the best ones and on the rest."""
    texts = interim.materials
    if texts.train is None:
        raise NotApplicable("The base system's training text is not given.")
    require_phrase_based(interim.system)
    ranked = Pairs(job.folder / "ranked-source", job.folder / "ranked-target")
    lines = select(
        texts.in_domain,
        texts.train.target,
        ranked.target,
        method="relevance",
        words=MOST_WORDS,
        pool_source=texts.train.source,
        output_source=ranked.source,
        seed=job.options.seed,
        threads=job.threads,
    ).lines
    return with_tables_by_rank(
        job, interim, "train-pairs", ranked, max(1, int(_BEST_SHARE * lines))
    )


PART = Part(run, revision=3, makes_table=True)
