"""The editor is tuned, and is kept only if it beats both the drafts and the system alone.

Each half of the tuning set is edited with the weights that the other half gave, so all of it
serves as held-out text. The editor that is written has the mean of those weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moses_base.errors import InputError
from moses_base.writer import write_lines
from moses_ext.adaptation.drafts.inputs import DraftJob
from moses_ext.adaptation.drafts.learning import learn_clues
from moses_ext.adaptation.drafts.model import MODEL, read_draft_model, relearn_model
from moses_ext.adaptation.drafts.training_text import real_pairs
from moses_ext.adaptation.final_tuning import Finished, bleu_of, tuning_set
from moses_ext.adaptation.interim import Choice, Interim, PartJob
from moses_ext.adaptation.recipe import whole_domain
from moses_ext.adaptation.tables import base_feature
from moses_ext.decoder.ini.ini import Ini, Step
from moses_ext.selection.gain.regression import fit_logistic
from moses_ext.systems.building.guess_table import further_factors
from moses_ext.systems.decoding import open_system_decoder
from moses_ext.systems.editing import EDIT_TABLE, Editing
from moses_ext.systems.system import System
from moses_ext.systems.taught import TaughtPairs, undisputed
from moses_ext.systems.tuning.settings import TuneOptions
from moses_ext.systems.tuning.tune import References, tune_on
from moses_ext.translating.drafts.editor import Change, Prepared, editor_input, kept_entry
from moses_ext.translating.drafts.options import SCORE_NAMES
from moses_ext.translating.drafts.translator import DraftTranslator
from moses_ext.translating.drafts.veto import Judged, Opinion
from moses_ext.translating.drafts.words import Word
from moses_ext.translating.raw.pipeline import Pipeline

_FIRST_WEIGHTS = {"edit": -0.25, "total": 0.05, "drafted": 0.1, "draft_score": 0.03}
_FIRST_WEIGHTS |= {
    "remembered": 0.15,
    "remembered_score": 0.02,
    "learned": 0.1,
    "learned_score": 0.03,
    "content_lost": -0.2,
}
_LM_WEIGHT, _WORD_WEIGHT = 0.05, -0.2
_SEARCH = {"distortion-limit": ("0",), "stack": ("30",), "input-factors": ("0",)}
_TUNING = TuneOptions(optimizer="expected-bleu", settings={"penalty": 1.0}, n_best=60, rounds=6)
_STIFFNESS, _SMALLEST_SPREAD = 10.0, 0.1


def require_pivot_table(system: Ini) -> None:
    """Refuse a system in whose table the editor could not look phrases up."""
    if not system.is_phrase_based or base_feature(system) is None:
        raise InputError(
            "editing drafts needs a phrase-based system whose first table is text of plain words; "
            "name that table in the ini, and not its binarised form",
            system.path,
        )


def editor_ini(system: Ini, table: Path) -> Ini:
    """Return an untuned editor with the system's language models, and write its stand-in table."""
    factors = ["0", *further_factors(system)]
    # Moses refuses an empty table. No draft has this word.
    write_lines(table, [kept_entry("(none)", "|".join(["(none)"] * len(factors)))])
    arguments = {"num-features": str(len(SCORE_NAMES)), "path": str(table.absolute())}
    arguments |= {"input-factor": "0", "output-factor": ",".join(factors), "table-limit": "0"}
    ini = Ini((), {}, _SEARCH)
    ini = ini.with_feature("UnknownWordPenalty", "UnknownWordPenalty", {}, [1])
    ini = ini.with_feature("WordPenalty", "WordPenalty", {}, [_WORD_WEIGHT])
    weights = [_FIRST_WEIGHTS.get(name, 0.0) for name in SCORE_NAMES]
    stem = EDIT_TABLE.removesuffix("0")
    ini = ini.with_feature("PhraseDictionaryMemory", stem, arguments, weights)
    ini = ini.with_steps([Step(0, ini.features[-1])])
    models = [feature for feature in system.features if feature.kind == "KENLM"]
    for model in models:
        ini = ini.with_feature("KENLM", "LM", model.arguments, [2 * _LM_WEIGHT / len(models)])
    return ini


