"""An input line as the decoder takes it: words, and what Moses's XML markup says about them."""

import re
from dataclasses import dataclass, field

from moses_base.errors import InputError
from moses_base.reader import split_words
from moses_ext.decoder.ini.settings import USE_MOSES

MAX_WORDS = 1000

_PUNCTUATION = frozenset(',.!?:;"')
_RESERVED = ("<s>", "</s>", "<unk>")
_PIECES = re.compile(r"""(<(?:"[^"<]*"|'[^'<]*'|[^<>"'])*>)""")
_TAG = re.compile(r"""<\s*(/?)([^\s/>]+)((?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(/?)>""")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass
class Sentence:
    """Ranges run from a word's position up to, but without, another. A wall stands before one."""

    words: list[str] = field(default_factory=list)
    forced: list[tuple[int, int, str, float]] = field(default_factory=list)
    walls: list[int] = field(default_factory=list)
    zones: list[tuple[int, int]] = field(default_factory=list)


def _span(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", text)
    if not match:
        raise InputError(f'span="{text}" must be a word position or range, such as "2-4"')
    return int(match[1]), int(match[2] or match[1]) + 1


def _translations(attributes: dict[str, str]) -> list[tuple[str, float]]:
    lists = [attributes[key] for key in ("translation", "english") if attributes.get(key)]
    targets = [" ".join(split_words(text)) for texts in lists for text in texts.split("||")]
    written = attributes["prob"].split("||") if attributes.get("prob") else ["1"] * len(targets)
    try:
        probabilities = [float(text) for text in written]
    except ValueError:
        probabilities = [-1.0]
    if len(probabilities) != len(targets) or not all(0 <= p <= 1e9 for p in probabilities):
        raise InputError("`prob` needs one probability for each translation, with || between")
    return list(zip(targets, probabilities, strict=True))


def _apply(sentence: Sentence, name: str, written: str, begin: int) -> None:
    attributes = {key: value[1:-1] for key, value in _ATTRIBUTE.findall(written)}
    begin, end = _span(attributes["span"]) if "span" in attributes else (begin, len(sentence.words))
    if name in ("ne", "update", "weight-overwrite", "coord", "dlt"):
        raise InputError(f"the tag <{name}>: {USE_MOSES}")
    if name == "wall":
        sentence.walls += range(begin, min(end, MAX_WORDS) + 1)
        return
    translations = _translations(attributes)
    if begin >= end and (translations or name == "zone"):
        raise InputError(f"<{name}> holds no word; put it around at least one")
    if name == "zone":
        sentence.zones.append((begin, end))
    sentence.forced += [(begin, end, *translation) for translation in translations]


def _parse_markup(line: str) -> Sentence:
    sentence = Sentence()
    opened: list[tuple[str, str, int]] = []
    for index, piece in enumerate(_PIECES.split(line)):
        if index % 2 == 0 and "<" not in piece:
            sentence.words += split_words(piece)
            continue
        tag = _TAG.fullmatch(piece)
        if not tag:
            raise InputError(f"'{piece.strip()[:60]}' is not a whole tag; write a plain < as &lt;")
        closing, name, attributes, empty = tag.groups()
        if not closing:
            opened.append((name, attributes, len(sentence.words)))
        if closing or empty:
            if not opened or opened[-1][0] != name:
                raise InputError(f"</{name}> does not close the last open tag")
            _apply(sentence, *opened.pop())
    if opened:
        raise InputError(f"<{opened[-1][0]}> is never closed")
    ends = [forced[1] for forced in sentence.forced] + [zone[1] for zone in sentence.zones]
    if max(ends, default=0) > len(sentence.words):
        raise InputError(f"a span reaches past the line's {len(sentence.words)} words")
    return sentence


def parse_sentence(line: str, xml_input: str, monotone_at_punctuation: bool = False) -> Sentence:
    """Check a line, and read its markup as Moses's `-xml-input` of that value does."""
    plain = xml_input == "pass-through"
    sentence = Sentence(split_words(line)) if plain else _parse_markup(line)
    words = sentence.words
    if len(words) > MAX_WORDS:
        raise InputError(f"has {len(words):,} words, and the limit is {MAX_WORDS:,}; split it")
    if "|" in line or "<" in line or "[" in line:
        for word in (*words, *(w for forced in sentence.forced for w in forced[2].split())):
            if "|" in word or word in _RESERVED or (word[0], word[-1]) == ("[", "]"):
                raise InputError(
                    f"the token '{word[:60]}' is reserved by Moses; escape the text with "
                    "`moses-ext prepare`, or for factors use the moses backend"
                )
    if xml_input == "ignore":
        sentence.forced = []
    if monotone_at_punctuation:
        for at in (at for at, word in enumerate(words) if word in _PUNCTUATION):
            # Moses sets no wall after the first word.
            sentence.walls += [wall for wall in (at, at + 1) if wall > 1]
    return sentence
