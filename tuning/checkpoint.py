"""A checkpoint stores where a tuning run stands, so that a stopped run can go on from there."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from moses_base.progress import log
from moses_base.writer import open_output
from tuning.pool import Pool
from tuning.sparse import SparseRows

CHECKPOINT_VERSION = 2
_DENSE_VERSION = 1  # It has no sparse features.

_DAMAGE = (ValueError, KeyError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Round:
    """A round is one decoding of the tuning set. Round 0 has the weights of the start."""

    weights: list[float]
    bleu: float
    objective: float  # BLEU less any copy penalty.
    hypotheses: int  # In the merged lists afterwards.
    sparse: dict[str, float] = field(default_factory=dict)


@dataclass
class State:
    """The state holds the rounds so far, and the weights to decode with next."""

    weights: list[float]
    rounds: list[Round] = field(default_factory=list)
    pool: Pool | None = None
    sparse: dict[str, float] = field(default_factory=dict)


def save(state: State, path: Path, fingerprint: str) -> None:
    """Write an .npz file without pickles. `fingerprint` stands for the run's inputs."""
    pool = state.pool
    assert pool is not None
    header = {
        "version": CHECKPOINT_VERSION,
        "fingerprint": fingerprint,
        "weights": state.weights,
        "sparse": state.sparse,
        "sparse_names": pool.sparse.names,
        "rounds": [asdict(done) for done in state.rounds],
    }
    with open_output(path) as file:
        np.savez(
            file,
            header=json.dumps(header),
            sentence=pool.sentence,
            features=pool.features,
            stats=pool.stats,
            starts=pool.sparse.starts,
            columns=pool.sparse.columns,
            values=pool.sparse.values,
        )


def _read(path: Path, fingerprint: str) -> State | None:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
        header = json.loads(str(saved["header"]))
        if header["fingerprint"] != fingerprint:
            return None
        if header["version"] == CHECKPOINT_VERSION:
            names = tuple(header["sparse_names"])
            sparse = SparseRows(names, saved["starts"], saved["columns"], saved["values"])
        elif header["version"] == _DENSE_VERSION:
            sparse = SparseRows.from_values([()] * len(saved["sentence"]))
        else:
            return None
        pool = Pool(saved["sentence"], saved["features"], saved["stats"], sparse)
        rounds = [Round(**done) for done in header["rounds"]]
        return State(header["weights"], rounds, pool, header.get("sparse", {}))


def load(path: Path, fingerprint: str) -> State | None:
    """Return the saved state, if there is one and it belongs to the same inputs."""
    if not path.exists():
        return None
    try:
        state = _read(path, fingerprint)
    except _DAMAGE:
        state = None
    if state is None:
        log.info("%s is damaged or from other inputs; tuning starts afresh", path)
    return state
