"""Scoring a pool in several processes, with the result of one.

Each process reads the whole pool, since the general sample is drawn from all of it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from struct import Struct
from typing import Any

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.streams import open_bytes
from moses_base.threads import thread_count
from moses_base.writer import open_output
from moses_ext.selection import SHARDED_METHODS
from moses_ext.selection.corpus import Floats
from moses_ext.selection.inputs import Inputs, make_task, read_inputs
from moses_ext.selection.request import Request
from moses_ext.selection.task import SHARD_GRAIN

_MARKER = b"moses-ext scores"
_VERSION = 1
_HEADER = Struct("<16sQ32sQQ")  # Marker, version, fingerprint, shard, shards. Then the scores.
_SCORE = np.dtype("<f8")


def score_shard(
    in_domain: PathArg, pool: PathArg, output: PathArg, *, shard: tuple[int, int], **options: Any
) -> None:
    """Write the scores of part `i` of `n`, counted from 0, for `select`'s `shard_scores`.

    `options` are those that `select` will get, without its outputs.
    """
    request = Request(in_domain, pool, **options)
    request.check([output])
    if request.method_name not in SHARDED_METHODS:
        raise InputError(
            f"{request.method_name} cannot be split into shards; {', '.join(SHARDED_METHODS)} can"
        )
    if not 0 <= shard[0] < shard[1]:
        raise InputError(f"there is no shard {shard[0]} of {shard[1]}; they count from 0")
    threads = thread_count(request.threads)
    inputs = read_inputs(request, threads)
    task = replace(make_task(request, inputs, threads), scored=_lines(inputs, *shard))
    scores = task.rank(request.method_name).scores if task.scored else np.zeros(0)
    with open_output(output) as file:
        file.write(_HEADER.pack(_MARKER, _VERSION, _fingerprint(request, inputs), *shard))
        file.write(scores.astype(_SCORE).tobytes())


def join_shards(paths: Sequence[PathArg], request: Request, inputs: Inputs) -> Floats:
    """The scores of the whole pool, from all its shards in order."""
    fingerprint, parts = _fingerprint(request, inputs), []
    for number, path in enumerate(paths):
        with open_bytes(path) as file:
            header, data = file.read(_HEADER.size), file.read()
        if len(header) < _HEADER.size or _HEADER.unpack(header)[:2] != (_MARKER, _VERSION):
            raise InputError("is not a shard of scores from this version; score it again", path)
        made_from, *shard = _HEADER.unpack(header)[2:]
        if made_from != fingerprint:
            raise InputError("was scored with other texts or options; score it again", path)
        if shard != [number, len(paths)]:
            raise InputError(f"is shard {shard[0]} of {shard[1]}; give all shards, in order", path)
        if len(data) != len(_lines(inputs, *shard)) * _SCORE.itemsize:
            raise InputError("is cut off or damaged; score it again", path)
        parts.append(np.frombuffer(data, _SCORE))
    return np.concatenate(parts)


def _lines(inputs: Inputs, shard: int, shards: int) -> range:
    lines = len(inputs.target.pool)
    grains = -(-lines // SHARD_GRAIN)
    return range(*(min(grains * n // shards * SHARD_GRAIN, lines) for n in (shard, shard + 1)))


def _fingerprint(request: Request, inputs: Inputs) -> bytes:
    digest = hashlib.sha256(repr((request.method_name, request.units, request.seed)).encode())
    sides = [side for side in (inputs.target, inputs.source) if side is not None]
    for data in (inputs.hashes.data, inputs.usable.data, *(s.in_domain.tokens.data for s in sides)):
        digest.update(data)
    return digest.digest()
