"""This part adds a language model of the domain: a linear mixture of its texts' models."""

from pathlib import Path

from moses_ext.adaptation.interim import Interim, Materials, Part, PartJob
from moses_ext.adaptation.language_models import binarised, mixed_lm
from moses_ext.systems.building.language_models import with_lm_share

_NAME = "domain"
_SHARE = 0.8


def _groups(texts: Materials) -> list[list[Path]]:
    return [[texts.in_domain], *([texts.in_domain, lines] for lines in texts.selections)]


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Mix models of the in-domain text and of each selection, to suit the held-out text."""
    texts = interim.materials
    mixed, shares = mixed_lm(job, _NAME, _groups(texts), texts.held_out)
    interim = interim.with_materials(lm_shares={**texts.lm_shares, _NAME: shares})
    reason = "A language model of the in-domain text is added."
    if texts.selections:
        reason = (
            f"A language model is mixed from the in-domain text alone ({shares[0]:.0%}) and with "
            f"{len(texts.selections)} sizes of the selection, to suit the held-out text."
        )
    return interim._replace(system=with_lm_share(interim.system, binarised(mixed), _SHARE)), reason


def relearn(job: PartJob, interim: Interim) -> Interim:
    """Train the models again, and mix them as before."""
    texts = interim.materials
    mixed, _ = mixed_lm(job, _NAME, _groups(texts), texts.lm_shares[_NAME])
    return interim.with_newer(binarised(mixed))


PART = Part(run, revision=1, relearn=relearn)
