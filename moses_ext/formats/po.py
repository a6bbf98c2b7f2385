"""This module parses GNU gettext's PO files, in which line breaks between strings mean nothing."""

import gettext
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.streams import WholeText, as_declared, head_of, read_whole
from moses_ext.formats.unit import SOURCE, TARGET, Request, Unit
from moses_ext.languages.codes import best_match, primary_language

PO_START = re.compile(r'(?:\s|#[^\r\n]*)*+msg(?:id|ctxt)\s+"')

_LINE_END = r"(?:\r\n?|\n)"
# As in C, a backslash joins two lines.
_TOKEN = re.compile(
    rf'(?:[\s\ufeff]|\\{_LINE_END})*+(?:(?P<string>"(?:[^"\\\r\n]|\\{_LINE_END}|\\.)*+")'
    r"|(?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr ?\[ ?\d{1,2} ?\]|msgstr)"
    r"|(?P<comment>#[^\r\n]*)|(?P<other>.)|\Z)"
)
_ESCAPE = re.compile(rf"((?:\\[0-3]?[0-7]{{1,2}}|\\x[\da-fA-F]{{1,2}})+)|\\{_LINE_END}|\\(.)")
_ESCAPED_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = str.maketrans(
    {chr(code): f"\\{code:03o}" for code in (*range(32), 127)}
    | {character: f"\\{letter}" for letter, character in _ESCAPED_LETTERS.items()}
    | {'"': '\\"', "\\": "\\\\"}
)
_MAY_FOLLOW = {
    "domain": (None,),
    "msgctxt": (None,),
    "msgid": (None, "msgctxt"),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid", "msgid_plural", "msgstr"),
}
# GNOME and KDE put the translators' names in these messages.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
_A_FEW = 3  # A number that takes the plural; Arabic and Slovene have another form for 2.
_REMEDY = "`msgfmt -c` checks a file"


class Token(NamedTuple):
    """A token has its place in the file. The text of a string has no quotes and no escapes."""

    text: str
    begin: int
    end: int


@dataclass
class Message:
    """A message holds its comments, and each keyword with the strings that follow it."""

    line: int
    comments: list[Token]
    fields: dict[str, list[Token]] = field(default_factory=dict)  # Each starts with its keyword.

    def __getitem__(self, keyword: str) -> str:
        return "".join(string.text for string in self.fields.get(keyword, [])[1:])

    @property
    def flags(self) -> list[str]:
        """The words of its `#,` lines, such as fuzzy and c-format."""
        lines = (comment.text for comment in self.comments if comment.text.startswith("#,"))
        return re.findall(r"[^#,\s][^,\s]*", " ".join(lines))

    @property
    def is_header(self) -> bool:
        """Whether it is the catalogue's header."""
        return "msgid" in self.fields and not self["msgid"] and "msgctxt" not in self.fields

    @property
    def has_text(self) -> bool:
        """Whether its source is something to translate."""
        return self["msgid"] not in ("", *_CREDITS)


class Header(dict[str, str]):
    """A header maps the names of its fields, in lower case, to their values."""

    def __init__(self, messages: Iterable[Message]) -> None:
        text = next((message["msgstr"] for message in messages if message.is_header), "")
        fields = (line.partition(":") for line in text.split("\n"))
        super().__init__((name.strip().lower(), value.strip()) for name, _, value in fields)

    @property
    def charset(self) -> str | None:
        """The encoding that it declares. A template declares none."""
        found = re.search(r"(?i)charset=\s*(?!CHARSET)([\w.:-]+)", self.get("content-type", ""))
        return found[1] if found else None

    @property
    def source_language(self) -> str | None:
        """The language of the msgids, if it is stated. That of the C locale is English."""
        stated = self.get("x-source-language")
        return "en" if stated and primary_language(stated) in ("c", "posix") else stated

    def form(self, count: int) -> int:
        """Return the index of the plural form for so many things."""
        try:
            formula = self["plural-forms"].split("plural=")[1].partition(";")[0]
            return gettext.c2py(formula)(count)
        except (LookupError, ValueError, SyntaxError, ArithmeticError):
            return 0 if count == 1 else 1


