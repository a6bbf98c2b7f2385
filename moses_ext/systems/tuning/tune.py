"""Tuning fits the weights of a moses.ini to BLEU, on either backend."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from moses_base.errors import InputError, suggest
from moses_base.progress import log
from moses_base.reader import read_parallel
from moses_base.settings import public_function
from moses_ext.decoder.backends.backend import Backend, Decoder
from moses_ext.decoder.decoding import blame_input
from moses_ext.decoder.ini.flags import apply_flags, parse_flags, resolved
from moses_ext.decoder.ini.ini import Ini
from moses_ext.systems.decoding import open_system_decoder
from moses_ext.systems.system import read_system
from moses_ext.systems.tuning.mert_moses import tune_with_script
from moses_ext.systems.tuning.reranker import fit_reranker
from moses_ext.systems.tuning.settings import TuneOptions, TuneSettings
from moses_ext.text.raw_or_tokens import looks_raw
from tuning.bleu import bleu, statistics
from tuning.checkpoint import Checkpoint
from tuning.loop import Schedule, Start, best_round, run_rounds
from tuning.nbest import Hypothesis, Layout, named_values
from tuning.optimizers import OPTIMIZERS

# A language model whose weight is below this share of all weights has no effect.
_NEGLIGIBLE_SHARE = 1e-4

References = Sequence[Sequence[str]]  # The translations of each line.


@dataclass(frozen=True)
class Tuned:
    """These are the best weights, their BLEU on the tuning set, and the BLEU of each round."""

    weights: dict[str, list[float]]
    bleu: float
    curve: list[float]
    sparse: dict[str, float] = field(default_factory=dict)
    reranked_bleu: float | None = None  # With the n-best features, if there are any.

    def applied_to(self, ini: Ini) -> Ini:
        """Return the system with these weights, and with no section that would overwrite them."""
        return _with_weights(resolved(ini), self.weights, self.sparse)


def _with_weights(
    ini: Ini, dense: Mapping[str, Sequence[float]], sparse: Mapping[str, float]
) -> Ini:
    ini = ini.with_weights(dense)
    return ini.with_sparse_weights(sparse) if sparse else ini


def free_weights(layout: Layout, fixed: Sequence[str]) -> list[bool]:
    """Return which weights may change. `fixed` has feature names, or `Name:2` for one weight."""
    labels = [(name, f"{name}:{n}") for name, size in layout.items() for n in range(size)]
    for label in fixed:
        if not any(label in pair for pair in labels):
            raise InputError(f"there is no weight '{label}' to fix; {suggest(label, layout)}")
    free = [not set(pair) & set(fixed) for pair in labels]
    if not any(free):
        raise InputError("no weight is left to tune; fix fewer, and check the ini's [weight]")
    return free


def _starting_point(system: Ini, fixed: Sequence[str]) -> tuple[Ini, Start]:
    """Return the system with all that takes part in the ranking made visible, and its weights."""
    held = [f.name for f in system.features if not f.tuneable and f.kind != "UnknownWordPenalty"]
    for name in held:
        system = system.with_arguments(name, {"tuneable": "true"})
    layout = system.layout
    only_sparse = {f.name for f in system.features if not system.weights.get(f.name)}
    fixed = [*fixed, *held]
    return system, Start(
        [weight for name in layout for weight in system.weights[name]],
        free_weights(layout, [name for name in fixed if name not in only_sparse]),
        system.all_sparse_weights(),
        tuple(f"{name}_" for name in fixed),
    )


def _checkpoint(
    system: Ini, lines: list[str], references: References, settings: TuneSettings
) -> Checkpoint:
    """Return the checkpoint beside the output. A run may go on with more rounds than it had."""
    schedule = _schedule(settings, system, lines, references)
    inputs = [
        system.fingerprint(),
        lines,
        references,
        settings.fixed,
        asdict(replace(schedule, rounds=0)),
        settings.settings,
        OPTIMIZERS[schedule.optimizer].revision,
        asdict(settings.backend or Backend()),
    ]
    fingerprint = hashlib.sha256(json.dumps(inputs, default=str).encode()).hexdigest()
    return Checkpoint(Path(f"{os.fspath(settings.output)}.checkpoint"), fingerprint)


def _schedule(
    options: TuneOptions, system: Ini, lines: list[str], references: References
) -> Schedule:
    penalty = options.copy_penalty
    if penalty == "auto":
        copying = statistics([[line] for line in lines], references).sum(axis=0)
        penalty = float(bleu(copying)) / 100
    rounds, n_best, restarts = options.rounds, options.n_best, options.restarts
    return Schedule(options.optimizer_for(system), rounds, n_best, restarts, penalty, options.seed)


def tune_on(
    decoder: Decoder,
    system: Ini,
    lines: list[str],
    references: References,
    options: TuneOptions,
    checkpoint: Checkpoint | None = None,
    noise: float = 0,
) -> Tuned:
    """Tune `system` with an open decoder and our own optimisers, and fit no reranker.

    An earlier round must gain at least `noise` BLEU to be preferred to a later one.
    """
    schedule = _schedule(options, system, lines, references)
    options = replace(options, optimizer=schedule.optimizer)
    log.info("Tuning with %s", schedule.optimizer)
    system, start = _starting_point(system, options.fixed)
    layout = system.layout

    def decode(
        dense: list[float], sparse: Mapping[str, float], size: int
    ) -> Iterator[list[Hypothesis]]:
        weighted = _with_weights(system, named_values(dense, layout), sparse)
        return (result.n_best for result in decoder.decode(lines, weighted, size, True))

    rounds = run_rounds(
        decode,
        lines,
        references,
        start,
        schedule,
        settings=options.optimizer_settings(),
        threads=decoder.threads,
        checkpoint=checkpoint,
    )
    best = best_round(rounds, noise)
    curve = [done.bleu for done in rounds]
    return Tuned(named_values(best.weights, layout), best.bleu, curve, best.sparse)


def _warn_of_doubts(system: Ini, tuned: Tuned, settings: TuneSettings) -> None:
    """Say so if a run that ended normally has not done what its user will assume."""
    if tuned.bleu == tuned.curve[0] and not settings.copy_penalty:
        log.warning("no round beat the weights that tuning started from, so those are kept")
    total = sum(abs(weight) for row in tuned.weights.values() for weight in row)
    for feature in system.features:
        if feature.is_language_model and feature.name in tuned.weights:
            weight = tuned.weights[feature.name][0]
            if weight < _NEGLIGIBLE_SHARE * total:
                log.warning(
                    "the language model %s ends with the weight %.2g, so it does not help; check "
                    "its text, or try the optimizer expected-bleu",
                    feature.name,
                    weight,
                )


def _read_tuning_set(settings: TuneSettings) -> Sequence[list[str]]:
    """Return the lines of the source, and then those of each reference."""
    files = settings.source, *settings.references
    texts = read_parallel(*files, mode="words")
    if not any(texts[0]):
        raise InputError("has no text to tune on", settings.source)
    for file, lines in zip(files, texts, strict=True):
        if looks_raw(lines):
            raise InputError(
                "is raw text, but tuning needs it tokenised and cased as the training text was; "
                "use `moses-ext prepare` first, or in a config drop `tokenized: true`",
                file,
            )
    return texts


def run_tuning(settings: TuneSettings) -> Tuned:
    """Write `ini` with the weights that gave the best BLEU on a tokenised tuning set.

    `flags` are Moses's, and hold during tuning only. A stopped run resumes from a checkpoint
    beside `output`. The copy penalty "auto" makes copying the input worth exactly nothing. With
    `n_best_features`, a reranker is fitted last and stored beside `output`.
    """
    output, backend, threads = Path(settings.output), settings.backend, settings.threads
    uses = settings.feature_uses()
    if uses and str(output) == "-":
        raise InputError("a reranker is stored beside its ini; name a file for the output")
    for use in uses:
        for file in use.settings().files("input"):
            if not Path(file).exists():
                raise InputError(f"no such file for the n-best feature {use.name}", file)
    original = read_system(settings.ini, reranked=False)
    system = apply_flags(original.ini, parse_flags(settings.flags)).without_printing()
    lines, *sides = _read_tuning_set(settings)
    references = list(zip(*sides, strict=True))
    checkpoint = _checkpoint(system, lines, references, settings)
    reranker = None
    with (
        open_system_decoder(
            replace(original, ini=system, taught=None), lines, backend=backend, threads=threads
        ) as decoder,
        blame_input(settings.source),
    ):
        if settings.mert_moses is None:
            tuned = tune_on(decoder, system, lines, references, settings, checkpoint)
        else:
            schedule, script = _schedule(settings, system, lines, references), settings.mert_moses
            found = tune_with_script(script, system, lines, sides, schedule, backend, threads)
            tuned = Tuned(*found)
        _warn_of_doubts(system, tuned, settings)
        if uses:
            reranker, score = fit_reranker(
                uses, decoder, tuned.applied_to(system), references, settings.n_best
            )
            tuned = replace(tuned, reranked_bleu=score)
    replace(original, ini=tuned.applied_to(original.ini), reranker=reranker).write(settings.output)
    checkpoint.path.unlink(missing_ok=True)
    return tuned


tune = public_function("tune", TuneSettings, run_tuning)