class _Sentence(NamedTuple):
    prepared: Prepared
    references: Sequence[str]
    line: int  # Its place in the tuning set.


def _tokens(words: Sequence[Word], sentence: _Sentence) -> str:
    """Return a translation as the references are written, with the text of each code."""
    source = sentence.prepared.request.sentence
    return " ".join(
        word.token if word.code is None else source.target_tokens(source.codes[word.code].text)
        for word in words
    )


def _tuned(translator: DraftTranslator, ini: Ini, sentences: Sequence[_Sentence]) -> Ini:
    vocabulary, decoder = translator.knowledge.clues.vocabulary, translator.decoder
    lines, table = editor_input([each.prepared for each in sentences], vocabulary)
    references = [each.references for each in sentences]
    tuned = tune_on(
        decoder, decoder.with_entries(ini, EDIT_TABLE, table), lines, references, _TUNING
    )
    # The editors of both halves are averaged, so they need the same scale.
    size = sum(abs(weight) for row in tuned.weights.values() for weight in row)
    return ini.with_weights({n: [w / size for w in row] for n, row in tuned.weights.items()})


def _is_confirmed(change: Change, sentence: _Sentence) -> bool:
    """Return whether a reference has all the change's new words, and more word pairs with it."""
    draft = [word.token for word in sentence.prepared.words]
    (begin, end), new = change.span, change.applied_to(draft, 1)
    old = draft[max(0, begin - 1) : end + 1]

    def matches(tokens: Sequence[str], reference: str) -> int:
        phrases = [*tokens, *map(" ".join, pairwise(tokens))]
        return sum(f" {phrase} " in f" {reference} " for phrase in phrases)

    return any(
        set(new) - set(old) <= set(reference.split())
        and matches(new, reference) > matches(old, reference)
        for reference in sentence.references
    )


def _choice_weights(
    sentences: Sequence[_Sentence], proposed: Sequence[Sequence[Judged]], size: int
) -> list[float]:
    """Fit the log odds that a reference confirms a change. There are `size` features."""
    cases = [
        (each, sentence) for sentence, own in zip(sentences, proposed, strict=True) for each in own
    ]
    if not cases:
        return [0.0] * size
    features = np.array([each.features for each, _ in cases]).T
    outcomes = np.array([_is_confirmed(each.change, sentence) for each, sentence in cases], float)
    means, spreads = features.mean(axis=1), np.maximum(features.std(axis=1), _SMALLEST_SPREAD)
    means[0], spreads[0] = 0, 1  # The first feature is constant.
    standard = (features - means[:, None]) / spreads[:, None]
    weights = fit_logistic(standard, outcomes, np.zeros(size), _STIFFNESS) / spreads
    weights[0] -= (weights * means).sum()
    return list(weights.tolist())


class _Trial(NamedTuple):
    """These are the tuned weights, and the translations of the lines that have a usable draft."""

    weights: dict[str, list[float]]
    choice_weights: list[float]
    drafts: dict[int, str]
    edited: dict[int, str]


def _trial(translator: DraftTranslator, ini: Ini, sentences: Sequence[_Sentence]) -> _Trial:
    # Neighbouring lines often come from one document, so the halves do not alternate.
    halves = sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :]
    editors = [_tuned(translator, ini, half) for half in halves]
    proposed = [
        translator.judged([each.prepared for each in half], editor)
        for half, editor in zip(halves, editors[::-1], strict=True)
    ]
    size = 1 + sum(ini.layout.values()) + len(Opinion._fields)
    choices = [_choice_weights(*each, size) for each in zip(halves, proposed, strict=True)]
    edited = {}
    for half, lists, weights in zip(halves, proposed, choices[::-1], strict=True):
        for sentence, own in zip(half, lists, strict=True):
            best = translator.ranked(sentence.prepared, own, weights)[0]
            edited[sentence.line] = _tokens(best.words, sentence)
    return _Trial(
        {name: np.mean([e.weights[name] for e in editors], axis=0).tolist() for name in ini.layout},
        _choice_weights(sentences, proposed[0] + proposed[1], size),
        {each.line: _tokens(each.prepared.words, each) for each in sentences},
        edited,
    )