def quoted(text: str) -> str:
    """Return a text as one string of a PO file."""
    return f'"{text.translate(_ESCAPES)}"'


def _unquoted(string: str, encoding: str) -> str:
    def spell_out(escape: re.Match[str]) -> str:
        if escape[1] is None:
            return _ESCAPED_LETTERS.get(escape[2], escape[2] or "")
        codes = (int(c[1:], 16) if c[0] == "x" else int(c, 8) for c in escape[1].split("\\")[1:])
        return bytes(codes).decode(encoding, "replace").replace("\0", " ")

    return _ESCAPE.sub(spell_out, string[1:-1])


def _messages(text: str, path: PathArg, encoding: str) -> Iterator[Message]:
    message: Message | None = None
    comments: list[Token] = []
    tokens: list[Token] = []  # Of the last keyword.
    line, last_name = 1, None
    for found in _TOKEN.finditer(text):
        line += found[0].count("\n")
        if (kind := found.lastgroup) is None:
            break
        token = Token(found[kind], *found.span(kind))
        if kind == "comment":
            # An obsolete message uses up the flags above it.
            comments = [] if re.match(r"#~\s*msg", token.text) else comments
            comments.append(token)
        elif kind == "string" and tokens:
            tokens.append(token._replace(text=_unquoted(token.text, encoding)))
        elif kind == "keyword":
            keyword = "".join(token.text.split())
            name = keyword.partition("[")[0]
            if message is None or (name != "msgstr" and last_name in ("msgstr", "domain")):
                yield from [message] if message else []
                message, comments, last_name = Message(line, comments), [], None
            if last_name not in _MAY_FOLLOW[name] or keyword in message.fields or len(tokens) == 1:
                problem = f"this keyword is out of place in a PO file; {_REMEDY}"
                raise InputError(problem, path, line)
            tokens = message.fields[keyword] = [token]
            last_name = name
        else:
            problem = f"expected a keyword of PO and a string in quotes; {_REMEDY}"
            raise InputError(problem, path, line)
    if last_name not in (None, "msgstr", "domain") or len(tokens) == 1:
        raise InputError("ends inside a message; get the file again", path)
    yield from [message] if message else []


def read_catalogue(path: PathArg) -> tuple[WholeText, list[Message]]:
    """Return the text of a file that can be read twice, and the messages in it."""
    with suppress(InputError):  # The file's start may end anywhere. A real error will come again.
        path = as_declared(path, Header(_messages(head_of(path), path, "utf-8")).charset)
    file = read_whole(path)
    return file, list(_messages(file.text, path, "utf-8" if file.bom else file.encoding))


def _languages(header: Header, wanted: Sequence[str]) -> tuple[str, str]:
    target = header.get("language") or TARGET
    # By gettext's convention the source is English, unless the user asks for two other languages.
    is_english = primary_language(target) != "en" and (len(wanted) < 2 or best_match("en", wanted))
    source = header.source_language or ("en" if is_english else SOURCE)
    return SOURCE if source == target else source, target


def read_po(path: PathArg, request: Request) -> Iterator[Unit]:
    """Yield a unit for each message, and one for its plural. Fuzzy translations do not count."""
    _, messages = read_catalogue(path)
    for number, message in enumerate(messages):
        if number == 0 or message.is_header:  # Catalogues that were joined have a header each.
            header = Header([message])
            source, target = _languages(header, request.languages)
            singular, plural = header.form(1), header.form(_A_FEW)
        if not message.has_text:
            continue
        pairs = [(message["msgid"], message["msgstr"] or message[f"msgstr[{singular}]"])]
        if message["msgid_plural"] and plural != singular:
            pairs.append((message["msgid_plural"], message[f"msgstr[{plural}]"]))
        for original, translation in pairs:
            is_usable = translation.strip() and "fuzzy" not in message.flags
            yield {source: original} | ({target: translation} if is_usable else {})
