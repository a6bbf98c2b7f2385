"""Tuning a moses.ini on either backend."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from moses_base.errors import InputError, PathArg, suggest
from moses_base.reader import read_parallel
from moses_base.writer import check_writable
from moses_ext.decoder.backends.backend import Backend, open_decoder
from moses_ext.decoder.decoding import PRINTING_OPTIONS, blame_input
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.decoder.ini.settings import refuse_old_format
from moses_ext.systems.mert_moses import tune_with_script
from tuning.bleu import bleu, statistics
from tuning.loop import Schedule, best_round, run_rounds
from tuning.nbest import Layout, named_values


@dataclass(frozen=True)
class Tuned:
    """The best weights, their BLEU on the tuning set, and the BLEU of each round from 0 on."""

    weights: dict[str, list[float]]
    bleu: float
    curve: list[float]


def free_weights(layout: Layout, fixed: Sequence[str]) -> list[bool]:
    """Which weights tuning may change. `fixed` has feature names, or `Name:2` for one weight."""
    labels = [(name, f"{name}:{n}") for name, size in layout.items() for n in range(size)]
    for label in fixed:
        if not any(label in pair for pair in labels):
            raise InputError(f"there is no weight '{label}' to fix; {suggest(label, layout)}")
    free = [not set(pair) & set(fixed) for pair in labels]
    if not any(free):
        raise InputError("no weight is left to tune; fix fewer, and check the ini's [weight]")
    return free


def _tune_here(
    system: Ini,
    lines: list[str],
    references: list[tuple[str, ...]],
    fixed: Sequence[str],
    schedule: Schedule,
    backend: Backend | None,
    threads: int | None,
    checkpoint: Path,
) -> Tuned:
    # The optimiser must see untuneable features too, for they take part in the ranking.
    held = [f.name for f in system.features if not f.tuneable and f.kind != "UnknownWordPenalty"]
    for name in held:
        system = system.with_arguments(name, {"tuneable": "true"})
    layout = system.layout
    free = free_weights(layout, [*fixed, *(name for name in held if name in layout)])
    inputs = (system.fingerprint(), lines, references, free, replace(schedule, rounds=0), backend)
    fingerprint = hashlib.sha256(repr(inputs).encode()).hexdigest()
    with open_decoder(system, lines, backend=backend, threads=threads) as decoder:
        rounds = run_rounds(
            lambda weights, size: decoder.n_best(size, True, named_values(weights, layout)),
            lines,
            references,
            [weight for name in layout for weight in system.weights[name]],
            free,
            schedule,
            threads=decoder.threads,
            resume=(checkpoint, fingerprint),
        )
    best = best_round(rounds)
    return Tuned(named_values(best.weights, layout), best.bleu, [done.bleu for done in rounds])


def tune(
    ini: PathArg,
    source: PathArg,
    references: Sequence[PathArg],
    output: PathArg,
    *,
    optimizer: str = "mert",
    rounds: int = 25,
    n_best: int = 100,
    restarts: int = 20,
    fixed: Sequence[str] = (),
    copy_penalty: float | Literal["auto"] = 0.0,
    flags: Sequence[str] = (),
    mert_moses: PathArg | None = None,
    backend: Backend | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> Tuned:
    """Write `ini` with the weights that gave the best BLEU on a tokenised tuning set.

    `flags` are Moses's, and hold during tuning only. A stopped run resumes from a checkpoint
    beside `output`. The copy penalty "auto" makes copying the input worth exactly nothing.
    """
    original = read_ini(ini)
    refuse_old_format(original)
    system = apply_flags(original, parse_flags(flags)).with_options(dict.fromkeys(PRINTING_OPTIONS))
    check_writable(output)
    lines, *sides = read_parallel(source, *references, mode="words")
    if not any(lines):
        raise InputError("has no text to tune on", source)
    targets = list(zip(*sides, strict=True))
    if copy_penalty == "auto":
        copy_penalty = (
            float(bleu(statistics([[line] for line in lines], targets).sum(axis=0))) / 100
        )
    schedule = Schedule(optimizer, rounds, n_best, restarts, copy_penalty, seed)
    checkpoint = Path(output).with_name(f"{Path(output).name}.checkpoint")
    with blame_input(source):
        if mert_moses is None:
            tuned = _tune_here(
                system, lines, targets, fixed, schedule, backend, threads, checkpoint
            )
        elif fixed or copy_penalty or optimizer == "pro":
            raise InputError(
                "fixed weights, a copy penalty and PRO need our tuner, not mert-moses.pl"
            )
        else:
            found = tune_with_script(mert_moses, system, lines, sides, schedule, backend, threads)
            tuned = Tuned(*found)
    original.with_weights(tuned.weights).write(output)
    checkpoint.unlink(missing_ok=True)
    return tuned
