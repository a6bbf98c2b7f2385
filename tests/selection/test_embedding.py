import numpy as np
import pytest

from moses_base.errors import InputError
from moses_ext.selection.select import select
from support import read, write

onnx = pytest.importorskip("onnx")
tokenizers = pytest.importorskip("tokenizers")
pytest.importorskip("onnxruntime")

VECTORS = {
    "?": [9, 0, 0],  # Also the padding, which must not count.
    "hund": [0, 1, 0],
    "katze": [0, 1, 0.1],
    "&": [0, 1, 0.3],
    "steuer": [0, 0, 1],
}


@pytest.fixture
def model(tmp_path):
    """An encoder that only looks up word vectors."""
    folder = tmp_path / "model"
    folder.mkdir()
    ids = {word: number for number, word in enumerate(VECTORS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(ids, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))
    graph = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 13]>
        encoder (int64[B, T] input_ids) => (float[B, T, 3] states) {
            states = Gather(table, input_ids)
        }""")
    table = np.array(list(VECTORS.values()), np.float32)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    onnx.save(graph, folder / "model.onnx")
    return folder


def test_related_lines_come_first_without_sharing_a_word(tmp_path, model):
    pool = ["steuer steuer steuer", "&amp;", "", "katze", "katze steuer"]
    files = write(tmp_path / "in", ["hund"]), write(tmp_path / "pool", pool), tmp_path / "out"
    select(*files, method="embedding", embedding_model=model, lines=4)
    assert read(tmp_path / "out") == ["katze", "&amp;", "katze steuer", "steuer steuer steuer"]


@pytest.mark.parametrize("name", ["tokenizer.json", "model.onnx"])
def test_a_broken_model_is_refused(tmp_path, model, name):
    text = write(tmp_path / "text", ["hund"])
    options = {"method": "embedding", "embedding_model": model, "lines": 1}
    (model / name).write_text("junk")
    with pytest.raises(InputError, match="cannot be loaded"):
        select(text, text, tmp_path / "out", **options)
    (model / name).unlink()
    with pytest.raises(InputError, match="is not a folder with"):
        select(text, text, tmp_path / "out", **options)
