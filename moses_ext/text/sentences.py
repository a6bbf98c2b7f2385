"""Splitting paragraphs into sentences, with Koehn and Schroeder's rules from sentence-splitter."""

import re
from functools import cache

from sentence_splitter import SentenceSplitter, SentenceSplitterException

# Abbreviations of scholarly text that the library's lists lack.
_ABBREVIATIONS = {
    "de": """Abb Abk Abs Abschn Abt allg Anh Anl Anm Aufl Ausg Bd Bde bes Bl Bsp bspw Bspw bzgl
    Def Dipl Diss dt ebd Ebd ehem eigtl einschl engl entspr Evtl exkl Fa Fn Fr franz frz geb gem
    Gem gegr ggfs Ggf ggü Gl griech Hg Hr Hrsg Ing inkl insb insbes Jg Jh Jhd Kap lat lt max med
    Mill min mind nat Pkt Pos rd rer Rn Sog Sp Str Tab Tel Tsd urspr Verf Vgl Vol Ziff zit zzgl""",
    "en": "al approx ca cf Ch Eq Eqs Fig Figs Ref Refs resp Sec Sect Tab Vol",
    "fr": "al cf chap éq fig Fig réf tab vol",
}
# Only the words around a possible end are shown to the library, which is slow on long text.
_POSSIBLE_END = re.compile(r"(?<![^ ])([^ ]*[.?!][\"'“”‘’«»‹›)\]]*) (?=([^ ]+))")
_OPENING = "\"'„“‚‘«»‹›([¿¡"
_CLOSING = "\"'“”‘’«»‹›)]"


@cache
def _splitter(lang: str) -> SentenceSplitter:
    try:
        return SentenceSplitter(lang)
    except SentenceSplitterException:
        return SentenceSplitter("en")


@cache
def _abbreviations(lang: str) -> frozenset[str]:
    return frozenset(f"{word}." for word in _ABBREVIATIONS.get(lang, "").split())


def _ends_sentence(word: str, following: str, lang: str) -> bool:
    if word.lstrip(_OPENING) in _abbreviations(lang):
        return False
    # The library knows English quotation marks only.
    bare = word.rstrip(_CLOSING)
    word = bare[-40:] + '"' * (bare != word)
    return len(_splitter(lang).split(f"{word} {following.lstrip(_OPENING)[:40]}")) > 1


def split_sentences(paragraph: str, lang: str) -> list[str]:
    """The sentences of a normalised paragraph. Languages without rules get the English ones."""
    sentences, start = [], 0
    for found in _POSSIBLE_END.finditer(paragraph):
        if _ends_sentence(found[1], found[2], lang):
            sentences.append(paragraph[start : found.end(1)])
            start = found.end()
    return [*sentences, paragraph[start:]]
