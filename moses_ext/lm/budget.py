"""These functions share a memory limit between the stages of estimation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import InputError
from moses_ext.lm.counting import row_bytes

_MIB = 1 << 20
DEFAULT_MEMORY = 1024 * _MIB  # Guides the spilling, but unlike a given limit it may be exceeded.
_INTERPRETER_BYTES = 48 * _MIB
_THREAD_BYTES = 12 * _MIB
_TOKEN_SHARE = 1 / 12
_MAX_PASSES = 64  # Over the tokens. Keeps the time linear when the default is exceeded.


class Plan(NamedTuple):
    """A plan says how to work within the limit."""

    threads: int
    batch_room: int  # Bytes of rows sorted at a time.
    chunk_room: int  # Bytes of sorted rows kept in memory.


def token_room(memory: int | None) -> int:
    """Return how many bytes of word ids are kept in memory."""
    return int((DEFAULT_MEMORY if memory is None else memory) * _TOKEN_SHARE)


def reading_threads(memory: int | None, threads: int) -> int:
    """Return how many of the threads fit, before the size of the text is known."""
    return threads if memory is None else max(1, min(threads, memory // (8 * _THREAD_BYTES)))


def plan(memory: int | None, frequencies: NDArray[np.int64], order: int, threads: int) -> Plan:
    """Refuse a limit below what cannot be spilled: tables by word, backoffs and chunks in work."""
    tokens = int(frequencies.sum())
    # At most a float for each token and middle order. Bigrams repeat, so they count half.
    backoffs = tokens * max(4 * (order - 2) - 2, 0)
    largest_chunk = int(frequencies.max()) * row_bytes(order)

    def resident(threads: int) -> int:
        per_word = 80 + 8 * order + 4 * order * threads
        in_work = largest_chunk * (1 + min(threads, 4)) + _THREAD_BYTES * threads
        return _INTERPRETER_BYTES + len(frequencies) * per_word + backoffs + in_work

    room = (DEFAULT_MEMORY if memory is None else memory) - token_room(memory)
    if memory is not None:
        if resident(1) > room:
            raise InputError(
                "this text needs a memory limit of at least "
                f"{int(resident(1) / (1 - _TOKEN_SHARE) / _MIB) + 1}M; "
                "raise --memory, or hand over to KenLM with --lmplz"
            )
        threads = max(n for n in range(1, threads + 1) if resident(n) <= room)
    spare = max(room - resident(threads), 0)
    # Sorting is over before the backoffs are made, so it can use their room.
    batch = max(spare // 4 + backoffs, tokens * row_bytes(order) // _MAX_PASSES)
    return Plan(threads, batch, spare * 5 // 8)
