"""The steps for drafts share these arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from moses_base.registry import Registry
from moses_ext.adaptation.settings import DraftOptions
from moses_ext.experiment.draft import PreparationFiles
from moses_ext.experiment.step import File, Keyed, Step
from moses_ext.translating.drafts import DRAFT_ENGINES

if TYPE_CHECKING:
    from moses_ext.adaptation.drafts.inputs import DraftJob


@dataclass(frozen=True, kw_only=True)
class DraftStep(Step):
    """The arguments make a `DraftJob`."""

    before: File  # The last interim.
    model: Keyed[str] | None
    engine: str
    drafts: File | None
    in_domain_drafts: File | None
    lexica: Sequence[File] = ()
    without: Sequence[str]
    seed: int
    preparation: PreparationFiles
    sources: Sequence[File]
    targets: Sequence[File]
    drafted: Mapping[str, File]  # By role, the source texts that files of drafts go with.

    @property
    def varies_by_processor(self) -> bool:
        return self.model is not None or "rae-lexicon" not in self.without

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        return [(DRAFT_ENGINES, self.engine)] if self.model else []

    def draft_job(self) -> "DraftJob":
        """Return the job that the arguments describe."""
        from moses_ext.adaptation.drafts.inputs import DraftJob, given_drafts

        options = DraftOptions(
            draft_model=self.model.value if self.model else None,
            draft_engine=self.engine,
            drafts=self.drafts,
            in_domain_drafts=self.in_domain_drafts,
            lexica=self.lexica,
        )
        given = given_drafts(options, self.drafted.get("tune"), self.drafted.get("in_domain"))
        preparation = self.preparation.read()
        return DraftJob(options, self.without, preparation, self.sources, self.targets, given)
