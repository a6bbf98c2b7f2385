"""Streaming XML and SGML, in whatever encoding it was saved. Nothing outside the file is read."""

import codecs
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from lxml import etree

from moses_base.errors import InputError, PathArg, display_name
from moses_base.streams import TextFile, open_bytes, utf8_chunks

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

_HEAD_BYTES = 1 << 16
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)["']""")
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
# XML forbids these, yet translation tools write them. They are white space to us.
_CONTROL = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0{0,4}(?:[1-8bcefBCEF]|1[\da-fA-F]);"
    r"|&#0{0,4}(?:[1-8]|1[124-9]|2\d|3[01]);"
)
_LONGEST_REFERENCE = 10
_ATTRIBUTE = re.compile(r"""\b(\w{1,20})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_LINE_BREAK = re.compile(r"<br\b|\\(par|line|tab)\b|^\s+$", re.IGNORECASE)


def with_declared_encoding(path: PathArg, declaration: re.Pattern[bytes] = _DECLARED) -> PathArg:
    """The file with the encoding that it declares, unless the user or a BOM states one."""
    if getattr(path, "encoding", None):
        return path
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    encoding = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(head[:2])
    if found := declaration.match(head):
        # A declaration that we could read as ASCII is not in UTF-16, whatever it says.
        name = found[1].decode().lower()
        encoding = None if name.startswith(("utf", "ucs", "charset")) else name
    return TextFile(path, encoding, display_name(path))


def head_of(path: PathArg) -> str:
    """The start of a file's text, for telling its format."""
    head = b""
    with closing(utf8_chunks(with_declared_encoding(path))) as chunks:  # type: ignore[type-var]
        for chunk in chunks:
            head += chunk
            if len(head) >= _HEAD_BYTES:
                break
    return head[:_HEAD_BYTES].decode(errors="replace").replace("\ufeff", "")


def text_chunks(path: PathArg) -> Iterator[str]:
    """The text in pieces, however long its lines are, with control characters as spaces."""
    decoder = codecs.getincrementaldecoder("utf-8")("moses-ext-nul")
    line, held = 1, ""
    for chunk in utf8_chunks(with_declared_encoding(path)):
        text = held + decoder.decode(chunk).replace("\ufeff", "")
        if (bad := text.find("\0")) >= 0:
            raise InputError(
                "holds a NUL or a byte that does not fit its encoding; name the encoding with "
                "--encoding or the config's `encoding` (cp1252 for Windows or Latin-1 text)",
                path,
                line + text.count("\n", 0, bad),
            )
        cut = text.rfind("&", -_LONGEST_REFERENCE)
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        line += text.count("\n")
        yield _CONTROL.sub(" ", text)
    yield _CONTROL.sub(" ", held)


def attributes_of(tag: str) -> dict[str, str]:
    """The attributes in the text of a tag that need not be well-formed, by lowercase name."""
    return {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag)}


def _events(path: PathArg, names: Collection[str]) -> Iterator[Any]:
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    chunks, head = text_chunks(path), ""
    while ">" not in head and len(head) < _HEAD_BYTES and (text := next(chunks, None)) is not None:
        head += text
    # The declared encoding no longer holds.
    head = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), head)
    for text in chain([head], chunks):
        parser.feed(text.encode())
        yield from parser.read_events()
        # Without a DTD's text, libxml2 only notes an unknown entity, and leaves a gap.
        for note in parser.feed_error_log:
            if "UNDECLARED_ENTITY" in note.type_name:
                raise _ill_formed(note.message, path, note.line)
    parser.close()
    yield from parser.read_events()


def _ill_formed(message: str, path: PathArg, line: int | None) -> InputError:
    cause = re.sub(r"\s*, line \d+, column \d+$", "", message)
    remedy = "entities from other files are never read" if "ntity '" in cause else "export it again"
    return InputError(f"is not well-formed XML ({cause}); {remedy}", path, line)


def elements(path: PathArg, *names: str) -> Iterator[Element]:
    """Each whole element of these names, in any namespace. Ancestors keep their attributes."""
    try:
        for _, element in _events(path, names):
            yield element
            element.clear()
            for done in (element, *element.iterancestors()):
                while (parent := done.getparent()) is not None and done.getprevious() is not None:
                    del parent[0]
    except etree.XMLSyntaxError as error:
        raise _ill_formed(error.msg, path, error.lineno or None) from None


def local_name(element: Element) -> str:
    """The element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def inherited(element: Element, attribute: str) -> str | None:
    """The attribute of the element, or of the nearest ancestor that has it."""
    holders = (element, *element.iterancestors())
    return next((value for holder in holders if (value := holder.get(attribute))), None)


def text_without_codes(element: Element) -> str:
    """The words of a TMX or XLIFF segment, without the formatting codes of the original file."""
    parts = [element.text or ""]
    for child in element:
        name = local_name(child)
        if name in ("bpt", "ept", "it", "ph", "ut", "x"):
            kind = child.get("type") or child.get("ctype") or ""
            breaks = kind == "lb" or child.get("subType") == "xlf:lb"
            parts.append(" " if breaks or _LINE_BREAK.search(child.text or "") else "")
        elif name == "cp":  # XLIFF 2's way to write a control character.
            parts.append(" ")
        elif child.get("mtype") != "x-sdl-deleted":
            parts.append(text_without_codes(child))
        parts.append(child.tail or "")
    return "".join(parts)
