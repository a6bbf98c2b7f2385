"""Where a tuning run stands, and the file that lets it go on from there."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from moses_base.progress import log
from moses_base.writer import open_output
from tuning.pool import Pool

CHECKPOINT_VERSION = 1


@dataclass(frozen=True)
class Round:
    """One decoding of the tuning set. Round 0 has the weights that tuning started from."""

    weights: list[float]
    bleu: float
    objective: float  # BLEU less any copy penalty.
    hypotheses: int  # In the merged lists afterwards.


@dataclass
class State:
    """The rounds so far, and the weights to decode with next."""

    weights: list[float]
    rounds: list[Round] = field(default_factory=list)
    pool: Pool | None = None


def save(state: State, path: Path, fingerprint: str) -> None:
    """Write an .npz file without pickles. `fingerprint` stands for the run's inputs."""
    assert state.pool is not None
    header = {
        "version": CHECKPOINT_VERSION,
        "fingerprint": fingerprint,
        "weights": state.weights,
        "rounds": [asdict(done) for done in state.rounds],
    }
    with open_output(path) as file:
        np.savez(file, header=json.dumps(header), **vars(state.pool))


def load(path: Path, fingerprint: str) -> State | None:
    """The saved state, if there is one and it belongs to the same inputs."""
    if not path.exists():
        return None
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            header = json.loads(str(saved["header"]))
            if (header["version"], header["fingerprint"]) == (CHECKPOINT_VERSION, fingerprint):
                pool = Pool(saved["sentence"], saved["features"], saved["stats"])
                return State(header["weights"], [Round(**r) for r in header["rounds"]], pool)
    except (ValueError, KeyError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error):
        pass
    log.info("%s is damaged or from other inputs; tuning starts afresh", path)
    return None
