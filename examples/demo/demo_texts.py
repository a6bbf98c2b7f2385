"""The sentences in LibreOffice's help, the Ding dictionary and the German fortunes."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

Pair = tuple[str, str]  # English, German.

_BLOCKS = {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_SENTENCE_BREAK = re.compile(r"(?:(?<=[a-zäöüß)]{4}\.)|(?<=[?!])) (?=[A-ZÄÖÜ])")
_DICTIONARY_NOTE = re.compile(r" ?(\[[^\]]*\]|\{[^}]*\}|<[^>]*>)")
_NOT_PROSE = {"asciiart", "channel-debian.fortunes", "translations"}


def _tidy(text: str) -> str:
    return " ".join(
        "".join(c if c.isprintable() else " " for c in text.replace("\xad", "")).split()
    )


class _HelpPage(HTMLParser):
    """Collects paragraphs by their id, which is the same in every language."""

    def __init__(self, page: bytes) -> None:
        super().__init__()
        self.paragraphs: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._open: str | None = None
        self._spans_hidden: list[bool] = []
        self.feed(page.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        name = dict(attrs).get("id") or ""
        if tag in _BLOCKS and name.startswith(("par_", "hd_")):
            self._uses[name] += 1
            self._open = f"{name}#{self._uses[name]}"
            self.paragraphs[self._open] = ""
            self._spans_hidden = []
        elif tag == "span":
            # Of the wordings for each system and program, the default is kept.
            self._spans_hidden.append("hidden" in dict(attrs) and not name.startswith("default"))
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._open = None
        elif tag == "span" and self._spans_hidden:
            self._spans_hidden.pop()

    def handle_data(self, data: str) -> None:
        if self._open and not any(self._spans_hidden):
            self.paragraphs[self._open] += data


def _pages(package: dict[str, bytes]) -> dict[str, bytes]:
    return {
        path.partition("/text/")[2]: page
        for path, page in package.items()
        if "/text/" in path and path.endswith(".html")
    }


def help_pairs(english: dict[str, bytes], german: dict[str, bytes]) -> Iterator[tuple[str, Pair]]:
    """Each translated sentence or paragraph with its page, such as `scalc/01/02120000.html`."""
    german_pages = _pages(german)
    for page, content in _pages(english).items():
        translated = _HelpPage(german_pages.get(page, b"")).paragraphs
        for name, paragraph in _HelpPage(content).paragraphs.items():
            en, de = _tidy(paragraph), _tidy(translated.get(name, ""))
            if not en or not de or en == de:
                continue
            sides = _SENTENCE_BREAK.split(en), _SENTENCE_BREAK.split(de)
            pairs = zip(*sides, strict=True) if len(sides[0]) == len(sides[1]) else [(en, de)]
            yield from ((page, pair) for pair in pairs)


def dictionary_pairs(package: dict[str, bytes]) -> Iterator[Pair]:
    """The example sentences. An entry reads `Wort | Satz. :: word | Sentence.`"""
    for line in package.get("usr/share/trans/de-en", b"").decode(errors="replace").split("\n"):
        german, _, english = (side.split(" | ") for side in line.partition(" :: "))
        if line.startswith("#") or len(german) != len(english):
            continue
        for parts in zip(english, german, strict=True):
            en, de = (_tidy(_DICTIONARY_NOTE.sub("", part).split("; ")[0]) for part in parts)
            if all(re.fullmatch(r"[A-ZÄÖÜ].* .*[.?!]", side) for side in (en, de)):
                yield en.replace("’", "'"), de


def fortune_sentences(package: dict[str, bytes]) -> Iterator[str]:
    """The sayings, without the lines that name their authors."""
    for path, content in package.items():
        name = path.rpartition("/")[2]
        if "/fortunes/" not in path or name.endswith(".dat") or name in _NOT_PROSE:
            continue
        for fortune in content.decode(errors="replace").split("\n%\n"):
            text = _tidy(re.split(r"\n\s+-- ", fortune)[0])
            yield from (line for line in _SENTENCE_BREAK.split(text) if "\ufffd" not in line)
