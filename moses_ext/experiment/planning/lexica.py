"""Planning the steps that build synonym lexica."""

import importlib.util
from dataclasses import dataclass, replace
from typing import Any

from moses_base.errors import PathArg, suggest
from moses_base.reader import read_lines
from moses_ext.documents import Place
from moses_ext.experiment.config.lexica import Lexicon
from moses_ext.experiment.planning.models import TABLE_PER_TEXT, ModelPlanner
from moses_ext.experiment.rae_settings import grouped
from moses_ext.experiment.step import File
from moses_ext.experiment.steps.models.merged import MergedLexicon
from moses_ext.experiment.steps.models.pivot import PivotLexicon
from moses_ext.experiment.steps.models.rae import RaeLexicon
from phrase_tables.training.train import PHRASE_TABLE

_DISTANCES = {"min_levenshtein", "min_coverage"}
_FILTERS = {*_DISTANCES, "min_count", "min_probability"}
# The keys that each method reads, besides `method`.
_KEYS = {
    "pivot": {*_FILTERS, "tables", "corpora", "domain_rule"},
    "rae": {
        *_DISTANCES,
        "min_probability",
        "corpora",
        "domain_rule",
        "settings",
        "trees",
        "spacy",
        "vectors",
    },
    "merged": {*_DISTANCES, "domain_rule"},
    "file": {"path"},
}


def _has_counts(table: PathArg) -> bool:
    fields = next(filter(None, read_lines(table, "fields")), "").split("|||")
    return len(fields) > 4 and len(fields[4].split()) > 1


@dataclass(frozen=True)
class LexiconPlanner:
    """For one system's texts. `place` is the key that asks for a lexicon."""

    models: ModelPlanner
    train: str
    in_domain: File
    pool: File
    place: Place

    def _entry(self, name: str) -> tuple[str, Lexicon]:
        lexica, error = self.models.config.lexica, self.models.document.error
        entry = lexica.get(name, Lexicon())
        method = entry.method or ("file" if entry.path else name)
        if method not in _KEYS or (method == "file" and not entry.path):
            if name in lexica:
                raise error("needs a `method`, or the `path` of a ready lexicon", "lexica", name)
            hint = suggest(name, [*lexica, "pivot", "rae", "merged"])
            raise error(f"there is no lexicon '{name}'; {hint}", *self.place)
        for key in entry.model_dump(exclude_defaults=True, exclude={"method", *_KEYS[method]}):
            raise error(f"has no effect with method {method}; remove it", "lexica", name, key)
        return method, entry

    def _base_tables(self, name: str) -> list[File]:
        models = self.models
        if models.existing is None:
            return [models.corpus_tables(self.train, self.place).file(PHRASE_TABLE)]
        tables = []
        for feature in (f for f in models.existing.features if f.is_phrase_table):
            table = feature.text_file()
            if table is None or not _has_counts(table):
                raise models.document.error(
                    f"the table of {feature.name} {'has no counts' if table else 'is binarised'}, "
                    f"so no lexicon can be built from it; name a text table with counts as "
                    f"lexica.{name}.tables, or parallel text as lexica.{name}.corpora",
                    *self.place,
                )
            tables.append(self._table(table))
        return tables

    def _table(self, path: PathArg) -> File:
        file = self.models.graph.file(path)
        return replace(file, megabytes=file.megabytes / TABLE_PER_TEXT)

    def _pivot(self, name: str, entry: Lexicon) -> dict[str, Any]:
        with self.models.document.blame("lexica", name, "tables"):
            tables = [self._table(path) for path in entry.tables]
        for corpus in entry.corpora:
            trained = self.models.corpus_tables(corpus, ("lexica", name, "corpora"))
            tables.append(trained.file(PHRASE_TABLE))
        return {"tables": tables or self._base_tables(name)}

    def _texts(self, name: str, entry: Lexicon) -> list[File]:
        """The target-language text to learn from, besides the in-domain text and the pool."""
        texts = self.models.texts
        if entry.corpora:
            return [texts.target_text(c, ("lexica", name, "corpora")) for c in entry.corpora]
        return [] if self.models.existing else [texts.pairs(self.train, self.place)[1]]

    def _rae(self, name: str, entry: Lexicon) -> dict[str, Any]:
        graph = self.models.graph
        with self.models.document.blame("lexica", name, "settings"):
            grouped(entry.settings)
        if entry.spacy and not all(map(importlib.util.find_spec, ("spacy", entry.spacy))):
            message = f"needs spaCy and its model {entry.spacy}; install them, or remove this key"
            raise self.models.document.error(message, "lexica", name, "spacy")
        with self.models.document.blame("lexica", name):
            files = {
                "trees": graph.files(entry.trees),
                "vectors": entry.vectors and graph.file(entry.vectors),
            }
        texts = [
            *self._texts(name, entry),
            *([] if entry.domain_rule else [self.in_domain, self.pool]),
        ]
        return files | {
            "texts": texts,
            "settings": entry.settings,
            "spacy": entry.spacy,
            "seed": self.models.config.seed,
        }

    def _merged(self, name: str, entry: Lexicon) -> dict[str, Any]:
        # Merging applies the domain rule itself, and gains from seeing every entry.
        parts = {part: self.lexicon(part, domain_rule=False) for part in ("pivot", "rae")}
        texts = [
            *self._texts(name, entry),
            *([] if entry.domain_rule else [self.in_domain, self.pool]),
        ]
        return parts | {"texts": texts}

    def lexicon(self, name: str, domain_rule: bool = True) -> File:
        """The lexicon of that name. False turns its domain rule off."""
        method, entry = self._entry(name)
        if entry.path:
            with self.models.document.blame("lexica", name, "path"):
                return self.models.graph.file(entry.path)
        entry = entry.model_copy(update={"domain_rule": domain_rule and entry.domain_rule})
        build = {"pivot": self._pivot, "rae": self._rae, "merged": self._merged}[method]
        arguments = build(name, entry) | entry.model_dump(include=_FILTERS, exclude_none=True)
        if entry.domain_rule:
            arguments |= {"in_domain": self.in_domain, "pool": self.pool}
        kind = {"pivot": PivotLexicon, "rae": RaeLexicon, "merged": MergedLexicon}[method]
        return self.models.graph.add(f"lexicon-{name}", kind(**arguments)).file(megabytes=0)
