"""The settings of the lexicon builders give their options, config keys and Python keywords."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from moses_base.errors import InputError, PathArg
from moses_base.part_settings import PartValues, part_settings, read_record
from moses_base.settings import (
    Settings,
    input_file,
    output_file,
    required,
    seed_setting,
    setting,
    threads_setting,
)
from phrase_tables.lexica.builders import BUILDERS, LexiconInputs

SIDES = ("source", "target")
OUTPUT_HELP = "The file to write; `-` is standard output."


def min_levenshtein_setting(default: float) -> float:
    """Declare the threshold of the thesis's equation 3.1."""
    about = "The least edit distance, over the longer phrase's characters."
    return setting(default, about, low=0, high=1, in_config=True)


def min_coverage_setting(default: float) -> float:
    """Declare the threshold of the thesis's equation 3.2."""
    about = "The least number of words not shared, over the longer phrase's words."
    return setting(default, about, low=0, high=2, in_config=True)


@dataclass(frozen=True, kw_only=True)
class DomainRule(Settings):
    """The rule keeps the entries that lead from in-domain text to phrases that only a pool has."""

    in_domain: PathArg | None = input_file(
        "Sources must be in this text, and targets must not.", None, text=True
    )
    pool: PathArg | None = input_file("Targets must be in this text.", None, text=True)
    skip_bad_encoding: bool = setting(False, "Skip pool lines that are not valid text.")
    threads: int | None = threads_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.in_domain is None) != (self.pool is None):
            raise InputError("give both --in-domain and --pool, or neither")

    @property
    def domain_texts(self) -> list[PathArg]:
        """The in-domain text and the pool, or nothing if the rule is off."""
        return [path for path in (self.in_domain, self.pool) if path is not None]


@dataclass(frozen=True, kw_only=True)
class PivotFilters(Settings):
    """These decide which pairs a pivot lexicon keeps. The defaults are those of Koch 2015."""

    min_count: float = setting(
        3, "How often a phrase pair must have been seen.", low=0, metavar="N", in_config=True
    )
    alphabetic: bool = setting(
        True, "Also use phrases with digits or punctuation.", flags=("--any-characters",)
    )
    min_probability: float = setting(
        0.001, "The least probability, in either direction.", low=0, high=1, in_config=True
    )
    min_levenshtein: float = min_levenshtein_setting(0.6)
    min_coverage: float = min_coverage_setting(0.34)
    discount: float = setting(
        0,
        "Take this off each count and estimate anew; a single word then needs no least count.",
        low=0,
        below=1,
    )
    max_cluster: int | None = setting(
        None, "Leave out the pivots that translate more phrases than this.", low=2
    )


@dataclass(frozen=True, kw_only=True)
class SmoothedFilters(PivotFilters):
    """These defaults give the paraphraser `best`, which vets each entry, more to choose from."""

    min_count: float = setting(2, "How often a pair of longer phrases must have been seen.", low=0)
    min_probability: float = setting(0.002, "The least, in either direction.", low=0, high=1)
    min_levenshtein: float = min_levenshtein_setting(0)
    min_coverage: float = min_coverage_setting(0)
    discount: float = setting(0.85, "This is taken off each count.", low=0, below=1)


@dataclass(frozen=True)
class PivotSettings(DomainRule, PivotFilters):
    """These are the files and options of one pivot lexicon."""

    tables: Sequence[PathArg] = input_file(
        "Text tables with counts.", flags=("--table",), metavar="TABLE"
    )
    output: PathArg = output_file(OUTPUT_HELP, metavar="LEXICON.tsv")
    _: KW_ONLY
    side: str = setting(
        "target", "The side of the tables that has the lexicon's language.", choices=SIDES
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.tables:
            raise InputError("a pivot lexicon needs at least one phrase table")


@dataclass(frozen=True, kw_only=True)
class MergeFilters(Settings):
    """This decides which pairs a merged lexicon keeps."""

    min_confidence: float = setting(
        0.165, "The least estimated chance of being synonyms.", low=0, high=1
    )


@dataclass(frozen=True)
class MergeSettings(DomainRule, MergeFilters):
    """These are the files and options of one merged lexicon."""

    pivot: PathArg = input_file("A pivot lexicon.", text=True, metavar="LEXICON.tsv")
    rae: PathArg = input_file("An RAE lexicon.", text=True, metavar="LEXICON.tsv")
    output: PathArg = output_file(OUTPUT_HELP, metavar="LEXICON.tsv")
    _: KW_ONLY
    texts: Sequence[PathArg] = input_file(
        "Tokenised text, in which contexts are compared.", (), text=True, flags=("--text",)
    )
    endings: Sequence[str] = ()  # The usual inflections of the language.

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.texts or self.domain_texts):
            raise InputError("merging needs text to compare contexts in; give --text")


