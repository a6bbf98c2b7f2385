"""The settings of paraphrasing give its options, its config keys and its Python keywords."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from moses_base.errors import InputError, PathArg
from moses_base.part_settings import PartValues, part_settings, read_record
from moses_base.settings import (
    Settings,
    default_of,
    input_file,
    output_file,
    required,
    seed_setting,
    setting,
    threads_setting,
)
from moses_ext.languages.codes import primary_language
from moses_ext.paraphrase.methods import PARAPHRASERS

if TYPE_CHECKING:
    from moses_ext.decoder.backends.backend import Backend

# A paraphraser declares which of these it reads.
METHOD_OPTIONS = ("lm", "n_best", "rate", "rounds", "weights")


def check_language(method: str, lang: str) -> None:
    """Refuse a language that the method does not know. No other method steps in unasked."""
    known = PARAPHRASERS[method].languages
    if known and primary_language(lang) not in known:
        raise InputError(
            f"{method} works only for {' and '.join(known)}, not for '{lang}'; name another "
            "--method, such as decode, which does not check that the meaning is kept"
        )


@dataclass(frozen=True)
class ParaphraseSettings(Settings):
    """These are the files and options for paraphrasing one text."""

    text: PathArg = input_file("The text.", text=True, positional=True, metavar="IN")
    output: PathArg = output_file("The file to write; `-` is standard output.")
    _: KW_ONLY
    system: PathArg | None = setting(
        None, "A system or a work folder, which gives the lexicon and the model.", metavar="DIR"
    )
    lexicon: Sequence[PathArg] | PathArg | None = input_file(
        "The words and phrases that may replace each other. Repeat it to join several.",
        None,
        text=True,
        metavar="LEXICON.tsv",
        repeated=True,
    )
    method: str = setting(
        "best",
        "The paraphraser. Only `best`, for German, checks grammar and meaning.",
        choices=PARAPHRASERS,
        in_config=True,
    )
    settings: PartValues = part_settings("Settings of the method itself, if it has any.")
    pairs: bool = setting(False, "Write a TSV of line, score and paraphrase, the best first.")
    line_by_line: bool = setting(
        False, "Write each line's best paraphrase, or else the line itself: a further reference."
    )
    input: str = setting(
        "auto",
        "Raw text gives raw paraphrases. `auto` tells it from tokens by its punctuation.",
        choices=("auto", "raw", "tokenized"),
    )
    lang: str = setting("de", "The text's language.", metavar="CODE")
    lm: PathArg | None = input_file(
        "A language model. Without one, `decode` trains a 4-gram model of IN.", None, metavar="LM"
    )
    n_best: int = setting(20, "The most wordings of each line.", low=1, in_config=True)
    rate: float = setting(
        0.2, "For `random`: the chance of each replacement.", low=0, high=1, in_config=True
    )
    rounds: int = setting(10, "For `random`: the tries for each line.", low=1, in_config=True)
    weights: PathArg | None = input_file(
        "For `decode`: a tuned copy of the ini that `lexicon system` writes.",
        None,
        metavar="TUNED.ini",
        in_config=True,
    )
    detector: PathArg | None = input_file(
        "A model from `moses-ext detector`; what it rejects is dropped.", None, metavar="DETECTOR"
    )
    seed: int = seed_setting()
    threads: int | None = threads_setting()
    backend: "Backend | None" = None

    def __post_init__(self) -> None:
        """Refuse to run without a model that the method needs."""
        super().__post_init__()
        method = PARAPHRASERS[self.method]
        self.method_settings()
        check_language(self.method, self.lang)
        if self.pairs and self.line_by_line:
            raise InputError("give --pairs or --line-by-line, not both")
        if method.needs_lexicon and not (self.lexicon or self.system):
            raise InputError(f"{self.method} needs --system, or else --lexicon")
        if method.needs_lm and not (self.lm or self.system):
            raise InputError(
                f"{self.method} needs --lm or --system; train a model with `moses-ext lm train`, "
                "or name another --method"
            )

    def method_settings(self) -> Settings:
        """Return the method's own settings, as the record that the method declares."""
        return read_record(PARAPHRASERS[self.method].settings, self.settings, self.method)

    def files(self, role: Literal["input", "output"]) -> list[PathArg]:
        """Return the files among the method's own settings too."""
        return [*super().files(role), *self.method_settings().files(role)]

    def unread_options(self) -> list[str]:
        """Return the options that differ from their defaults, though the method ignores them."""
        return [
            name
            for name in METHOD_OPTIONS
            if name not in PARAPHRASERS[self.method].reads
            and getattr(self, name) != default_of(ParaphraseSettings, name)
        ]


@dataclass(frozen=True, kw_only=True)
class BestSettings(Settings):
    """These are the settings of the method `best`."""

    judge: str | None = setting(None, "A masked language model, as a folder or a name on a hub.")
    min_chance: float = setting(
        0.75, "The least estimated chance that a paraphrase is right.", low=0, high=1
    )
    min_further_chance: float = setting(0.75, "The same, after a line's first.", low=0, high=1)
    max_swaps: int = setting(3, "The most changes in one paraphrase.", low=1, high=6)
    reorder: bool = setting(True, "Also rebuild clauses: their order, tense and voice.")
    known_synonyms: bool = setting(True, "Add a written list of synonyms to a learnt lexicon.")
    synonyms: PathArg | None = input_file("A lexicon in the place of the built-in list.", None)
    thesaurus: PathArg | None = input_file("A thesaurus that confirms entries.", None)


@dataclass(frozen=True)
class SystemSettings(Settings):
    """These are the files for writing a paraphraser as a Moses system."""

    lexicon: PathArg = input_file("The lexicon.", text=True, positional=True, metavar="LEXICON.tsv")
    lm: PathArg = input_file("A model of the lexicon's language.", metavar="LM")
    output: PathArg = required("The folder for phrase-table.gz and moses.ini.", metavar="DIR")
    _: KW_ONLY
    method: str = setting("decode", "The paraphraser whose system it is.", choices=PARAPHRASERS)
    settings: PartValues = part_settings("Settings of the method itself, if it has any.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if PARAPHRASERS[self.method].write_system is None:
            raise InputError(f"{self.method} runs no Moses system; choose decode or best")
        if self.output == "-":
            raise InputError("a system has several files; name a folder with -o")


@dataclass(frozen=True)
class DomainTermSettings(Settings):
    """These are the files for paraphrasing a system's translations toward a domain."""

    lexica: Sequence[PathArg] = input_file(
        "German lexica.", text=True, positional=True, metavar="LEXICON.tsv"
    )
    ini: PathArg = input_file("The system.", flags=("-f", "--config"), metavar="moses.ini")
    in_domain: Sequence[PathArg] = input_file("Tokenised German text of the domain.", text=True)
    general: Sequence[PathArg] = input_file("Other text, such as the system's own.", text=True)
    output: PathArg = required("The folder for domain-terms.gz and moses.ini.", metavar="DIR")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output == "-":
            raise InputError("a system has several files; name a folder with -o")
