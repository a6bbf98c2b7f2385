"""The cleaning rules. Each removed line is counted under the first rule that it breaks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, NamedTuple

from moses_base.errors import InputError
from moses_base.threads import thread_count
from moses_ext.corpus.duplicates import NearDuplicates, digest, is_new, letters_and_digits, wording
from moses_ext.corpus.identify import identify, is_foreign
from moses_ext.corpus.paths import expand
from moses_ext.corpus.reading import Corpus, Row
from moses_ext.corpus.source import SPLITTING_PAIRS, Cleaning, Source
from moses_ext.text.language import primary_language
from moses_ext.text.normalise import normalise
from moses_ext.text.sentences import split_sentences
from moses_ext.text.workers import batches, process_map

# The thesis's filter for lines from PDFs (Koch 2015), with spaces left out of the count.
THESIS_LETTER_SHARE = 0.9
THESIS_MIN_WORDS = 4

_BATCH_ROWS = 4000
_UNKNOWN_LANGUAGES = ("", "source", "target")


class _Judged(NamedTuple):
    """A row with the rule that it breaks, or else with its keys for the rules that need memory."""

    row: Row
    rule: str | None
    exact: bytes = b""
    near: str = ""
    loose: Sequence[bytes] = ()


def _active_rules(rules: Cleaning, languages: Sequence[str]) -> list[str]:
    switches = {
        "empty": True,
        "too-short": rules.min_words > 1,
        "too-long": rules.max_words,
        "ratio": len(languages) == 2,
        "thesis-filter": rules.thesis_filter,
        "language": rules.check_language and any(languages),
        "excluded": rules.exclude,
        "duplicate": rules.duplicates != "keep",
        "near-duplicate": rules.duplicates == "near",
    }
    return [name for name, is_on in switches.items() if is_on]


def _passes_thesis_filter(line: str) -> bool:
    spaces = line.count(" ")
    letter_share = sum(map(str.isalpha, line)) / (len(line) - spaces)
    return spaces + 1 >= THESIS_MIN_WORDS and letter_share >= THESIS_LETTER_SHARE


def _broken_rule(lines: Row, languages: Sequence[str], rules: Cleaning) -> str | None:
    if not all(lines):
        return "empty"
    lengths = [line.count(" ") + 1 for line in lines]
    if min(lengths) < rules.min_words:
        return "too-short"
    if rules.max_words and max(lengths) > rules.max_words:
        return "too-long"
    if max(lengths) > rules.max_ratio * min(lengths):
        return "ratio"
    if rules.thesis_filter and not all(map(_passes_thesis_filter, lines)):
        return "thesis-filter"
    sides = zip(lines, languages, strict=True)
    if rules.check_language and any(lang and is_foreign(line, lang) for line, lang in sides):
        return "language"
    return None


def _sentences(line: str, lang: str) -> list[str]:
    line = normalise(line)
    return split_sentences(line, lang or identify(line))


def _judge(languages: Sequence[str], rules: Cleaning, rows: list[Row]) -> list[_Judged]:
    if rules.split_sentences:
        rows = [(sentence,) for (line,) in rows for sentence in _sentences(line, languages[0])]
    judged = []
    for row in rows:
        lines = tuple(map(normalise, row))
        if rule := _broken_rule(lines, languages, rules):
            judged.append(_Judged(row, rule))
            continue
        near = " | ".join(map(wording, lines)) if rules.duplicates == "near" else ""
        loose = [digest(letters_and_digits(line)) for line in lines] if rules.exclude else ()
        judged.append(_Judged(row, None, digest("\t".join(lines)), near, loose))
    return judged


def _excluded_keys(patterns: Sequence[str], split: str | None) -> set[bytes]:
    """If the corpus is split into sentences, so are these lines, or they could never match."""
    keys: set[bytes] = set()
    for path in (path for pattern in patterns for path in expand(pattern)):
        with ExitStack() as stack:
            for row in Corpus(Source(path=(str(path),)), (), stack):
                for line in map(normalise, row):
                    parts = [] if split is None else _sentences(line, split)
                    keys.update(digest(letters_and_digits(part)) for part in (line, *parts))
    return keys


def cleaned(
    rows: Iterable[Row],
    languages: Sequence[str],
    rules: Cleaning,
    counts: Counter[str],
    rejects: IO[bytes] | None,
    threads: int | None,
) -> Iterator[Row]:
    """The rows that stay. The others are counted by rule, and written to `rejects` after it."""
    if rules.split_sentences and len(languages) > 1:
        raise InputError(SPLITTING_PAIRS)
    languages = ["" if tag in _UNKNOWN_LANGUAGES else primary_language(tag) for tag in languages]
    counts.update(dict.fromkeys(_active_rules(rules, languages), 0))
    excluded = _excluded_keys(rules.exclude, languages[0] if rules.split_sentences else None)
    seen: set[bytes] = set()
    near_duplicates = NearDuplicates()
    work = partial(_judge, languages, rules)
    for batch in process_map(work, batches(rows, _BATCH_ROWS), thread_count(threads)):
        for row, rule, exact, near, loose in batch:
            if rule:
                pass
            elif not excluded.isdisjoint(loose):
                rule = "excluded"
            elif rules.duplicates != "keep" and not is_new(exact, seen):
                rule = "duplicate"
            elif near and near_duplicates.seen(near):
                rule = "near-duplicate"
            else:
                yield row
                continue
            counts[rule] += 1
            if rejects:
                rejects.write(("\t".join([rule, *map(normalise, row)]) + "\n").encode())
