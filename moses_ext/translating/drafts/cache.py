"""A model's drafts and scores are kept in the user's cache, so that none is computed twice.

The cache holds no readable text. An entry is found by a hash of its sentence, and is masked with
another hash of it, so only someone who has the sentence can read its drafts.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from moses_base.cache import cache_folder
from moses_base.checksums import checksum
from moses_base.errors import InputError
from moses_ext.systems.editing import DRAFT_MODEL_MARK, Editing
from moses_ext.translating.drafts import DRAFT_ENGINES
from moses_ext.translating.drafts.engine import Draft, Drafter

Question = TypeVar("Question")

_FILE = "drafts.1.sqlite"  # The number is the format's version.
_MOST_ENTRIES = 300_000  # About 200 MB. The oldest ones go.
_WAIT_SECONDS = 2


def mark_model(folder: Path) -> None:
    """Write into a stored model's folder the hash by which the cache knows it."""
    sums = "".join(map(checksum, sorted(filter(Path.is_file, folder.rglob("*")))))
    (folder / DRAFT_MODEL_MARK).write_text(f"{hashlib.sha256(sums.encode()).hexdigest()}\n")


def _masked(data: bytes, secret: bytes) -> bytes:
    """Mask data, or take the mask off again."""
    mask = hashlib.shake_256(secret).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(mask, np.uint8)).tobytes()


def _key(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()[:16]


def _database() -> "closing[sqlite3.Connection]":
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(cache_folder() / _FILE, _WAIT_SECONDS)
    database.execute("PRAGMA synchronous = OFF")
    database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB UNIQUE, answer BLOB)")
    return closing(database)


def _read(secrets: Sequence[bytes]) -> dict[bytes, Any]:
    found = {}
    # A cache that is locked, damaged or cannot be written only costs time.
    with suppress(sqlite3.Error, OSError, ValueError), _database() as database:
        for secret in secrets:
            rows = database.execute("SELECT answer FROM answers WHERE key = ?", [_key(secret)])
            for (answer,) in rows:
                found[secret] = json.loads(_masked(answer, secret))
    return found


def _write(answers: dict[bytes, Any]) -> None:
    rows = [(_key(s), _masked(json.dumps(answer).encode(), s)) for s, answer in answers.items()]
    with suppress(sqlite3.Error, OSError), _database() as database, database:
        database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
        oldest = "DELETE FROM answers WHERE rowid <= (SELECT max(rowid) FROM answers) - ?"
        database.execute(oldest, [_MOST_ENTRIES])


class CachedDrafter(Drafter):
    """This drafter asks a stored model only what the cache does not know."""

    def __init__(self, engine: str, folder: Path, threads: int) -> None:
        if not (folder / DRAFT_MODEL_MARK).is_file():
            raise InputError("is gone or incomplete; adapt the system again", folder)
        declared = DRAFT_ENGINES[engine]
        self._model = [engine, declared.revision, (folder / DRAFT_MODEL_MARK).read_bytes().hex()]
        self._drafter = declared.open(folder, threads)
        self.needs_stand_ins = self._drafter.needs_stand_ins

    def _answers(
        self, questions: Sequence[Question], ask: Callable[[list[Question]], Sequence[Any] | None]
    ) -> list[Any] | None:
        secrets = [json.dumps([self._model, question]).encode() for question in questions]
        found = _read(secrets)
        new = {
            s: question for s, question in zip(secrets, questions, strict=True) if s not in found
        }
        if new:
            if (answers := ask(list(new.values()))) is None:
                return None
            found |= zip(new, answers, strict=True)
            _write({secret: found[secret] for secret in new})
        return [found[secret] for secret in secrets]

    def drafts(self, sentences: Sequence[str]) -> list[list[Draft]]:
        lists = self._answers(sentences, self._drafter.drafts) or []
        return [[Draft(*draft) for draft in drafts] for drafts in lists]

    def word_scores(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]] | None:
        return self._answers(pairs, self._drafter.word_scores)

    def lost_characters(self, sentence: str) -> list[str]:
        return self._drafter.lost_characters(sentence)


def open_drafter(editing: Editing, threads: int) -> Drafter:
    """Return the drafter of a system that has a model."""
    assert editing.engine is not None and editing.model is not None
    return CachedDrafter(editing.engine, editing.model, threads)
