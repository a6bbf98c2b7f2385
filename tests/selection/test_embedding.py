import json

import numpy as np
import onnx
import pytest
import tokenizers

from moses_base.errors import InputError
from moses_ext.selection.encoder import Encoder
from moses_ext.selection.select import select
from support import read, write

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


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"pooling_mode_mean_tokens": True}, [0, 1, 1.1]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [0, 1, 0.1]),
        ({"pooling_mode": "cls"}, [0, 1, 0.1]),
        ({"pooling_mode_max_tokens": True}, [0, 1, 1]),
        ({"pooling_mode_lasttoken": True}, [0, 0, 1]),
        ({"pooling_mode_weightedmean_tokens": True}, [0, 1, 2.1]),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True},
            [0, 1, 0.1, 0, 0.5, 0.55],
        ),
    ],
)
def test_the_models_own_pooling_is_used(model, stated, expected):
    write(model / "1_Pooling" / "config.json", [json.dumps(stated)])
    vector = Encoder(model).encode(["katze steuer", "hund hund hund"])[0]
    assert vector == pytest.approx(np.array(expected) / np.linalg.norm(expected))


def test_a_layer_that_the_onnx_file_lacks_is_named(model):
    modules = [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]
    write(model / "modules.json", [json.dumps(modules)])
    with pytest.raises(InputError, match="has a Dense layer"):
        Encoder(model)
