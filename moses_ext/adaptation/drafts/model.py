"""The draft model is stored, and fine-tuned on the domain if that helps on the tuning set."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from moses_base.progress import Progress, log, without_warnings
from moses_base.stored import JsonFormat
from moses_base.workers import batches
from moses_ext.adaptation.drafts.inputs import DraftJob, as_tokens, require_tuning_set
from moses_ext.adaptation.drafts.training_text import (
    Pair,
    back_translated_pairs,
    first_pairs,
    general_sources,
    real_pairs,
    related_pairs,
)
from moses_ext.adaptation.final_tuning import bleu_of, tuning_set
from moses_ext.adaptation.interim import Materials, PartJob
from moses_ext.translating.drafts import DRAFT_ENGINES
from moses_ext.translating.drafts.cache import CachedDrafter, mark_model
from moses_ext.translating.drafts.engine import LOST, Drafter, TrainingText

RECORD, MODEL = "draft-model.json", "draft-model"

_FORMAT = JsonFormat(1, "adapt the system again")
_MOST_DRAFTED_WORDS = 40_000  # Of the text from which the editor learns the model's habits.
_BATCH_SENTENCES = 256
_CHOOSING_LINES = 800


@dataclass(frozen=True)
class DraftModel:
    """This is what the editor learns from, and why the model is as it is."""

    drafted: Sequence[Pair]  # A raw draft, and the tokens of what the domain has in its place.
    fine_tuned: int | None  # The place of the chosen model among those that the engine made.
    reason: str


def read_draft_model(folder: Path) -> DraftModel:
    """Return the record that `make_draft_model` has stored."""
    with _FORMAT.open(folder / RECORD) as record:
        pairs = [(str(draft), str(target)) for draft, target in record["drafted"]]
        return DraftModel(pairs, record["fine_tuned"], str(record["reason"]))


def best_drafts(drafter: Drafter, sentences: Sequence[str]) -> list[str]:
    """Return the first draft of each sentence, which is empty if it has none."""
    found = []
    with Progress("Drafting", "sentences", len(sentences)) as progress:
        for batch in batches(sentences, _BATCH_SENTENCES):
            found += [drafts[0].text if drafts else "" for drafts in drafter.drafts(batch)]
            progress.advance(len(batch))
    return found


def _drafted(drafts: DraftJob, drafter: Drafter, pairs: Sequence[Pair]) -> list[Pair]:
    """Return the drafts of the first pairs, each with the pair's target."""
    chosen = pairs if drafts.given else first_pairs(pairs, _MOST_DRAFTED_WORDS)
    found = best_drafts(drafter, drafts.source_text(source for source, _ in chosen))
    return [(draft, target) for draft, (_, target) in zip(found, chosen, strict=True) if draft]


def _fine_tuned(
    job: PartJob, drafts: DraftJob, texts: Materials, drafted: Sequence[Pair], model: Path
) -> list[Path]:
    """Return the engine's fine-tuned models, if it makes any. `model` is a stored one."""
    name, engine = drafts.options.draft_model, DRAFT_ENGINES[drafts.options.draft_engine]
    if name is None or engine.fine_tune is None or "fine-tuning" in drafts.without:
        return []
    cased = [draft for draft, _ in drafted]

    def as_written(pairs: Sequence[Pair]) -> list[Pair]:
        sources = drafts.source_text(source for source, _ in pairs)
        targets = drafts.target_text(pairs, cased)
        return list(zip(sources, targets, strict=True))

    real, related = as_written(real_pairs(texts)), as_written(related_pairs(job, texts))
    back_translated = as_written(back_translated_pairs(texts, drafts.languages))
    rehearsed = []
    if back_translated and not (real or related):
        sources = drafts.source_text(general_sources(texts))
        drafter = CachedDrafter(drafts.options.draft_engine, model, job.threads)
        found = zip(sources, best_drafts(drafter, sources), strict=True)
        rehearsed = [(source, draft) for source, draft in found if draft and LOST not in draft]
    text = TrainingText(real, back_translated, job.options.seed, related, rehearsed)
    folders = engine.fine_tune(name, drafts.languages, text, job.folder)
    for folder in folders:
        mark_model(folder)
    return folders


def _keep(chosen: Path, folders: Sequence[Path], place: Path) -> None:
    shutil.rmtree(place, ignore_errors=True)  # A run that was stopped may have left it.
    chosen.rename(place)
    for folder in set(folders) - {chosen}:
        shutil.rmtree(folder)


def make_draft_model(job: PartJob, drafts: DraftJob, texts: Materials) -> None:
    """Fill the job's folder with a record and, if the user has named a model, with `MODEL`."""
    require_tuning_set(texts)
    job.folder.mkdir(exist_ok=True)
    with without_warnings():
        _FORMAT.save(job.folder / RECORD, asdict(_made(job, drafts, texts)), indent=None)


def _made(job: PartJob, drafts: DraftJob, texts: Materials) -> DraftModel:
    real, back_translated = real_pairs(texts), back_translated_pairs(texts, drafts.languages)
    name, engine = drafts.options.draft_model, drafts.options.draft_engine
    if name is None:
        assert drafts.given is not None
        return DraftModel(_drafted(drafts, drafts.given, real), None, "The drafts come as files.")
    original = job.folder / "original"
    shutil.rmtree(original, ignore_errors=True)
    original.mkdir(parents=True)
    DRAFT_ENGINES[engine].store(name, drafts.languages, original)
    mark_model(original)
    drafted = _drafted(drafts, CachedDrafter(engine, original, job.threads), real + back_translated)
    folders = [original, *_fine_tuned(job, drafts, texts, drafted, original)]
    if len(folders) == 1:
        _keep(original, folders, job.folder / MODEL)
        return DraftModel(drafted, None, "The model is used as it is.")

    lines, references = tuning_set(texts)
    sentences, scores = drafts.source_text(lines[:_CHOOSING_LINES]), []
    for folder in folders:
        found = best_drafts(CachedDrafter(engine, folder, job.threads), sentences)
        scores.append(
            bleu_of(as_tokens(found, drafts.preparation.target), references[:_CHOOSING_LINES])
        )
        log.info("The drafts of the model '%s' have %.2f BLEU", folder.name, scores[-1])
    best = scores.index(max(scores))
    _keep(folders[best], folders, job.folder / MODEL)
    before, after = scores[0], max(scores[1:])
    reason = (
        f"Fine-tuning takes the model's BLEU on the tuning set from {before:.2f} to {after:.2f}"
    )
    if best == 0:
        return DraftModel(drafted, None, f"{reason}, so the model is used as it is.")
    return DraftModel(drafted, best - 1, f"{reason}.")


def relearn_model(job: PartJob, drafts: DraftJob, texts: Materials, model: DraftModel) -> Path:
    """Fine-tune the model as before, on the pairs that were held out too. Return its folder."""
    assert model.fine_tuned is not None
    folders = _fine_tuned(job, drafts, texts, model.drafted, job.folder / MODEL)
    _keep(folders[model.fine_tuned], folders, job.folder / MODEL)
    return job.folder / MODEL
