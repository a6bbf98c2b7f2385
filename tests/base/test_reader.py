import gzip
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base import streams
from moses_base.errors import InputError
from moses_base.reader import Skipped, count_lines, read_lines, read_parallel, split_words
from moses_base.streams import TextFile, rereadable
from support import SAVED_FORMS, write

LINES = ["größer als", "", "zwei 😀 wörter"]


@pytest.fixture
def file(tmp_path):
    def make(data):
        (tmp_path / "in").write_bytes(data)
        return tmp_path / "in"

    return make


@pytest.mark.parametrize("chunk", [5, 1 << 20])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_as_the_clean_file(file, form, chunk, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk)
    path = file(SAVED_FORMS[form]("\n".join([*LINES, ""])))
    assert list(read_lines(path)) == LINES
    assert count_lines(path) == 3


@pytest.mark.parametrize("space", "\r\t\x0b\x0c\x01\x1c\x7f\x85\xa0\u2009\u202f\u2028\u2029\u3000")
def test_odd_white_space_separates_words_and_never_lines(file, space):
    line = f"{space}a{space}b {space}c{space}"
    assert list(read_lines(file(f"{line}\nd\n".encode()), "tokens")) == ["a b c", "d"]
    assert split_words(line) == ["a", "b", "c"]


def test_tokenised_text_keeps_invisible_tokens_and_warns_about_nfd(file, caplog):
    lines = ["a \u200b \xad ﬁ &apos;s <b> [", "u\u0308ber"]
    assert list(read_lines(file("\n".join(lines).encode()), "tokens")) == lines
    assert "line 2" in caplog.text and "NFD" in caplog.text


@pytest.mark.parametrize("bad", [b"gr\xf6\xdfe", b"a\0b", b"\xed\xa0\x80", b"\xc0\xaf"])
def test_bad_bytes_name_the_line_and_the_setting(file, bad):
    path = file(b"ok\n" + bad + b"\nok\n")
    with pytest.raises(InputError, match=r"line 2: .*`encoding`"):
        list(read_lines(path, skipped=Skipped()))
    skipped = Skipped(bad_encoding=True)
    assert list(read_lines(path, skipped=skipped)) == ["ok", "", "ok"]
    assert skipped.counts == {"encoding": 1}


def test_a_stated_encoding_is_used(file):
    path = file("„größe“\n".encode("cp1252"))
    assert list(read_lines(TextFile(path, "cp1252"))) == ["„größe“"]
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match="unknown encoding"):
            list(read_lines(TextFile(path, name)))


@pytest.mark.parametrize("token", ["<s>", "</s>", "<unk>", "a|b", "|||", "[1]"])
def test_reserved_tokens_are_named_or_skipped(file, token):
    path = file(f"a\nb {token} c\n".encode())
    with pytest.raises(InputError, match="line 2") as caught:
        list(read_lines(path, "tokens"))
    assert token in str(caught.value)
    skipped = Skipped()
    assert list(read_lines(path, "verbatim", skipped=skipped)) == ["a", ""]
    assert skipped.counts == {"reserved": 1}


@pytest.mark.parametrize("size", [1_000_000, 9_000_000])
def test_a_huge_line_is_refused_or_skipped_in_place(file, size):
    path = file(b"a\n" + b"x" * size + b"\nb\n")
    with pytest.raises(InputError, match="line 2: the line is longer"):
        list(read_lines(path))
    assert list(read_lines(path, skipped=Skipped())) == ["a", "", "b"]


def test_unreadable_files_say_why(file, tmp_path):
    for make, message in [
        (lambda: tmp_path / "absent", "no such file"),
        (lambda: tmp_path, "cannot be read"),
        (lambda: file(gzip.compress(bytes(range(32, 127)) * 99)[:-20]), "cut off"),
        (lambda: file(b"PK\x03\x04..."), "zip archive"),
    ]:
        with pytest.raises(InputError, match=message):
            list(read_lines(make()))


def test_unequal_sides_give_both_counts(tmp_path):
    with pytest.raises(InputError, match=r"has 2 lines but .* has 3"):
        read_parallel(write(tmp_path / "a", "ab"), write(tmp_path / "b", "abc"))


def test_a_pipe_can_be_read_twice():
    source, sink = os.pipe()
    os.write(sink, gzip.compress(b"a\nb\n"))
    os.close(sink)
    with rereadable(f"/dev/fd/{source}") as path:
        assert list(read_lines(path)) == list(read_lines(path)) == ["a", "b"]
    os.close(source)


def test_a_line_on_standard_input_arrives_before_the_next_is_written():
    echo = "from moses_base.reader import *\nfor line in read_lines('-'): print(line, flush=True)"
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", echo], stdin=pipe, stdout=pipe) as process:
        for line in (b"a line longer than any magic number\n", b"a\n", b"\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line


@given(st.binary(max_size=20) | st.text(max_size=20).map(str.encode))
def test_validity_agrees_with_python(file, data):
    data = b"x" + data.replace(b"\n", b"").replace(b"\r", b"")
    try:
        expected = "" if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        expected = ""
    assert list(read_lines(file(data), skipped=Skipped(bad_encoding=True))) == [expected]


@given(st.lists(st.text("ab ä\t\r\xa0\u2028\x1f\x7f", max_size=30), min_size=1))
def test_python_and_the_reader_split_alike(tmp_path, lines):
    found = list(read_lines(write(tmp_path / "in", lines), "tokens"))
    assert found == [" ".join(split_words(line)) for line in lines]
    assert found == [" ".join(line.replace("\x7f", " ").split()) for line in lines]


@pytest.mark.parametrize("mode", ["raw", "fields", "tokens"])
def test_a_line_among_usual_ones_reads_as_it_does_alone(file, mode):
    def read(lines):
        path, skipped = file(b"\n".join(lines) + b"\n"), Skipped(bad_encoding=True)
        return list(read_lines(path, mode, skipped=skipped, max_line_bytes=70))

    odd = [b" ", b"\t", b"\r", b"\0", b"\x7f", b"\xc3", b"\xa4", b"\xc2\xa0", b"<s>", b"|", b"[x]"]
    pieces = [*odd, *[b"wort ", b"gr\xc3\xb6\xc3\x9fer", b"x" * 20] * 15]
    chance = random.Random(1)
    lines = [b"".join(chance.choices(pieces, k=chance.randint(0, 7))) for _ in range(600)]
    assert read(lines) == [read([line])[0] for line in lines]
