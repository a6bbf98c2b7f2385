"""These records give the options of the commands that only need a system."""

from dataclasses import KW_ONLY, dataclass

from moses_base.errors import PathArg
from moses_base.settings import Settings, input_file, threads_setting


@dataclass(frozen=True)
class SystemSettings(Settings):
    """These name a system, and the threads that may work on it."""

    ini: PathArg = input_file("The system.", flags=("-f", "--config"), metavar="moses.ini")
    _: KW_ONLY
    threads: int | None = threads_setting()


@dataclass(frozen=True)
class TreeSettings(SystemSettings):
    """These are the files for showing the merge trees of translations."""

    input: PathArg = input_file("Tokenised text.", "-", text=True, positional=True, metavar="IN")
