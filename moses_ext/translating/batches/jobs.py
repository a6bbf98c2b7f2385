"""This module checks the file of `decode --batch`, and makes one job for each input file."""

import glob
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from moses_base.errors import PathArg
from moses_base.streams import COMPRESSED_ENDINGS
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.settings import MAX_N_BEST
from moses_ext.yaml_files import Document, Record, Several


def _split(flags: Any) -> Any:
    return shlex.split(flags) if isinstance(flags, str) else flags


def _template(text: str) -> str:
    for name in re.findall(r"\{(\w+)\}", text):
        if name not in ("name", "stem", "dir"):
            raise ValueError(f"{{{name}}} is unknown; use {{name}}, {{stem}} or {{dir}}")
    return text


Name = Annotated[str, AfterValidator(os.path.expanduser)]
Template = Annotated[Name, AfterValidator(_template)]
# Moses's flags, as a list or as one string.
Flags = Annotated[tuple[str, ...], BeforeValidator(_split)]
Weights = dict[str, Several[float]]


class Raw(Record):
    """A job on raw text names its languages, and the case that the system was trained in."""

    source: str = "en"
    target: str = "de"
    lowercase: bool = False
    truecase: Name | None = None


class Job(Record):
    """A job gives inputs to one system. Its other files may hold {name}, {stem} and {dir}."""

    system: Name
    input: Several[Name]
    output: Template
    reference: Several[Template] = ()
    drafts: Template | None = None  # For a system that edits them.
    weights: Weights = Field(default_factory=dict)
    flags: Flags = ()
    n_best: int = Field(0, ge=0, le=MAX_N_BEST)
    distinct: bool = False
    raw: Raw | None = None
    translate: bool = False  # Raw text goes in and finished text comes out, as with `translate`.
    encoding: str | None = None
    trust: bool = False

    @property
    def is_raw(self) -> bool:
        """Whether its text takes the path of `translate`."""
        return self.translate or self.raw is not None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.translate and self.raw:
            raise ValueError("give translate or raw, not both")
        if self.drafts and not self.is_raw:
            raise ValueError("drafts are raw text; add `translate: true`")
        if self.is_raw and self.n_best:
            raise ValueError("n_best needs tokenised text; prepare it, and drop translate or raw")
        return self


class _Decoder(Record):
    backend: Literal["embedded", "moses", "moses2"] | None = None
    root: Name | None = None


class _Jobs(Record):
    decoder: _Decoder | None = None
    defaults: dict[str, Any] = Field(default_factory=dict)
    jobs: tuple[dict[str, Any], ...] = Field(min_length=1)


@dataclass(frozen=True)
class FileJob:
    """This is a job for one file, with every path absolute."""

    job: Job
    input: Path
    output: Path
    references: list[Path]
    drafts: Path | None
    line: int | None

    @property
    def files_read(self) -> list[Path]:
        """All its texts."""
        return [self.input, *self.references, *filter(None, [self.drafts])]


def _filled(template: str, source: Path, folder: Path) -> Path:
    name = source.stem if source.suffix in COMPRESSED_ENDINGS else source.name
    parts = {"name": name, "stem": Path(name).stem, "dir": str(source.parent)}
    return folder / re.sub(r"\{(name|stem|dir)\}", lambda match: parts[match[1]], template)


def _expanded(job: Job, folder: Path, line: int | None) -> list[FileJob]:
    raw = job.raw
    if raw and raw.truecase:
        raw = raw.model_copy(update={"truecase": str(folder / raw.truecase)})
    job = job.model_copy(update={"system": str(folder / job.system), "raw": raw})
    sources: list[Path] = []
    for pattern in job.input:
        exact = (folder / pattern).exists()
        found = [] if exact else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
        # A pattern without a match stays, to fail as its own job.
        sources += [folder / name for name in sorted(found) or [pattern]]
    return [
        FileJob(
            job,
            source,
            _filled(job.output, source, folder),
            [_filled(reference, source, folder) for reference in job.reference],
            _filled(job.drafts, source, folder) if job.drafts else None,
            line,
        )
        for source in dict.fromkeys(sources)
    ]


def read_jobs(path: PathArg) -> tuple[list[FileJob], Backend]:
    """Return the jobs in order, and the file's decoder. Paths start from the file's folder."""
    document = Document.read(path)
    listed = document.validate(_Jobs)
    folder = Path(path).absolute().parent
    placeholders = {"system": "", "input": "", "output": ""}
    document.validate(Job, placeholders | listed.defaults, ("defaults",))
    tasks: list[FileJob] = []
    for number, settings in enumerate(listed.jobs):
        job = document.validate(Job, listed.defaults | settings, ("jobs", number))
        tasks += _expanded(job, folder, document.lines.get(("jobs", number)))
    taken = {file.resolve() for task in tasks for file in task.files_read}
    for task in tasks:
        if task.output.resolve() in taken:
            error = document.error(
                f"{task.output} would be written twice, or over an input; "
                "give each file its own output, for example with {name}"
            )
            error.line = task.line
            raise error
        taken.add(task.output.resolve())
    if listed.decoder is None:
        return tasks, Backend()
    root = listed.decoder.root and folder / listed.decoder.root
    return tasks, Backend.choose(listed.decoder.backend, root)
