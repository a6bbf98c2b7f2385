"""This module splits paragraphs into sentences, with Koehn and Schroeder's rules as a fallback.

A full stop after a number, an initial or an abbreviation is judged by the words around it.
"""

import re
from dataclasses import dataclass
from functools import cache

from sentence_splitter import SentenceSplitter, SentenceSplitterException

from moses_ext.text.language import primary_language

REVISION = 1  # Raise it when the same paragraph gives other sentences.

# These abbreviations never end a sentence. The library's lists lack most of them.
_INNER_ABBREVIATIONS = {
    "de": """Abb Abk Abs Abschn Abt allg Anh Anl Anm Aufl Ausg Bd Bde bes Bl Bsp bspw Bspw bzgl
    Def Dipl Diss dt ebd Ebd ehem eigtl einschl engl entspr Evtl exkl Fa Fn Fr franz frz geb gem
    Gem gegr ggfs Ggf ggü Gl griech Hg Hr Hrsg Ing inkl insb insbes Jg Kap lat lt max med
    Mill min mind nat Pkt Pos rd rer Rn Sog Sp Tab Tel Tsd urspr Verf Vgl Vol Ziff zit zzgl
    z.B Z.B d.h D.h u.a v.a z.T i.d.R s.a phil jur habil Dr Prof Nr Art St ca bzw vgl sog""",
    "en": "approx ca cf Ch Eq Eqs Fig Figs Ref Refs resp Sec Sect Tab Vol e.g i.e E.g I.e pp vs",
    "fr": "cf chap éq fig Fig réf tab vol",
}
# These end a sentence only before a word of `_OPENERS`.
_FINAL_ABBREVIATIONS = {
    "de": "usw etc usf ff al Jh Jhd Chr Str Mio Mrd Std Min Sek Co",
    "en": "al Inc Ltd Co Corp Jr Sr",
    "fr": "al",
}
# These words have a capital only at the start of a sentence.
_OPENERS = {
    "de": """aber alle allerdings alles als also am an andere anschließend auch auf aus außerdem bei
    beide beim bereits bis bisher da dabei dadurch dafür dagegen daher damals damit danach dann
    daran darauf daraus darin darüber darum das dass davon dazu dem den denn dennoch der des deshalb
    die dies diese diesem diesen dieser dieses doch dort du durch ein eine einem einen einer eines
    einige er erst es etwa für gleichzeitig heute hier hierbei hinzu ich ihr ihre im in insgesamt
    inzwischen jede jeder jedes jedoch jetzt kein keine laut man mehr mein meine mit nach nachdem
    neben nicht noch nun nur ob obwohl oder ohne schließlich schon sein seine seit seitdem sie so
    somit später trotz trotzdem um und unser unsere unter viele vom von vor während wann warum was
    weil welche wenn wer wie wir wo zu zudem zuerst zum zunächst zur zuvor zwar über""",
    "en": """after also although an and as at because before both but by each for he her here his
    how however if in it its many most my now on our she since so some still that the their then
    there therefore these they this those thus to today we what when where which while who why with
    yet you""",
}
# After these, a German number with a full stop is an ordinal.
_BEFORE_ORDINALS = """der die das des dem den am im vom zum zur beim ins ans ein eine einem einen
    einer eines jede jedem jeden jeder jedes sein seine seinem seinen seiner seines ihr ihre ihrem
    ihren ihrer ihres mein meine meinem meinen meiner meines unser unsere unserem unseren unserer
    unseres diese diesem diesen dieser dieses dessen deren"""
_MONTHS = (
    "Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember"
)

# Only the words around a possible end are shown to the library, which is slow on long text.
_POSSIBLE_END = re.compile(r"(?<![^ ])([^ ]*[.?!…][\"'“”‘’«»‹›)\]]*) (?=([^ ]+))")
_OPENING = "\"'„“‚‘«»‹›([¿¡"
_CLOSING = "\"'“”‘’«»‹›)]"
_NUMBER = re.compile(r"\d{1,4}|[IVX]{2,6}")
_LABEL = re.compile(r"\d{1,3}(\.\d{1,3})*|[IVX]{1,6}|[A-Za-z]")
_INITIALS = re.compile(r"([^\W\d_]{1,2}\.)*[^\W\d_]")
_LONGEST_WORD = 40


@dataclass(frozen=True)
class _Rules:
    library: SentenceSplitter
    inner_abbreviations: frozenset[str]
    final_abbreviations: frozenset[str]
    openers: frozenset[str]
    before_ordinals: frozenset[str]
    after_ordinals: frozenset[str]


@cache
def _rules(lang: str) -> _Rules:
    try:
        library = SentenceSplitter(lang)
    except SentenceSplitterException:
        library = SentenceSplitter("en")
    lists = [
        _INNER_ABBREVIATIONS.get(lang, ""),
        _FINAL_ABBREVIATIONS.get(lang, ""),
        _OPENERS.get(lang, "").title(),
        *((_BEFORE_ORDINALS, _MONTHS) if lang == "de" else ("", "")),
    ]
    return _Rules(library, *(frozenset(words.split()) for words in lists))


def _full_stop_ends(before: str, stem: str, following: str, rules: _Rules) -> bool | None:
    """Judge the full stop after `stem`, or return None to leave that to the library."""
    next_word = following.rstrip(",:;")
    is_opener = next_word in rules.openers
    last_part = stem.rpartition("-")[2]  # As in "Dipl.-Ing."
    if last_part in rules.inner_abbreviations:
        return False
    if _LABEL.fullmatch(stem) and (not before or before.endswith((":", ";"))):
        return False  # It numbers an item or a heading.
    if last_part in rules.final_abbreviations or (rules.before_ordinals and stem.endswith("str")):
        return is_opener
    if _INITIALS.fullmatch(stem) and rules.openers:
        return is_opener and not before.endswith(".")  # "z. B." has two parts.
    if _NUMBER.fullmatch(stem) and rules.before_ordinals:
        if is_opener:
            return not before.endswith(",")
        if before.lower() in rules.before_ordinals or next_word.rstrip(".") in rules.after_ordinals:
            return False
    return None


def _ends_sentence(before: str, word: str, following: str, rules: _Rules) -> bool:
    following = following.lstrip(_OPENING)[:_LONGEST_WORD]
    if word.endswith("."):
        stem = word[-_LONGEST_WORD:-1].lstrip(_OPENING)
        verdict = _full_stop_ends(before.lstrip(_OPENING), stem, following, rules)
        if verdict is not None:
            return verdict
    # The library knows only English quotation marks, and an ellipsis of three full stops.
    bare = word.rstrip(_CLOSING)
    word = bare[-_LONGEST_WORD:].replace("…", "...") + ('"' if bare != word else "")
    return len(rules.library.split(f"{word} {following}")) > 1


def split_sentences(paragraph: str, lang: str) -> list[str]:
    """Return the sentences of a normalised paragraph. Languages without rules get English ones."""
    sentences, start, rules = [], 0, _rules(primary_language(lang))
    for found in _POSSIBLE_END.finditer(paragraph):
        preceding = paragraph[max(start, found.start() - _LONGEST_WORD) : found.start()]
        if _ends_sentence(preceding.rstrip().rpartition(" ")[2], found[1], found[2], rules):
            sentences.append(paragraph[start : found.end(1)])
            start = found.end()
    return [*sentences, paragraph[start:]]
