"""These functions identify languages with py3langid's model (Lui and Baldwin 2012)."""

from functools import cache
from typing import Any

from moses_base.errors import InputError

# Short lines fit many languages about equally well. A line is foreign only if another language
# beats its own by this much in log probability.
_MARGIN = 8.0
_SAMPLE_CHARACTERS = 2000


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def identify(text: str) -> str:
    """Return the most likely language."""
    return str(_model().classify(text[:_SAMPLE_CHARACTERS])[0])


def is_foreign(line: str, lang: str) -> bool:
    """Return whether the line is clearly in another language than `lang`."""
    if lang not in _model().nb_classes:
        raise InputError(
            f"the language check does not know '{lang}'; turn it off with --no-language-check "
            "or `check_language: false`"
        )
    return _shortfall(line, lang) > _MARGIN


def fits_better(lang: str, text: str, *, than: str) -> bool:
    """Return whether one text is clearly more like the language than another text is."""
    if lang not in _model().nb_classes:
        return False
    return _shortfall(than, lang) - _shortfall(text, lang) > _MARGIN


def _shortfall(text: str, lang: str) -> float:
    """Return how far the language's log probability falls short of the best language's."""
    if identify(text) == lang:
        return 0.0
    scores = dict(_model().rank(text[:_SAMPLE_CHARACTERS]))
    return float(max(scores.values()) - scores[lang])
