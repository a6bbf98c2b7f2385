"""GNU gettext's PO files."""

import re
from collections.abc import Iterator

import polib

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_ext.corpus.formats.markup import with_declared_encoding
from moses_ext.corpus.formats.unit import Request, Unit
from moses_ext.text.language import primary_language

_CHARSET = re.compile(rb'(?s).*?"Content-Type:[^"]*charset=([\w.:-]+)')
_STRING_LINE = re.compile(
    r'(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d\])?) ?)?"((?:[^"\\]|\\.)*)"'
)
_ESCAPE = re.compile(r"((?:\\[0-3]?[0-7]{1,2}|\\x[\da-fA-F]{1,2})+)|\\.")


def _spell_out(escape: re.Match[str], encoding: str) -> str:
    """polib knows only the escapes that are letters; C also has bytes in octal and hex."""
    if escape[1] is None:
        return {r"\a": " ", r"\'": "'", r"\?": "?"}.get(escape[0], escape[0])
    codes = (int(c[1:], 16) if c[0] == "x" else int(c, 8) for c in escape[1].split("\\")[1:])
    return re.sub(r"\s|[\x00-\x1f]", " ", polib.escape(bytes(codes).decode(encoding, "replace")))


def _checked_lines(path: PathArg) -> Iterator[str]:
    """polib would take a line's last character for its closing quote, whatever it is."""
    encoding = getattr(path, "encoding", None) or "utf-8"
    for number, line in enumerate(read_lines(path, "fields"), 1):
        if found := _STRING_LINE.fullmatch(line):
            text = _ESCAPE.sub(lambda escape: _spell_out(escape, encoding), found[2])
            yield f'{found[1] or ""} "{text}"'
        elif line.startswith("#,"):
            yield line.replace("#,", "#, ", 1)
        elif line.startswith("#~"):  # An obsolete entry, which uses up the flags above it.
            yield (
                "#~ " + f'{line[2:].split()[0]} "-"' if re.match(r"#~ ?msg(id|str) ", line) else ""
            )
        elif not line or line.startswith(("#", "domain ")):
            yield ""
        else:
            raise InputError(
                "expected a keyword of PO and a string in quotes; `msgfmt -c` checks a file",
                path,
                number,
            )


def read_po(path: PathArg, request: Request) -> Iterator[Unit]:
    """A unit for each message, and one for its plural. Fuzzy translations do not count."""
    text = "\n".join(_checked_lines(with_declared_encoding(path, _CHARSET)))
    try:
        catalogue = polib.pofile(f"\n{text}\n", encoding="utf-8")
    except OSError as error:
        line = re.search(r"line (\d+)", str(error))
        raise InputError(
            "this keyword is out of place in a PO file; `msgfmt -c` checks a file",
            path,
            int(line[1]) - 1 if line else None,
        ) from None
    stated = catalogue.metadata.get("X-Source-Language"), catalogue.metadata.get("Language")
    source, target = request.completed(*stated)
    if source == "source" and primary_language(target) != "en":
        source = "en"  # gettext's convention.
    for entry in catalogue:
        if entry.obsolete or not entry.msgid:
            continue
        pairs = [(entry.msgid, entry.msgstr or entry.msgstr_plural.get(0, ""))]
        if entry.msgid_plural:
            pairs.append((entry.msgid_plural, entry.msgstr_plural.get(1, "")))
        for original, translation in pairs:
            usable = translation.strip() and not entry.fuzzy
            yield {source: original, target: translation} if usable else {source: original}
