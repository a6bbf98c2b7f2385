"""KenLM's own results on text of our making stand in for its programs.

To record them again: PYTHONPATH=tests python tests/lm/test_recorded_kenlm.py KENLM/bin
"""

import hashlib
import json
import lzma
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from lm_support import TEXTS, entries, zipf_lines
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.query import perplexity
from support import write

RECORD = Path(__file__).with_name("recorded") / "kenlm.json"
MODEL = RECORD.with_name("lmplz.arpa.xz")
MODEL_TEXT = zipf_lines(60, words=80)
DEV = ["a b c", *zipf_lines(20, seed=2)]
ESTIMATES = {
    f"{name}, order {order}, prune {prune}": (name, order, prune)
    for name in TEXTS
    for order, prune in [(2, ""), (3, ""), (5, ""), (6, ""), (3, "0 1"), (5, "0 0 1 2")]
}
BINARIES = {
    "probing": {},
    "trie": {"structure": "trie"},
    "-q 8 -b 8 -a 22 trie": {"structure": "trie", "quantize": 8, "compress_pointers": True},
}


def summary(arpa):
    """For each order: its size, its mean log probability and its mean log backoff."""
    model, figures = entries(arpa), []
    for order in sorted(set(map(len, model))):
        rows = [[*values, 0] for ngram, values in model.items() if len(ngram) == order]
        figures += [len(rows), *(sum(row[i] for row in rows) / len(rows) for i in (0, 1))]
    return [round(figure, 7) for figure in figures]


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("case", ESTIMATES)
def test_estimates_and_perplexities_are_kenlms(tmp_path, case):
    name, order, prune = ESTIMATES[case]
    text, arpa = write(tmp_path / "text", TEXTS[name]), tmp_path / "arpa"
    train_lm(text, arpa, order=order, vocab_pad=900, prune=list(map(int, prune.split())))
    measured = perplexity(arpa, write(tmp_path / "dev", DEV)).perplexity
    recorded = json.loads(RECORD.read_text())[case]
    assert [measured, *summary(arpa)] == pytest.approx(recorded, rel=2e-6, abs=1e-6)


def test_each_entry_is_lmplzs(tmp_path):
    train_lm(write(tmp_path / "text", MODEL_TEXT), tmp_path / "ours", order=4, vocab_pad=900)
    (tmp_path / "theirs").write_bytes(lzma.decompress(MODEL.read_bytes()))
    theirs = entries(tmp_path / "theirs")
    expected = {ngram: pytest.approx(values, abs=1e-5) for ngram, values in theirs.items()}
    assert entries(tmp_path / "ours") == expected


@pytest.mark.parametrize("layout", BINARIES)
def test_binaries_are_build_binarys(tmp_path, layout):
    binarize_lm(MODEL, tmp_path / "binary", **BINARIES[layout])
    assert checksum(tmp_path / "binary") == json.loads(RECORD.read_text())[layout]


def record(programs, folder):
    arpa, recorded = folder / "arpa", {}

    def run(program, *arguments, lines=()):
        text = "".join(f"{line}\n" for line in lines).encode()
        command = [programs / program, *map(str, arguments)]
        return subprocess.run(command, input=text, capture_output=True, check=True).stdout

    def estimate(lines, order, prune=""):
        options = "--vocab_pad 900 --discount_fallback -S 50M" + (prune and f" --prune {prune}")
        arpa.write_bytes(run("lmplz", "-o", order, *options.split(), lines=lines))

    for case, (name, order, prune) in ESTIMATES.items():
        estimate(TEXTS[name], order, prune)
        said = run("query", "-v", "summary", arpa, lines=DEV)
        recorded[case] = [float(re.search(rb"including OOVs:\s+(\S+)", said)[1]), *summary(arpa)]
    estimate(MODEL_TEXT, 4)
    MODEL.write_bytes(lzma.compress(arpa.read_bytes()))
    for layout in BINARIES:
        run("build_binary", *layout.split(), arpa, folder / "binary")
        recorded[layout] = checksum(folder / "binary")
    rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in recorded.items())
    RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]), Path(scratch))
