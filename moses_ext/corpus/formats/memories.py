"""Translation memories and bilingual files: TMX 1.1 to 1.4b, and XLIFF 1.2 and 2."""

from collections.abc import Iterator

from moses_base.errors import PathArg
from moses_ext.corpus.formats.markup import (
    XML_LANG,
    Element,
    elements,
    inherited,
    text_without_codes,
)
from moses_ext.corpus.formats.unit import Request, Unit

_UNTRANSLATED = ("new", "needs-translation")


def read_tmx(path: PathArg, _request: Request) -> Iterator[Unit]:
    """A unit for each `tu`. Of two variants with one tag, the first counts."""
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
    if target is not None and target.get("state") in _UNTRANSLATED:
        target = None
    sources, targets = _marked_segments(holder.find("{*}seg-source")), _marked_segments(target)
    if sources and targets:
        return [(segment, targets.get(mid)) for mid, segment in sources.items()]
    return [(source, target)]


def _xliff_tag(holder: Element, side: str, version_2_name: str) -> str | None:
    element = holder.find(f"{{*}}{side}")
    own = None if element is None else element.get(XML_LANG)
    return own or inherited(holder, f"{side}-language") or inherited(holder, version_2_name)


def read_xliff(path: PathArg, request: Request) -> Iterator[Unit]:
    """A unit for each segment. Suggestions (`alt-trans`, matches) are not translations."""
    for holder in elements(path, "trans-unit", "segment"):
        if inherited(holder, "translate") == "no":
            yield {}
            continue
        source = _xliff_tag(holder, "source", "srcLang")
        tags = request.completed(source, _xliff_tag(holder, "target", "trgLang"))
        for pair in _xliff_pairs(holder):
            texts = ("" if side is None else text_without_codes(side).strip() for side in pair)
            yield {tag: text for tag, text in zip(tags, texts, strict=True) if text}
