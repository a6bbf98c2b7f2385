"""This step is a system's key `adapt`. It plans the parts of an adaptation, and tunes the last."""

from dataclasses import dataclass, replace
from pathlib import Path

from moses_ext.adaptation.settings import AdaptInputs, AdaptKeys, AdaptOptions
from moses_ext.decoder.backends.backend import Backend
from moses_ext.experiment.draft import OptionalStep, SystemDraft
from moses_ext.experiment.step import (
    ConfigOptions,
    File,
    Job,
    Keyed,
    Node,
    Rate,
)
from moses_ext.experiment.steps.adaptation._planning import plan_drafts
from moses_ext.experiment.steps.adaptation.part import AdaptationPart
from moses_ext.experiment.steps.adaptation.texts import AdaptationTexts
from moses_ext.experiment.steps.systems._ini import INI


def _inputs_of(draft: SystemDraft) -> AdaptInputs:
    """Return all of the system's corpora that an adaptation can use."""
    texts = draft.texts

    def sides(role: str) -> tuple[File | None, File | None]:
        if texts.has_pairs(role):
            return texts.pairs(role)
        return None, texts.target(role) if texts.has(role) else None

    in_domain_source, in_domain = sides("in_domain")
    pool_source, pool = sides("pool")
    train_source, train_target = texts.pairs("train") if texts.has_pairs("train") else (None, None)
    tuning = texts.held_out("tune") if texts.has("tune") else None
    return AdaptInputs(
        draft.ini,
        in_domain or texts.target("in_domain"),  # The second call reports the missing corpus.
        in_domain_source=in_domain_source,
        pool=pool,
        pool_source=pool_source,
        source=tuning.source.tokens if tuning else None,
        references=[reference.tokens for reference in tuning.references] if tuning else (),
        train_source=train_source,
        train_target=train_target,
        train_alignment=texts.alignment("train") if train_source else None,
        dev=texts.target("dev") if texts.has("dev") else None,
    )


@dataclass(frozen=True, kw_only=True)
class Adapt(OptionalStep):
    """Adapt the system with all corpora, as `moses-ext adapt` does; each seed builds it anew."""

    ACTION = "adaptation.adapt"
    REVISION = 6
    COST = Rate(cpu_seconds=0.1, memory_mb=10, parallel=True)
    OUTPUTS = (INI,)
    CONFIG_KEY = "adapt"
    CONFIG = AdaptKeys
    STAGE = "tuning"

    options: AdaptOptions
    before: File
    backend: Keyed[Backend]

    @classmethod
    def apply(cls, draft: SystemDraft, options: ConfigOptions) -> None:
        inputs, keys = _inputs_of(draft), AdaptKeys(**options)
        if draft.texts.has("tune"):
            for seed in draft.tuning_seeds:
                draft.tunings[seed] = cls._plan(draft, inputs, replace(keys, seed=seed))
        else:
            node = cls._plan(draft, inputs, replace(keys, seed=draft.seed))
            draft.ini, draft.results["adaptation"] = node.file(megabytes=draft.ini.megabytes), node

    @classmethod
    def _plan(cls, draft: SystemDraft, inputs: AdaptInputs, chosen: AdaptKeys) -> Node:
        """Add the steps for one seed. Systems share the parts before their first difference."""
        from moses_ext.adaptation.recipe import parts_to_run

        label = f"{draft.name}-{chosen.seed}"
        written = list(
            filter(None, (draft.texts.written("in_domain", lang) for lang in draft.languages))
        )
        texts = AdaptationTexts(
            inputs=inputs, written=written if len(written) == 2 else (), seed=chosen.seed
        )
        node = draft.graph.add(f"adapt-texts-{label}", texts)
        shared = AdaptOptions(seed=chosen.seed, **draft.texts.training_tools())
        for name, part in parts_to_run(chosen, draft.backend.value).items():
            before = node.file()
            step = AdaptationPart(
                options=shared, before=before, part=name, part_revision=part.revision
            )
            node = draft.graph.add(f"adapt-{name}-{label}", step)
        tuning_text = inputs.source.megabytes if isinstance(inputs.source, File) else 0
        seconds = draft.decoding_seconds * tuning_text * (chosen.rounds + 2)
        options = replace(shared, rounds=chosen.rounds)
        last = cls(options=options, before=node.file(), backend=draft.backend)
        plain = draft.graph.add(f"adapt-{label}", last, seconds)
        return plan_drafts(draft, chosen, node, plain) if chosen.has_drafts else plain

    def run(self, job: Job) -> object:
        from moses_ext.adaptation.final_tuning import finish, write_report
        from moses_ext.adaptation.interim import PartJob, load_interim

        part_job = PartJob(self.options, job.folder, job.threads)
        finished = finish(part_job, load_interim(Path(self.before).parent), self.backend.value)
        finished.system.write(job / INI, movable=job.folder.parent)
        write_report(finished.report, job.folder)
        return finished.report


STEP = Adapt
