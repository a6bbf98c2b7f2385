import io
import logging
import time

import pytest

from moses_base import progress
from moses_base.progress import Progress, log
from moses_base.reader import expected_lines
from support import write


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def at_once(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_A_BAR", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setenv("TERM", "xterm")
    caplog.set_level(logging.INFO, log.name)


def test_a_terminal_gets_a_bar_that_makes_room_for_messages(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with Progress("reading", "lines", expected_lines(write(tmp_path / "a", "abcd"))) as bar:
        time.sleep(0.11)  # The bar is drawn at most ten times a second.
        bar.advance()
        drawn = terminal.getvalue().split("\r")[-1]
        assert drawn.startswith("reading:  25%") and "1 of 4 lines" in drawn and "left" in drawn
        log.warning("a message")
        assert terminal.getvalue().rstrip("\r").split("\r")[-1].isspace()
    assert caplog.messages == ["a message"]


def test_a_log_file_gets_plain_lines(capsys, caplog, tmp_path):
    Progress("reading", "lines", 4000).advance(1000)
    Progress("steps", "", 8.0).advance(2)
    assert caplog.messages == ["reading: 1,000 of 4,000 lines", "steps: 25%"]
    assert "\r" not in capsys.readouterr().err
    assert expected_lines(write(tmp_path / "a", "abcd")) is None
