"""Running the lab's own programs: argument lists, never a shell, and their message on failure."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from moses_base.errors import InputError, MosesExtError, PathArg

_MESSAGE_LINES = 15
_MESSAGE_BYTES = 1 << 16


def find_program(program: PathArg) -> Path:
    """The absolute path of an executable, given by path or by its name on PATH."""
    found = shutil.which(program)
    if found is None:
        raise InputError("is not an executable program; check the path", program)
    return Path(found).absolute()


def run_program(
    command: Sequence[PathArg],
    *,
    stdin: PathArg | None = None,
    stdout: IO[bytes] | None = None,
    cwd: PathArg | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run to the end, and return the last of its messages.

    `stdin` is a plain file and `stdout` an open one; `env` adds variables.
    """
    program = find_program(command[0])
    with ExitStack() as stack:
        messages = stack.enter_context(tempfile.TemporaryFile())
        process = subprocess.Popen(
            [program, *command[1:]],
            stdin=stack.enter_context(Path(stdin or os.devnull).open("rb")),
            stdout=stdout or messages,
            stderr=messages,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            process_group=0,
        )
        try:
            status = process.wait()
        finally:
            # Scripts start children of their own, which must not outlive an interrupt.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        messages.seek(max(0, messages.seek(0, os.SEEK_END) - _MESSAGE_BYTES))
        said = messages.read().decode(errors="replace").strip()
    if status != 0:
        how = f"exit code {status}" if status > 0 else signal.strsignal(-status)
        quoted = "".join(f"\n  | {line[:400]}" for line in said.splitlines()[-_MESSAGE_LINES:])
        raise MosesExtError(f"{program} failed ({how}){'. It said:' if said else ''}{quoted}")
    return said
