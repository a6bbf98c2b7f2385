"""Similarity to the in-domain text under a pretrained sentence encoder (Aharoni and Goldberg 2020).

It needs the `embeddings` extra, and a model folder with tokenizer.json and an ONNX file.
"""

import html
from pathlib import Path

import numpy as np

from moses_base.errors import InputError, MosesExtError, PathArg
from moses_base.progress import Progress
from moses_base.threads import ordered_map
from moses_ext.selection.centroid import centred_cosines, unit
from moses_ext.selection.corpus import Corpus, Floats
from moses_ext.selection.task import SHARD_GRAIN, Ranking, SelectionMethod, Task

_SAMPLE_LINES = 2000
_BATCH_LINES = 32
_MAX_PIECES = 128


class Encoder:
    """Mean-pooled vectors from an ONNX transformer, as sentence-transformers exports them."""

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
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_PIECES)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a narrower base class.
            raise InputError(
                f"the model cannot be loaded ({error}); get it again", folder
            ) from None

    def encode(self, lines: list[str]) -> Floats:
        """A unit vector for each line."""
        pieces = [self._tokenizer.encode(html.unescape(line)).ids for line in lines]
        lengths = np.array([len(row) for row in pieces])
        mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = [piece for row in pieces for piece in row]
        known = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        inputs = {arg.name: known.get(arg.name, 0 * ids) for arg in self._session.get_inputs()}
        states = self._session.run(None, inputs)[0]
        return unit((states * mask[:, :, None]).sum(axis=1, dtype=np.float64))


def rank(task: Task) -> Ranking:
    """The score is minus the cosine between a line and the in-domain text."""
    if task.embedding_model is None:
        raise InputError("the embedding method needs a model; give --embedding-model FOLDER")
    encoder, side = Encoder(task.embedding_model), task.target
    progress = Progress("encoding", "lines")

    def encode(batch: Corpus) -> Floats:
        return encoder.encode([batch.text(line, side.words) for line in range(len(batch))])

    def embed(text: Corpus) -> Floats:
        by_length = np.argsort(text.lengths, kind="stable")  # Little padding.
        batches = text.take(by_length).parts(_BATCH_LINES)
        vectors = np.concatenate(list(ordered_map(encode, batches, task.threads)))
        progress.advance(len(text))
        return vectors[np.argsort(by_length)]

    inside, general = task.samples(_SAMPLE_LINES)
    parts = side.pool.part(task.scored).parts(SHARD_GRAIN)  # Equal batches give equal roundings.
    return Ranking(-centred_cosines(embed, inside, general, parts, 1))


METHOD = SelectionMethod(rank, needs_encoder=True, shardable=True)
