"""The editor's clues are learned from the domain's text, its drafts, and synonym lexica."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path

from moses_base.errors import InputError
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_ext.adaptation.drafts.inputs import DraftJob, as_tokens, usual_forms
from moses_ext.adaptation.drafts.training_text import Pair
from moses_ext.adaptation.interim import Interim, PartJob
from moses_ext.adaptation.parts.input_words import known_words
from moses_ext.adaptation.tables import base_of, base_table, glossaries
from moses_ext.languages import language
from moses_ext.systems.building.guess_table import further_factors
from moses_ext.translating.drafts.agreement import cues_in
from moses_ext.translating.drafts.clues import LONGEST_LISTED, Replacements, write_clues
from phrase_tables.glossary import Glossary, word_counts
from phrase_tables.lexica.builders import BUILDERS, LexiconInputs
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon

_LEAST_COUNT = 2  # A change that was seen once may be an accident of that sentence.
_REPLACEMENTS = 4  # For each phrase.


def _phrases(words: Sequence[str]) -> Iterator[str]:
    for begin in range(len(words)):
        for end in range(begin + 1, min(len(words), begin + LONGEST_LISTED) + 1):
            yield " ".join(words[begin:end])


def _changes(draft: Sequence[str], target: Sequence[str]) -> Iterator[Pair]:
    """Yield each short stretch that differs, alone and with the word before or after it."""
    for kind, begin, end, first, last in SequenceMatcher(None, draft, target, False).get_opcodes():
        for before, after in ((0, 0), (1, 0), (0, 1)):
            old, new = draft[begin - before : end + after], target[first - before : last + after]
            is_inside = begin >= before and end + after <= len(draft)
            is_short = 0 < len(old) <= LONGEST_LISTED and 0 < len(new) <= LONGEST_LISTED
            if kind != "equal" and is_inside and is_short:
                yield " ".join(old), " ".join(new)


def _best(scores: dict[Pair, float]) -> Replacements:
    found: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for (old, new), probability in sorted(scores.items(), key=lambda entry: (-entry[1], entry[0])):
        if len(found[old]) < _REPLACEMENTS:
            found[old].append((new, round(math.log(probability), 2)))
    return found


def learned_table(pairs: Sequence[Pair]) -> Replacements:
    """Return how the domain words what tokenised drafts say (Simard et al. 2007)."""
    occurrences: Counter[str] = Counter()
    changes: Counter[Pair] = Counter()
    for draft, target in pairs:
        occurrences.update(_phrases(draft.split()))
        changes.update(_changes(draft.split(), target.split()))
    return _best(
        {
            change: min(1, count / (occurrences[change[0]] + 1))
            for change, count in changes.items()
            if count >= _LEAST_COUNT
        }
    )


def _lexica(job: PartJob, drafts: DraftJob, interim: Interim) -> Iterator[Lexicon]:
    """Yield the user's lexica, and those that the system's table and the domain's text give."""
    yield from map(read_lexicon, drafts.options.lexica)
    base, texts = base_table(base_of(interim)), interim.materials
    tables = [
        *([base.path] if base else []),
        *(table.phrases for table in texts.tables if table.text),
    ]
    for name in ("pivot", "rae"):
        if f"{name}-lexicon" in drafts.without:
            continue
        builder, path = BUILDERS[name], job.folder / f"{name}.tsv"
        inputs = LexiconInputs(
            tables=tables,
            texts=texts.domain_texts,
            settings=builder.settings(),
            seed=job.options.seed,
            threads=job.threads,
        )
        try:
            builder.build(inputs, path)
        except InputError as error:  # The text is too small, or the table has no counts.
            log.info("There is no %s lexicon: %s", name, error.message.partition(";")[0])
            continue
        yield read_lexicon(path)
        path.unlink()


def _synonyms(lexica: Iterator[Lexicon], domain_text: Sequence[Path]) -> Replacements:
    """Return the entries of the lexica that lead to a phrase of the domain."""
    lines = (line for text in domain_text for line in read_lines(text))
    wanted = {phrase for line in lines for phrase in _phrases(line.split())}
    scores: dict[Pair, float] = {}
    for lexicon in lexica:
        pairs = zip(lexicon.sources, lexicon.targets, strict=True)
        for pair, probability in zip(pairs, lexicon.probability.tolist(), strict=True):
            if pair[1] in wanted:
                scores[pair] = max(probability, scores.get(pair, 0))
    return _best(scores)


def learn_clues(
    job: PartJob, drafts: DraftJob, interim: Interim, drafted: Sequence[Pair], path: Path
) -> None:
    """Write the clues. `drafted` are raw drafts, each with the domain's own tokens."""
    texts, cased = interim.materials, [draft for draft, _ in drafted]
    pairs = zip(
        as_tokens(cased, drafts.preparation.target), (target for _, target in drafted), strict=True
    )
    written = [line for text in drafts.targets for line in read_lines(text)]
    code = drafts.preparation.target.language
    write_clues(
        path,
        known_words(interim, sum(glossaries(interim, job.threads), Glossary())),
        list(further_factors(interim.system).values()),
        domain_words=word_counts(texts.domain_texts),
        learned=learned_table(list(pairs)),
        synonyms=_synonyms(_lexica(job, drafts, interim), [texts.in_domain]),
        forms=usual_forms(cased, code) | usual_forms(written, code),
        cues=cues_in(chain.from_iterable(map(read_lines, texts.domain_texts)), language(code)),
    )
