"""Planning the steps that train models: the base system and language models."""

from collections.abc import Sequence
from dataclasses import asdict

from moses_base.sizes import parse_size
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.decoder.ini.settings import refuse_old_format
from moses_ext.documents import Place
from moses_ext.experiment.graph import File, Keyed, Step
from moses_ext.experiment.planning.text import TextPlanner
from phrase_tables.reordering.settings import ReorderingSettings
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE

# A phrase table is this many times as large as the text it was trained on.
TABLE_PER_TEXT = 20
CLASSIFIER_FILE = "reordering.npz"


class ModelPlanner:
    """Asked twice for the same thing, it gives the same files."""

    def __init__(self, texts: TextPlanner) -> None:
        self.texts = texts
        self.config, self.document, self.graph = texts.config, texts.document, texts.graph
        self.memory = Keyed(self.config.memory and parse_size(self.config.memory))
        self.existing: Ini | None = None
        if self.config.base.ini:
            with texts.at("base", "ini"):
                self.existing = read_ini(self.config.base.ini)
                refuse_old_format(self.existing)

    def lm(self, label: str, texts: Sequence[File]) -> File:
        """A language model of tokenised texts."""
        settings = self.config.lm.model_dump()
        lmplz = self.texts.tool("lmplz")
        step = self.graph.add(
            f"lm-{label}", "models.lm", texts=texts, lmplz=lmplz, memory=self.memory, **settings
        )
        return step.file("lm.arpa")

    def alignment(self, name: str, place: Place) -> File:
        """The links of a parallel corpus: ready ones, or ours."""
        source, target = (side.tokens for side in self.texts.pairs(name, place))
        corpus = self.config.corpora[name]
        if corpus.alignment and (corpus.clean or not corpus.tokenized):
            message = "ready links fit only `tokenized: true` text that is not cleaned"
            raise self.document.error(message, "corpora", name, "alignment")
        with self.texts.at("corpora", name, "alignment"):
            ready = self.graph.files(corpus.alignment)
        if len(ready) == 1:
            return File(ready[0].path, ready[0].key)
        step = self.graph.add(
            f"align-{name}",
            "models.align",
            source=source,
            target=target,
            directions=ready,
            fast_align=Keyed(None) if ready else self.texts.tool("fast_align"),
        )
        return step.file("alignment", 0)

    def tables(self, label: str, source: File, target: File, alignment: File) -> Step:
        """The step that trains a phrase table and a reordering table."""
        return self.graph.add(
            f"train-{label}",
            "models.train",
            source=source,
            target=target,
            alignment=alignment,
            max_phrase_length=self.config.base.max_phrase_length,
            memory=self.memory,
        )

    def corpus_tables(self, name: str, place: Place) -> Step:
        """The tables of a whole parallel corpus."""
        source, target = (side.tokens for side in self.texts.pairs(name, place))
        return self.tables(name, source, target, self.alignment(name, place))

    def classifier(
        self, name: str, place: Place, method: str, settings: ReorderingSettings
    ) -> Step:
        """A reordering classifier. Those that differ only in size share their random search."""
        source, target = (side.tokens for side in self.texts.pairs(name, place))
        step = None
        for size in dict.fromkeys(
            (min(settings.trial_examples, settings.examples), settings.examples)
        ):
            work = size * settings.iterations * (1 if step else settings.trials)
            step = self.graph.add(
                f"reordering-{method}-{size}",
                "models.reordering",
                {"classified": work * (method == "rae") / 1e6},
                source=source,
                target=target,
                alignment=self.alignment(name, place),
                method=method,
                settings=asdict(settings) | {"examples": size},
                start=step and step.file(CLASSIFIER_FILE, 0),
                seed=self.config.seed,
            )
        assert step is not None
        return step

    def base(self, train: str, place: Place, embedded: bool) -> File:
        """The untuned moses.ini that systems start from."""
        if self.existing is None:
            if train not in self.config.corpora:
                message = f"needs `corpora.{train}` to train on, or `base.ini` to adapt"
                raise self.document.error(message, *place)
            tables = self.corpus_tables(train, place)
            step = self.graph.add(
                "system-base",
                "systems.trained",
                index=Keyed(embedded),
                phrase_table=tables.file(PHRASE_TABLE),
                reordering_table=tables.file(REORDERING_TABLE, 0),
                lm=self.lm(train, [self.texts.pairs(train, place)[1].tokens]),
            )
            return step.file("moses.ini", tables.megabytes)
        for feature in self.existing.features:
            if "path" in feature.arguments and not feature.files():
                message = f"{feature.name} names {feature.arguments['path']}, which does not exist"
                raise self.document.error(message, "base", "ini")
        with self.texts.at("base", "ini"):
            models = [self.graph.files(feature.files()) for feature in self.existing.features]
            file = self.graph.file(str(self.config.base.ini))
        # The later inis point at these very files, so their places count too.
        key = [file, [[model.path, model] for files in models for model in files]]
        arguments = [dict(feature.arguments) for feature in self.existing.features]
        step = self.graph.add(
            "system-base", "systems.existing", ini=Keyed(file, key), arguments=arguments
        )
        return step.file("moses.ini", step.megabytes / (2 * TABLE_PER_TEXT))
