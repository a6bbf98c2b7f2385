"""This part trains phrase and reordering tables on the in-domain pairs."""

from moses_ext.adaptation.interim import Interim, NotApplicable, Pairs, Part, PartJob
from moses_ext.adaptation.tables import Knowledge, aligned, require_phrase_based, trained_table

_NAME = "pairs"
_USUAL_WEIGHT = 4.0


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Align the pairs with the help of the base system's table, and extract their phrases."""
    texts = interim.materials
    if texts.in_domain_source is None:
        raise NotApplicable("The in-domain text has no source side.")
    require_phrase_based(interim.system)
    known = Knowledge.of(interim, job.threads)
    text = aligned(job, known, Pairs(texts.in_domain_source, texts.in_domain))
    table, entries = trained_table(job, _NAME, text, _USUAL_WEIGHT)
    return interim.with_table(table), f"The in-domain pairs give {entries:,} phrase pairs."


def relearn(job: PartJob, interim: Interim) -> Interim:
    """Put a table of all pairs in the place of the first one."""
    tables = interim.materials.tables
    others = tuple(table for table in tables if table.name != _NAME)
    new = run(job, interim.with_materials(tables=others))[0].materials.tables[-1]
    return interim.with_materials(tables=tuple(new if t.name == _NAME else t for t in tables))


PART = Part(run, revision=2, relearn=relearn, makes_table=True)
