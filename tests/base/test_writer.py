import bz2
import gzip
import lzma
import os
import sys

import pytest

from moses_base.errors import InputError, MosesExtError
from moses_base.programs import run_program
from moses_base.writer import open_output, write_lines


@pytest.mark.parametrize(
    ("name", "unpack"),
    [("a", bytes), ("a.gz", gzip.decompress), ("a.bz2", bz2.decompress), ("a.xz", lzma.decompress)],
)
def test_the_ending_picks_the_compression(tmp_path, name, unpack):
    assert write_lines(tmp_path / "new" / name, ["ä", ""]) == 2
    assert unpack((tmp_path / "new" / name).read_bytes()) == "ä\n\n".encode()


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    write_lines(tmp_path / "a", ["old"])
    with pytest.raises(KeyboardInterrupt), open_output(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old\n")]


def test_links_and_pipes_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_lines(tmp_path / "link", ["a"])
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "a\n"
    source, sink = os.pipe()
    write_lines(f"/dev/fd/{sink}", ["b"])
    assert os.read(source, 9) == b"b\n"


def test_a_folder_is_no_output(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        write_lines(tmp_path, ["a"])


def test_a_failed_program_is_quoted():
    with pytest.raises(MosesExtError, match=r"exit code 1\). It said:\n  \| no such table"):
        run_program([sys.executable, "-c", "raise SystemExit('no such table')"])
