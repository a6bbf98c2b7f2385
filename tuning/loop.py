"""The outer loop of tuning decodes, merges the lists and optimises, round after round."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from moses_base.errors import MosesExtError
from moses_base.progress import log
from moses_base.settings import NoSettings, Settings
from tuning.bleu import bleu
from tuning.checkpoint import Checkpoint, Round, State
from tuning.nbest import Hypothesis
from tuning.optimizer import Optimizer
from tuning.optimizers import OPTIMIZERS
from tuning.pool import Pool, TuningTask, Vector
from tuning.sparse import SparseRows

# It gives each sentence's distinct n-best list, for dense weights, sparse weights and a list size.
Decode = Callable[[list[float], Mapping[str, float], int], Iterable[list[Hypothesis]]]


@dataclass(frozen=True)
class Schedule:
    """A schedule says how to tune."""

    optimizer: str = "mert"
    rounds: int = 25
    n_best: int = 100
    restarts: int = 20
    copy_penalty: float = 0.0
    seed: int = 1


@dataclass(frozen=True)
class Start:
    """These are the weights that tuning starts from, and which of them may change."""

    weights: Sequence[float]
    free: Sequence[bool]
    sparse: Mapping[str, float] = field(default_factory=dict)
    fixed_prefixes: tuple[str, ...] = ()  # Sparse weights whose names start so are fixed.


def _with_sparse_folded(task: TuningTask) -> TuningTask:
    """Return the task with its sparse features summed into one more dense, fixed feature."""
    pool, size = task.pool, task.pool.dense_size
    summed = pool.sparse.scores(task.weights[size:]).astype(np.float32)
    features = np.column_stack([pool.features, summed])
    return replace(
        task,
        pool=replace(pool, features=features, sparse=SparseRows.from_values([()] * len(pool))),
        weights=np.append(task.weights[:size], 1.0),
        free=np.append(task.free[:size], False),
    )


def next_weights(task: TuningTask, optimizer: Optimizer) -> Vector | None:
    """Return the optimiser's weights for the next round, or None if it has converged."""
    size = task.pool.dense_size
    folds = bool(task.pool.sparse.names) and not optimizer.accepts_sparse
    given = _with_sparse_folded(task) if folds else task
    found = np.asarray(optimizer.optimise(given), dtype=np.float64)
    if found.shape != given.weights.shape or not np.isfinite(found).all():
        raise MosesExtError(
            f"the optimizer must return {len(given.weights)} finite weights; repair it, or choose "
            "another"
        )
    found = given.normalised(np.where(given.free, found, given.weights))
    if optimizer.has_converged(given, found):
        return None
    return np.concatenate([found[:size], task.weights[size:]]) if folds else found


def _record_round(state: State, fresh: Pool, copy_penalty: float) -> Pool:
    """Merge the fresh lists into the state's pool, note their score, and return the pool."""
    pool = state.pool = state.pool.merged(fresh) if state.pool else fresh
    scores = bleu(fresh.first_stats()).tolist()
    score, copy_score = scores[0], scores[-1]
    copied = f", {copy_score:.2f} against the input" if copy_penalty else ""
    number = len(state.rounds)
    log.info("Round %d: BLEU %.2f%s; %s hypotheses", number, score, copied, f"{len(pool):,}")
    objective = score - copy_penalty * copy_score
    state.rounds.append(Round(state.weights, score, objective, len(pool), state.sparse))
    return pool


def run_rounds(
    decode: Decode,
    inputs: Sequence[str],
    references: Sequence[Sequence[str]],
    start: Start,
    schedule: Schedule,
    *,
    settings: Settings = NoSettings(),
    threads: int = 1,
    checkpoint: Checkpoint | None = None,
) -> list[Round]:
    """Tune, and return every round. `settings` are the optimiser's own."""
    optimizer = OPTIMIZERS[schedule.optimizer]
    penalty = schedule.copy_penalty
    saved = checkpoint.load() if checkpoint else None
    state = saved or State(list(start.weights), sparse=dict(start.sparse))
    if state.rounds:
        log.info("Resuming after round %d", len(state.rounds) - 1)
    for number in range(len(state.rounds), schedule.rounds + 1):
        is_last = number == schedule.rounds  # Its lists would go unused.
        lists = decode(state.weights, state.sparse, 1 if is_last else schedule.n_best)
        copied = inputs if penalty else None
        fresh = Pool.from_lists(lists, references, copied, threads, start.sparse)
        size_before = len(state.pool or ())
        pool = _record_round(state, fresh, penalty)
        if is_last or len(pool) == size_before:
            break
        names = pool.sparse.names
        weights = np.concatenate([state.weights, pool.sparse.vector(state.sparse)])
        free = [*start.free, *(not name.startswith(start.fixed_prefixes) for name in names)]
        if number == 0 and any(free[pool.dense_size :]) and not optimizer.accepts_sparse:
            log.warning("%s cannot change sparse weights; expected-bleu can", schedule.optimizer)
        random = np.random.default_rng([schedule.seed, number])
        task = TuningTask(
            pool, weights, np.array(free), random, penalty, schedule.restarts, threads, settings
        )
        task = replace(task, first_weights=np.array(start.weights))
        found = next_weights(task, optimizer)
        if found is None:
            break
        state.weights = found[: pool.dense_size].tolist()
        sparse = zip(names, found[pool.dense_size :].tolist(), strict=True)
        state.sparse = {name: weight for name, weight in sparse if weight or name in start.sparse}
        if checkpoint:
            checkpoint.save(state)
    return state.rounds


def best_round(rounds: Sequence[Round], noise: float = 0) -> Round:
    """Return the round with the highest objective, or the last that is less than `noise` below it.

    A useless one is an error, not a result.
    """
    usable = [done for done in rounds if any(done.weights) and np.isfinite(done.weights).all()]
    if not usable:
        raise MosesExtError("tuning ended with all weights zero; start from weights that are not")
    if not any(done.bleu for done in rounds):
        raise MosesExtError(
            "BLEU was 0 in every round; check that the references are in the target language, "
            "in step with the source, and tokenised and cased as the system's output is"
        )
    best = max(usable, key=lambda done: done.objective)
    return next(
        (done for done in reversed(usable) if best.objective - done.objective < noise), best
    )