def _editing(job: PartJob, drafts: DraftJob, interim: Interim, folder: Path) -> Editing:
    """Return the untuned editor of an interim, for the draft model in `folder`."""
    job.folder.mkdir(parents=True, exist_ok=True)
    clues = job.folder / "editor-clues.npz"
    learn_clues(job, drafts, interim, read_draft_model(folder).drafted, clues)
    has_model = drafts.options.draft_model is not None
    return Editing(
        drafts.options.draft_engine if has_model else None,
        folder / MODEL if has_model else None,
        clues,
        editor_ini(interim.system, job.folder / "edits.txt"),
        without=drafts.without,
    )


def _scores(
    system: System, trial: _Trial, lines: Sequence[str], references: References, threads: int
) -> tuple[float, float]:
    """Return the BLEU of the drafts and of the edited ones. The system stands in for failures."""
    failed = [number for number in range(len(lines)) if number not in trial.drafts]
    with open_system_decoder(system, [lines[n] for n in failed], threads=threads) as decoder:
        own = dict(zip(failed, decoder.translate() if failed else (), strict=True))
    of_drafts, of_edited = (
        bleu_of([text for _, text in sorted((own | found).items())], references)
        for found in (trial.drafts, trial.edited)
    )
    return of_drafts, of_edited


def with_editor(
    job: PartJob, drafts: DraftJob, interim: Interim, plain: Finished, folder: Path
) -> Finished:
    """Return the best of the system alone, its drafts, and its edited drafts.

    `interim` is the system before it was tuned, and `folder` is that of `make_draft_model`.
    """
    texts, model = interim.materials, read_draft_model(folder)
    has_held_out_pairs = bool(texts.whole_domain) and plain.report.is_adapted
    held_out = plain.system.ini
    if has_held_out_pairs:  # The finished system has learned the tuning set.
        held_out = interim.system.with_weights(plain.report.weights)
    interim = interim._replace(system=held_out)
    editing = _editing(job, drafts, interim, folder)
    assert editing.ini is not None
    taught = job.folder / "taught.json.gz"  # The finished system's may hold the tuning set.
    TaughtPairs(undisputed(real_pairs(texts)), {}).save(taught)
    system = System(held_out, drafts.preparation, None, texts.guesser, taught, editing)
    lines, references = tuning_set(texts)
    with DraftTranslator(system, job.threads, drafts.given) as translator:
        sources = Pipeline(drafts.preparation).sentences(drafts.source_text(lines))
        found = enumerate(translator.prepared(sources))
        sentences = [_Sentence(each, references[n], n) for n, each in found if each]
        if len(sentences) < max(2, len(lines) / 2):
            reason = (
                f"Only {len(sentences):,} of {len(lines):,} drafts are usable, so none is used."
            )
            return plain.noting(Choice("editor", False, reason))
        trial = _trial(translator, editing.ini, sentences)
    of_drafts, of_edited = _scores(system, trial, lines, references, job.threads)
    of_plain = plain.report.reranked_bleu or plain.report.bleu or 0.0
    reason = (
        f"On held-out text the system alone has {of_plain:.2f} BLEU, the drafts {of_drafts:.2f}, "
        f"and the edited drafts {of_edited:.2f}."
    )
    if of_plain >= max(of_drafts, of_edited):
        return plain.noting(Choice("editor", False, f"{reason} So no drafts are used."))

    if has_held_out_pairs:
        whole = whole_domain(interim)._replace(system=plain.system.ini)
        editing = _editing(job, drafts, whole, folder)
        if model.fine_tuned is not None:
            editing = replace(editing, model=relearn_model(job, drafts, whole.materials, model))
    assert editing.ini is not None
    edits = of_edited > of_drafts
    ini = editing.ini.with_weights(trial.weights) if edits else None
    editing = replace(editing, ini=ini, choice_weights=trial.choice_weights)
    report = replace(plain.report, drafts_bleu=of_drafts, edited_bleu=of_edited)
    finished = Finished(replace(plain.system, editing=editing), report)
    finished = finished.noting(Choice("draft-model", True, model.reason))
    reason += "" if edits else " So the drafts are only repaired."
    return finished.noting(Choice("editor", edits, reason))
