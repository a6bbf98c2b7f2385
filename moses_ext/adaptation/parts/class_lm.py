"""This part adds a language model over word classes, which sees the domain's sentence patterns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from moses_base.errors import InputError
from moses_base.writer import write_lines
from moses_ext.adaptation.draft import Draft, NotApplicable, Part, Task
from moses_ext.adaptation.glossary import word_counts
from moses_ext.adaptation.language_models import binarised, first_words, lm_weight, mixed_lm
from moses_ext.adaptation.tables import require_phrase_based
from moses_ext.systems.extra_models.class_lm import with_class_lm
from moses_ext.systems.factors import free_factor, table_words
from phrase_tables.classes.induce import UNKNOWN_CLASS, class_lines, induce_classes, read_classes

_CLASSES = 200
_PASSES = 6
_MOST_WORDS = 4_000_000
_ORDER = 6
_RELATIVE_WEIGHT = 0.5
_COST_OF_A_WORD = 2.5  # The word penalty gives this much back, or translations would shrink.
_RELIABLE_COUNT = 3
_ENDING_LENGTHS = (4, 3, 2, 1)


def _endings(word: str) -> list[tuple[bool, str]]:
    return [(word[0].isupper(), word[-length:]) for length in _ENDING_LENGTHS]


def _with_classes_by_ending(
    classes: dict[str, str], counts: Counter[str], other_words: Iterable[str]
) -> dict[str, str]:
    """Give each rare or unseen word the usual class of the words that end as it does."""
    reliable = {word: name for word, name in classes.items() if counts[word] >= _RELIABLE_COUNT}
    votes: defaultdict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for word, name in reliable.items():
        for ending in _endings(word):
            votes[ending][name] += 1
    usual = {
        end: v.most_common(1)[0][0] for end, v in votes.items() if v.total() >= _RELIABLE_COUNT
    }

    def guess(word: str) -> str:
        found = (usual[ending] for ending in _endings(word) if ending in usual)
        return next(found, UNKNOWN_CLASS)

    return {word: guess(word) for word in filter(None, (*classes, *other_words))} | reliable


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Induce classes on the domain's text and the pool's best, and mix a model of each."""
    require_phrase_based(draft.system)
    try:
        free_factor(draft.system)
        words = table_words(draft.system)
    except InputError as error:
        raise NotApplicable(f"The base system cannot take one: {error}.") from None
    texts, folder = draft.materials, task.folder
    groups = [texts.domain_texts]
    if texts.general_text is not None:
        write_lines(folder / "general", first_words(texts.general_text, _MOST_WORDS))
        groups.append([texts.in_domain, folder / "general"])
    induce_classes(
        groups[-1], folder / "classes", classes=_CLASSES, passes=_PASSES, threads=task.threads
    )
    counts = word_counts(groups[-1])
    classes = _with_classes_by_ending(read_classes(folder / "classes"), counts, words)

    def as_classes(name: str, group: list[Path]) -> Path:
        write_lines(folder / name, class_lines(group, classes))
        return folder / name

    class_texts = [[as_classes(f"text{n}", group)] for n, group in enumerate(groups)]
    held_out = as_classes("held-out", [texts.held_out])
    model, _ = mixed_lm(task, "classes", class_texts, held_out, _ORDER)
    weight = _RELATIVE_WEIGHT * lm_weight(draft.system)
    system = with_class_lm(draft.system, classes, binarised(model), folder / "classes.gz", weight)
    for feature in system.features:
        if feature.kind == "WordPenalty" and feature.name in system.weights:
            (penalty,) = system.weights[feature.name]
            system = system.with_weights({feature.name: [penalty - _COST_OF_A_WORD * weight]})
    return draft._replace(system=system), (
        f"A language model over {_CLASSES} word classes is trained on {counts.total():,} words."
    )


PART = Part(run)
