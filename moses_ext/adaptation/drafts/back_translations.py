"""Back-translations are made more like real sources, before a draft model learns from them.

A phrase-based system keeps the target's word order, and the words that it does not know. From that
a model would learn to move no verb, and to copy every rare word.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence

from moses_base.reader import read_lines
from moses_ext.adaptation.interim import Materials
from moses_ext.languages import language
from moses_ext.text.truecase import lower
from moses_ext.translating.drafts.engine import Languages
from phrase_tables.glossary import word_counts

_SHORTEST_RESPELLED = 7  # Shorter words that both sides have are mostly names.


def reordered(words: Sequence[str], links: str, order: Sequence[int]) -> list[str]:
    """Return a source's words, moved as their translations are in `order`.

    A word without links moves with the next one.
    """
    new_places = {old: new for new, old in enumerate(order)}
    linked: defaultdict[int, list[int]] = defaultdict(list)
    for link in links.split():
        own, other = map(int, link.split("-"))
        linked[own].append(new_places[other])
    keys, key = {}, len(order)
    for place in reversed(range(len(words))):
        keys[place] = key = min(linked[place], default=key)
    return [words[place] for place in sorted(range(len(words)), key=keys.__getitem__)]


def respelled(
    words: Sequence[str], target: Container[str], known: Container[str], spell: Callable[[str], str]
) -> list[str]:
    """Return a source's words, with another spelling for the target's that are not `known`."""

    def is_left_over(word: str) -> bool:
        is_long = len(word) >= _SHORTEST_RESPELLED and word.replace("-", "").isalpha()
        return is_long and word in target and word not in known

    return [spell(lower(word)) if is_left_over(word) else word for word in words]


def back_translations(texts: Materials, languages: Languages) -> Iterator[tuple[str, str]]:
    """Yield the domain's lines that have no real translation, best first, each after a made one."""
    of_source, of_target = map(language, languages)
    made = [table.text for table in texts.tables if table.is_guessed and table.text]
    real = [texts.train, *(table.text for table in texts.tables if not table.is_guessed)]
    known = word_counts([text.source for text in real if text and made])
    for text in made:
        assert text.links is not None
        sides = map(read_lines, (text.source, text.target, text.links))
        for source, target, links in zip(*sides, strict=True):
            words = source.split()
            if of_target.subject_verb_order and not of_source.subject_verb_order:
                words = reordered(words, links, of_target.subject_verb_order(lower(target).split()))
            if of_target.latin_spelling:
                words = respelled(words, target.split(), known, of_target.latin_spelling)
            yield " ".join(words), target
