"""The draft model is stored, and fine-tuned on the domain if that helps on the tuning set."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

from moses_base.progress import Progress, log, without_warnings
from moses_base.reader import read_lines, read_parallel
from moses_base.scratch import scratch_folder
from moses_base.stored import JsonFormat
from moses_base.workers import batches
from moses_base.writer import write_lines
from moses_ext.adaptation.drafts.inputs import DraftJob, as_tokens, require_tuning_set
from moses_ext.adaptation.final_tuning import bleu_of, tuning_set
from moses_ext.adaptation.interim import Materials, Pairs, PartJob
from moses_ext.adaptation.language_models import first_words, mixed_lm
from moses_ext.translating.drafts import DRAFT_ENGINES
from moses_ext.translating.drafts.cache import CachedDrafter, mark_model
from moses_ext.translating.drafts.engine import Drafter, TrainingText

RECORD, MODEL = "draft-model.json", "draft-model"

_FORMAT = JsonFormat(1, "adapt the system again")
_MOST_DRAFTED_WORDS = 40_000  # Of the text from which the editor learns the model's habits.
_MOST_FURTHER_WORDS = 250_000  # Of related or back-translated pairs. Fine-tuning could see no more.
_LEAST_RELATED_SHARE = 0.25
_BATCH_SENTENCES = 256
_CHOOSING_LINES = 800

Pair = tuple[str, str]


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


def real_pairs(texts: Materials) -> list[Pair]:
    """Return the tokenised in-domain pairs, if there are any."""
    if texts.in_domain_source is None:
        return []
    return list(zip(*read_parallel(texts.in_domain_source, texts.in_domain), strict=True))


def _pairs_of(text: Pairs) -> Iterator[Pair]:
    return zip(read_lines(text.source), read_lines(text.target), strict=True)


def _back_translated(texts: Materials) -> list[Pair]:
    made = [table.text for table in texts.tables if table.is_guessed and table.text]
    return _first_pairs(chain.from_iterable(map(_pairs_of, made)), _MOST_FURTHER_WORDS)


def _first_pairs(pairs: Iterable[Pair], limit: int) -> list[Pair]:
    """Return the first pairs, up to so many source words."""
    chosen = []
    for source, target in pairs:
        limit -= source.count(" ") + 1
        if limit < 0:
            break
        chosen.append((source, target))
    return chosen


def _related_pairs(job: PartJob, texts: Materials) -> list[Pair]:
    """Return the best pairs of the pool or the training text, if they resemble the domain.

    They do if their language model earns a good share beside one of as much text of the domain.
    """
    for table in texts.tables:
        if table.text is None or table.name not in ("pool-pairs", "train-pairs"):
            continue
        with scratch_folder() as folder:
            groups = []
            for number, files in enumerate(([table.text.target], texts.domain_texts)):
                groups.append([folder / str(number)])
                write_lines(groups[-1][0], first_words(files, _MOST_FURTHER_WORDS))
            _, (share, _) = mixed_lm(job._replace(folder=folder), "mixed", groups, texts.held_out)
        if share >= _LEAST_RELATED_SHARE:
            return _first_pairs(_pairs_of(table.text), _MOST_FURTHER_WORDS)
    return []


def _drafted(drafts: DraftJob, drafter: Drafter, pairs: Sequence[Pair]) -> list[Pair]:
    """Return the drafts of the first pairs, each with the pair's target."""
    chosen = pairs if drafts.given else _first_pairs(pairs, _MOST_DRAFTED_WORDS)
    found = best_drafts(drafter, drafts.source_text(source for source, _ in chosen))
    return [(draft, target) for draft, (_, target) in zip(found, chosen, strict=True) if draft]


def _fine_tuned(
    job: PartJob, drafts: DraftJob, texts: Materials, drafted: Sequence[Pair]
) -> list[Path]:
    """Return the engine's fine-tuned models, if it makes any."""
    name, engine = drafts.options.draft_model, DRAFT_ENGINES[drafts.options.draft_engine]
    if name is None or engine.fine_tune is None or "fine-tuning" in drafts.without:
        return []
    cased = [draft for draft, _ in drafted]

    def as_written(pairs: Sequence[Pair]) -> list[Pair]:
        sources = drafts.source_text(source for source, _ in pairs)
        targets = drafts.target_text((target for _, target in pairs), cased)
        return list(zip(sources, targets, strict=True))

    kinds = real_pairs(texts), _back_translated(texts), _related_pairs(job, texts)
    real, back_translated, related = map(as_written, kinds)
    text = TrainingText(real, back_translated, job.options.seed, related)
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
    real, back_translated = real_pairs(texts), _back_translated(texts)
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
    folders = [original, *_fine_tuned(job, drafts, texts, drafted)]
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
    folders = _fine_tuned(job, drafts, texts, model.drafted)
    _keep(folders[model.fine_tuned], folders, job.folder / MODEL)
    return job.folder / MODEL
