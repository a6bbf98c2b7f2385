"""These functions plan the steps that build synonym lexica."""

import importlib.util
from dataclasses import dataclass, replace

from moses_base.errors import PathArg, suggest
from moses_base.part_settings import PartValues, read_record, with_files
from moses_base.reader import read_lines
from moses_base.settings import Settings, options_of
from moses_ext.experiment.config.lexica import Lexicon
from moses_ext.experiment.graph import Graph
from moses_ext.experiment.planning.models import TABLE_PER_TEXT, ModelPlanner
from moses_ext.experiment.step import ConfigOptions, File
from moses_ext.experiment.steps._parts import StoredValues
from moses_ext.experiment.steps.models.lexicon import FILTERS, BuildLexicon
from moses_ext.languages import language
from moses_ext.yaml_files import Place
from phrase_tables.lexica.builders import BUILDERS, LexiconBuilder
from phrase_tables.training.train import PHRASE_TABLE

_READY_PARTS = ("trees", "spacy", "vectors")


def stored_values(
    graph: Graph, record: type[Settings], values: PartValues, owner: str
) -> StoredValues:
    """Check a part's own settings, and return them with a `File` for each input."""
    read_record(record, values, owner)
    return ConfigOptions(with_files(record, values, graph.file))


def _keys_read_by(builder: LexiconBuilder) -> set[str]:
    """Return the keys of a lexicon's section that the builder has a use for."""
    own = options_of(builder.settings)
    keys = {"method", "settings", "domain_rule"}
    keys |= {name for name in own if own[name].details.get("in_config")}
    if builder.needs_tables:
        keys |= {"tables", "corpora"}
    if builder.needs_texts:
        keys |= {"corpora"}
    return keys


def _has_counts(table: PathArg) -> bool:
    fields = next(filter(None, read_lines(table, "fields")), "").split("|||")
    return len(fields) > 4 and len(fields[4].split()) > 1


@dataclass(frozen=True)
class LexiconPlanner:
    """The planner works with one system's texts. `place` is the key that asks for a lexicon."""

    models: ModelPlanner
    train: str
    in_domain: File
    pool: File
    place: Place
    asked_by: tuple[str, ...] = ()  # The lexica that are being planned and need this one.

    def _entry(self, name: str) -> tuple[str, Lexicon]:
        """Return the lexicon's method, or "file" for a ready one, and its checked keys."""
        lexica, error = self.models.config.lexica, self.models.document.error
        entry = lexica.get(name, Lexicon())
        method = entry.method or ("file" if entry.path else name)
        if method in BUILDERS:
            read = _keys_read_by(BUILDERS[method])
        elif entry.path:
            read = {"path"}
        elif name in lexica:
            raise error("needs a `method`, or the `path` of a ready lexicon", "lexica", name)
        else:
            hint = suggest(name, [*lexica, *BUILDERS])
            raise error(f"there is no lexicon '{name}'; {hint}", *self.place)
        if unread := list(entry.model_dump(exclude_defaults=True, exclude=read)):
            raise error(f"has no effect with method {method}; remove it", "lexica", name, unread[0])
        if name in self.asked_by:
            raise error(f"{method} would be built from itself; rename this one", "lexica", name)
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

    def _tables(self, name: str, entry: Lexicon) -> list[File]:
        with self.models.document.blame("lexica", name, "tables"):
            tables = [self._table(path) for path in entry.tables]
        for corpus in entry.corpora:
            trained = self.models.corpus_tables(corpus, ("lexica", name, "corpora"))
            tables.append(trained.file(PHRASE_TABLE))
        return tables or self._base_tables(name)

    def _texts(self, name: str, entry: Lexicon) -> list[File]:
        """Return the text to learn from, besides the in-domain text and the pool."""
        texts = self.models.texts
        if entry.corpora:
            return [texts.target_text(c, ("lexica", name, "corpora")) for c in entry.corpora]
        return [] if self.models.existing else [texts.pairs(self.train, self.place)[1]]

    def _settings(self, name: str, method: str, entry: Lexicon) -> StoredValues:
        document = self.models.document
        if entry.spacy and not all(map(importlib.util.find_spec, ("spacy", entry.spacy))):
            message = f"needs spaCy and its model {entry.spacy}; install them, or remove this key"
            raise document.error(message, "lexica", name, "spacy")
        values = entry.settings | entry.model_dump(include={*_READY_PARTS}, exclude_defaults=True)
        with document.blame("lexica", name, *(["settings"] if entry.settings else [])):
            return stored_values(self.models.graph, BUILDERS[method].settings, values, method)

    def lexicon(self, name: str, domain_rule: bool = True) -> File:
        """Return the lexicon of that name. False turns its domain rule off."""
        method, entry = self._entry(name)
        if entry.path:
            with self.models.document.blame("lexica", name, "path"):
                return self.models.graph.file(entry.path)
        builder, has_rule = BUILDERS[method], domain_rule and entry.domain_rule
        arguments = ConfigOptions(entry.model_dump(include={*FILTERS}))
        arguments["settings"] = self._settings(name, method, entry)
        if builder.needs_tables:
            arguments["tables"] = self._tables(name, entry)
        if builder.needs_texts:
            domain_texts = [] if has_rule else [self.in_domain, self.pool]
            arguments["texts"] = [*self._texts(name, entry), *domain_texts]
        if builder.needs_lexica:
            arguments["endings"] = language(self.models.config.languages.target).endings
        if builder.uses_seed:
            arguments["seed"] = self.models.config.seed
        if has_rule:
            arguments |= {"in_domain": self.in_domain, "pool": self.pool}
        # The builder applies the domain rule itself, and gains from seeing every entry.
        inner = replace(self, asked_by=(*self.asked_by, name))
        parts = {part: inner.lexicon(part, domain_rule=False) for part in builder.needs_lexica}
        step = BuildLexicon(method=method, lexica=parts, **arguments)
        return self.models.graph.add(f"lexicon-{name}", step).file(megabytes=0)
