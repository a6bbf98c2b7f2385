"""An original is a model as its makers publish it: on a hub, or in a folder of that form."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moses_base.errors import InputError
from moses_ext.languages.codes import language_name, primary_language
from moses_ext.translating.drafts.engine import Languages
from moses_ext.translating.drafts.neural.stored import (
    SOURCE_SUBWORDS,
    TARGET_SUBWORDS,
    Prompt,
    Subwords,
    require_libraries,
)

_SUBWORDS = {"t5": ("spiece.model",) * 2, "marian": (SOURCE_SUBWORDS, TARGET_SUBWORDS)}
_SUBWORD_FILES = ("*.spm", "spiece.model")
_SMALL_FILES = ("*.json", *_SUBWORD_FILES)
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")  # The first kind that a hub has is taken.
_LAYOUT = "config.json, the weights, and spiece.model or source.spm and target.spm"


@dataclass(frozen=True)
class Original:
    """This is a model whose languages have been checked."""

    folder: Path
    architecture: str
    prompt: Prompt
    states_languages: bool

    @property
    def subword_files(self) -> list[Path]:
        """The SentencePiece models of the source and of the target."""
        return [self.folder / name for name in _SUBWORDS[self.architecture]]

    def subwords(self) -> Subwords:
        """Return what cuts text for the model."""
        source, target = self.subword_files
        return Subwords(source, target, self.prompt)

    def load(self) -> tuple[Any, Any]:
        """Return the PyTorch model and its tokeniser. No code of the model's own is run."""
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        try:
            with _quietly():
                model = AutoModelForSeq2SeqLM.from_pretrained(
                    self.folder, dtype="float32", attn_implementation="eager"
                )
                return model, AutoTokenizer.from_pretrained(self.folder)
        except Exception as error:  # The libraries fail in many ways on a damaged file.
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot be loaded ({cause}); get it again", self.folder) from None

    def store(self, model: Any, tokeniser: Any, folder: Path) -> None:
        """Convert a loaded model, which may have been trained further, into a stored one."""
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(str(self.folder))
        converter.load_model = lambda *_, **__: model
        converter.load_tokenizer = lambda *_, **__: tokeniser
        with _quietly():
            converter.convert(str(folder), quantization="int8", force=True)
        for file, name in zip(self.subword_files, (SOURCE_SUBWORDS, TARGET_SUBWORDS), strict=True):
            shutil.copyfile(file, folder / name)
        self.prompt.save(folder)


@contextmanager
def _quietly() -> Iterator[None]:
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def _has_weights(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _WEIGHTS)


def _download(name: str, patterns: tuple[str, ...]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    with suppress(
        OSError, ValueError
    ):  # A model that has been fetched needs no network, and never changes.
        folder = Path(snapshot_download(name, local_files_only=True))
        if _has_weights(folder) and any(any(folder.glob(each)) for each in _SUBWORD_FILES):
            return folder
    try:
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except Exception as error:  # Each layer of the client has errors of its own.
        raise InputError(
            f"the draft model '{name}' is no folder, and the model hub does not give it "
            f"({type(error).__name__}); check the name and the network"
        ) from None


def _json(path: Path) -> dict[str, Any]:
    """Return one of the model's records, or nothing if it lacks that."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError):
        raise InputError("is damaged; get the model again", path) from None


def _t5_prompt(config: dict[str, Any], languages: Languages) -> tuple[Prompt, list[str]]:
    """Return the prompt for these languages, and the pairs that the model says it translates."""
    tasks = {
        task.removeprefix("translation_").replace("_to_", "-"): settings.get("prefix", "")
        for task, settings in (config.get("task_specific_params") or {}).items()
        if task.startswith("translation_")
    }
    usual = "translate {} to {}: ".format(*(language_name(code) for code in languages))
    return Prompt(tasks.get("-".join(languages), usual)), list(tasks)


def _marian_prompt(folder: Path, languages: Languages) -> tuple[Prompt, list[str]]:
    """Do the same for Marian. A model may name a group of languages, which says nothing."""
    record, vocabulary = _json(folder / "tokenizer_config.json"), _json(folder / "vocab.json")
    labels = {token: token[2:-2] for token in vocabulary if token.startswith(">>")}
    tokens = {primary_language(label): token for token, label in labels.items()}
    source, target = (primary_language(record.get(f"{s}_lang") or "") for s in ("source", "target"))
    targets = list(tokens) or [target]
    is_stated = all(len(code) == 2 for code in (source, *targets[:1])) or bool(tokens)
    source = source if len(source) == 2 else languages[0]
    stated = [f"{source}-{code}" for code in targets] if is_stated else []
    return Prompt(token=tokens.get(languages[1], "")), stated


def find_original(name: str, languages: Languages) -> Original:
    """Return the model that the user has named. Its weights are fetched only if all else fits."""
    require_libraries("ctranslate2", "sentencepiece", "transformers", "torch")
    languages = primary_language(languages[0]), primary_language(languages[1])
    is_local = Path(name).is_dir() or os.path.isabs(name) or name.startswith(".")  # noqa: PTH117
    folder = Path(name) if is_local else _download(name, _SMALL_FILES)
    config = _json(folder / "config.json")
    architecture = config.get("model_type")
    if architecture not in _SUBWORDS or not all(
        (folder / file).is_file() for file in _SUBWORDS[architecture]
    ):
        raise InputError(f"the draft model '{name}' must be a Marian or T5 model, with {_LAYOUT}")
    if architecture == "t5":
        prompt, stated = _t5_prompt(config, languages)
    else:
        prompt, stated = _marian_prompt(folder, languages)
    if stated and "-".join(languages) not in stated:
        raise InputError(
            f"the draft model '{name}' translates {', '.join(stated[:8])}, and the system "
            f"{'-'.join(languages)}; name a model of its languages"
        )
    for pattern in _WEIGHTS:
        if not (is_local or _has_weights(folder)):
            _download(name, (pattern,))
    if not _has_weights(folder):
        raise InputError(f"the draft model '{name}' has no weights; it needs {_LAYOUT}")
    return Original(folder, architecture, prompt, bool(stated))
