"""Sparse features count phrase lengths, and the frequent words that are linked or left unlinked.

They are those that Moses's experiment manager offers, and they have no weights until tuning.
"""

from collections import Counter
from pathlib import Path

from moses_base.writer import write_lines
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.paths import absolute
from moses_ext.systems.extra_models.model import ExtraModel, Training
from phrase_tables._native import Sentences

SOURCE_WORDS, TARGET_WORDS = "frequent-words.source", "frequent-words.target"
_LIST_SIZE = 50
_LEAST_COUNT = 4
# These signs have a meaning in Moses's n-best lists and inis, where the words stand in names.
_UNSAFE = frozenset(":=#")


def _frequent_words(side: Sentences) -> list[str]:
    counts = Counter(word for index in range(len(side)) for word in side.line(index).split(" "))
    usable = (w for w, n in counts.items() if w and n >= _LEAST_COUNT and _UNSAFE.isdisjoint(w))
    return sorted(usable, key=lambda word: (-counts[word], word))[:_LIST_SIZE]


def _train(training: Training) -> None:
    write_lines(training.folder / SOURCE_WORDS, _frequent_words(training.corpus.source))
    write_lines(training.folder / TARGET_WORDS, _frequent_words(training.corpus.target))


def _add(ini: Ini, folder: Path) -> Ini:
    source, target = absolute(folder / SOURCE_WORDS), absolute(folder / TARGET_WORDS)
    translation = {"input-factor": "0", "output-factor": "0", "simple": "1"}
    translation |= {"source-context": "0", "target-context": "0"}
    translation |= {"source-path": source, "target-path": target}
    features = {
        "WT": ("WordTranslationFeature", translation),
        "TWI": ("TargetWordInsertionFeature", {"factor": "0", "path": target}),
        "SWD": ("SourceWordDeletionFeature", {"factor": "0", "path": source}),
        "PL": ("PhraseLengthFeature", {}),
    }
    for stem, (kind, arguments) in features.items():
        ini = ini.with_feature(kind, stem, arguments, [])
    return ini


MODEL = ExtraModel([SOURCE_WORDS, TARGET_WORDS], _train, _add)
