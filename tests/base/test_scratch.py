"""Temporary folders go with their process, or soon after it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from moses_base.scratch import scratch_folder

HOLDER = """
from moses_base.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "table").write_text("large")
    print(folder, flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def own_tmpdir(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)


def test_it_goes_after_an_error_and_spares_all_others(tmp_path):
    (tmp_path / "moses-ext-notes").mkdir()
    with pytest.raises(ZeroDivisionError), scratch_folder() as outer, scratch_folder() as inner:
        assert outer.is_dir() and inner.is_dir() and outer != inner
        raise ZeroDivisionError
    assert [path.name for path in tmp_path.iterdir()] == ["moses-ext-notes"]


def test_that_of_a_killed_process_goes_at_the_next_use():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder:
        held = Path(holder.stdout.readline().strip())
        with scratch_folder():
            assert (held / "table").exists()
        holder.kill()
    assert held.exists()
    with scratch_folder():
        assert not held.exists()
