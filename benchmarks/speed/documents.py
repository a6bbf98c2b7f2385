"""Sentences are written here as a document of each format that `translate` reads."""

import json
import zipfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

ENDINGS = ("txt", "md", "html", "docx", "xlf", "po", "srt")

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_WORD_PARTS = (
    '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    '<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-'
    'officedocument.wordprocessingml.document.main+xml"/></Types>'
)
_XLIFF = (
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    '<file original="a" source-language="en" datatype="plaintext"><body>\n{}</body></file></xliff>'
)
# A document's frame, and one paragraph, whose first word is in bold where the format allows it.
_TEMPLATES = {
    "txt": ("{}", "{first} {rest}\n"),
    "md": ("{}", "**{first}** {rest}\n\n"),
    "html": ("<html><body>\n{}</body></html>", "<p><b>{first}</b> {rest}</p>\n"),
    "docx": (
        f'<w:document xmlns:w="{_WORD}"><w:body>{{}}</w:body></w:document>',
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{first}</w:t></w:r>"
        '<w:r><w:t xml:space="preserve"> {rest}</w:t></w:r></w:p>',
    ),
    "xlf": (
        _XLIFF,
        '<trans-unit id="{n}"><source><g id="1">{first}</g> {rest}</source></trans-unit>\n',
    ),
    "po": ("{}", 'msgctxt "{n}"\nmsgid {quoted}\nmsgstr ""\n\n'),
    "srt": ("{}", "{n}\n{time},000 --> {time},900\n<b>{first}</b> {rest}\n\n"),
}


def write_document(path: Path, lines: Sequence[str]) -> None:
    """The path's ending names the format."""
    ending = path.suffix.lstrip(".")
    frame, paragraph = _TEMPLATES[ending]
    paragraphs = []
    for n, line in enumerate(lines, 1):
        text = escape(line, quote=False) if frame.startswith("<") else line
        first, _, rest = text.partition(" ")
        time = f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}"
        quoted = json.dumps(line, ensure_ascii=False)
        paragraphs.append(paragraph.format(n=n, first=first, rest=rest, time=time, quoted=quoted))
    content = frame.format("".join(paragraphs))
    if ending == "docx":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("[Content_Types].xml", _WORD_PARTS)
            archive.writestr("word/document.xml", content)
    else:
        path.write_text(content)


def write_memory(path: Path, sources: Sequence[str], targets: Sequence[str]) -> None:
    """Write English and German lines as TMX."""
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
    units = (unit.format(escape(a), escape(b)) for a, b in zip(sources, targets, strict=True))
    path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>{"".join(units)}</body></tmx>')
