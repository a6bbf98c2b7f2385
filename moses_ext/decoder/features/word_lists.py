"""These functions read the lists of words and of word classes that features name."""

from pathlib import Path

from moses_base.errors import InputError
from moses_base.reader import read_lines


def read_words(file: Path) -> list[str]:
    """Return the words of a file that has one on each line."""
    words: dict[str, None] = {}
    for number, line in enumerate(read_lines(file, "words"), 1):
        if " " in line:
            raise InputError(f"expected one word on each line, not '{line[:60]}'", file, number)
        if line:
            words[line] = None
    return list(words)


def read_classes(file: Path) -> list[tuple[str, str]]:
    """Return each word with its class, from a file in the format of mkcls."""
    classes: dict[str, str] = {}
    for number, line in enumerate(read_lines(file, "words"), 1):
        if not line:
            continue
        word, *rest = line.split(" ")
        if len(rest) != 1:
            raise InputError(f"expected a word and its class, not '{line[:60]}'", file, number)
        if classes.setdefault(word, rest[0]) != rest[0]:
            raise InputError(f"'{word[:60]}' has two classes; keep one", file, number)
    return list(classes.items())
