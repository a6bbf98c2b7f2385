"""These functions serve all the parts that make or read phrase tables."""

from pathlib import Path
from typing import NamedTuple

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import DomainTable, Interim, NotApplicable, Pairs, PartJob
from moses_ext.decoder.ini.feature import Feature
from moses_ext.decoder.ini.ini import Ini, read_ini
from phrase_tables.alignment.agreement import align_with_glossary
from phrase_tables.content_words import ContentWords
from phrase_tables.entries import STANDARD_SCORES, Hashes
from phrase_tables.glossary import Glossary, read_glossary
from phrase_tables.parallel import read_corpus
from phrase_tables.tools.domain_pruning import DomainPruner
from phrase_tables.tools.mixture import Mixing, Mixture, MixtureWeights, Table
from phrase_tables.training.settings import TableOptions
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE, find_links, write_tables

_LEAST_BYTES_TO_PRUNE = 2_000_000


def has_plain_words(feature: Feature) -> bool:
    """Return whether a table has nothing but the words themselves on both sides."""
    return feature.factors("input-factor") == feature.factors("output-factor") == ["0"]


def base_feature(system: Ini) -> Feature | None:
    """Return the system's first phrase table, if the domain's tables can be mixed into it."""
    feature = next((each for each in system.features if each.is_phrase_table), None)
    if feature is None or feature.text_file() is None or not has_plain_words(feature):
        return None
    return feature if len(system.weights.get(feature.name, ())) >= STANDARD_SCORES else None


def base_table(system: Ini) -> Table | None:
    """Return the file of that table."""
    feature = base_feature(system)
    path = feature and feature.text_file()
    return Table(path, len(system.weights[feature.name])) if feature and path else None


def require_phrase_based(system: Ini) -> None:
    """Raise for a system whose search could not use a table of plain phrases."""
    if not system.is_phrase_based:
        raise NotApplicable("The base system is not phrase-based.")


def require_left_to_right(system: Ini) -> None:
    """Raise for a system whose search is neither stack search nor cube pruning."""
    if system.options.get("search-algorithm", ("0",)) not in (("0",), ("1",)):
        raise NotApplicable("The base system does not search from left to right.")


def base_of(interim: Interim) -> Ini:
    """Return the system as it was given."""
    return read_ini(interim.materials.base, beside=True)


def domain_pruner(interim: Interim) -> DomainPruner | None:
    """Return the pruner of general tables, unless the domain has too little text for one."""
    texts = interim.materials
    widest = max(texts.selections, key=lambda text: text.stat().st_size, default=None)
    domain = list(filter(None, [texts.in_domain, widest]))
    is_enough = sum(text.stat().st_size for text in domain) >= _LEAST_BYTES_TO_PRUNE
    return DomainPruner(domain) if is_enough else None


def glossaries(interim: Interim, threads: int) -> list[Glossary]:
    """Return what the base system, and then each table of real pairs, knows about single words."""
    base, pruned = base_table(base_of(interim)), interim.materials.pruned
    if base and pruned:
        base = base._replace(path=pruned.glossary)
    real = [Table(table.phrases) for table in interim.materials.tables if not table.is_guessed]
    return [read_glossary(table, threads) for table in filter(None, [base, *real])]


class Knowledge(NamedTuple):
    """This is what all real tables so far say about single words."""

    glossary: Glossary
    content_words: ContentWords

    @classmethod
    def of(cls, interim: Interim, threads: int) -> "Knowledge":
        """Read it from the interim's tables."""
        known = glossaries(interim, threads)
        return cls(sum(known, Glossary()), ContentWords.of(known))


def aligned(job: PartJob, known: Knowledge, pairs: Pairs) -> Pairs:
    """Return the pairs with word links."""
    found, links = job.folder / "first-links", job.folder / "links"
    align_with_glossary(pairs.source, pairs.target, known.glossary, found, job.threads)
    sides = (read_lines(file, "fields") for file in (pairs.source, pairs.target, found))
    write_lines(links, map(known.content_words.with_lone_words_linked, *sides))
    return Pairs(pairs.source, pairs.target, links)


def mixture_of(
    job: PartJob,
    interim: Interim,
    known: Knowledge,
    held_out: Path | None = None,
    targets: Hashes | None = None,
) -> Mixture:
    """Return the mixture of the base's table and the new ones, less entries that drop content."""
    base, pruned = base_table(base_of(interim)), interim.materials.pruned
    if base and pruned:
        base = base._replace(path=pruned.phrases)
    tables = [table.phrases for table in interim.materials.tables]
    return Mixture(
        base, tables, held_out, job.threads, known.content_words.check(), targets=targets
    )


def trained_table(
    job: PartJob,
    name: str,
    text: Pairs,
    weight: float,
    max_length: int = 7,
    pruner: DomainPruner | None = None,
) -> tuple[DomainTable, int]:
    """Train tables on aligned pairs in the job's folder. Also return the number of entries."""
    options = TableOptions(
        max_phrase_length=max_length, memory=job.options.memory, threads=job.threads
    )
    corpus = read_corpus(text.source, text.target, job.threads)
    wanted = pruner.kept if pruner else None
    links = find_links(corpus, text.links, options)
    written = write_tables(corpus, links, job.folder, options, word_tables=False, wanted=wanted)
    phrases, reordering = job.folder / PHRASE_TABLE, job.folder / REORDERING_TABLE
    return DomainTable(name, phrases, weight, reordering, text), written.entries


def usual_mixing(interim: Interim) -> Mixing:
    """Return the mixing that the interim's tables get if no held-out pairs can decide it."""
    weights = MixtureWeights([1.0, *(table.weight for table in interim.materials.tables)])
    return Mixing(weights, weights)
