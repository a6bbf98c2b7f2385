"""This part guesses how the domain's rare target words are said in the source language."""

from collections import Counter, defaultdict

from moses_base.writer import write_lines
from moses_ext.adaptation.interim import DomainTable, Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.tables import glossaries, require_phrase_based
from moses_ext.guessing.inflection import Inflector, learn_rules
from moses_ext.guessing.joining import KNOWN_TRANSLATIONS, Clues, guess_words, table_entries
from moses_ext.guessing.numbers import number_pairs
from moses_ext.guessing.spelling import Speller, train_speller
from phrase_tables.glossary import Glossary, word_counts

_USUAL_WEIGHT = 1.0
_RARE_COUNT = 5  # A word that the tables have seen this often needs no guess.
_TRUSTED_COUNT = 2
_MOST_WORDS = 30_000
_JOINERS = 5
_NAME_SHARE = 0.1
_COPY_PROBABILITY = 0.1


def _patterns(glossary: Glossary) -> dict[str, float]:
    """Return how the source language may say a compound, as "side effect" or "loss of hair"."""
    patterns = {"{0} {1}": 0.7, "{0}-{1}": 0.08, "{0}{1}": 0.04}
    joiners = [joiner for joiner, _ in glossary.joiners.most_common() if joiner.isalpha()]
    commonest = [word for word, _ in glossary.source_counts.most_common(5) if word.isalpha()]
    with_article = [f"{joiner} {article}" for joiner in joiners[:1] for article in commonest[:1]]
    for joiner in [*joiners[:_JOINERS], *with_article]:
        patterns[f"{{1}} {joiner} {{0}}"] = 0.15
    return patterns


def _clues(job: PartJob, glossary: Glossary, domain_counts: Counter[str]) -> Clues:
    known, sources = glossary.sources_by_target(KNOWN_TRANSLATIONS), glossary.source_counts
    has_speller = train_speller(glossary, sources, job.folder, job.threads)
    return Clues(
        known,
        Inflector(known, learn_rules(known)),
        Speller(job.folder, job.threads) if has_speller else None,
        domain_counts + glossary.target_counts,
        sources,
        _patterns(glossary),
        _NAME_SHARE,
    )


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Write a table of guesses from spelling, inflection, compounds and the shape of numbers."""
    require_phrase_based(interim.system)
    glossary = sum(glossaries(interim, job.threads), Glossary())
    counts = word_counts(interim.materials.domain_texts)
    rare = [
        word
        for word, _ in counts.most_common()
        if glossary.target_counts[word] < _RARE_COUNT and any(map(str.isalpha, word))
    ]
    guessed = guess_words(rare[:_MOST_WORDS], _clues(job, glossary, counts))
    in_domain = word_counts([interim.materials.in_domain])
    by_source: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for target, guesses in guessed.items():
        # A pool is full of slips and names. One of those must not rival a word's real translation.
        is_doubtful = target not in in_domain and counts[target] < _TRUSTED_COUNT
        for source, probability in guesses:
            if not (is_doubtful and glossary.source_counts[source] >= _RARE_COUNT):
                by_source[source][target] = probability
    for source, target in number_pairs(glossary):
        by_source[source][target] = 1.0
    if not by_source:
        raise NotApplicable("The tables give no clue to any rare word of the domain.")
    for source, targets in by_source.items():
        if " " not in source and source not in glossary.source_counts:
            # A decoder copies a word only if no table has it, and this one may be a name.
            targets.setdefault(source, _COPY_PROBABILITY)
    table = DomainTable("unknown-words", job.folder / "guesses.gz", _USUAL_WEIGHT, is_guessed=True)
    write_lines(table.phrases, sorted(map(str, table_entries(by_source, counts))))
    return interim.with_table(table), (
        f"{len(guessed):,} rare words of the domain get translations from their spelling, their "
        "ending or their parts."
    )


PART = Part(run, revision=3, makes_table=True)
