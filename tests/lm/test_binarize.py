import gzip
import json

import pytest

from lm_support import zipf_lines
from moses_base.errors import InputError
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.loading import check_model, is_binary, model_order
from moses_ext.lm.query import perplexity
from support import write


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binarize")
    train_lm(write(folder / "text", zipf_lines(200)), folder / "arpa", order=4)
    write(folder / "dev", zipf_lines(30, seed=2))
    return folder


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({}, 0),
        ({"structure": "trie"}, 0),
        ({"structure": "trie", "compress_pointers": True}, 0),
        ({"structure": "trie", "quantize": 8}, 0.01),
        ({"structure": "trie", "quantize": 8, "compress_pointers": True}, 0.01),
    ],
)
def test_a_binary_scores_as_its_arpa_file(folder, tmp_path, options, tolerance):
    written = binarize_lm(folder / "arpa", binary := tmp_path / "binary", **options)
    assert (is_binary(binary), model_order(binary)) == (True, 4)
    assert written.bytes == binary.stat().st_size
    expected = perplexity(folder / "arpa", folder / "dev").perplexity
    assert perplexity(binary, folder / "dev").perplexity == pytest.approx(expected, rel=tolerance)
    assert list(tmp_path.iterdir()) == [binary]


def test_a_compressed_output_holds_the_same_bytes(cli, folder, tmp_path):
    outcome = cli("lm", "binarize", folder / "arpa", "-o", tmp_path / "packed.gz", "--json")
    plain = binarize_lm(folder / "arpa", tmp_path / "plain")
    assert json.loads(outcome.out)["ngrams"] == plain.ngrams
    unpacked = gzip.decompress((tmp_path / "packed.gz").read_bytes())
    assert unpacked == (tmp_path / "plain").read_bytes()


def test_bad_input_is_refused_and_leaves_nothing(folder, tmp_path):
    binarize_lm(folder / "arpa", binary := tmp_path / "binary")
    with pytest.raises(InputError, match="binary already"):
        binarize_lm(binary, tmp_path / "out")
    with pytest.raises(InputError, match="need --structure trie"):
        binarize_lm(folder / "arpa", tmp_path / "out", quantize=8)
    binary.write_bytes(binary.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be loaded"):
        check_model(binary)
    binary.write_text((folder / "arpa").read_text().replace("\n-2", "\nx", 1))
    with pytest.raises(InputError, match=r"line \d+"):
        binarize_lm(binary, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [binary]
