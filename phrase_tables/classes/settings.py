"""The settings for inducing word classes give its options and its Python keywords."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from moses_base.errors import PathArg
from moses_base.settings import Settings, input_file, output_file, setting, threads_setting

MAX_CLASSES = 4000
DEFAULT_CLASSES = 200


@dataclass(frozen=True)
class ClassSettings(Settings):
    """These are the files and options for inducing one set of word classes."""

    texts: Sequence[PathArg] = input_file(
        "Tokenised text; several files are joined.", text=True, positional=True
    )
    output: PathArg = output_file("The file to write; `-` is standard output.", metavar="CLASSES")
    _: KW_ONLY
    classes: int = setting(DEFAULT_CLASSES, "The number of classes.", low=1, high=MAX_CLASSES)
    passes: int = setting(20, "The largest number of passes over the vocabulary.", low=1, high=1000)
    start: PathArg | None = input_file(
        "Classes of other text, which the search starts from.", None, metavar="CLASSES"
    )
    threads: int | None = threads_setting()
