"""Turning logs and errors into lines on standard error, and into an exit code."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

from moses_base.errors import MosesExtError
from moses_base.progress import log


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + record.getMessage()


class _Once(logging.Filter):
    """Drops repeated warnings, which arise when a file is read in several passes."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        new = record.getMessage() not in self._seen
        self._seen.add(record.getMessage())
        return new


def _terminate(number: int, _frame: FrameType | None) -> None:
    raise SystemExit(128 + number)  # Unwinds, so temporary files and child processes go too.


def guarded(work: Callable[[], int | None], *, own_process: bool = True) -> int:
    """Run `work` as a program does, and return the exit code."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    handler.addFilter(_Once())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        return work() or 0
    except MosesExtError as error:
        log.error("%s", error)
        return error.exit_code
    except BrokenPipeError:
        # The reader has left, as `head` does. Keep Python's last flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        log.error("%s", error)
        return 1
    except MemoryError:
        log.error("out of memory; use a smaller input or a larger machine")
        return 1
    except KeyboardInterrupt:
        log.error("interrupted")
        if own_process:  # Python would wait for threads that are still loading a model.
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(128 + signal.SIGINT)
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, before)
        log.removeHandler(handler)
        log.propagate = True
