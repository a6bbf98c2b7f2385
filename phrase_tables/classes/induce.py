"""These functions induce and read word classes in mkcls's format: a word, a tab and a class."""

from collections.abc import Iterable, Iterator, Mapping

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_blocks, read_lines
from moses_base.settings import each_value, public_function
from moses_base.threads import thread_count
from moses_base.writer import open_output
from phrase_tables._native import ClassInducer
from phrase_tables.classes.settings import ClassSettings

# Moses gives an unknown word this value for each further factor.
UNKNOWN_CLASS = "UNK"


def _start(settings: ClassSettings) -> list[tuple[str, int]]:
    """Return the words whose first class is given. Classes are numbered in their names' order."""
    given = read_classes(settings.start) if settings.start else {}
    names = sorted(set(given.values()), key=lambda name: (len(name), name))
    if len(names) > settings.classes:
        message = f"has {len(names):,} classes; give at least that many with --classes"
        raise InputError(message, settings.start)
    numbers = {name: number for number, name in enumerate(names)}
    return [(word, numbers[name]) for word, name in given.items()]


def run_induction(settings: ClassSettings) -> int:
    """Write the class of each word of some tokenised texts, and return the number of words.

    The classes maximise the likelihood of a class bigram model, as those of mkcls do.
    """
    inducer, texts = ClassInducer(), each_value(settings.texts)
    start = _start(settings)
    for text in texts:
        for block in read_blocks(text, "tokens"):
            inducer.add(block.data)
    if inducer.word_count() == 0:
        raise InputError("has no words; check the file", texts[0] if texts else None)
    lines = inducer.induce(settings.classes, settings.passes, start, thread_count(settings.threads))
    with open_output(settings.output) as file:
        file.write(lines)
    return inducer.word_count()


induce_classes = public_function("induce_classes", ClassSettings, run_induction)


def read_classes(path: PathArg) -> dict[str, str]:
    """Return the class of each word."""
    classes: dict[str, str] = {}
    for number, line in enumerate(read_lines(path, "fields"), 1):
        fields = line.split(" ")
        if line and (len(fields) != 2 or "|" in line):
            message = "expected a word and its class, as `moses-ext classes` writes them"
            raise InputError(message, path, number)
        if line and classes.setdefault(fields[0], fields[1]) != fields[1]:
            raise InputError(f"'{fields[0]}' has another class already; keep one", path, number)
    if not classes:
        raise InputError("has no word classes; check the file", path)
    return classes


def class_lines(texts: Iterable[PathArg], classes: Mapping[str, str]) -> Iterator[str]:
    """Yield the lines of tokenised texts, with each word replaced by its class."""
    for text in texts:
        for line in read_lines(text, "tokens"):
            yield " ".join([classes.get(word, UNKNOWN_CLASS) for word in line.split(" ") if word])
