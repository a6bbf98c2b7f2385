"""Many decoding jobs from one file, with each model loaded once. See docs/moses.md."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import MosesExtError, PathArg, blame
from moses_base.progress import log
from moses_base.reader import count_lines, read_lines, require_equal_lengths
from moses_base.scratch import scratch_folder
from moses_base.streams import TextFile
from moses_base.writer import write_text
from moses_ext.decoder.backends.backend import Backend, Decoder, open_decoder
from moses_ext.decoder.decoding import n_best_option, write_translations
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.systems.jobs import FileJob, read_jobs

STAMP_VERSION = 1


@dataclass(frozen=True)
class JobOutcome:
    """What became of one input file of one job."""

    input: str
    output: str
    status: str  # "done", "skipped" if it was done before, or "failed".
    lines: int | None = None
    bleu: float | None = None
    chrf: float | None = None
    seconds: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class _Pending:
    task: FileJob
    ini: Ini
    lines: list[str]
    stamp: str


def _stamp_path(task: FileJob) -> Path:
    return task.output.with_name(f".{task.output.name}.done")


def _source_lines(task: FileJob, threads: int | None) -> list[str]:
    raw, source = task.job.raw, TextFile(task.input, task.job.encoding)
    if raw is None:
        return list(read_lines(source, "words"))
    from moses_ext.text.prepare import prepare

    with scratch_folder() as folder:
        tokens = folder / "tokens"
        prepare(
            source,
            tokens,
            lang=raw.source,
            lowercase=raw.lowercase,
            truecase=raw.truecase,
            threads=threads,
        )
        return list(read_lines(tokens))


def _set_up(task: FileJob, backend: Backend, threads: int | None) -> _Pending:
    ini = apply_flags(read_ini(task.job.system), parse_flags(task.job.flags))
    ini = ini.with_weights(task.job.weights)
    if task.job.n_best:
        distinct = ["distinct"] * task.job.distinct
        ini = ini.with_options(
            {"n-best-list": [f"{task.output}.nbest", str(task.job.n_best), *distinct]}
        )
    lines = _source_lines(task, threads)
    require_equal_lengths((task.input, len(lines)), *((r, count_lines(r)) for r in task.references))
    described = (ini.fingerprint(), lines, task.job.raw, backend.name)
    digest = hashlib.sha256(repr(described).encode()).hexdigest()
    return _Pending(task, ini, lines, json.dumps({"version": STAMP_VERSION, "job": digest}))


def _is_done(pending: _Pending) -> bool:
    lists = n_best_option(pending.ini)
    stamp = _stamp_path(pending.task)
    files = [stamp, pending.task.output, *([Path(lists.path)] if lists else [])]
    return all(file.exists() for file in files) and stamp.read_bytes() == pending.stamp.encode()


def _translate(pending: _Pending, decoder: Decoder) -> None:
    task, raw = pending.task, pending.task.job.raw
    _stamp_path(task).unlink(missing_ok=True)
    with scratch_folder() as folder:
        tokens = task.output if raw is None else folder / "tokens"
        write_translations(decoder, pending.ini, [pending.lines], task.input, tokens)
        if raw is not None:
            from moses_ext.text.prepare import undo

            cased = raw.truecase is not None
            undo(tokens, task.output, lang=raw.target, detruecase=cased, threads=decoder.threads)
    write_text(_stamp_path(task), pending.stamp)


def _finish(pending: _Pending, status: str, seconds: float | None = None) -> JobOutcome:
    task, raw = pending.task, pending.task.job.raw
    bleu = chrf = None
    if task.references:
        from moses_ext.systems.score import score

        (scored,) = score(
            [TextFile(reference, task.job.encoding) for reference in task.references],
            [task.output],
            tokenize="none" if raw is None else "13a",
            lowercase=raw is not None and raw.lowercase,
        ).systems
        bleu, chrf = scored.bleu, scored.chrf
    names = os.path.relpath(task.input), os.path.relpath(task.output)
    return JobOutcome(*names, status, len(pending.lines), bleu, chrf, seconds)


def _failure(task: FileJob, error: Exception) -> JobOutcome:
    names = os.path.relpath(task.input), os.path.relpath(task.output)
    log.error("%s failed: %s", names[1], error)
    return JobOutcome(*names, "failed", error=str(error))


def _run(
    waiting: Sequence[_Pending], backend: Backend, threads: int | None
) -> dict[Path, JobOutcome]:
    outcomes = {}
    lines = [line for pending in waiting for line in pending.lines]
    with open_decoder(waiting[0].ini, lines, backend=backend, threads=threads) as decoder:
        for number, pending in enumerate(waiting):
            log.info("Translating %s", os.path.relpath(pending.task.input))
            started = time.monotonic()
            try:
                _translate(pending, decoder)
                outcome = _finish(pending, "done", time.monotonic() - started)
            except (MosesExtError, OSError) as error:
                outcome = _failure(pending.task, error)
            outcomes[pending.task.output] = outcome
            decoder.keep_only([later.ini for later in waiting[number + 1 :]])
    return outcomes


def decode_batch(
    jobs: PathArg, *, backend: Backend | None = None, threads: int | None = None
) -> list[JobOutcome]:
    """Run a file of jobs. Those done before are skipped; a failed one does not stop the rest."""
    tasks, named_backend = read_jobs(jobs)
    backend = backend or named_backend
    outcomes: dict[Path, JobOutcome] = {}
    waiting = []
    for task in tasks:
        try:
            with blame(jobs, task.line):
                pending = _set_up(task, backend, threads)
            if _is_done(pending):
                outcomes[task.output] = _finish(pending, "skipped")
            else:
                waiting.append(pending)
        except (MosesExtError, OSError) as error:
            outcomes[task.output] = _failure(task, error)
    if waiting:
        outcomes |= _run(waiting, backend, threads)
    return [outcomes[task.output] for task in tasks]
