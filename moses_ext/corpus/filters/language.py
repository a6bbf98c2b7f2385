"""This filter removes lines that are clearly in another language."""

from collections.abc import Sequence

from moses_base.settings import Settings
from moses_ext.corpus.filters import CorpusFilter
from moses_ext.text.identify import is_foreign


def _foreign_sides(row: Sequence[str], languages: Sequence[str], _settings: Settings) -> int:
    return sum(is_foreign(line, lang) for line, lang in zip(row, languages, strict=True) if lang)


LANGUAGE = CorpusFilter(_foreign_sides, lambda foreign, _: foreign == 0)
