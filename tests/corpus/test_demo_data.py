import io
import sys
import tarfile
from itertools import combinations, product
from pathlib import Path

import pytest

from support import read


def package(folder, name, files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"./usr/share/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    header = f"{'data.tar.gz':48}{data.tell():<10}`\n".encode()
    (folder / f"{name}_1_all.deb").write_bytes(b"!<arch>\n" + header + data.getvalue())


@pytest.fixture
def fetch(monkeypatch, tmp_path, capsys):
    """The script, on a system without apt and dpkg."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/demo")
    monkeypatch.setenv("PATH", str(tmp_path))
    import fetch_data

    monkeypatch.setattr(fetch_data, "HELD_OUT_LINES", dict.fromkeys(fetch_data.HELD_OUT_LINES, 5))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fetch_data.py", *map(str, arguments)])
        return fetch_data.main(), capsys.readouterr().err

    return run


def test_without_apt_it_says_what_to_do(fetch, tmp_path):
    code, said = fetch(tmp_path / "out")
    assert code == 1 and "--debs FOLDER" in said


def test_held_out_lines_are_nowhere_else(fetch, tmp_path):
    words = ["".join(letters) for letters in product("abc", repeat=3)]
    for lang, sentence in (("en-us", "The {} {} is here."), ("de", "Das {} {} ist hier.")):
        pages = {
            f"libreoffice/help/{lang}/text/{part}/a.html": "".join(
                f'<p id="par_{word}">{sentence.format(part, word)}</p>' for word in words
            )
            for part in ("scalc", "swriter")
        }
        package(tmp_path, f"libreoffice-help-{lang}", pages)
    package(tmp_path, "trans-de-en", {"trans/de-en": "Tag {m} | Es ist Tag. :: day | It is day."})
    sayings = "\n%\n".join(f"Das scalc {word} ist hier!\n\t-- Autor" for word in words)
    package(tmp_path, "fortunes-de", {"games/fortunes/de/zitate": sayings})
    out = tmp_path / "out"
    assert fetch(out, "--debs", tmp_path)[0] == 0
    german = {path.stem: {line[:-1] for line in read(path)} for path in out.glob("*.de")}
    assert all(a.isdisjoint(b) for a, b in combinations(german.values(), 2))
    assert sum(map(len, german.values())) == 2 * len(words) + 1
    assert not any("scalc" in line for line in german["train"])
    assert [line.split()[2] for line in read(out / "test.en")] == [
        line.split()[2] for line in read(out / "test.de")
    ]
    assert "already has" in fetch(out)[1]
