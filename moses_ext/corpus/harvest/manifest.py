"""A harvest records its work in `manifest.jsonl`, and its place in a list in `resume.json`."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from moses_base.errors import InputError
from moses_base.job_files import note_own
from moses_base.reader import Skipped, read_lines
from moses_base.writer import write_lines, write_text

Status = Literal["downloaded", "skipped", "failed", "deleted"]

_MAX_ENTRY_BYTES = 1 << 27
_TOKENS = TypeAdapter(dict[str, str])


class Document(BaseModel):
    """A document is a PDF in the folder. Its name is ours, never the server's."""

    file: str = Field(pattern=r"^[0-9a-f]{24}\.pdf$")
    url: str
    sha256: str


class Entry(BaseModel):
    """An entry holds one record of a repository, and what became of it."""

    version: Literal[1] = 1
    repository: str
    identifier: str
    datestamp: str
    status: Status
    reasons: list[str] = []
    title: list[str] = []
    creator: list[str] = []
    language: list[str] = []
    rights: list[str] = []
    documents: list[Document] = []


class Manifest:
    """Entries are appended as they come, so a killed harvest loses at most one record."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "manifest.jsonl"
        self._resume = folder / "resume.json"
        self._entries: dict[tuple[str, str], Entry] = {}
        note_own(self._path)
        if self._path.exists():
            self._load()
        self.compact()

    def _load(self) -> None:
        skipped = Skipped(bad_encoding=True)
        lines = list(read_lines(self._path, skipped=skipped, max_line_bytes=_MAX_ENTRY_BYTES))
        for number, line in enumerate(lines, 1):
            try:
                entry = Entry.model_validate_json(line)
                self._entries[entry.repository, entry.identifier] = entry
            except ValidationError as error:
                is_cut_off = number == len(lines) and error.errors()[0]["type"] == "json_invalid"
                if not is_cut_off and re.search(r"\S", line):
                    raise InputError(
                        "is not an entry of a version 1 manifest; mend it, or use another folder",
                        self._path,
                        number,
                    ) from None

    def get(self, repository: str, identifier: str) -> Entry | None:
        """Return the newest entry for a record."""
        return self._entries.get((repository, identifier))

    def add(self, entry: Entry) -> None:
        """Note an entry, in place of an older one for its record."""
        self._entries[entry.repository, entry.identifier] = entry
        with self._path.open("a", encoding="utf-8") as file:
            file.write(entry.model_dump_json() + "\n")

    def compact(self) -> None:
        """Leave one line for each record."""
        write_lines(self._path, (entry.model_dump_json() for entry in self._entries.values()))

    def tokens(self) -> dict[str, str]:
        """Return where each unfinished list stopped. Without a token, a list starts again."""
        try:
            return _TOKENS.validate_json(self._resume.read_bytes())
        except (FileNotFoundError, ValidationError):
            return {}

    def stop_at(self, listing: str, token: str) -> None:
        """Remember a list's resumption token. An empty one means that it is finished."""
        tokens = {key: value for key, value in (self.tokens() | {listing: token}).items() if value}
        if tokens:
            write_text(self._resume, _TOKENS.dump_json(tokens).decode())
        else:
            self._resume.unlink(missing_ok=True)
