"""Optional models give a second opinion on a sentence's best swaps, as further evidence."""

import os
from collections.abc import Callable, Sequence
from html import unescape
from importlib import import_module
from typing import Any

import numpy as np

from moses_base.errors import InputError, PathArg, display_name
from moses_ext.paraphrase.german.reading import Sentence
from moses_ext.paraphrase.language_model import LanguageModel
from moses_ext.paraphrase.settings import BestSettings
from moses_ext.paraphrase.swaps import Swap, applied
from phrase_tables.classes.induce import UNKNOWN_CLASS, read_classes
from phrase_tables.rae.parses import load_spacy

Reviewer = Callable[[Sentence, Sequence[Swap]], None]

_GREATEST_LOSS = 4.0  # In log10.
_AGREEING = ("Case", "Number", "Person", "Tense", "VerbForm")
_NAMES = ("PER", "LOC", "ORG")
_INFLECTED_KINDS = ("NOUN", "VERB", "ADJ")


def _wordings(sentence: Sentence, swaps: Sequence[Swap]) -> list[list[str]]:
    """Return the sentence and its wording after each swap, with capitals if it has any."""
    tokens = sentence.written or sentence.tokens
    if sentence.written:
        swaps = [
            swap._replace(words=[w.capitalize() if w in swap.nouns else w for w in swap.words])
            for swap in swaps
        ]
    wordings = [tokens, *(applied(tokens, [swap]) for swap in swaps)]
    return [list(map(unescape, wording)) for wording in wordings]


def _tagger(model: str) -> Reviewer:
    """Return a reviewer that objects if spaCy sees a name, the same lemma or another inflection."""
    nlp = load_spacy(model, "morphologizer")
    from spacy.tokens import Doc

    def objects(old: Any, new: Any, keeps_gender: bool) -> bool:
        if old.pos_ not in _INFLECTED_KINDS:
            return bool(old.pos_ == "PROPN")
        features = (*_AGREEING, "Gender") if keeps_gender else _AGREEING
        values = [(old.morph.get(name), new.morph.get(name)) for name in features]
        disagree = any(one and other and one != other for one, other in values)
        return disagree or old.ent_type_ in _NAMES or old.lemma_ == new.lemma_

    def review(sentence: Sentence, swaps: Sequence[Swap]) -> None:
        original, *changed = nlp.pipe(Doc(nlp.vocab, w) for w in _wordings(sentence, swaps))
        for swap, tagged in zip(swaps, changed, strict=True):
            if swap.evidence["separable"]:
                continue
            old, new = original[swap.end - 1], tagged[swap.start + len(swap.words) - 1]
            keeps_gender = old.morph.get("Number") == ["Sing"] and not swap.evidence["inflected"]
            swap.evidence["tagger objects"] = objects(old, new, keeps_gender)

    return review


def _encoder(folder: PathArg) -> Reviewer:
    """Return a reviewer that measures how far each swap moves the sentence's vector."""
    try:
        library = import_module("sentence_transformers")
    except ImportError:
        raise InputError(
            "an encoder needs an extra; in the checkout, pip install '.[encoder]'"
        ) from None
    try:
        model = library.SentenceTransformer(os.fspath(folder), device="cpu", local_files_only=True)
    except (OSError, ValueError) as error:
        message = f"is not the folder of a sentence-transformers model ({error}); check the path"
        raise InputError(message, folder) from None

    def review(sentence: Sentence, swaps: Sequence[Swap]) -> None:
        texts = [" ".join(wording) for wording in _wordings(sentence, swaps)]
        original, *changed = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        for swap, vector in zip(swaps, changed, strict=True):
            swap.evidence["encoder distance"] = float(1 - original @ vector)

    return review


def _class_model(classes_path: PathArg, model_path: PathArg) -> Reviewer:
    """Return a reviewer that scores the word classes of each wording."""
    classes, model = read_classes(classes_path), LanguageModel(model_path)
    if not np.isfinite(model.word_scores(sorted(set(classes.values())))).any():
        message = f"knows no class of {display_name(classes_path)}; give the model of those classes"
        raise InputError(message, model_path)

    def review(sentence: Sentence, swaps: Sequence[Swap]) -> None:
        wordings = [sentence.tokens, *(applied(sentence.tokens, [swap]) for swap in swaps)]
        lines = [" ".join([classes.get(word, UNKNOWN_CLASS) for word in each]) for each in wordings]
        original, *changed = model.sentence_scores(lines).tolist()
        for swap, score in zip(swaps, changed, strict=True):
            swap.evidence["class model loss"] = min(max(original - score, 0), _GREATEST_LOSS)

    return review


def load_reviewers(settings: BestSettings) -> list[Reviewer]:
    """Load the optional models that the settings name."""
    reviewers = []
    if settings.classes is not None and settings.class_lm is not None:
        reviewers.append(_class_model(settings.classes, settings.class_lm))
    if settings.tagger is not None:
        reviewers.append(_tagger(settings.tagger))
    if settings.encoder is not None:
        reviewers.append(_encoder(settings.encoder))
    return reviewers
