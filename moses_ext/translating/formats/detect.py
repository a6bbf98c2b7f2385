"""A document's name tells its format, or else its start. That is the same for a file and a pipe.

A structured file that no format reads is refused, since translating it as prose would ruin it.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.streams import COMPRESSED_ENDINGS, head_of, is_file, looked_into, rereadable
from moses_ext.languages.codes import primary_language
from moses_ext.languages.record import words
from moses_ext.translating.formats import FORMATS, MARKDOWN, PLAIN_TEXT, WORD_FILE

# Lines such as these may start any format: comments, a number, a bracket, an XML declaration.
_UNDECIDED = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#.*\n|\d+\s|[{[]\s|---\s|<[?!][^>]*>?)*+[^\n]*")
_MAY_BE_PACKED = re.compile(rb"[\x00-\x08\x1f\xfe\xff]|\ABZh\d")

_STRUCTURED_ENDINGS = words(
    """adoc arb asciidoc ass aspx bib c cfg conf cpp cs css csv desktop dfxp dita ditamap docbook
    dtd erb fb2 ftl go h ini ipynb j2 java jinja js json json5 jsonc jsonl jsp jsx kt latex liquid
    lua man mdx mif ndjson org php plist pod properties py rb rc resjson resw resx rs rst rtf sbv
    sgm sgml sh sql ssa strings stringsdict sub svelte svg swift tbx tex texi tmx toml ts tsv tsx
    ttml twig ui vue wiki xaml xcstrings xml yaml yml"""
)
_BINARY_ENDINGS = words("doc epub idml mo odp ods odt pages pdf ppt pptx qm xls xlsx zip")
_BINARY_STARTS = {b"%PDF-": "PDF", b"PK\x03\x04": "zip", b"\xd0\xcf\x11\xe0": "old Office"}
_SETTING = r"""(?:[\w.-]+ ?= ?[^\s=]|"[^"\n]*"\s*=\s*").*"""
_STRUCTURED_STARTS = {
    "JSON": r"""\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|(?<=[\[\s])"[^"\n]*"\s*[,\]]\s*["\n])""",
    "XML": r"\s*(?:<\?xml\s|<!DOCTYPE\s|<[\w:-]+\s[^<>]*xmlns|<([\w:-]+)[^<>]*>\s*\n\s*<\w)",
    "RTF": r"\{\\rtf",
    "LaTeX": r"(?:\s|%.*)*+\\(?:documentclass|begin\{|chapter\{|section\{|input\b)",
    "YAML": r"(?:\s|#.*)*+(?:%YAML|---\s*\n[\w-]+:(?!(?s:.*)\n---\s+[#A-Z])"
    r"|[a-z][\w-]*:[ \t]*\r?\n +[\w-]+:\s|(?:[a-z][\w.-]*: .*\n){3})",
    "reStructuredText": r"(?s:.*\n)?\.\. [\w-]+::",
    "settings": rf"(?:\s|[#;!].*|/\*.*)*+(?:\[[\w .-]+\]\s*|{_SETTING}\s+){_SETTING}",
    "program": r"#!/|<\?php",
}


def _refusal(kind: str, path: PathArg, *, is_binary: bool) -> InputError:
    ways = "save it as DOCX" if is_binary else "give --format text to translate every line as prose"
    return InputError(
        f"{kind} files are not translated, since their structure would be lost. Convert it to "
        f"XLIFF or PO and back, as Okapi, po4a or the Translate Toolkit do, or {ways}",
        path,
    )


def _ending(path: PathArg) -> str:
    name = Path(path)
    return (name.with_suffix("") if name.suffix in COMPRESSED_ENDINGS else name).suffix.lower()


def _by_name(path: PathArg) -> str | None:
    if _ending(path) in FORMATS[PLAIN_TEXT].endings:
        return PLAIN_TEXT  # The other formats are slow to import.
    named = (key for key, known in FORMATS.working().items() if _ending(path) in known.endings)
    return next(named, None)


def _by_start(head: str, path: PathArg, ending: str) -> str:
    starts = ((name, known.start) for name, known in FORMATS.working().items())
    name = next((name for name, start in starts if start and start.match(head)), PLAIN_TEXT)
    # A template starts like the page that it makes, but an .xml file may well be XLIFF.
    if ending in _STRUCTURED_ENDINGS and (name == PLAIN_TEXT or ending != "xml"):
        raise _refusal(ending.upper(), path, is_binary=False)
    for kind, start in _STRUCTURED_STARTS.items() if name in (PLAIN_TEXT, MARKDOWN) else ():
        if re.match(start, head):
            raise _refusal(kind, path, is_binary=False)
    return name


def _by_content(file: PathArg, ending: str) -> str:
    with Path(file).open("rb") as stream:
        head = stream.read(8)
    if (
        ending not in _BINARY_ENDINGS
        and head.startswith(b"PK\x03\x04")
        and zipfile.is_zipfile(file)
    ):
        with zipfile.ZipFile(file) as archive:
            if "word/document.xml" in archive.namelist():
                return WORD_FILE
    kinds = [kind for start, kind in _BINARY_STARTS.items() if head.startswith(start)]
    if ending in _BINARY_ENDINGS or kinds:
        raise _refusal(
            ending.upper() if ending in _BINARY_ENDINGS else kinds[0], file, is_binary=True
        )
    return _by_start(head_of(file), file, ending)


@contextmanager
def recognised(path: PathArg, stated: str | None, language: str) -> Iterator[tuple[PathArg, str]]:
    """Give a document in some language, and the name of its format.

    Plain text in a pipe is left there, so that it is answered as it arrives. Any other document
    can be read many times.
    """
    name, ending = stated or _by_name(path), _ending(path).lstrip(".")
    ending = "" if ending == primary_language(language) else ending  # test.cs is Czech.
    if name == PLAIN_TEXT:
        yield path, name
    elif name or is_file(path):
        with rereadable(path) as file:
            yield file, name or _by_content(file, ending)
    else:
        with looked_into(path, lambda head: not _UNDECIDED.fullmatch(head)) as (pipe, head):
            text = head.decode("utf-8-sig", "replace")
            is_text = not _MAY_BE_PACKED.search(head) and not head.startswith(tuple(_BINARY_STARTS))
            if is_text and _by_start(text, pipe, ending) == PLAIN_TEXT:
                yield pipe, PLAIN_TEXT
            else:
                with rereadable(pipe) as file:
                    yield file, _by_content(file, ending)
