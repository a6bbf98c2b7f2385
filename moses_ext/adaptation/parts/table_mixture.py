"""This part mixes the domain's phrase and reordering tables into the base system's."""

from dataclasses import replace
from pathlib import Path

from moses_base.errors import InputError
from moses_ext.adaptation.interim import DomainTable, Interim, NotApplicable, Pairs, Part, PartJob
from moses_ext.adaptation.tables import (
    Knowledge,
    aligned,
    base_feature,
    base_of,
    base_table,
    mixture_of,
    require_phrase_based,
    trained_table,
    usual_mixing,
)
from moses_ext.decoder.ini.ini import Ini
from moses_ext.systems.building.factors import with_plain_table, with_words_of
from moses_ext.systems.building.tables import mixed_reordering, with_reordering
from phrase_tables.entries import STANDARD_SCORES
from phrase_tables.tools.mixture import Mixture
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE

_REAL_REORDERING_WEIGHT, _GUESSED_REORDERING_WEIGHT = 1.0, 0.1
_USUAL_SCORE_WEIGHT = 0.2
# A frequent word has thousands of less likely translations. A decoder rates them all, to no gain.
_LEAST_PROBABILITY = 3e-4


def _held_out_table(job: PartJob, interim: Interim, known: Knowledge) -> DomainTable | None:
    """Return the phrase pairs of the tuning set, or None if it has none."""
    if not (interim.materials.tuning and interim.materials.tables):
        return None
    job = job._replace(folder=job.folder / "held-out")
    try:
        text = aligned(job, known, Pairs(*interim.materials.tuning[:2]))
        return trained_table(job, "held-out", text, 0)[0]
    except InputError:  # Its source has markup or factors, or no phrase fits its links.
        return None


def _mixed_reordering(job: PartJob, interim: Interim) -> Path | None:
    """Mix the domain's reordering tables into the base's, if that is of the same type."""
    new = {
        table.reordering: _GUESSED_REORDERING_WEIGHT
        if table.is_guessed
        else _REAL_REORDERING_WEIGHT
        for table in interim.materials.tables
        if table.reordering
    }
    pruned = interim.materials.pruned
    base = with_reordering(base_of(interim), pruned.reordering if pruned else None)
    return mixed_reordering(base, new, job.folder / REORDERING_TABLE) if new else None


def _with_mixed_table(system: Ini, table: Path, mixture: Mixture) -> Ini:
    """Put the mixture in the place of the base's table, or else beside it."""
    feature = base_feature(system)
    if feature is None:
        weights = mixture.usual_weights([_USUAL_SCORE_WEIGHT] * STANDARD_SCORES)
        return with_plain_table(system, table, weights, table.parent)
    weights = mixture.usual_weights(system.weights[feature.name])
    arguments = {"path": str(table), "num-features": str(len(weights))}
    system = system.with_arguments(feature.name, arguments)
    system = replace(system, weights={**system.weights, feature.name: tuple(weights)})
    return with_words_of(system, table, table.parent)


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Fit the mixture to the tuning set's phrase pairs, and write it as one table."""
    require_phrase_based(interim.system)
    base, tables = base_table(interim.system), interim.materials.tables
    if base is None and not tables:
        raise NotApplicable("No earlier part has made a table.")
    known = Knowledge.of(interim, job.threads)
    held_out = _held_out_table(job, interim, known)
    mixture = mixture_of(job, interim, known, held_out.phrases if held_out else None)
    mixing = mixture.fit(usual_mixing(interim))
    mixed = job.folder / PHRASE_TABLE
    mixture.write(mixing, mixed, _LEAST_PROBABILITY)
    system = _with_mixed_table(interim.system, mixed, mixture)
    system = with_reordering(system, _mixed_reordering(job, interim))
    reason = "The tables are mixed with the usual weights, since no held-out pair can decide them."
    if explained := mixture.explained(mixing):
        shares = list(zip(["base", *(table.name for table in tables)], explained, strict=True))
        if base is None:
            del shares[0]
        listed = ", ".join(f"{name} {share:.0%}" for name, share in shares)
        reason = f"The tables are mixed to suit the tuning set. They explain its phrases: {listed}."
    if base is None:
        reason += " The base's table cannot be mixed, so the mixture stands beside it."
    aligned_tuning = held_out.text if held_out else None
    interim = interim.with_materials(aligned_tuning=aligned_tuning, mixing=mixing)
    return interim._replace(system=system), reason


def relearn(job: PartJob, interim: Interim) -> Interim:
    """Mix again if there are more pairs now, with the same weights."""
    texts, mixed = interim.materials, job.folder / PHRASE_TABLE
    if texts.in_domain_source is None or texts.mixing is None:
        return interim
    mixture = mixture_of(job, interim, Knowledge.of(interim, job.threads))
    mixture.write(texts.mixing, mixed, _LEAST_PROBABILITY)
    system = with_words_of(interim.with_newer(mixed).system, mixed, job.folder)
    return interim._replace(system=with_reordering(system, _mixed_reordering(job, interim)))


PART = Part(run, revision=4, relearn=relearn)
