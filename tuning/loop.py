"""The outer loop of tuning: decode, merge the lists, optimise, and again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from moses_base.errors import InputError, MosesExtError, suggest
from moses_base.progress import log
from tuning import checkpoint
from tuning.bleu import bleu
from tuning.checkpoint import Round, State
from tuning.nbest import Hypothesis
from tuning.pool import Pool, Task, Vector

OPTIMIZERS = ("mert", "pro", "mira")

# Converged once MERT foresees less than a hundredth of a BLEU point, or weights hardly move.
_SMALLEST_GAIN = 1e-4
_SMALLEST_MOVE = 1e-3

# Gives the distinct n-best list of each sentence, for these weights and this list size.
Decode = Callable[[list[float], int], Iterable[list[Hypothesis]]]


@dataclass(frozen=True)
class Schedule:
    """How to tune. The defaults are those of mert-moses.pl."""

    optimizer: str = "mert"
    rounds: int = 25
    n_best: int = 100
    restarts: int = 20
    copy_penalty: float = 0.0
    seed: int = 1


def _optimiser(name: str) -> Callable[[Task], Vector]:
    if name == "pro":
        from tuning.optimizers.pro import pro  # SciPy takes long to import.

        return pro
    if name not in OPTIMIZERS:
        raise InputError(f"unknown optimizer '{name}'; {suggest(name, OPTIMIZERS)}")
    from tuning.optimizers.mert import mert
    from tuning.optimizers.mira import mira

    return mert if name == "mert" else mira


def _converged(task: Task, weights: Vector, optimizer: str) -> bool:
    if optimizer == "mert":
        lists = task.lists()
        gain = lists.evaluate(weights.tolist()) - lists.evaluate(task.weights.tolist())
        return gain < _SMALLEST_GAIN
    return bool(np.abs(weights - task.normalised(task.weights)).sum() < _SMALLEST_MOVE)


def run_rounds(
    decode: Decode,
    inputs: Sequence[str],
    references: Sequence[Sequence[str]],
    weights: Sequence[float],
    free: Sequence[bool],
    schedule: Schedule,
    *,
    threads: int = 1,
    resume: tuple[Path, str] | None = None,
) -> list[Round]:
    """Tune, and return every round. `resume` is a checkpoint's path and the inputs' fingerprint."""
    optimise = _optimiser(schedule.optimizer)
    penalty = schedule.copy_penalty
    state = (checkpoint.load(*resume) if resume else None) or State(list(weights))
    if state.rounds:
        log.info("Resuming after round %d", len(state.rounds) - 1)
    for number in range(len(state.rounds), schedule.rounds + 1):
        last = number == schedule.rounds  # Its lists would go unused.
        lists = list(decode(state.weights, 1 if last else schedule.n_best))
        fresh = Pool.from_lists(lists, references, inputs if penalty else None, threads)
        known = len(state.pool or ())
        pool = state.pool = state.pool.merged(fresh) if state.pool else fresh
        scores = bleu(fresh.first_stats()).tolist()
        objective = scores[0] - penalty * scores[-1]
        state.rounds.append(Round(state.weights, scores[0], objective, len(pool)))
        copied = f", {scores[-1]:.2f} against the input" if penalty else ""
        log.info(
            "Round %d: BLEU %.2f%s; %s hypotheses", number, scores[0], copied, f"{len(pool):,}"
        )
        if last or len(pool) == known:
            break
        random = np.random.default_rng([schedule.seed, number])
        current = np.array(state.weights)
        task = Task(pool, current, np.array(free), random, penalty, schedule.restarts, threads)
        found = task.normalised(optimise(task))
        if _converged(task, found, schedule.optimizer):
            break
        state.weights = found.tolist()
        if resume:
            checkpoint.save(state, *resume)
    return state.rounds


def best_round(rounds: Sequence[Round]) -> Round:
    """The round with the highest objective. A useless one is an error, not a result."""
    usable = [done for done in rounds if any(done.weights) and np.isfinite(done.weights).all()]
    if not usable:
        raise MosesExtError("tuning ended with all weights zero; start from weights that are not")
    if not any(done.bleu for done in rounds):
        raise MosesExtError(
            "BLEU was 0 in every round; check that the references are in the target language, "
            "in step with the source, and tokenised and cased as the system's output is"
        )
    return max(usable, key=lambda done: done.objective)
