"""This module reads translation memories: TMX 1.1 to 1.4b, and XLIFF 1.2 and 2."""

from collections.abc import Iterator

from moses_base.errors import PathArg
from moses_ext.corpus.formats.markup import (
    XML_LANG,
    Element,
    elements,
    inherited,
    text_without_codes,
)
from moses_ext.corpus.formats.reader import CorpusReader
from moses_ext.corpus.formats.unit import SOURCE, TARGET, Request, Unit

# In these states a target is a copy of its source, or out of date. The last is XLIFF 2's.
_UNTRANSLATED = ("new", "needs-translation", "needs-l10n", "initial")
_MEMOQ_STATUS = "{MQXliff}status"
_GETTEXT_HEADER = "x-gettext-domain-header"


def read_tmx(path: PathArg, _request: Request) -> Iterator[Unit]:
    """Yield a unit for each `tu`. Of two variants with one tag, the first counts."""
    for tu in elements(path, "tu"):
        unit: Unit = {}
        for variant in tu.iterfind("{*}tuv"):
            tag = variant.get(XML_LANG) or variant.get("lang")
            segment = variant.find("{*}seg")
            if tag and segment is not None and (text := text_without_codes(segment).strip()):
                unit.setdefault(tag, text)
        yield unit


def _marked_segments(side: Element | None) -> dict[str | None, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _xliff_pairs(holder: Element) -> list[tuple[Element | None, Element | None]]:
    source, target = holder.find("{*}source"), holder.find("{*}target")
    states = holder.get("state"), None if target is None else target.get("state")
    if any(state in _UNTRANSLATED for state in states) or holder.get(_MEMOQ_STATUS) == "NotStarted":
        target = None
    sources, targets = _marked_segments(holder.find("{*}seg-source")), _marked_segments(target)
    if sources and targets:
        return [(segment, targets.get(mid)) for mid, segment in sources.items()]
    return [(source, target)]


def _xliff_tag(holder: Element, side: str, version_2_name: str) -> str | None:
    element = holder.find(f"{{*}}{side}")
    own = None if element is None else element.get(XML_LANG)
    return own or inherited(holder, f"{side}-language") or inherited(holder, version_2_name)


def read_xliff(path: PathArg, _request: Request) -> Iterator[Unit]:
    """Yield a unit for each segment. Suggestions (`alt-trans`, matches) are not translations."""
    for holder in elements(path, "trans-unit", "segment"):
        if holder.get("restype") == _GETTEXT_HEADER:
            continue
        if inherited(holder, "translate") == "no":
            yield {}
            continue
        source = _xliff_tag(holder, "source", "srcLang") or SOURCE
        target = _xliff_tag(holder, "target", "trgLang")
        # Some tools state the source's language for both sides.
        tags = source, target if target and target != source else TARGET
        for pair in _xliff_pairs(holder):
            texts = ("" if side is None else text_without_codes(side).strip() for side in pair)
            yield {tag: text for tag, text in zip(tags, texts, strict=True) if text}


TMX = CorpusReader(read_tmx, endings=("tmx",), roots=("tmx",), revision=1)
XLIFF = CorpusReader(read_xliff, endings=("xlf", "xliff"), roots=("xliff",), revision=1)
