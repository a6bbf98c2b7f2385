"""Language identification, with py3langid's model (Lui and Baldwin 2012)."""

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
    """The most likely language."""
    return str(_model().classify(text[:_SAMPLE_CHARACTERS])[0])


def is_foreign(line: str, lang: str) -> bool:
    """Whether the line is clearly in another language than `lang`."""
    if lang not in _model().nb_classes:
        raise InputError(
            f"the language check does not know '{lang}'; turn it off with --no-language-check "
            "or `check_language: false`"
        )
    if identify(line) == lang:
        return False
    scores = dict(_model().rank(line[:_SAMPLE_CHARACTERS]))
    return bool(max(scores.values()) - scores[lang] > _MARGIN)
