"""The editor paraphrases a draft toward the domain, by monotone decoding from German to German.

Each word of a draft gets a name of its own, and these names are the decoder's input. So one
ordinary phrase table holds every sentence's own options, and real Moses can run it.
"""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from moses_ext.decoder.backends.backend import Decoder
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.segments import read_marks
from moses_ext.guessing.vocabulary import Vocabulary
from moses_ext.systems.editing import EDIT_TABLE
from moses_ext.translating.drafts.options import SCORE_NAMES, Evidence, Option
from moses_ext.translating.drafts.repair import Request
from moses_ext.translating.drafts.words import Word
from moses_ext.translating.raw.pieces import Span
from tuning.nbest import named_values

_KEPT = " 1" * len(SCORE_NAMES)
_NAME_LENGTH = 12
_WIDEST_GAP = 1  # Edits with no more words between them make one change.
_CONTEXT = 5  # No language model sees further.


@dataclass(frozen=True)
class Prepared:
    """This is a sentence with its drafts, and the options for the first of them."""

    request: Request
    drafts: Sequence[Sequence[Word]]  # Linked, and with their fixed words marked.
    options: Mapping[Option, Evidence]

    @property
    def words(self) -> Sequence[Word]:
        """The draft that is edited."""
        return self.drafts[0]


class Change(NamedTuple):
    """A change is an edit, or several close ones that stand or fall together."""

    edits: Sequence[Option]
    evidence: Sequence[float]  # What it adds to each of the editor's scores.

    @property
    def span(self) -> Span:
        """The draft's words that it covers."""
        return Span(self.edits[0].begin, self.edits[-1].end)

    def applied_to(self, draft: Sequence[str], context: int = 0) -> list[str]:
        """Return the tokens that take the place of `span`, with so many more on each side."""
        tokens, done = [], max(0, self.span.begin - context)
        for edit in self.edits:
            tokens += [*draft[done : edit.begin], *edit.tokens]
            done = edit.end
        return [*tokens, *draft[done : done + context]]


@lru_cache(100_000)
def _score(value: float) -> str:
    return f"{math.exp(value):.4g}"  # Moses takes the log of a table's scores.


def kept_entry(name: str, target: str) -> str:
    """Return the table's line that leaves a word as it is."""
    return f"{name} ||| {target} |||{_KEPT}"


def editor_input(
    sentences: Sequence[Prepared], vocabulary: Vocabulary
) -> tuple[list[str], dict[str, list[str]]]:
    """Return the decoder's lines, and its table's lines by their source phrase."""
    lines: list[str] = []
    table: dict[str, list[str]] = {}
    for sentence in sentences:
        tokens = [word.token for word in sentence.words]
        options = [
            (option, " ".join(_score(round(value, 2)) for value in vars(evidence).values()))
            for option, evidence in sentence.options.items()
        ]
        # Equal names must mean equal options, because the decoder keeps what it has seen.
        digest = hashlib.sha256(repr((tokens, options)).encode()).hexdigest()[:_NAME_LENGTH]
        names = [f"{digest}-{place}" for place in range(len(tokens))]
        own = {
            name: [kept_entry(name, vocabulary.with_factors(token))]
            for name, token in zip(names, tokens, strict=True)
        }
        for (begin, end, new), scores in options:
            source, target = " ".join(names[begin:end]), map(vocabulary.with_factors, new)
            own.setdefault(source, []).append(f"{source} ||| {' '.join(target)} ||| {scores}")
        table |= own
        lines.append(" ".join(names))
    return lines, table


def proposals(
    sentences: Sequence[Prepared], ini: Ini, decoder: Decoder, vocabulary: Vocabulary
) -> list[list[Change]]:
    """Return the changes that the editor makes to each draft."""
    lines, table = editor_input(sentences, vocabulary)
    ini = ini.with_options({"report-segmentation": ("true",)})
    results = decoder.decode(lines, decoder.with_entries(ini, EDIT_TABLE, table), 1)
    drafts = [tuple(word.token for word in sentence.words) for sentence in sentences]
    lists = [_changes(draft, result.line) for draft, result in zip(drafts, results, strict=True)]

    # Each change is scored once more by itself, and so is the text that it replaces.
    windows = []
    for draft, changes in zip(drafts, lists, strict=True):
        for change in changes:
            begin, end = change.span
            windows += [
                change.applied_to(draft, _CONTEXT),
                draft[max(0, begin - _CONTEXT) : end + _CONTEXT],
            ]
    table = {
        word: [kept_entry(word, vocabulary.with_factors(word))] for each in windows for word in each
    }
    ini = decoder.with_entries(ini, EDIT_TABLE, table)
    scored = decoder.decode(list(map(" ".join, windows)), ini, 1)
    scores = (named_values(result.n_best[0].features, ini.layout) for result in scored)

    def with_evidence(change: Change, options: Mapping[Option, Evidence]) -> Change:
        new, old = next(scores), next(scores)
        rows = [vars(options[edit]).values() for edit in change.edits]
        of_models = [new[name][0] - old[name][0] for name in ini.layout if name != EDIT_TABLE]
        return Change(change.edits, [*map(sum, zip(*rows, strict=True)), *of_models])

    return [
        [with_evidence(change, sentence.options) for change in changes]
        for sentence, changes in zip(sentences, lists, strict=True)
    ]


def _changes(draft: tuple[str, ...], marked: str) -> list[Change]:
    """Return the changes in a translation with Moses's segment marks, still without evidence."""
    text, segments = read_marks(marked)
    tokens = text.split()
    groups: list[list[Option]] = []
    for begin, end, length in segments:
        new, tokens = tuple(tokens[:length]), tokens[length:]
        if new != draft[begin:end]:
            if not groups or begin - groups[-1][-1].end > _WIDEST_GAP:
                groups.append([])
            groups[-1].append(Option(begin, end, new))
    return [Change(edits, ()) for edits in groups]
