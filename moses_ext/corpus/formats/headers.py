"""These functions find the sides of a pair from the names of a table's columns or JSON's fields.

People write `de`, `Deutsch`, `text_de`, `German (Austria)`, `Target (de-DE)` or just `Ziel`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from moses_base.errors import InputError
from moses_ext.corpus.formats.unit import SOURCE, TARGET
from moses_ext.text.language import best_match, is_language, primary_language

# Each language's three-letter codes, and its names in English, German, French, Spanish and itself.
_LANGUAGE_NAMES = """
    ar ara arabic arabisch arabe árabe العربية
    bg bul bulgarian bulgarisch bulgare búlgaro български
    cs ces cze czech tschechisch tchèque checo čeština
    da dan danish dänisch danois danés dansk
    de deu ger german deutsch allemand alemán aleman tedesco duits
    el ell gre greek griechisch grec griego ελληνικά
    en eng english englisch anglais inglés ingles inglese engels
    es spa spanish spanisch espagnol español espanol spagnolo
    et estonian estnisch estonien estonio eesti
    fi fin finnish finnisch finnois finés suomi
    fr fra fre french französisch franzoesisch français francais francés francese
    hr hrv croatian kroatisch croate croata hrvatski
    hu hun hungarian ungarisch hongrois húngaro magyar
    it ita italian italienisch italien italiano
    ja jpn japanese japanisch japonais japonés 日本語
    ko kor korean koreanisch coréen coreano 한국어
    lt lithuanian litauisch lituanien lituano lietuvių
    lv lav latvian lettisch letton letón latviešu
    nl nld dut dutch niederländisch néerlandais neerlandés nederlands
    pl pol polish polnisch polonais polaco polski
    pt por portuguese portugiesisch portugais portugués português
    ro ron romanian rumänisch roumain rumano română
    ru rus russian russisch russe ruso русский
    sk slk slovak slowakisch slovaque eslovaco slovenčina
    sl slv slovenian slowenisch slovène esloveno slovenščina
    sv swe swedish schwedisch suédois sueco svenska
    tr tur turkish türkisch turc turco türkçe
    uk ukr ukrainian ukrainisch ukrainien ucraniano українська
    zh zho chi chinese chinesisch chinois chino 中文
"""
_CODES = {
    name: names[0]
    for names in map(str.split, _LANGUAGE_NAMES.strip().splitlines())
    for name in names
}
_ROLES = {
    SOURCE: "source src quelle quelltext ausgangstext ausgangssprache original originaltext "
    "input msgid",
    TARGET: "target tgt trg ziel zieltext zielsprache translation translated übersetzung "
    "traduction cible output reference msgstr",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_TEXT_WORDS = """text texte txt sentence sentences sent satz sätze segment seg string phrase term
    begriff content inhalt column col spalte field feld in auf"""
_FILLERS = frozenset(_TEXT_WORDS.split())
_LONGEST_NAME = 60
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_REGIONAL_TAG = re.compile(r"(?<![^\W_])([A-Za-z]{2})[-_]([A-Za-z]{2}|Han[st]|Latn|Cyrl)(?![^\W_])")
_BRACKETS = re.compile(r"\s*[(\[].*")


class _Name(NamedTuple):
    """This is what the name of one column says."""

    tag: str | None  # Its language.
    role: str | None
    other_words: tuple[str, ...]  # As in `title_de`, or in a sentence that mentions a language.


def language_code(name: str) -> str | None:
    """Return the two-letter code for a common language's name, such as "Englisch"."""
    return _CODES.get(name.lower())


def _parse(name: str, wanted: Sequence[str]) -> _Name:
    if is_language(name) or name.lower() in (language.lower() for language in wanted):
        return _Name(name, None, ())
    codes = _CODES | {code: code for code in map(primary_language, wanted) if code not in _ROLES}
    regional = _REGIONAL_TAG.search(name)
    if regional and regional[1].lower() in codes and regional[2].lower() != "id":
        tags, name = [regional[0]], name.replace(regional[0], " ")
    else:
        tags = []
    if (before_brackets := _BRACKETS.sub("", name)).lower() in codes:
        name = before_brackets  # As in "English (United States)".
    words = [word.lower() for word in _WORD.findall(_CAMEL_JOINT.sub(" ", name))]
    tags += [codes[word] for word in words if word in codes]
    others = [w for w in words if w not in codes and w not in _ROLE_OF and w not in _FILLERS]
    role = next((_ROLE_OF[word] for word in words if word in _ROLE_OF), None)
    is_one_language = len(set(map(primary_language, tags))) == 1
    return _Name(tags[0] if is_one_language else None, role, tuple(others))


@lru_cache(maxsize=64)  # JSON Lines asks for each line.
def named_sides(names: tuple[str, ...], wanted: tuple[str, ...]) -> dict[str, list[int]]:
    """Return the positions of the names that stand for each language, or for source and target."""
    parsed = {
        position: _parse(name, wanted)
        for position, name in enumerate(names)
        if 0 < len(name) <= _LONGEST_NAME and not name.endswith((".", "?", "!"))
    }
    plain = {at: name for at, name in parsed.items() if not name.other_words}
    tags = {at: name.tag for at, name in plain.items() if name.tag}
    if len(tags) < 2:
        # `title_en` and `title_de` name languages; "Open it" and "Öffne es" do not.
        tagged = {at: name for at, name in parsed.items() if name.tag and name.other_words}
        stems = [name.other_words for name in tagged.values()]
        tags |= {at: n.tag for at, n in tagged.items() if n.tag and stems.count(n.other_words) > 1}
    roles = {at: name.role for at, name in plain.items() if name.role and not name.tag}
    if len(set(tags.values())) < 2 and (tags or len(set(roles.values())) == 2):
        tags |= roles
    sides: dict[str, list[int]] = {}
    for position, tag in sorted(tags.items()):
        sides.setdefault(tag, []).append(position)
    return sides


def only_positions(
    sides: dict[str, list[int]], names: Sequence[str], wanted: Sequence[str], remedy: str
) -> dict[str, int]:
    """Return one position for each side. Two names for a side that is read are an error."""
    for tag, positions in sides.items():
        is_read = not wanted or tag in (SOURCE, TARGET) or best_match(tag, wanted)
        if is_read and len(positions) > 1:
            rivals = " and ".join(f"'{names[position]}'" for position in positions)
            raise InputError(f"{rivals} could each hold the {tag} text; {remedy}")
    return {tag: positions[0] for tag, positions in sides.items()}


def are_numbered_labels(names: Sequence[str]) -> bool:
    """Return whether the names are all like "Column1", which spreadsheets make up."""
    labels = [re.fullmatch(r"([^\W\d_]+)[ _]?(\d)", name) for name in names]
    are_labels = all(label and label[1].lower() in _FILLERS for label in labels)
    return are_labels and len({label[2] for label in labels if label}) == len(names) > 1
