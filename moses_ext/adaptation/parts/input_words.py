"""This part gives the system a guesser, for the unknown words of whatever it will translate."""

from collections import Counter
from contextlib import ExitStack

from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.tables import base_feature, base_of, glossaries, require_phrase_based
from moses_ext.guessing.guesser import Guesser, write_guesser
from moses_ext.systems.building.guess_table import further_factors, with_guesses
from phrase_tables.entries import STANDARD_SCORES
from phrase_tables.glossary import Glossary, word_counts

_TABLE, _GUESSER = "guesses.gz", "guesser.npz"
_TRUSTED_COUNT = 2  # A word that the pool has only once may be a slip.
# Moses refuses an empty table. No tokeniser leaves this word whole.
_UNUSED_WORD = "(none)"


def known_words(interim: Interim, glossary: Glossary) -> Counter[str]:
    """Return the target words that can be trusted to exist, with their counts."""
    texts = interim.materials
    in_pool = word_counts(filter(None, [texts.pool]))
    trusted = Counter({word: count for word, count in in_pool.items() if count >= _TRUSTED_COUNT})
    return word_counts(texts.domain_texts) + trusted + glossary.target_counts


def _write(job: PartJob, interim: Interim) -> tuple[Interim, list[str], int]:
    """Write the guesser, and its table for the tuning set and the named inputs.

    Also return the table's further factors, and the number of words that it has guesses for.
    """
    texts, path = interim.materials, job.folder / _GUESSER
    glossary = sum(glossaries(interim, job.threads), Glossary())
    factors = further_factors(interim.system)
    vocabulary = known_words(interim, glossary)
    write_guesser(path, glossary, vocabulary, list(factors.values()), job.threads)
    with ExitStack() as stack:
        words = word_counts([*texts.tuning[:1], *texts.inputs])
        entries = Guesser(path, stack, job.threads).entries(words)
    scores = " 1" * (STANDARD_SCORES + 1)
    unused = (
        f"{_UNUSED_WORD} ||| {'|'.join([_UNUSED_WORD] * (1 + len(factors)))} |||{scores} ||| 0-0"
    )
    lines = [line for lines in entries.values() for line in lines]
    write_lines(job.folder / _TABLE, sorted(lines) or [unused])
    return interim.with_materials(guesser=path), list(factors), len(entries)


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Add the guesser's table. Tuning weighs it by the tuning set's own unknown words."""
    require_phrase_based(interim.system)
    feature = base_feature(interim.system)
    if feature is None or base_feature(base_of(interim)) is None:
        raise NotApplicable("Only a text table of plain words can tell which words are unknown.")
    interim, factors, guessed = _write(job, interim)
    standard = interim.system.weights[feature.name][:STANDARD_SCORES]
    # A guess starts with the penalty of a pair that was seen once.
    system = with_guesses(interim.system, job.folder / _TABLE, factors, [*standard, sum(standard)])
    return interim._replace(system=system), (
        "Unknown words get translations from their spelling, their ending or their parts. "
        f"The texts at hand have {guessed:,} such words."
    )


def relearn(job: PartJob, interim: Interim) -> Interim:
    """Build the guesser again, so that it does not take the new pairs' words for unknown."""
    if interim.materials.in_domain_source is None:
        return interim
    return _write(job, interim)[0].with_newer(job.folder / _TABLE)


PART = Part(run, revision=3, relearn=relearn, makes_table=True)
