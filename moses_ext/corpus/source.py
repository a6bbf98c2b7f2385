"""What a config or a command line can say about a corpus. See docs/corpora.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from moses_base.errors import InputError, PathArg
from moses_ext.corpus.paths import expand, with_prefix
from moses_ext.text.language import best_match

Format = Literal[
    "text", "tsv", "csv", "jsonl", "tmx", "xliff", "po", "sgml", "wmt-xml", "iwslt-train", "pdf",
    "archive",
]  # fmt: skip

PDF_PAIRS = "a PDF gives text in one language, not pairs"
SPLITTING_PAIRS = "splitting sentences would tear pairs apart; use it on one language"

_ORIGINS = ("path", "prefix", "paths", "url", "opus", "sacrebleu")


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _as_tuple(value: Any) -> Any:
    return (value,) if isinstance(value, str | Path) else value


def _column(value: Any) -> Any:
    if not isinstance(value, str) and not (isinstance(value, int) and value >= 1):
        raise ValueError(f"needs a column's header, or its number from 1, not {value!r:.40}")
    return value


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding '{name}'; try utf-8, cp1252 or latin-1") from None
    return name


Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$"), BeforeValidator(_as_text)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_tuple)]


def _absolute(name: str, base_dir: PathArg) -> str:
    try:
        return str((Path(base_dir) / Path(name).expanduser()).absolute())
    except RuntimeError:  # A name such as ~notes.txt, which is nobody's home.
        return str((Path(base_dir) / name).absolute())


class Cleaning(BaseModel):
    """The rules of `corpus clean`. A pair goes if either side breaks one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    split_sentences: bool = False
    check_language: bool = True
    thesis_filter: bool = False
    min_words: int = Field(default=1, ge=1)
    max_words: int | None = Field(default=None, ge=1)
    max_ratio: float = Field(default=9.0, ge=1)  # As in Moses's clean-corpus-n.perl.
    duplicates: Literal["keep", "exact", "near"] = "exact"
    exclude: Names = ()

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.max_words is not None and self.max_words < self.min_words:
            raise ValueError("max_words is below min_words, so no line could stay")
        return self


class Source(BaseModel):
    """A corpus: where it is, how to read it and how to clean it. A bare string is its `path`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Names | None = None
    prefix: Name | None = None
    paths: dict[str, Names] | None = None
    url: str | None = Field(default=None, pattern=r"^https?://")
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    opus: str | None = None
    sacrebleu: str | None = None
    format: Format | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    columns: dict[str, Annotated[int | str, BeforeValidator(_column)]] | None = None
    fields: dict[str, str] | None = None
    clean: Cleaning | None = None

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path | list | tuple) else value

    @field_validator("clean", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return ({} if value else None) if isinstance(value, bool) else value

    @model_validator(mode="after")
    def _check_origin(self) -> Self:
        given = [key for key in _ORIGINS if getattr(self, key)]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise ValueError(f"a corpus needs exactly one of {', '.join(_ORIGINS)}{found}")
        if (self.url is None) != (self.sha256 is None):
            raise ValueError("url and sha256 go together; `sha256sum FILE` prints the checksum")
        if self.paths and not all(self.paths.values()):
            raise ValueError("paths needs a file for each language")
        return self

    def resolved(self, base_dir: PathArg) -> Self:
        """The same source with its paths made absolute, starting from `base_dir`."""

        def absolute(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(_absolute(name, base_dir) for name in names)

        changes: dict[str, Any] = {}
        if self.path:
            changes["path"] = absolute(self.path)
        if self.prefix:
            changes["prefix"] = _absolute(self.prefix, base_dir)
        if self.paths:
            changes["paths"] = {lang: absolute(names) for lang, names in self.paths.items()}
        if self.clean:
            changes["clean"] = self.clean.model_copy(
                update={"exclude": absolute(self.clean.exclude)}
            )
        return self.model_copy(update=changes)

    def sides(self, languages: Sequence[str] | None = None) -> list[list[Path]]:
        """The files of each language for `prefix` and `paths`, or else all files as one side."""
        if self.prefix:
            return [[file] for file in with_prefix(self.prefix, languages)]
        groups = [self.path] if self.path else []
        if paths := self.paths:
            for language in languages or paths:
                if (key := best_match(language, paths)) is None:
                    raise InputError(f"`paths` has {', '.join(paths)} but not {language}; add it")
                groups.append(paths[key])
        return [[file for name in names for file in expand(name)] for names in groups]

    def files(self, languages: Sequence[str] | None = None) -> list[Path]:
        """The local files that reading `languages` (default: all) needs, `clean.exclude` too."""
        sides = self.sides(languages)
        if languages and len(languages) > 1:
            if self.clean and self.clean.split_sentences:
                raise InputError(SPLITTING_PAIRS)
            for file in (file for side in sides for file in side):
                if file.suffix.lower() == ".pdf":
                    raise InputError(PDF_PAIRS, file)
        excluded = [expand(name) for name in self.clean.exclude] if self.clean else []
        return [file for files in [*sides, *excluded] for file in files]
