"""This part guesses how the domain's rare target words are said in the source language."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.draft import DomainTable, Draft, NotApplicable, Part, Task
from moses_ext.adaptation.glossary import Glossary
from moses_ext.adaptation.tables import glossary_of, require_phrase_based
from moses_ext.adaptation.unknown_words import Guesses
from moses_ext.adaptation.unknown_words.compounds import CompoundSplitter
from moses_ext.adaptation.unknown_words.inflection import Inflector
from moses_ext.adaptation.unknown_words.numbers import number_pairs
from moses_ext.adaptation.unknown_words.spelling import guess_by_spelling

_USUAL_WEIGHT = 0.3
_RARE_COUNT = 5  # A word that the tables have seen this often needs no guess.
_MOST_WORDS = 30_000
_KNOWN_TRANSLATIONS = 4
_LEAST_PROBABILITY = 0.001
_SPELLING_SHARE = 0.4
_NAME_SHARE = 0.1  # The word may be a name, which both languages spell alike.
_INVENTED_SHARE = 0.3  # A guess counts less if the tables have never seen it as a word.
_COPY_PROBABILITY = 0.1


def _joined(*weighted: tuple[float, Guesses]) -> Guesses:
    found: defaultdict[str, float] = defaultdict(float)
    for weight, guesses in weighted:
        for source, probability in guesses:
            found[source] += weight * probability
    scale = max(1.0, sum(found.values()))
    return sorted(((s, p / scale) for s, p in found.items()), key=lambda guess: -guess[1])


def guess_words(task: Task, counts: Counter[str], glossary: Glossary) -> dict[str, Guesses]:
    """Return guesses for the most frequent of the words that the glossary hardly knows."""
    rare = [word for word, _ in counts.most_common() if glossary.target_counts[word] < _RARE_COUNT]
    rare = [word for word in rare if any(map(str.isalpha, word))][:_MOST_WORDS]
    known = glossary.sources_by_target(_KNOWN_TRANSLATIONS)
    spellings = guess_by_spelling(rare, glossary, task.folder, task.threads)
    inflector = Inflector(known)
    guessed: dict[str, Guesses] = {}

    def translate(word: str) -> Guesses:
        return _joined((1, known.get(word, [])), (1, guessed.get(word, [])))

    joiner = glossary.joiners.most_common(1)[0][0] if glossary.joiners else None
    splitter = CompoundSplitter(counts + glossary.target_counts, translate, joiner)
    for word in sorted(rare, key=len):  # A compound's parts come before it.
        guesses = _joined(
            (_SPELLING_SHARE, spellings.get(word, [])),
            (_NAME_SHARE, [(word, 1.0)]),
            (1, inflector.guess(word)),
            (1, splitter.guess(word)),
        )
        attested = [guess for guess in guesses if _is_attested(guess[0], glossary)]
        guessed[word] = _joined((_INVENTED_SHARE, guesses), (1 - _INVENTED_SHARE, attested))
    return guessed


def _is_attested(phrase: str, glossary: Glossary) -> bool:
    return all(word in glossary.source_counts for word in phrase.split(" "))


def _table_lines(
    guessed: Mapping[str, Guesses], counts: Counter[str], glossary: Glossary
) -> Iterator[str]:
    by_source: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for target, guesses in guessed.items():
        for source, probability in guesses:
            if probability >= _LEAST_PROBABILITY:
                by_source[source][target] = probability
    for source, target in number_pairs(glossary):
        by_source[source][target] = 1.0
    for source, targets in by_source.items():
        words = source.count(" ") + 1
        if words == 1 and source not in glossary.source_counts:
            # A decoder copies a word only if no table has it, and this one may be a name.
            targets.setdefault(source, _COPY_PROBABILITY)
        evidence = {target: p * max(counts[target], 1) for target, p in targets.items()}
        total = sum(evidence.values())
        links = " ".join(f"{position}-0" for position in range(words))
        for target, inverse in targets.items():
            direct = evidence[target] / total
            scores = " ".join(
                f"{x:.4g}" for x in (inverse, inverse**words, direct, direct * inverse**0.5)
            )
            yield f"{source} ||| {target} ||| {scores} ||| {links}"


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Write a table of guesses from spelling, inflection, compounds and the shape of numbers."""
    require_phrase_based(draft.system)
    glossary = glossary_of(draft, task.threads)
    lines = (line for text in draft.materials.domain_texts for line in read_lines(text))
    counts = Counter(word for line in lines for word in line.split())
    guessed = guess_words(task, counts, glossary) if glossary.pairs else {}
    words = sum(map(bool, guessed.values()))
    if not words:
        raise NotApplicable("The tables give no clue to any rare word of the domain.")
    table = DomainTable("unknown-words", task.folder / "guesses.gz", _USUAL_WEIGHT, is_guessed=True)
    write_lines(table.phrases, sorted(_table_lines(guessed, counts, glossary)))
    return draft.with_table(table), (
        f"{words:,} rare words of the domain get translations from their spelling, their ending or "
        "their parts."
    )


PART = Part(run)
