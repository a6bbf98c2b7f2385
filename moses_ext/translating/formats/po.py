"""A gettext catalogue gets a translation for each message that has none.

Only those translations, their flags and the header's missing fields are written, so that a diff
shows nothing else.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from moses_base.errors import InputError
from moses_ext.formats import po
from moses_ext.formats.po import PO_START
from moses_ext.languages.codes import primary_language
from moses_ext.translating.formats.format import DocumentFormat, DocumentJob
from moses_ext.translating.formats.messages import Message, with_wraps
from moses_ext.translating.formats.passage import LINE_END
from moses_ext.translating.raw.pieces import plain_text
from moses_ext.translating.raw.shortcuts import Shortcuts

_PLURAL_COUNT = re.compile(r"nplurals\s*=\s*([1-9])\b")


class _Change(NamedTuple):
    """Its text has LF for a line end, whatever the file has."""

    begin: int
    end: int
    text: str


def _lines(text: str) -> list[str]:
    return [po.quoted(line) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]


def _field(keyword: str, text: str) -> str:
    lines = _lines(text)
    return f"{keyword} {lines[0]}" if len(lines) == 1 else "\n".join([f'{keyword} ""', *lines])


def _missing_fields(header: po.Header, job: DocumentJob, has_plurals: bool) -> dict[str, str]:
    """Return what a translated catalogue must state, and this one does not."""
    if not job.fits(header.source_language, header.get("language")):
        raise InputError(
            f"is a catalogue from {header.source_language or job.source_language} to "
            f"{header.get('language') or job.target_language}, but the system translates from "
            f"{job.source_language} to {job.target_language}; translate its template instead",
            job.path,
        )
    missing = {}
    if not header.get("language"):
        missing["Language"] = job.target_language.replace("-", "_")
    needs_forms = has_plurals or "plural-forms" in header
    if needs_forms and not _PLURAL_COUNT.search(header.get("plural-forms", "")):
        try:
            missing["Plural-Forms"] = str(get_plural(primary_language(job.target_language)))
        except (UnknownLocaleError, ValueError):
            missing["Plural-Forms"] = "nplurals=2; plural=(n != 1);"
    return missing


def _header_changes(messages: Sequence[po.Message], fields: dict[str, str]) -> Iterator[_Change]:
    """Set some fields of the header. Only the strings that hold them are written again."""
    lines = {name.lower(): f"{name}: {value}\n" for name, value in fields.items()}
    header = next((message for message in messages if message.is_header), None)
    if header is None or "msgstr" not in header.fields:
        yield _Change(0, 0, f'msgid ""\n{_field("msgstr", "".join(lines.values()))}\n\n')
        return
    strings = header.fields["msgstr"][1:]
    run: list[po.Token] = []
    for string in (string for string in strings if string.text):
        run.append(string)
        if string.text.endswith("\n") or string is strings[-1]:
            old = re.findall(r"[^\n]*\n|[^\n]+", "".join(each.text for each in run))
            new = [lines.pop(line.partition(":")[0].strip().lower(), line) for line in old]
            if lines and not new[-1].endswith("\n"):
                new[-1] += "\n"
            if new != old:
                yield _Change(run[0].begin, run[-1].end, "\n".join(map(po.quoted, new)))
            run = []
    added = "".join(f"\n{po.quoted(line)}" for line in lines.values())
    yield _Change(strings[-1].end, strings[-1].end, added)


def _fuzzy_mark(message: po.Message) -> _Change:
    """Add the flag. gettext reads only the last line of flags, and wants it above any `#|` line."""
    flags = [comment.begin + len("#,") for comment in message.comments if comment.text[:2] == "#,"]
    if flags:
        return _Change(flags[-1], flags[-1], " fuzzy,")
    previous = [comment for comment in message.comments if comment.text.startswith("#|")]
    place = (previous or next(iter(message.fields.values())))[0].begin
    return _Change(place, place, "#, fuzzy\n")


def _translations(
    job: DocumentJob, messages: Sequence[po.Message], header: po.Header
) -> Iterator[_Change]:
    sources = [message["msgid"] for message in messages]
    shortcuts = Shortcuts(sources, header.get("x-accelerator-marker", ""))
    forms = [[key for key in message.fields if key.startswith("msgstr")] for message in messages]
    wanted = [
        (
            message,
            keys,
            [Message(list(with_wraps(text)), message.flags, shortcuts) for text in texts],
        )
        for message, keys in zip(messages, forms, strict=True)
        if message.has_text and not any(message[key] for key in keys)
        for texts in [filter(None, [message["msgid"], message["msgid_plural"]])]
    ]
    results = iter(
        job.attempt([part.paragraph(m.line) for m, _, parts in wanted for part in parts])
    )
    count = int(next(iter(_PLURAL_COUNT.findall(header.get("plural-forms", ""))), 2))
    singular_form = header.form(1) if count > 1 else None
    for message, keys, parts in wanted:
        found = [next(results) for _ in parts]
        if any(translation.is_left for translation in found):
            continue
        texts = [plain_text(a.written(b.parts)) for a, b in zip(parts, found, strict=True)]
        fields = [_field("msgstr", texts[0])]
        if "msgid_plural" in message.fields:
            chosen = (texts[0] if n == singular_form else texts[-1] for n in range(count))
            fields = [_field(f"msgstr[{n}]", text) for n, text in enumerate(chosen)]
        is_new = not all(translation.is_remembered for translation in found)
        if job.fuzzy and is_new and "fuzzy" not in message.flags:
            yield _fuzzy_mark(message)
        begin, end = message.fields[keys[0]][0].begin, message.fields[keys[-1]][-1].end
        yield _Change(begin, end, "\n".join(fields))


def _changed(text: str, changes: Sequence[_Change]) -> str:
    line_end = found[0] if (found := LINE_END.search(text)) else "\n"
    parts, done = [], 0
    for begin, end, new in sorted(changes, key=lambda change: change[:2]):
        parts += [text[done:begin], new.replace("\n", line_end)]
        done = end
    return "".join([*parts, text[done:]])


def _translate(job: DocumentJob) -> Iterator[bytes]:
    file, messages = po.read_catalogue(job.path)
    if not messages:
        raise InputError("has no message; `msgfmt -c` checks a file", job.path)
    header = po.Header(messages)
    missing = _missing_fields(header, job, any("msgid_plural" in m.fields for m in messages))
    header.update({name.lower(): value for name, value in missing.items()})
    changes = list(_translations(job, messages, header))
    encoding = "utf-8" if file.bom else file.encoding
    if not _can_hold(header.charset, encoding, "".join(change.text for change in changes)):
        missing["Content-Type"] = "text/plain; charset=UTF-8"
        file = file if file.bom else file._replace(encoding="utf-8")
    yield file.stored_alike(_changed(file.text, [*_header_changes(messages, missing), *changes]))


def _can_hold(charset: str | None, encoding: str, text: str) -> bool:
    """Return whether a catalogue can keep its encoding. gettext goes by the declared one."""
    try:
        return charset is not None and text.encode(charset) == text.encode(encoding)
    except (LookupError, UnicodeError):
        return False


FORMAT = DocumentFormat(_translate, (".po", ".pot"), PO_START)
