"""Runs that are killed, interrupted or started twice."""

import json
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from support import read, write


def start(config, work, *more, **options):
    command = [Path(sys.executable).with_name("moses-ext"), "run", config, "--work", work, *more]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)


def wait_until(condition, run=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline and (run is None or run.poll() is None)
        time.sleep(0.01)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outcome(work):
    """The figures, and every file that a step wrote."""
    own = {"job.json", "step.json", "log"}
    files = [
        path for path in work.glob("[a-z]*-*/*") if path.name not in own and path.suffix != ".index"
    ]
    systems = json.loads((work / "results.json").read_text())["systems"]
    return systems, {path.relative_to(work): path.read_bytes() for path in files}


def steps_begun(work, since):
    begun = []
    for log in work.glob("*-*/log"):
        with suppress(FileNotFoundError):
            begun += [log.parent.name] * (log.stat().st_mtime > since)
    return begun


def run_and_kill(config, work, seconds, rng):
    """Kill the run, all its processes, or its youngest, some way into one of its next steps."""
    since, ahead = time.time(), rng.randint(1, 2)
    share, victims = rng.random(), rng.choice([slice(1), slice(None), slice(-1, None)])
    with start(config, work, "--threads", "1") as run:
        process = psutil.Process(run.pid)
        wait_until(lambda: len(steps_begun(work, since)) >= ahead or run.poll() is not None)
        time.sleep(share * max(map(seconds.get, steps_begun(work, since)), default=0))
        family = [process]
        with suppress(psutil.NoSuchProcess):
            family += process.children(recursive=True)
        for victim in family[victims]:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        time.sleep(0.2)
        run.send_signal(signal.SIGINT)
        message = run.communicate()[1]
    wait_until(lambda: all(map(is_gone, family)))
    return message


def test_twenty_kills_change_nothing(make_lab, tmp_path):
    config = make_lab(tmp_path, tokens=True)

    def finish(work):
        with start(config, work) as run:
            assert "BLEU" in run.communicate()[0]
        return outcome(work)

    expected = finish(tmp_path / "calm")
    steps = json.loads((tmp_path / "calm" / "results.json").read_text())["steps"]
    seconds = {step["folder"]: step["seconds"] for step in steps}
    work, rng, kills = tmp_path / "rough", random.Random(1), 0
    while kills < 20:
        message = run_and_kill(config, work, seconds, rng)
        if (work / "results.json").exists():  # It got through, so begin again.
            assert finish(work) == expected
            shutil.rmtree(work)
        else:
            assert "Traceback" not in message
            kills += 1
    assert finish(work) == expected


def test_a_second_run_is_refused_and_a_dead_moses_is_quoted(cli, make_lab, tmp_path):
    config = make_lab(tmp_path, old="  adapted:\n    select: {method: moore-lewis}\n", tokens=True)
    script = f"echo $$ > '{tmp_path}/pid'; echo Loading table >&2; exec sleep 300"
    write(tmp_path / "lab" / "bin" / "moses", ["#!/bin/sh", script]).chmod(0o755)
    work, pid = tmp_path / "w", tmp_path / "pid"
    for victim in ("run", "moses"):
        pid.unlink(missing_ok=True)
        with start(config, work, "--set", "decoder.root=lab") as run:
            wait_until(lambda: pid.exists() and read(pid), run)
            moses = psutil.Process(int(pid.read_text()))
            assert "in use by another run" in cli("run", config, "--work", work).err
            assert " running" in cli("status", work).out
            (run if victim == "run" else moses).kill()
            message = run.communicate()[1]
        wait_until(lambda moses=moses: is_gone(moses))
    assert run.returncode == 1 and "Traceback" not in message
    assert "tune-baseline-1 failed" in message and "| Loading table" in message
    assert Path(message.rpartition("Its log: ")[2].strip()).is_file()
    assert "1 failed" in cli("status", work).out


def test_bad_input_in_a_step_names_the_users_file(cli, make_lab, tmp_path):
    config = make_lab(tmp_path, tokens=True)
    write(tmp_path / "train.de", [*read(tmp_path / "train.de")[:-1], "a | b"])
    done = cli("run", config)
    assert done.code == 2 and f"{tmp_path / 'train.de'}, line 560: the token '|'" in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on file sizes")
def test_a_write_that_fails_leaves_nothing_half_done(cli, make_lab, tmp_path):
    config = make_lab(tmp_path, old="  adapted:\n    select: {method: moore-lewis}\n", tokens=True)

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with start(config, tmp_path / "w", preexec_fn=small_files) as run:
        message = run.communicate()[1]
    assert run.returncode == 1 and "File too large" in message and "Traceback" not in message
    assert not [path for path in (tmp_path / "w").glob("*-*/*") if path.stat().st_size == 100_000]
    assert cli("run", config, "--work", tmp_path / "w").code == 0
