"""A paragraph of WordprocessingML (ECMA-376, part 1, chapter 17) becomes pieces, and back.

Text in the paragraph's main formatting is plain. Any other formatting is a pair of codes.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape

from moses_ext.formats.xml import Element, local_name
from moses_ext.formats.xml_document import XmlDocument
from moses_ext.translating.formats.format import DocumentJob
from moses_ext.translating.raw.pieces import LINK, Code, Piece

_CONTAINERS = (
    "hyperlink",
    "ins",
    "moveTo",
    "smartTag",
    "customXml",
    "dir",
    "bdo",
    "sdt",
    "sdtContent",
)
_CHARACTERS = {"noBreakHyphen": "-", "softHyphen": ""}
_BREAKS = (
    "br",
    "cr",
    "tab",
    "ptab",
    "fldChar",
    "instrText",
)  # The last two belong to a long field.
_WORDS = ("sym", "object", "ruby", "fldSimple", "oMath", "oMathPara", "pgNum")
_OUTDATED = ("pPr", "rPr", "proofErr", "lastRenderedPageBreak")  # Word works the last two out anew.
_FORMATTING = "formatting"
_PROOFING = re.compile(r"<(\w+:)?(?:lang|noProof)\b[^>]*/>|</?(\w+:)?rPr\s*/?>")
_LANGUAGE = re.compile(r"""(<(?:\w+:)?lang\b[^>]*?\s(?:\w+:)?val=["'])([^"']*)""")
_CODE_STYLE = re.compile(r"""(?i)rStyle [^>]*val=["'][^"']*(?:code|verbatim|source|tok["'])""")


class _Atom(NamedTuple):
    """An atom is a child of a run with that run's properties, or an element outside of runs."""

    element: Element
    properties: str | None
    side: Literal["open", "close"] | None = None  # For the two ends of a container.


class WordParagraph:
    """The payload of each code is a list of atoms, or for formatting the run's properties."""

    def __init__(self, document: XmlDocument, element: Element, job: DocumentJob) -> None:
        self._document, self._element, self._job = document, element, job
        self._prefix = document.name(element).removesuffix("p")
        items = list(self._with_fields(list(self._atoms(element))))
        sizes: Counter[str] = Counter()
        for piece, properties in items:
            sizes[properties] += len(piece) if isinstance(piece, str) else 0
        self._main = max(sizes, key=sizes.__getitem__, default="")
        self.pieces = list(self._with_formatting(items))

    def _atoms(self, parent: Element, properties: str | None = None) -> Iterator[_Atom]:
        for child in parent:
            name = local_name(child)
            if name == "r" and child.tag == str(self._element.tag)[:-1] + "r":
                own = child.find("{*}rPr")
                yield from self._atoms(child, "" if own is None else self._document.whole(own))
            elif name in _CONTAINERS and len(child):
                inner = child.find("{*}sdtContent") if name == "sdt" else child
                yield _Atom(child, None, "open")
                yield from () if inner is None else self._atoms(inner)
                yield _Atom(child, None, "close")
            elif name not in _OUTDATED and not (
                name.endswith("Pr") and parent is not self._element
            ):
                yield _Atom(child, properties)

    def _with_fields(self, atoms: Sequence[_Atom]) -> Iterator[tuple[Piece, str]]:
        """Yield each piece with its properties. A field is one word, but a link's text is text."""
        fields = _fields(atoms)
        ends: dict[int, Code] = {}
        place = 0
        while place < len(atoms):
            atom, last = atoms[place], place
            piece = ends.get(place) or self._piece(atom)
            if place in fields:
                separator, last = fields[place]
                instruction = "".join(each.element.text or "" for each in atoms[place:separator])
                if instruction.split()[:1] == ["HYPERLINK"] and separator < last:
                    ends[last], last = Code("close", "", LINK, [atoms[last]]), separator
                    piece = Code("open", "", LINK, atoms[place : last + 1])
                else:
                    piece = Code("word", payload=atoms[place : last + 1])
            yield piece, atom.properties or ""
            place = last + 1

    def _piece(self, atom: _Atom) -> Piece:
        element, name = atom.element, local_name(atom.element)
        if atom.side:
            return Code(atom.side, "", LINK if name == "hyperlink" else f"<{name}>", [atom])
        if name == "t" and _CODE_STYLE.search(atom.properties or ""):
            return Code("word", element.text or "", "code", [atom])
        if name == "t" or name in _CHARACTERS:
            return _CHARACTERS.get(name, element.text or "")
        if name in _BREAKS:
            return Code("break", payload=[atom])
        is_word = name in _WORDS or element.find("{*}inline") is not None
        # The two ends of a bookmark or a comment must not change places.
        return Code(
            "word" if is_word else "mark",
            payload=[atom],
            keeps_order=atom.properties is None and not is_word,
        )

    def _with_formatting(self, items: Sequence[tuple[Piece, str]]) -> Iterator[Piece]:
        """Runs that differ only in how they are proofed count as one."""
        main = _PROOFING.sub("", self._main)

        def looks(item: tuple[Piece, str]) -> str:
            return _PROOFING.sub("", item[1]) if isinstance(item[0], str) else main

        for look, group in groupby((item for item in items if item[0] != ""), looks):
            run = list(group)
            pieces = [piece for piece, _ in run]
            if look == main:
                yield from pieces
            else:
                yield Code("open", "", _FORMATTING, run[0][1])
                yield "".join(map(str, pieces))
                yield Code("close", "", _FORMATTING, run[0][1])

    def write(self, translation: Sequence[Piece]) -> None:
        """Put the translation in the place of the paragraph's runs."""
        document, w = self._document, self._prefix
        own = self._element.find("{*}pPr")
        parts = ["" if own is None else document.whole(own)]
        properties = self._main
        for piece in translation:
            if isinstance(piece, str):
                text = f'<{w}t xml:space="preserve">{escape(piece)}</{w}t>'
                parts.append(f"<{w}r>{_LANGUAGE.sub(self._relabelled, properties)}{text}</{w}r>")
            elif piece.name == _FORMATTING:
                properties = piece.payload if piece.role == "open" else self._main
            else:
                parts += map(self._markup, piece.payload)
        document.fill(self._element, "".join(parts))

    def _relabelled(self, found: re.Match[str]) -> str:
        return found[1] + (self._job.target_tag if self._job.fits(found[2], None) else found[2])

    def _markup(self, atom: _Atom) -> str:
        document, place = self._document, self._document.places[atom.element]
        if atom.side:
            # A container starts with its properties, and a content control has an inner one.
            inner = next(iter(atom.element.findall("{*}sdtContent")), atom.element)
            heads = [child for child in inner if local_name(child).endswith("Pr")]
            start = document.places[heads[-1]].end if heads else document.places[inner].content
            span = (
                (place.begin, start)
                if atom.side == "open"
                else (document.places[inner].content_end, place.end)
            )
            return document.text[span[0] : span[1]]
        markup = document.whole(atom.element)
        w = self._prefix
        return markup if atom.properties is None else f"<{w}r>{atom.properties}{markup}</{w}r>"


def _fields(atoms: Sequence[_Atom]) -> dict[int, tuple[int, int]]:
    """Return the places of each whole field's separator and end, by that of its start."""
    fields = {}
    unclosed: list[list[int]] = []
    for place, atom in enumerate(atoms):
        kinds = [value for key, value in atom.element.items() if str(key).endswith("fldCharType")]
        if kinds == ["begin"]:
            unclosed.append([place])
        elif kinds and unclosed:
            unclosed[-1].append(place)
            if kinds == ["end"]:
                begin, separator, *_ = unclosed.pop()
                fields[begin] = separator, place
    return fields
