"""A harvest: each repository's list, record by record, into one folder with a manifest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from moses_base.errors import InputError, MosesExtError, PathArg
from moses_base.progress import Progress, log
from moses_ext.corpus.harvest.documents import fetch_documents
from moses_ext.corpus.harvest.manifest import Entry, Manifest
from moses_ext.corpus.harvest.oai import Record, list_records
from moses_ext.corpus.harvest.polite import PoliteClient
from moses_ext.corpus.web import Refused
from moses_ext.text.language import best_match

DEFAULT_DELAY = 1.0
DEFAULT_MAX_BYTES = 100 << 20

_OUTCOMES = ("downloaded", "unchanged", "skipped", "failed", "deleted")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")


@dataclass
class _Harvest:
    client: PoliteClient
    folder: Path
    manifest: Manifest
    lang: str | None
    max_bytes: int
    limit: int | None
    counts: Counter[str]

    def _is_current(self, old: Entry, record: Record) -> bool:
        return (
            (old.status, old.datestamp, record.deleted) == ("downloaded", record.datestamp, False)
        ) and all((self.folder / document.file).is_file() for document in old.documents)

    def _entry(self, repository: str, record: Record) -> Entry:
        entry = Entry(
            repository=repository,
            identifier=record.identifier,
            datestamp=record.datestamp,
            status="deleted" if record.deleted else "skipped",
            title=record.fields.get("title", []),
            creator=record.fields.get("creator", []),
            language=record.fields.get("language", []),
            rights=record.fields.get("rights", []),
        )
        if record.deleted:
            return entry
        if self.lang and entry.language and best_match(self.lang, entry.language) is None:
            entry.reasons = ["it is in another language"]
            return entry
        entry.documents, errors = fetch_documents(
            self.client, repository, record, self.folder, self.max_bytes
        )
        entry.reasons = [str(error) for error in errors]
        if not all(isinstance(error, Refused) for error in errors):
            entry.status = "failed"
        elif entry.documents:
            entry.status = "downloaded"
        elif not errors:
            entry.reasons = ["it links to no document"]
        if errors and entry.status != "downloaded":
            log.warning("%s: %s: %s", record.identifier, entry.status, "; ".join(entry.reasons))
        return entry

    def _visit(self, repository: str, record: Record) -> None:
        old = self.manifest.get(repository, record.identifier)
        if old and self._is_current(old, record):
            self.counts["unchanged"] += 1
            return
        entry = self._entry(repository, record)
        new_files = {document.file for document in entry.documents}
        for document in old.documents if old else ():
            if document.file in new_files:
                continue
            if entry.status in ("downloaded", "deleted"):  # It is replaced or withdrawn.
                (self.folder / document.file).unlink(missing_ok=True)
            else:
                entry.documents.append(document)
        self.manifest.add(entry)
        self.counts[entry.status] += 1

    def run(self, repository: str, selection: dict[str, str]) -> None:
        listing = f"{repository} {urlencode(selection)} {self.lang or ''}"
        start = self.manifest.tokens().get(listing, "")
        progress = Progress(repository, "records")
        for records, token in list_records(self.client, repository, selection, start):
            for record in records:
                if self.counts["downloaded"] == self.limit:
                    return
                self._visit(repository, record)
                progress.advance()
            self.manifest.stop_at(listing, token)


def harvest(
    repositories: Sequence[str],
    folder: PathArg,
    *,
    set_spec: str | None = None,
    since: str | None = None,
    until: str | None = None,
    lang: str | None = None,
    limit: int | None = None,
    delay: float = DEFAULT_DELAY,
    max_bytes: int = DEFAULT_MAX_BYTES,
    allow_hosts: Sequence[str] = (),
) -> dict[str, int]:
    """Download the PDFs of OAI-PMH repositories, and count the records by their outcome.

    A second call goes on where the first stopped, and fetches only what is new or changed.
    `limit` counts the records downloaded in this call, `delay` is the seconds between requests,
    and `max_bytes` the largest file.
    """
    for url in repositories:
        if not re.match(r"https?://[^/]", url) or "verb=" in url:
            raise InputError("is not a base URL of OAI-PMH, such as https://HOST/oai", url)
    for date in filter(None, (since, until)):
        if not _DATE.fullmatch(date):
            raise InputError(f"'{date}' is not a date such as 2024-01-31")
    chosen = {"set": set_spec, "from": since, "until": until}
    selection = {key: value for key, value in chosen.items() if value}
    client = PoliteClient([*repositories, *allow_hosts], delay)
    counts = Counter(dict.fromkeys(_OUTCOMES, 0))
    manifest = Manifest(Path(folder))
    work = _Harvest(client, Path(folder), manifest, lang, max_bytes, limit, counts)
    failures: list[MosesExtError] = []
    try:
        for url in repositories:
            try:
                work.run(url, selection)
            except MosesExtError as error:  # The other repositories may still answer.
                failures.append(error)
    finally:
        manifest.compact()
    if failures:
        for other in failures[:-1]:
            log.error("%s", other)
        raise failures[-1]
    return dict(counts)
