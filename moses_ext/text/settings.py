"""These records hold the settings of `prepare`, `prepare --undo`, `truecaser` and `recaser`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from moses_base.errors import PathArg
from moses_base.settings import (
    Settings,
    input_file,
    output_file,
    required,
    setting,
    threads_setting,
)

if TYPE_CHECKING:
    from moses_base.reader import Skipped

_OUTPUT = "The file to write; `-` is standard output."
_LANGUAGE = "The language, such as de or en."


@dataclass(frozen=True)
class PrepareSettings(Settings):
    """These settings say how raw text becomes tokens."""

    text: PathArg = input_file(
        "Raw text; with --undo, tokenised text.", text=True, positional=True, metavar="IN"
    )
    output: PathArg = output_file(_OUTPUT)
    _: KW_ONLY
    lang: str = required(_LANGUAGE, metavar="CODE")
    lowercase: bool = setting(False, "Lowercase the tokens.")
    truecase: PathArg | None = input_file(
        "A model from `moses-ext truecaser` or from Moses.", None, metavar="MODEL"
    )
    # Each of these is a program with its arguments.
    tokenizer: Sequence[str] | None = None
    splitter: Sequence[str] | None = None
    skipped: "Skipped | None" = None
    threads: int | None = threads_setting()


@dataclass(frozen=True)
class UndoSettings(Settings):
    """These settings say how tokens become running text."""

    text: PathArg = input_file("Tokenised text.", text=True, positional=True, metavar="IN")
    output: PathArg = output_file(_OUTPUT)
    _: KW_ONLY
    lang: str = required(_LANGUAGE, metavar="CODE")
    detruecase: bool = False
    threads: int | None = threads_setting()


@dataclass(frozen=True)
class TruecaserSettings(Settings):
    """These settings name the texts that a truecasing model is trained on."""

    texts: Sequence[PathArg] = input_file("Tokenised text.", text=True, positional=True)
    output: PathArg = output_file(_OUTPUT, metavar="MODEL")


@dataclass(frozen=True)
class RecaserSettings(Settings):
    """These settings name the texts that a recaser is trained on."""

    texts: Sequence[PathArg] = input_file(
        "Text with its capitals, one sentence a line.", text=True, positional=True
    )
    output: PathArg = output_file("The model to write, such as recaser.json.gz.", metavar="MODEL")
    _: KW_ONLY
    lang: str = required(_LANGUAGE, metavar="CODE")
    tokenized: bool = setting(False, "The texts are tokenised already.")
    threads: int | None = threads_setting()
