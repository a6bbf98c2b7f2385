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
_MESSAGE_BYTES = 4000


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
) -> None:
    """Run to the end. `stdin` is a plain file, `stdout` an open one; `env` adds variables."""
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
        if status != 0:
            messages.seek(max(0, messages.seek(0, os.SEEK_END) - _MESSAGE_BYTES))
            said = messages.read().decode(errors="replace").strip().splitlines()[-_MESSAGE_LINES:]
            how = f"exit code {status}" if status > 0 else signal.strsignal(-status)
            quoted = "".join(f"\n  | {line}" for line in said)
            raise MosesExtError(f"{program} failed ({how}){'. It said:' if said else ''}{quoted}")
