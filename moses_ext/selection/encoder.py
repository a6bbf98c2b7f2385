"""A sentence encoder is an ONNX transformer in a folder, as sentence-transformers exports one.

It needs the `embeddings` extra. The folder's own files say how token vectors are pooled.
"""

import html
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from moses_base.errors import InputError, MosesExtError, PathArg
from moses_ext.selection.centroid import unit
from moses_ext.selection.corpus import Flags, Floats, Integers

_MAX_PIECES = 128
_FINISHED_OUTPUT = "sentence_embedding"  # Some exports hold the pooling and any later layers.


def _weighted_mean(states: Floats, weights: Flags | Integers) -> Floats:
    total = (states * weights[:, :, None]).sum(axis=1, dtype=np.float64)
    mean: Floats = total / np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return mean


# Each takes the token vectors and the mask of real tokens. Several are joined in this order.
_POOLINGS: dict[str, Callable[[Floats, Flags], Floats]] = {
    "cls_token": lambda states, mask: states[:, 0],
    "max_tokens": lambda states, mask: np.where(mask[:, :, None], states, -1e9).max(axis=1),
    "mean_tokens": lambda states, mask: _weighted_mean(states, mask),
    "mean_sqrt_len_tokens": lambda states, mask: (
        _weighted_mean(states, mask) * np.sqrt(mask.sum(axis=1, keepdims=True))
    ),
    "weightedmean_tokens": lambda states, mask: _weighted_mean(states, mask * mask.cumsum(1)),
    "lasttoken": lambda states, mask: states[np.arange(len(mask)), mask.sum(axis=1) - 1],
}


class Encoder:
    """An encoder turns lines into unit vectors."""

    def __init__(self, folder: PathArg) -> None:
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            raise MosesExtError(
                "the embedding method needs an extra; in the checkout, pip install '.[embeddings]'"
            ) from None
        vocabulary = Path(folder, "tokenizer.json")
        graphs = [Path(folder, name) for name in ("onnx/model.onnx", "model.onnx")]
        graph = next(filter(Path.is_file, graphs), None)
        if graph is None or not vocabulary.is_file():
            raise InputError("is not a folder with tokenizer.json and onnx/model.onnx", folder)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run in parallel instead, which repeats exactly.
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            reading = _read_json(Path(folder, "sentence_bert_config.json"), {})
            self._lowercase = bool(reading.get("do_lower_case"))
            pieces = min(reading.get("max_seq_length") or _MAX_PIECES, _MAX_PIECES)
            self._tokenizer = _tokenizer(tokenizers, vocabulary, pieces)
            is_finished = any(each.name == _FINISHED_OUTPUT for each in self._session.get_outputs())
            self._poolings = [] if is_finished else _poolings(Path(folder))
        except InputError:
            raise
        except Exception as error:  # Neither library has a narrower base class.
            raise InputError(
                f"the model cannot be loaded ({error}); get it again", folder
            ) from None

    def encode(self, lines: list[str]) -> Floats:
        """Return a unit vector for each tokenised line."""
        texts = (html.unescape(line.lower() if self._lowercase else line) for line in lines)
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(row) for row in pieces])
        mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = [piece for row in pieces for piece in row]
        known = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        inputs = {arg.name: known.get(arg.name, 0 * ids) for arg in self._session.get_inputs()}
        if not self._poolings:
            return unit(self._session.run([_FINISHED_OUTPUT], inputs)[0].astype(np.float64))
        states = self._session.run(None, inputs)[0]
        pooled = [_POOLINGS[name](states, mask) for name in self._poolings]
        return unit(np.concatenate(pooled, axis=1, dtype=np.float64))


def _tokenizer(library: Any, vocabulary: Path, pieces: int) -> Any:
    """Return a tokenizer that cuts a line after so many pieces, and does not pad it."""
    tokenizer = library.Tokenizer.from_file(str(vocabulary))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, library.Truncation(pieces)
        return tokenizer.compile()
    # The extra `encoder` holds the library below version 1.0, which has these calls instead.
    tokenizer.no_padding()
    tokenizer.enable_truncation(pieces)
    return tokenizer


def _poolings(folder: Path) -> list[str]:
    """Return the names of the model's poolings. A model that states none is mean-pooled."""
    place = "1_Pooling"
    for module in _read_json(folder / "modules.json", []):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            place = module["path"]
        elif kind not in ("Transformer", "Normalize"):
            raise InputError(
                f"has a {kind} layer that its ONNX file lacks; export the whole model, with the "
                f"output {_FINISHED_OUTPUT}",
                folder,
            )
    config = folder / place / "config.json"
    stated = _read_json(config, {"pooling_mode_mean_tokens": True})
    names = [name for name in _POOLINGS if stated.get(f"pooling_mode_{name}")]
    if mode := stated.get("pooling_mode"):  # Later versions write a short name, such as "cls".
        modes = [mode] if isinstance(mode, str) else mode
        names = [
            name for m in modes for name in _POOLINGS if name in (m, f"{m}_token", f"{m}_tokens")
        ]
    if not names:
        raise InputError(f"names no known pooling; choose from {', '.join(_POOLINGS)}", config)
    return names


def _read_json(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else default
