"""These functions run the lab's own programs without a shell, and quote them when they fail."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from moses_base.errors import InputError, MosesExtError, PathArg

_MESSAGE_LINES = 15
_MESSAGE_BYTES = 1 << 16


def find_program(program: PathArg) -> Path:
    """Return the absolute path of an executable, given by path or by its name on PATH."""
    found = shutil.which(program)
    if found is None:
        raise InputError("is not an executable program; check the path", program)
    return Path(found).absolute()


@contextmanager
def process_group(grace: int = 0, holding: Sequence[int] = ()) -> Iterator[int]:
    """Give a group for child processes, which ends with this block or when this process dies.

    Its members get SIGINT and `grace` seconds before SIGKILL. The file descriptors of `holding`,
    such as a lock, stay open until then.
    """
    # The group's leader waits for the end of a pipe that only this process can write to.
    script = 'trap "" INT TERM HUP; read _; kill -INT 0; sleep "$1"; kill -KILL 0'
    leader = subprocess.Popen(
        ["/bin/sh", "-c", script, "moses-ext-guard", str(grace)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=holding,
        process_group=0,
    )
    try:
        yield leader.pid
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)
        leader.communicate()


def run_program(
    command: Sequence[PathArg],
    *,
    stdin: PathArg | None = None,
    stdout: IO[bytes] | None = None,
    cwd: PathArg | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run a program to its end, and return the last of its messages.

    `stdin` is a plain file and `stdout` an open one; `env` adds variables.
    """
    program = find_program(command[0])
    with ExitStack() as stack:
        messages = stack.enter_context(tempfile.TemporaryFile())
        source = stack.enter_context(Path(stdin or os.devnull).open("rb"))
        with process_group() as group:
            process = subprocess.Popen(
                [program, *command[1:]],
                stdin=source,
                stdout=stdout or messages,
                stderr=messages,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                process_group=group,
            )
            stack.callback(process.wait)
            status = process.wait()
        messages.seek(max(0, messages.seek(0, os.SEEK_END) - _MESSAGE_BYTES))
        said = messages.read().decode(errors="replace").strip()
    if status != 0:
        how = f"exit code {status}" if status > 0 else signal.strsignal(-status)
        quoted = "".join(f"\n  | {line[:400]}" for line in said.splitlines()[-_MESSAGE_LINES:])
        raise MosesExtError(f"{program} failed ({how}){'. It said:' if said else ''}{quoted}")
    return said
