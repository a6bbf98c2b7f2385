"""No output replaces an input, however either is spelled."""

import subprocess
import sys

import pytest

from moses_base.errors import InputError
from moses_base.job_files import note_own, one_job
from moses_base.reader import read_lines
from moses_base.threads import ordered_map
from moses_base.writer import check_writable, open_output, write_lines, write_text

COMMAND = [sys.executable, "-c", "from moses_ext.cli.start import main; exit(main())"]


@pytest.fixture
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("ein haus\n")
    (tmp_path / "soft").symlink_to("text")
    (tmp_path / "hard").hardlink_to("text")
    (tmp_path / "here").symlink_to(".")
    return tmp_path / "text"


@pytest.mark.parametrize("name", ["text", "./text", "soft", "hard", "here/text", "new/../text"])
def test_a_file_that_is_read_is_not_replaced(text, name):
    with one_job(), pytest.raises(InputError, match="is also an input"):
        write_lines(name, read_lines(text))
    with one_job(), pytest.raises(InputError, match="is also an input"):
        write_lines(name, list(read_lines(text)))
    assert text.read_text() == "ein haus\n"
    assert sorted(path.name for path in text.parent.iterdir()) == ["hard", "here", "soft", "text"]


def test_a_promised_output_is_refused_when_it_is_read_on_another_thread(text):
    with one_job(), pytest.raises(InputError, match="is also an input"):
        check_writable(text)
        list(ordered_map(lambda path: list(read_lines(path)), [text], threads=2))


def test_a_job_may_rewrite_its_own_files_and_those_of_earlier_jobs(text):
    with one_job():
        list(read_lines(text))
        write_text("draft", "a\n")
        write_lines("draft", [*read_lines("draft"), "b"])
    with one_job():
        note_own("draft")
        write_lines("draft", [*read_lines("draft"), "c"])
        write_lines(text, read_lines("draft"))
    assert text.read_text() == "a\nb\nc\n"


def test_two_outputs_cannot_share_a_file(text):
    with one_job(), pytest.raises(InputError, match="named twice"), open_output("out"):
        write_text("here/out", "")


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o755])
def test_a_replaced_file_keeps_its_mode(text, mode):
    text.chmod(mode)
    write_text(text, "neu\n")
    assert text.stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("arguments", "redirection", "message"),
    [
        ("- -o text", "< text", "is also an input (standard input)"),
        ("text -o -", ">> text", "standard output is also an input"),
        ("- -o out", "<&-", "standard input is closed"),
        ("text -o -", ">&-", "standard output is closed"),
        ("text -o out --json", "> /dev/full", "make room"),
    ],
)
def test_odd_standard_streams_are_plain_errors(text, arguments, redirection, message):
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh"]
    command = [*shell, *COMMAND, "lm", "train", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (1, 2) and message in done.stderr.splitlines()[-1]
    assert text.read_text() == "ein haus\n"
