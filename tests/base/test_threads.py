"""Work on other threads."""

import signal
import subprocess
import sys

import pytest

from moses_base.threads import interruptible

# Nothing ends this work, as nothing ends KenLM's loading of a model.
STUCK = """
import threading
from moses_base.threads import interruptible, ordered_map
from moses_base.guard import guarded

def load(_):
    print("loading", flush=True)
    threading.Event().wait()

guarded(lambda: interruptible(lambda: list(ordered_map(load, [1], 2))))
"""


def test_results_and_errors_come_back():
    assert interruptible(lambda: 6 * 7) == 42
    with pytest.raises(ZeroDivisionError):
        interruptible(lambda: 1 // 0)


def test_ctrl_c_does_not_wait_for_stuck_work():
    with subprocess.Popen(
        [sys.executable, "-c", STUCK],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[1] == b"error: interrupted\n"
        finally:
            child.kill()
    assert child.returncode == 130