@dataclass(frozen=True)
class ExportSettings(Settings):
    """These are the files for writing a lexicon as a phrase table."""

    lexicon: PathArg = input_file("The lexicon.", text=True, positional=True, metavar="LEXICON.tsv")
    output: PathArg = output_file(OUTPUT_HELP, metavar="TABLE")


@dataclass(frozen=True)
class BackOffSettings(Settings):
    """These are the files and options for lending a table's translations to new phrases."""

    lexicon: PathArg = input_file("The lexicon.", text=True, positional=True, metavar="LEXICON.tsv")
    table: PathArg = input_file("A phrase table.", metavar="TABLE")
    output: PathArg = output_file(OUTPUT_HELP, metavar="TABLE")
    _: KW_ONLY
    min_probability: float = setting(0.05, "The least probability of a paraphrase.", low=0, high=1)


@dataclass(frozen=True)
class ShowSettings(Settings):
    """These name the entries to look up."""

    word: str = required("A word, or a phrase in quotes.", positional=True, metavar="WORD")
    lexicon: PathArg = input_file("The lexicon.", text=True, metavar="LEXICON.tsv")


@dataclass(frozen=True)
class EvaluateSettings(Settings):
    """These are the files for measuring a lexicon against a thesaurus."""

    lexicon: PathArg = input_file("The lexicon.", text=True, positional=True, metavar="LEXICON.tsv")
    thesaurus: PathArg | None = input_file(
        "Lines of synonyms between semicolons; Debian's openthesaurus-de-text if none is given.",
        None,
        text=True,
        metavar="FILE",
    )


@dataclass(frozen=True, kw_only=True)
class BuildSettings(Settings):
    """These are the files and options for running a builder by its name."""

    method: str = required("The builder.", choices=BUILDERS)
    settings: PartValues = part_settings("Settings of the builder itself, if it has any.")
    tables: Sequence[PathArg] = input_file(
        "Text tables with counts.", (), flags=("--table",), metavar="TABLE"
    )
    texts: Sequence[PathArg] = input_file("Tokenised text.", (), text=True, flags=("--text",))
    lexica: Sequence[PathArg] = input_file(
        "The lexica that it starts from, in its order.", (), text=True, flags=("--lexicon",)
    )
    output: PathArg = output_file(OUTPUT_HELP, metavar="LEXICON.tsv")
    seed: int = seed_setting()
    threads: int | None = threads_setting()

    def inputs(self) -> LexiconInputs:
        """Return the builder's inputs. Files that it lacks, or would ignore, are refused."""
        builder = BUILDERS[self.method]
        for flag, is_needed, files in (
            ("--table", builder.needs_tables, self.tables),
            ("--text", builder.needs_texts, self.texts),
        ):
            if is_needed != bool(files):
                raise InputError(f"{self.method} {'needs' if is_needed else 'reads no'} {flag}")
        if len(self.lexica) != len(builder.needs_lexica):
            wanted = " and ".join(builder.needs_lexica) or "none"
            raise InputError(f"give the lexica that {self.method} starts from: {wanted}")
        return LexiconInputs(
            tables=self.tables,
            texts=self.texts,
            lexica=dict(zip(builder.needs_lexica, self.lexica, strict=True)),
            settings=read_record(builder.settings, self.settings, self.method),
            seed=self.seed,
            threads=self.threads,
        )
