"""This part adds language models over word classes, which see the domain's sentence patterns.

Class induction ends in one of many local optima, and a slightly different text leads to another.
So two models with different classes share the weight, and each evens out the other's accidents.
"""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from moses_base.errors import InputError
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.language_models import (
    binarised,
    first_words,
    mixed_lm,
    with_word_bonus,
)
from moses_ext.adaptation.tables import require_phrase_based
from moses_ext.guessing.endings import by_ending, usual_by_ending
from moses_ext.systems.building.extra_models.class_lm import with_class_lm
from moses_ext.systems.building.factors import free_factors, table_words
from moses_ext.systems.building.language_models import lm_weight
from phrase_tables.classes.induce import UNKNOWN_CLASS, class_lines, induce_classes, read_classes
from phrase_tables.glossary import word_counts

_CLASSES = 200
_PASSES, _REFINING_PASSES = 6, 2
_SAMPLE_BYTES = 25_000_000
_MOST_WORDS = 4_000_000
_ORDER, _PRUNED_FROM = 6, 4
_RELATIVE_WEIGHT = 0.5
_COST_OF_A_WORD = 3.5  # The word penalty gives this much back, or translations would shrink.
_RELIABLE_COUNT = 3


def _with_classes_by_ending(reliable: dict[str, str], other_words: Iterable[str]) -> dict[str, str]:
    """Give each rare or unseen word the usual class of the words that end as it does."""
    usual = usual_by_ending(reliable)
    return {word: by_ending(word, usual, UNKNOWN_CLASS) for word in other_words if word} | reliable


def _induced(
    job: PartJob, texts: list[Path], output: Path, passes: int, start: Path | None = None
) -> dict[str, str]:
    """Write the classes of the texts' words, and return those that rest on enough occurrences."""
    induce_classes(texts, output, classes=_CLASSES, passes=passes, start=start, threads=job.threads)
    counts, classes = word_counts(texts), read_classes(output)
    return {word: name for word, name in classes.items() if counts[word] >= _RELIABLE_COUNT}


def _classes_from_pool(job: PartJob, pool: Path, domain: list[Path]) -> dict[str, str]:
    """Induce classes on an even sample of the pool, and let the domain's text refine them."""
    sample, general, refined = (job.folder / name for name in ("sample", "of-sample", "refined"))
    one_in = 1 + pool.stat().st_size // _SAMPLE_BYTES
    write_lines(sample, islice(filter(None, read_lines(pool)), 0, None, one_in))
    of_pool = _induced(job, [sample], general, _PASSES)
    return of_pool | _induced(job, domain, refined, _REFINING_PASSES, general)


def _trained(
    job: PartJob, name: str, classes: dict[str, str], groups: list[list[Path]], held_out: Path
) -> Path:
    """Train a class model on each group of texts, and return their mixture."""

    def as_classes(label: str, group: list[Path]) -> Path:
        write_lines(job.folder / label, class_lines(group, classes))
        return job.folder / label

    class_texts = [[as_classes(f"text{n}", group)] for n, group in enumerate(groups)]
    fit = as_classes("held-out", [held_out])
    model, _ = mixed_lm(job, name, class_texts, fit, _ORDER, _PRUNED_FROM)
    return binarised(model)


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Induce classes on the domain's text and the pool's best, and mix a model of each."""
    system, texts, folder = interim.system, interim.materials, job.folder
    require_phrase_based(system)
    try:
        room = len(free_factors(system))
        words = table_words(system).union(word_counts(texts.whole_domain[:1]))
    except InputError as error:
        raise NotApplicable(f"The base system cannot take one: {error}.") from None
    groups = [texts.domain_texts]
    if texts.general_text is not None:
        write_lines(folder / "general", first_words([texts.general_text], _MOST_WORDS))
        groups.append([texts.in_domain, folder / "general"])
    counts = word_counts(groups[-1])
    induced = {"classes": _induced(job, groups[-1], folder / "classes", _PASSES)}
    if texts.pool is not None and room > 1:
        induced["pool-classes"] = _classes_from_pool(job, texts.pool, groups[-1])
    weight = _RELATIVE_WEIGHT * lm_weight(system)
    for name, reliable in induced.items():
        classes = _with_classes_by_ending(reliable, [*counts, *words])
        model = _trained(job, name, classes, groups, texts.held_out)
        generation = folder / f"{name}.gz"
        system = with_class_lm(system, classes, model, generation, weight / len(induced), words)
    models = "Two language models" if len(induced) > 1 else "A language model"
    return interim._replace(system=with_word_bonus(system, _COST_OF_A_WORD * weight)), (
        f"{models} over {_CLASSES} word classes {'are' if len(induced) > 1 else 'is'} trained on "
        f"{counts.total():,} words."
    )


PART = Part(run, revision=3, runs_in_moses2=False)
