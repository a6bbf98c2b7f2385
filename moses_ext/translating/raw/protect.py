"""Protection finds what must survive in any text: addresses, paths, placeholders and tags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from moses_ext.translating.raw.pieces import (
    LINK,
    STANDS_FOR,
    Code,
    Piece,
    codes_of,
    partners,
    plain_text,
)

# A heading, an item of a list or a quotation may start with one of these.
LIST_MARK = r"(?:#{1,6}|[-*+•>]|\d{1,3}[.)]|\[[ xX]\])"
# The kinds of codes that a program or a renderer acts on, so that a translation must not gain one.
SYNTAX_KINDS = ("printf", "braces", "tag", "code", "role", "branch", "quoted")

_TAG = "\ufffa"  # While the patterns search, this stands for a document's tag or break.
_IN_URL = rf"""[^\s<>"`()\[\]{_TAG}]"""
_BRACKETED = rf"\({_IN_URL}*\)|\[{_IN_URL}*\]"
_NAME = r"[\w.@+~%*{}$-]"
_PICTURE = "[\u2190-\u2bff\U0001f000-\U0001faff]"
_ROLE = r":[A-Za-z][\w:.+-]{0,40}:"
_SELECTOR = r"\s*(?:=\d+|[\w-]+)\s*\{"
_BRANCHING = rf"\{{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\s*\d+)?{_SELECTOR}"
ICU_MESSAGE = re.compile(_BRANCHING)

# Where several match at one place, the first wins. No pattern may start again inside a long word.
_PATTERNS = {
    "margin": rf"(?:\A|\n)[ \t]{{0,80}}(?:{LIST_MARK}[ \t]+)+|\A[A-Ha-h][.)] (?=[A-Z])",
    "tag": r"""</?[A-Za-z][\w:.-]*(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>"""
    r"|</?\d{1,3}/?>|<details open>",
    "comment": r"<!--.{0,1000}?-->",
    # These are the roles and links of reStructuredText. Only a title before a <target> is prose.
    "title": rf"(?<![\w`])(?P<marked>{_ROLE})?`(?P<prose>[^`<]{{1,200}})\s<[^`>]{{1,300}}>`"
    r"(?(marked)|__?)",
    "role": rf"{_ROLE}`[^`]{{1,500}}`|`[^`]{{1,200}}`__?(?!\w)|\|\w[\w -]{{0,40}}\|(?:_(?!\w))?"
    r"|\[#?\w*\]_",
    "code": r"``[^`]{1,500}``|`[^`']{1,500}`|`[^`\s]{1,500}`"
    r"|`[^`'\s]{1,60}'(?!\w)",
    "link_start": r"!?\[(?=(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,300}+\]\()",
    "link_end": r"\]\((?:[^()]|\([^()]{0,300}\)){0,2000}+\)",
    "citation": r"\[-?[@^][^\[\]]{1,200}\]",
    "url": r"(?<![^\W_])(?:[A-Za-z][A-Za-z\d+]{1,20}://|www\.|mailto:)"
    rf"(?:{_IN_URL}|{_BRACKETED})+(?<![.,;:!?'*“”‘’«»…])|(?<!\w)[a-z]{{2,20}}://",
    "address": r"(?<![\w.+%-])[\w.+%-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<![\w@])@[A-Za-z][\w/-]*",
    "windows_path": r"(?:\b[A-Za-z]:\\|\\\\|%\w{2,40}%\\)(?:[\w$][\w .()$-]{0,60}\\)*"
    rf"{_NAME}*(?<!\.)",
    "path": rf"(?<![\w/.%)\]}}{_TAG}\ufffc])(?:~|\.\.?|\$\w+)?(?:/{_NAME}+)+/?(?<!\.)",
    "file": r"(?<![\w./\\-])(?:[\w.-]{1,80}[/\\]){0,20}[\w-]+[^\W_](?:\.[\w-]+){0,5}"
    r"\.[a-z][a-z\d]{1,4}\b(?:/[\w./-]*[\w/])?|(?<![^\s(\"'“‘])\*?\.[A-Za-z][\w.-]*(?<!\.)",
    "variable": r"%[A-Z][A-Z_\d]{2,}%?|\$[A-Za-z_]\w*|\$\(\w+\)|%%",
    "printf": r"%(?:\d+\$|\([\w.]+\))?[-+#0']{0,3}(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Lzjt])?"
    r"[A-Za-z@](?<!\d%[a-z](?=[a-z]))(?<!\d%-[A-Za-z])|%\d\d?",
    "braces": r"\{\{[^{}]{0,100}\}\}|\{%[^{}]{0,200}%\}|[$%#]?\{[^{}\s]{0,100}\}"
    r"|\{\s*\w+\s*(?:,\s*(?:number|date|time)[^{}]{0,50})?\}|\{\w*(?:![rsa])?: [^{}\s]{1,10}\}",
    "entity": r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#x[\da-fA-F]{1,6});",
    "command": r"\\[ntr](?![a-z]+\b(?![ \\]))|\\[A-Za-z]+|(?<!\S):[a-z][\w+-]*:(?!\w)",
    "colour": r"\x1b\[[\d;]{0,20}m",
    "control": r"[\x00-\x08\x0e-\x1b\x7f\ufff9-\ufffc]",
    "option": r"(?<![\w-])(?:--[A-Za-z][\w-]*(?:=[\w./-]*\w)?|-[A-Za-z]\b(?!-))"
    r"""|(?<![^\s(\["'“‘`])-[A-Za-z][\w-]*(?:=[\w./-]*\w)?""",
    "identifier": r"(?<!\w)(?:__[^\W_]+__|[^\W_]+(?:(?:_+|::)[^\W_]+)+(?:\.\w+)*"
    r"|[A-Za-z][\w.]{0,60}(?=\(\))"
    r"|[a-z]{2,40}(?:[:=][A-Za-z][\w-]*)+|[A-Za-z]\w+(?:\.[A-Za-z]\w+){2,10})(?:\(\))?",
    "emphasis_start": r"(?<![\w*])(?:\*{1,3}|_{1,2})(?=[^\s*_.,;:)])",
    "emphasis_end": r"(?<=[^\s*_])(?:\*{1,3}|_{1,2})(?![\w*])",
    "isolate_start": "[\u2066-\u2068\u202a\u202b\u202d\u202e]",
    "isolate_end": "[\u2069\u202c]",
    "picture": rf"{_PICTURE}(?:[\ufe0f\u200d\U000e0020-\U000e007f]|{_PICTURE})*"
    r"|[\d#*]\ufe0f?\u20e3",
    # Tabs, line ends, wide gaps and bars separate the cells of a table.
    "gap": r"\s{0,2}(?<!\S)\|(?!\S)\s*|\s{3,}|\s?[\t-\r\x1c-\x1f\x85\u2028\u2029]\s?|\A\s+|\s+\Z",
}
_IN_ICU_MESSAGES = {
    "branch": rf"{_BRANCHING}|\}}(?:{_SELECTOR}|\s*\}})",
    "quoted": r"'[{}#][^']*'?|#",
}
# No pattern starts here. Most places are such, and one test is quicker than trying all patterns.
_WITHIN_PROSE = r"(?<=[A-Za-z])[A-Za-z]|(?<=\S) [A-Za-zÀ-ÿ]|[A-Za-zÀ-ÿ]{1,30}+,? |,"
_TAG_NAME = re.compile(r"[\w:.-]+")
_BREAKING_TAGS = frozenset(["br", "hr"])
# A placeholder with a name or a number can move. Any other takes its value by its position.
_CAN_MOVE = re.compile(r"%(?:\d+[$:]|[({\[]|<\w+>\w|L?\d+%?$)|\{[^:!}]|\$")
_FOOTNOTE_SIGN = re.compile(r"\[?\d{1,3}\]?|[*†‡®™]{1,3}")
_BEFORE_FOOTNOTE = re.compile(r"(?:[^\W\d_A-Z]|\d|\D[.,;:!?)\"”’])\Z")


@lru_cache(maxsize=100)
def _finder(directives: re.Pattern[str] | None, is_icu: bool) -> re.Pattern[str]:
    patterns = (_IN_ICU_MESSAGES if is_icu else {}) | _PATTERNS
    any_kind = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    directive = f"(?P<directive>{directives.pattern})|" if directives else ""
    return re.compile(f"{directive}(?!{_WITHIN_PROSE})(?:{any_kind})")


def protect(paragraph: Sequence[Piece], directives: re.Pattern[str] | None = None) -> list[Piece]:
    """Return the paragraph with a code for each protected item in its text."""
    pieces = list(_found(paragraph, directives))
    codes = codes_of(pieces)
    # Tags in the text pair up among themselves, so that they cannot tear a document's own pairs.
    own = partners(code for code in codes if code.payload is not None)
    found = _pairs_within(codes, {*own, *own.values()})
    paired = {*own, *own.values(), *found, *found.values()}
    pieces = [p if isinstance(p, str) or p in paired else _standing_alone(p) for p in pieces]
    return list(_parted(_with_footnotes(pieces), _is_menu(pieces)))


def _found(paragraph: Sequence[Piece], directives: re.Pattern[str] | None) -> Iterator[Piece]:
    """Search the whole paragraph, since an address or a tag may hold one of its own codes."""
    texts, own, size = [], {}, 0
    for piece in paragraph:
        if isinstance(piece, Code):
            own[size] = piece
            piece = _TAG if piece.role == "break" else STANDS_FOR.get(piece.role, _TAG)
        texts.append(piece)
        size += len(piece)
    text = "".join(texts)

    def between(begin: int, end: int) -> Iterator[Piece]:
        for offset in filter(own.__contains__, range(begin, end)) if own else ():
            yield from filter(None, [text[begin:offset], own[offset]])
            begin = offset + 1
        yield from filter(None, [text[begin:end]])

    done = 0
    for found in _finder(directives, bool(ICU_MESSAGE.search(text))).finditer(text):
        yield from between(done, found.start())
        done, parts = found.end(), list(between(*found.span()))
        code = _code(str(found.lastgroup), plain_text(parts))
        if found.groupdict().get("escape"):
            yield found[0][0]
        elif found["title"] and not any(n in own for n in range(found.end("prose"), done)):
            yield Code("open", text[found.start() : found.start("prose")], LINK)
            yield from between(*found.span("prose"))
            yield Code("close", text[found.end("prose") : done], LINK)
        elif all(isinstance(part, str) or part.payload is None for part in parts):
            yield code
        else:
            model = code if code.role == "break" else Code("word", keeps_order=True)
            yield from (replace(model, text=p) if isinstance(p, str) else p for p in parts)
    yield from between(done, len(text))


def _code(kind: str, text: str) -> Code:
    if kind in ("gap", "margin", "branch") or (kind == "directive" and text[-1] in " \t\n;"):
        return Code("break", text, kind)
    if kind == "tag":
        name = next(iter(_TAG_NAME.findall(text)), "").lower()
        if name in _BREAKING_TAGS:
            return Code("break", text, kind)
        if not text.endswith("/>"):
            return Code("close" if text.startswith("</") else "open", text, name)
    if kind.endswith(("_start", "_end")):
        name = {"link": LINK, "emphasis": text}.get(kind.partition("_")[0], kind.partition("_")[0])
        return Code("open" if kind.endswith("_start") else "close", text, name)
    if kind == "colour":
        return Code("mark", text, kind, keeps_order=True)
    is_placeholder = kind in ("directive", "printf", "braces")
    return Code("word", text, kind, keeps_order=is_placeholder and not _CAN_MOVE.match(text))


def _pairs_within(codes: Sequence[Code], walls: set[Code]) -> dict[Code, Code]:
    """Pair the codes that were found in text. Both of a pair lie inside the same `walls`."""
    levels: list[list[Code]] = [[]]
    pairs: dict[Code, Code] = {}
    for code in codes:
        if code in walls and code.role == "open":
            levels.append([])
        elif code in walls:
            pairs |= partners(levels.pop())
        elif code.payload is None:
            levels[-1].append(code)
    return pairs | partners(levels.pop())


def _standing_alone(code: Code) -> Code:
    """Return the code to use for one that has no partner, such as `<file>` in a usage line."""
    if code.role not in ("open", "close"):
        return code
    if code.payload is None:
        return replace(code, role="word", keeps_order=True)
    return Code("mark", code.text, keeps_order=True, parts=[code])


def _role(pieces: Sequence[Piece], place: int) -> str | None:
    piece = pieces[place] if 0 <= place < len(pieces) else ""
    return None if isinstance(piece, str) else piece.role


def _with_footnotes(pieces: Sequence[Piece]) -> list[Piece]:
    """Make one mark of a sign in tags that follows a word, as in `door<sup>1</sup>`."""
    result: list[Piece] = []
    place = 0
    while place < len(pieces):
        before, depth = result[-1] if result else "", 0
        if isinstance(before, str) and _BEFORE_FOOTNOTE.search(before[-2:]):
            while _role(pieces, place + depth) == "open":
                depth += 1
        parts = pieces[place : place + 2 * depth + 1]
        sign, after = parts[depth], plain_text(pieces[place + len(parts) : place + len(parts) + 1])
        is_enclosed = depth and [code.role for code in codes_of(parts)[depth:]] == ["close"] * depth
        if is_enclosed and _FOOTNOTE_SIGN.fullmatch(str(sign)) and not after[:1].isalnum():
            result.append(Code("mark", plain_text(parts), parts=parts))
            place += len(parts)
        else:
            result.append(pieces[place])
            place += 1
    return result


def _is_menu(pieces: Sequence[Piece]) -> bool:
    """Return whether all words of a paragraph stand in links."""
    depth = 0
    for piece in pieces:
        if isinstance(piece, Code) and piece.name == LINK:
            depth += {"open": 1, "close": -1}.get(piece.role, 0)
        elif isinstance(piece, str) and not depth and any(map(str.isalpha, piece)):
            return False
    return True


def _parted(pieces: Sequence[Piece], is_menu: bool) -> Iterator[Piece]:
    """Put a break between the links of a menu, and between words that only tags separate."""
    last = ""  # The last character of text.
    ordered = [code for code in codes_of(pieces) if code.keeps_order]
    # No wall holds a pair of tags in its place, since a phrase may reach across walls.
    held = set(ordered[1:] if any(code.role == "open" for code in ordered) else ())
    for place, piece in enumerate(pieces):
        yield from [Code("break"), piece] if piece in held else [piece]
        if isinstance(piece, str) or piece.role in STANDS_FOR:
            last = piece[-1] if isinstance(piece, str) else ""
        elif piece.role == "close":
            following = codes_of(pieces[place + 1 : place + 2])
            touches_link = any((code.role, code.name) == ("open", LINK) for code in following)
            text = next((p for p in pieces[place + 1 : place + 5] if isinstance(p, str)), "")
            starts_word = (
                _role(pieces, place + 1) == "open" and last.islower() and text[:1].isupper()
            )
            if starts_word or (piece.name == LINK and (is_menu or touches_link)):
                yield Code("break")
