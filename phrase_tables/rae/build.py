"""An RAE is trained from texts, and from ready vectors and parses if there are any."""

import random
from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice

from moses_base.archive import check_model_path
from moses_base.errors import InputError, PathArg
from moses_base.progress import Progress, log
from phrase_tables.rae.codebook import CodeBook, train_code_book
from phrase_tables.rae.forest import Tree
from phrase_tables.rae.model import Rae, Sentence, load_rae, save_rae
from phrase_tables.rae.parses import read_trees, spacy_trees
from phrase_tables.rae.settings import Recipe
from phrase_tables.rae.texts import Texts
from phrase_tables.rae.training import train_network
from phrase_tables.rae.word2vec import read_code_book

_MOST_TREES = 200_000
_TOO_MANY_UNKNOWN = 0.3


def _file_trees(paths: Sequence[PathArg], max_length: int) -> Iterator[Tree]:
    too_long = 0
    for path in paths:
        for tree in read_trees(path, max_length):
            if tree is None:
                too_long += 1
            elif tree.merges:
                yield tree
    if too_long:
        log.info("trees left out for having over %d words: %s", max_length, f"{too_long:,}")


def _parses(texts: Texts, recipe: Recipe, seed: int) -> list[Tree]:
    settings = recipe.training
    if recipe.spacy is None:
        most = max(_MOST_TREES, settings.sentences)
        trees = list(islice(_file_trees(recipe.trees, settings.max_length), most))
        if len(trees) == most:
            log.info("using the first %s trees", f"{most:,}")
    else:
        sample = texts.sample(settings.sentences, settings.max_length, seed)
        progress, trees = Progress("parsing", "sentences", len(sample)), []
        for tree in spacy_trees(recipe.spacy, sample):
            trees.append(tree)
            progress.advance()
    if not trees:
        raise InputError(f"no tree has 2 to {settings.max_length} words; raise --max-length")
    return trees


def _spelt_as(code_book: CodeBook, trees: list[Tree]) -> list[Tree]:
    """Parsers see raw text, so their words may need Moses's escapes or lower case to be found."""
    spelling = {}
    for word in {word for tree in trees for word in tree.words}:
        escaped = escape(word).replace("&#x27;", "&apos;")
        forms = (word, escaped, escaped.lower())
        spelling[word] = next((form for form in forms if form in code_book.rows), word)
    return [Tree([spelling[word] for word in tree.words], tree.merges) for tree in trees]


def _warn_if_unknown(code_book: CodeBook, sentences: Sequence[Sentence]) -> None:
    words = [w for s in sentences[:1000] for w in (s.words if isinstance(s, Tree) else s)]
    unknown = sum(word not in code_book.rows for word in words)
    if unknown > _TOO_MANY_UNKNOWN * len(words):
        log.warning(
            "%d%% of the training words have no vector; check that the text, the trees and the "
            "vectors agree in language and tokenisation",
            100 * unknown / len(words),
        )


def build_rae(texts: Texts, recipe: Recipe, seed: int, threads: int) -> tuple[Rae, list[Tree]]:
    """Return the RAE, and the parsed sentences if the recipe has a parser."""
    if recipe.save_model is not None:
        check_model_path(recipe.save_model)
    trees = _parses(texts, recipe, seed) if recipe.trees or recipe.spacy is not None else []
    if recipe.model is not None:
        rae = load_rae(recipe.model)
        if recipe.save_model is not None:
            save_rae(recipe.save_model, rae)
        return rae, _spelt_as(rae.code_book, trees)
    if recipe.vectors is None:
        code_book = train_code_book(texts, recipe.code_book, seed)
    else:
        code_book = read_code_book(recipe.vectors, recipe.code_book)
    settings = recipe.training
    trees = _spelt_as(code_book, trees)
    sentences: Sequence[Sentence]
    if trees:
        sentences = random.Random(seed).sample(trees, min(settings.sentences, len(trees)))
    else:
        sentences = texts.sample(settings.sentences, settings.max_length, seed)
    _warn_if_unknown(code_book, sentences)
    rae = train_network(
        code_book, sentences, settings, seed=seed, checkpoint=recipe.save_model, threads=threads
    )
    return rae, trees
