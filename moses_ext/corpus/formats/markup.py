"""These functions stream XML and SGML in any encoding. Nothing outside the file is read."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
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
    r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0{0,4}(?i:[0-8bcef]|1[\da-f]|fff[ef]);"
    r"|&#0{0,4}(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]);"
)
# Tools that work in UTF-16 write a reference for each half of a character beyond U+FFFF.
# The first half is from U+D800 (55296) to U+DBFF (56319), and the second up to U+DFFF (57343).
_FIRST_HALF = r"&#(?:x(?i:d[89ab][\da-f]{2})|5529[6-9]|55[3-9]\d\d|56[0-2]\d\d|563[01]\d);"
_SECOND_HALF = r"&#(?:x(?i:d[c-f][\da-f]{2})|56[3-9]\d\d|57[0-2]\d\d|573[0-3]\d|5734[0-3]);"
_HALVES = re.compile(f"(?:{_FIRST_HALF}|{_SECOND_HALF})+")
# A chunk is not cut inside a tag's name, a reference, or a pair of references.
_UNFINISHED = re.compile(rf"(?:</?[\w:-]{{0,20}}|(?:{_FIRST_HALF})?(?:&#?\w{{0,9}})?)\Z")
_LONGEST_UNFINISHED = 30
# Trados puts the whole original document, in base 64, into its XLIFF files.
_EMBEDDED_FILE = re.compile(r"(</?internal-file\b)")
_ATTRIBUTE = re.compile(r"""\b(\w{1,20})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
# These codes of the original file, and these kinds of placeholders, part two words.
_SPACING_CODE = re.compile(
    r"</?(?:w:)?(?:br|p|li|div|td|th|tr|h\d|tab)\b|\\(?:par|line|tab|[nrt])\b|\\~"
    r"|&(?:amp;)?(?:nbsp|#160|#xa0|#9|#10);|val=\"\s+\"|^\s+$",
    re.IGNORECASE,
)
_SPACING_KIND = re.compile(r"(?:xlf:|x-)?(?:lb|pb|cb|br|tab|nbsp|linebreak)", re.IGNORECASE)
_CODES = ("bpt", "ept", "it", "ph", "ut", "x")
_PLACEHOLDER = "\0"  # It marks a code of unknown meaning; XML cannot hold this character.
_BETWEEN_SENTENCES = re.compile(r"(?<=\S)\0+(?=(\w))")
_MEMOQ_CHANGE = "{MQXliff}tctype"


def with_declared_encoding(path: PathArg, declaration: re.Pattern[bytes] = _DECLARED) -> PathArg:
    """Return the file with the encoding that it declares, unless the user or a BOM states one."""
    if getattr(path, "encoding", None):
        return path
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    encoding = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(head[:2])
    if found := declaration.match(head):
        # A declaration that we could read as ASCII is not in UTF-16, whatever it says.
        name = re.sub(r'["\s]', "", found[1].decode().lower())
        is_unicode = name.startswith(("utf", "ucs", "unicode", "charset", "ascii", "us-ascii"))
        # Windows programs call their encoding Latin-1, and use its spare bytes for quotes and €.
        is_latin_1 = name in ("iso-8859-1", "iso8859-1", "latin1", "latin-1")
        encoding = None if is_unicode else "cp1252" if is_latin_1 else name
    return TextFile(path, encoding, display_name(path))


def head_of(path: PathArg) -> str:
    """Return the start of a file's text, for telling its format."""
    head = b""
    with closing(utf8_chunks(with_declared_encoding(path))) as chunks:  # type: ignore[type-var]
        for chunk in chunks:
            head += chunk
            if len(head) >= _HEAD_BYTES:
                break
    return head[:_HEAD_BYTES].decode(errors="replace").replace("\ufeff", "")


def _whole_characters(halves: re.Match[str]) -> str:
    numbers = (n.replace("x", "0x") for n in re.findall(r"\w+", halves[0]))
    text = "".join(chr(int(number, 16 if "x" in number else 10)) for number in numbers)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def _repaired(text: str) -> str:
    return _HALVES.sub(_whole_characters, _CONTROL.sub(" ", text))


def text_chunks(path: PathArg) -> Iterator[str]:
    """Yield the text in pieces, however long its lines are, with control characters as spaces."""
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
        unfinished = _UNFINISHED.search(text, max(0, len(text) - _LONGEST_UNFINISHED))
        cut = unfinished.start() if unfinished else len(text)
        text, held = text[:cut], text[cut:]
        line += text.count("\n")
        yield _repaired(text)
    yield _repaired(held + decoder.decode(b"", final=True))


def _without_embedded_files(chunks: Iterable[str]) -> Iterator[str]:
    """Leave out the content of `internal-file`, which may be past the parser's limit for a text."""
    is_inside = is_in_tag = False
    for chunk in chunks:
        for piece in _EMBEDDED_FILE.split(chunk):
            if _EMBEDDED_FILE.fullmatch(piece):
                is_inside, is_in_tag = False, "/" not in piece
            elif is_in_tag and ">" in piece:
                attributes, _, piece = piece.partition(">")
                yield f"{attributes}>"
                is_inside, is_in_tag = not attributes.endswith("/"), False
            yield "\n" * piece.count("\n") if is_inside else piece


def attributes_of(tag: str) -> dict[str, str]:
    """Return the attributes of a tag that need not be well-formed, by their lowercase names."""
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
    chunks, head = _without_embedded_files(text_chunks(path)), ""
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
    """Yield each element of these names, in any namespace. Its ancestors keep their attributes."""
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
    """Return the element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def inherited(element: Element, attribute: str) -> str | None:
    """Return the attribute of the element, or of the nearest ancestor that has it."""
    holders = (element, *element.iterancestors())
    return next((value for holder in holders if (value := holder.get(attribute))), None)


def _stand_in(code: Element) -> str:
    """Return what takes the place of a formatting code: a space, a placeholder or nothing."""
    kinds = (code.get(name, "") for name in ("type", "ctype", "subType"))
    contents = (code.text, *(code.get(name) for name in ("equiv", "equiv-text")))
    if any(map(_SPACING_KIND.fullmatch, kinds)) or any(
        _SPACING_CODE.search(c or "") for c in contents
    ):
        return " "
    return _PLACEHOLDER if local_name(code) in ("ph", "x") and not code.text else ""


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        if name in _CODES:
            yield _stand_in(child)
        elif name == "cp":  # XLIFF 2's way to write a control character.
            yield " "
        elif child.get("mtype") != "x-sdl-deleted" and child.get(_MEMOQ_CHANGE) != "del":
            yield from _pieces(child)
        yield child.tail or ""


def text_without_codes(element: Element) -> str:
    """Return the words of a TMX or XLIFF segment, without the original file's formatting codes."""
    text = "".join(_pieces(element))
    # An unknown code before a capital is a break, as in "First line<x/>Second line".
    text = _BETWEEN_SENTENCES.sub(lambda code: " " if code[1].isupper() else "", text)
    return text.replace(_PLACEHOLDER, "")
