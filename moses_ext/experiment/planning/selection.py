"""Planning what a system adds to the base: paraphrases, a selection, and models made from it."""

from functools import cached_property
from pathlib import Path
from typing import Any

from moses_ext.documents import Place
from moses_ext.experiment.config.keys import Paraphrase, Select, System
from moses_ext.experiment.graph import File, Keyed, Step
from moses_ext.experiment.planning.lexica import LexiconPlanner
from moses_ext.experiment.planning.models import ModelPlanner
from moses_ext.selection.methods import METHODS
from moses_ext.selection.settings import SelectSettings
from phrase_tables.training.train import PHRASE_TABLE, REORDERING_TABLE

_BILINGUAL = "bilingual-moore-lewis"
# The share of the pool that a selection is taken to have, for estimates.
_SELECTED_SHARE = 0.1


class SelectionPlanner:
    """For one system. `steps` and `files` gather what its results and its folder show."""

    def __init__(
        self, models: ModelPlanner, system: System, roles: dict[str, str], name: str, base: File
    ) -> None:
        self.models, self.texts, self.graph = models, models.texts, models.graph
        self.config, self.error = models.config, models.document.error
        self.system, self.roles, self.name, self.base = system, roles, name, base
        self.place: Place = ("systems", name)
        self.steps: dict[str, Step] = {}
        self.files: dict[str, File] = {}

    def _text(self, role: str) -> File:
        return self.texts.target_text(self.roles[role], self.place, pool=role == "pool")

    @cached_property
    def _evaluation_texts(self) -> dict[str, list[File]]:
        """The target text that no training text should hold, by role."""
        held = {"dev": [self._text("dev")]} if self.roles["dev"] in self.config.corpora else {}
        for role in ("tune", "test"):
            if self.roles[role] in self.config.corpora:
                references = self.texts.held_out(self.roles[role], self.place)[1]
                held[role] = [reference.tokens for reference in references]
        return held

    @cached_property
    def _domain(self) -> tuple[File, File]:
        """The in-domain text and the dev text, which is split off before any paraphrasing."""
        if "dev" in self._evaluation_texts:
            return self._text("in_domain"), self._text("dev")
        text = self._text("in_domain")
        step = self.graph.add("hold-out", "selection.hold_out", text=text, seed=self.config.seed)
        return step.file("in-domain"), step.file("dev", 0)

    def _lexicon(self, name: str, *keys: str) -> File:
        texts = self._domain[0], self._text("pool")
        planner = LexiconPlanner(self.models, self.roles["train"], *texts, (*self.place, *keys))
        # As evidence, a paraphrase counts also where the in-domain text has it already.
        lexicon = planner.lexicon(name, domain_rule=keys[0] == "paraphrase")
        self.files["lexicon.tsv"] = lexicon
        return lexicon

    def _paraphrased(self, settings: Paraphrase, backend: Keyed) -> File:
        text = self._domain[0]
        common = {"text": text, "lexicon": self._lexicon(settings.lexicon, "paraphrase", "lexicon")}
        own = {"rate", "rounds"} if settings.method == "random" else {"n_best", "weights"}
        for key in sorted(settings.model_fields_set - own - {"method", "lexicon"}):
            message = f"has no effect with method {settings.method}; remove it"
            raise self.error(message, *self.place, "paraphrase", key)
        label = f"paraphrase-{settings.method}"
        if settings.method == "random":
            rate, copies = settings.rate, settings.rounds
            step = self.graph.add(
                label,
                "selection.replace",
                rate=rate,
                rounds=copies,
                seed=self.config.seed,
                **common,
            )
        else:
            with self.texts.at(*map(str, self.place), "paraphrase", "weights"):
                weights = settings.weights and self.graph.file(settings.weights)
            copies = settings.n_best
            step = self.graph.add(
                label,
                "selection.reword",
                {"decoded": text.megabytes / 8},
                base=self.base,
                n_best=copies,
                weights=weights,
                backend=backend,
                **common,
            )
        self.files["paraphrases.txt"] = step.file("text", text.megabytes * copies)
        self.files["in-domain.txt"] = text
        return self.files["paraphrases.txt"]

    def _select_arguments(self, settings: Select, backend: Keyed) -> dict[str, Any]:
        in_domain, dev = self._domain
        arguments: dict[str, Any] = settings.model_dump() | {"in_domain": in_domain, "dev": dev}
        if settings.lexicon:
            arguments["lexicon"] = self._lexicon(settings.lexicon, "select", "lexicon")
        if folder := settings.embedding_model:
            with self.texts.at(*map(str, self.place), "select", "embedding_model"):
                files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
                arguments["embedding_model"] = Keyed(folder, self.graph.files(files or [folder]))
        if settings.method == _BILINGUAL:
            if self.system.paraphrase:
                message = f"{_BILINGUAL} needs pairs, which paraphrases are not"
                raise self.error(message, *self.place, "paraphrase")
            source, target = self.texts.pairs(self.roles["in_domain"], self.place)
            arguments |= {"in_domain_source": source.tokens, "in_domain": target.tokens}
            if "dev" not in self._evaluation_texts:
                arguments["dev"] = None  # `select` holds out pairs itself.
        elif self.system.paraphrase:
            arguments["in_domain"] = self._paraphrased(self.system.paraphrase, backend)
        if self.system.table or settings.method == _BILINGUAL:
            source, target = self.texts.pairs(self.roles["pool"], self.place, pool=True)
            arguments |= {"pool_source": source.tokens, "pool": target.tokens}
        else:
            arguments["pool"] = self._text("pool")
        held = [file for files in self._evaluation_texts.values() for file in files]
        return arguments | {"exclude": held, "seed": self.config.seed}

    def _selection(self, settings: Select, backend: Keyed) -> Step:
        arguments = self._select_arguments(settings, backend)
        with self.texts.at(*map(str, self.place), "select"):
            SelectSettings(output="-", **arguments)
        if self.models.existing:
            texts = [
                [self.roles["in_domain"], self._domain[0]],
                [self.roles["pool"], arguments["pool"]],
            ]
            self.steps["text_check"] = self.graph.add(
                "check-text", "systems.check", base=self.base, texts=texts
            )
        shards = self.config.cluster.shards
        if shards > 1 and METHODS[settings.method].shardable:
            parts = [
                self.graph.add(
                    f"score-pool-{self.name}", "selection.score", shard=[n, shards], **arguments
                )
                for n in range(shards)
            ]
            arguments["shard_scores"] = [part.file("scores", 0) for part in parts]
        return self.graph.add(f"select-{self.name}", "selection.select", **arguments)

    def _whole_corpus(self, name: str) -> File:
        text = self.texts.target_text(name, (*self.place, "lm_text"), pool=True)
        held = self._evaluation_texts
        step = self.graph.add(f"unseen-{name}", "text.without", name=name, text=text, held=held)
        return step.file("text", text.megabytes)

    def _table(self, selection: Step, size: float) -> dict[str, Any]:
        source, target = selection.file("selected.source", size), selection.file("selected", size)
        train = None if self.models.existing else self.texts.pairs(self.roles["train"], self.place)
        aligned = self.graph.add(
            f"align-{self.name}",
            "models.align_with",
            source=source,
            target=target,
            others=train and [side.tokens for side in train],
            fast_align=self.texts.tool("fast_align"),
        )
        tables = self.models.tables(self.name, source, target, aligned.file("alignment", 0))
        return {
            "table": self.system.table,
            "table_weight": self.system.table_weight
            if self.system.table == "interpolate"
            else None,
            "phrase_table": tables.file(PHRASE_TABLE),
            "reordering_table": tables.file(REORDERING_TABLE, 0),
        }

    def _check_overlap(self) -> None:
        used = (
            {}
            if self.models.existing
            else {"train": self.texts.pairs(self.roles["train"], self.place)[1].tokens}
        )
        if self.system.select:
            used |= {role: self._text(role) for role in ("in_domain", "pool")}
        if used and self._evaluation_texts:
            texts = {self.roles[role]: text for role, text in used.items()}
            held = self._evaluation_texts
            self.steps["overlap"] = self.graph.add(
                "overlap", "text.overlap", texts=texts, held=held
            )

    def _check_keys(self) -> None:
        system, given = self.system, self.system.model_fields_set
        if system.select and system.lm_text:
            raise self.error("give `select` or `lm_text`, not both", *self.place, "lm_text")
        needs = {"paraphrase": system.select, "table": system.select}
        needs_text = {"lm_use": system.select or system.lm_text}
        for key, needed in (needs | needs_text).items():
            if key in given and getattr(system, key) and not needed:
                raise self.error("has no effect without `select`; add that", *self.place, key)

    def additions(self, backend: Keyed) -> dict[str, Any]:
        """The arguments of `systems.adapted`; none for a baseline."""
        self._check_keys()
        self._check_overlap()
        system = self.system
        parts: dict[str, Any] = {}
        if system.select:
            selection = self.steps["selection"] = self._selection(system.select, backend)
            size = _SELECTED_SHARE * selection.megabytes
            texts = [selection.file("selected", size)]
            self.files["selected.txt"] = texts[0]
            parts = self._table(selection, size) if system.table else {}
        elif not (texts := [self._whole_corpus(name) for name in system.lm_text]):
            return {}
        lm = self.files["lm.arpa"] = self.models.lm(self.name, texts)
        if "test" in self._evaluation_texts:
            test = self._evaluation_texts["test"][0]
            self.steps["lm"] = self.graph.add(
                f"perplexity-{self.name}", "evaluation.measure", lm=lm, text=test
            )
        has_domain = (
            "dev" in self._evaluation_texts or self.roles["in_domain"] in self.config.corpora
        )
        if system.lm_use == "alone" or (system.lm_use == "feature" and not has_domain):
            dev = None
        else:
            dev = self._text("dev") if "dev" in self._evaluation_texts else self._domain[1]
        return parts | {"lm": lm, "lm_use": system.lm_use, "dev": dev}
