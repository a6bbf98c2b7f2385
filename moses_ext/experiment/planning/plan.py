"""Planning each system's steps. Planning is the whole check of a config: nothing runs yet."""

import fnmatch
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from moses_base.errors import InputError, suggest
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.decoding import PRINTING_OPTIONS
from moses_ext.decoder.features import check_features, decoding_paths
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini, standard_ini
from moses_ext.decoder.ini.settings import read_settings
from moses_ext.documents import Place
from moses_ext.experiment.config.keys import ROLES, System
from moses_ext.experiment.config.loading import Experiment
from moses_ext.experiment.graph import File, Graph, Keyed, Step
from moses_ext.experiment.inputs import Inputs
from moses_ext.experiment.planning.models import CLASSIFIER_FILE, ModelPlanner
from moses_ext.experiment.planning.selection import SelectionPlanner
from moses_ext.experiment.planning.text import TextPlanner
from moses_ext.experiment.rae_settings import of_classifier


@dataclass
class SystemPlan:
    """The steps whose results describe one system."""

    name: str
    test: str | None = None  # The name of its test set.
    backend: str = "embedded"
    # Steps whose results go into its entry in results.json, by their key there.
    steps: dict[str, Step] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)  # What its folder links to, by name.
    tunings: dict[int, Step] = field(default_factory=dict)  # By seed.
    inis: list[File] = field(default_factory=list)  # One for each run.
    translations: list[File] = field(default_factory=list)
    against: Step | None = None  # Its comparison with the system that it names.


@dataclass(frozen=True)
class Plan:
    """All that a run does."""

    experiment: Experiment
    graph: Graph
    systems: list[SystemPlan]
    comparisons: dict[str, Step]  # By test set.


class _SystemPlanner:
    def __init__(self, models: ModelPlanner, name: str, system: System) -> None:
        self.models, self.texts, self.graph = models, models.texts, models.graph
        self.config, self.system = models.config, system
        self.place: Place = ("systems", name)
        self.roles = {role: system.corpora.get(role, role) for role in ROLES}
        for role, corpus in system.corpora.items():
            self.texts.corpus(corpus, (*self.place, "corpora", role))
        self.decoding = self.config.decoder.model_copy(
            update=system.decoder.model_dump(exclude_unset=True)
        )
        self.plan = SystemPlan(name)
        self.backend = self._backend()

    def _has(self, role: str) -> bool:
        return self.roles[role] in self.config.corpora

    def _backend(self) -> Keyed:
        own = self.system.decoder.model_fields_set
        with self.texts.at(*map(str, self.place if own else ()), "decoder"):
            backend = Backend.choose(self.decoding.backend, self.decoding.root)
            flags = parse_flags(self.decoding.flags)
            flags = {name: values for name, values in flags.items() if "-overwrite" not in name}
            for name in set(flags) & {*PRINTING_OPTIONS, "config", "show-weights", "threads"}:
                raise InputError(f"the run sets -{name} itself; remove it from the flags")
            if backend.name == "embedded":
                read_settings(apply_flags(Ini((), {}, {}), flags))
        if backend.name == "embedded" and (ini := self.models.existing):
            try:
                read_settings(ini), check_features(ini), decoding_paths(ini)
            except InputError as error:
                error.message = error.message.replace("--backend moses", "`decoder.backend: moses`")
                raise
        self.plan.backend = backend.name
        return Keyed([backend.name, backend.root and str(backend.root)], backend.name)

    def _itg(self) -> dict[str, Any]:
        """What `systems.adapted` needs for ITG search, if that is asked for."""
        decoding, own = self.decoding, self.system.decoder.model_fields_set

        def blamed(key: str) -> AbstractContextManager[None]:
            return self.texts.at(*map(str, self.place if key in own else ()), "decoder", key)

        with blamed("reordering_settings"):
            settings = of_classifier(decoding.reordering_settings)
        if decoding.search != "itg":
            # A system may leave the ITG search of the top level, whose classifier then lapses.
            if decoding.reordering and ("reordering" in own or "search" not in own):
                with blamed("reordering"):
                    raise InputError("a classifier needs `search: itg`")
            return {}
        with blamed("search"):
            if self.plan.backend != "embedded":
                raise InputError("Moses has no ITG search; set `decoder.backend: embedded`")
            if decoding.reordering and not self._has("train"):
                raise InputError("the classifier needs parallel text; name it as `corpora.train`")
        itg: dict[str, Any] = {"classifier": None, "lexicalised": decoding.lexicalised}
        if decoding.reordering:
            step = self.models.classifier(
                self.roles["train"], self.place, decoding.reordering, settings
            )
            self.plan.steps["reordering"] = step
            self.plan.files[CLASSIFIER_FILE] = itg["classifier"] = step.file(CLASSIFIER_FILE, 0)
        return {"itg": itg}

    def _untuned(self) -> File:
        base = self.models.base(self.roles["train"], self.place, self.plan.backend == "embedded")
        selection = SelectionPlanner(self.models, self.system, self.roles, self.plan.name, base)
        parts = selection.additions(self.backend) | self._itg()
        self.plan.steps |= selection.steps
        self.plan.files |= selection.files
        if not parts and not self.decoding.flags:
            return base
        step = self.graph.add(
            f"system-{self.plan.name}",
            "systems.adapted",
            base=base,
            flags=self.decoding.flags,
            **parts,
        )
        return step.file("moses.ini", base.megabytes)

    def _tuned(self, ini: File) -> list[File]:
        source, references = self.texts.held_out(self.roles["tune"], self.place)
        tuning, script = self.config.tuning, self.texts.tool("mert_moses")
        if script.value and (tuning.fixed or tuning.optimizer == "pro"):
            message = "fixed weights and PRO need our tuner; remove tools.mert_moses"
            raise self.texts.document.error(message, "tuning")
        known = self.models.existing or standard_ini("table", [], "table")
        for label in tuning.fixed:
            # A system may have one more language model and table than its base.
            added = [f"{stem}{n}" for stem in ("LM", "TranslationModel") for n in (0, 1)]
            if label.partition(":")[0] not in (names := [*known.layout, *added]):
                message = f"there is no feature '{label}'; {suggest(label, names)}"
                raise self.texts.document.error(message, "tuning", "fixed")
        for seed in dict.fromkeys(self.system.seeds or tuning.seeds or [self.config.seed]):
            self.plan.tunings[seed] = self.graph.add(
                f"tune-{self.plan.name}-{seed}",
                "systems.tune",
                self._decoding_size(source.tokens, min(tuning.rounds + 1, 12)),
                ini=ini,
                source=source.tokens,
                references=[reference.tokens for reference in references],
                backend=self.backend,
                mert_moses=script,
                seed=seed,
                **tuning.model_dump(exclude={"seeds"}),
            )
        return [step.file("moses.ini", ini.megabytes) for step in self.plan.tunings.values()]

    def _decoding_size(self, source: File, passes: float) -> dict[str, float]:
        cube = parse_flags(self.decoding.flags).get("search-algorithm") == ["1"]
        slowness = 2 if self.decoding.search == "itg" else 1 if cube else 5
        slowness *= 1 if self.plan.backend == "embedded" else 8
        return {"decoded": source.megabytes * passes * slowness}

    def _translated(self, ini: File) -> File:
        source, _ = self.texts.held_out(self.roles["test"], self.place)
        shards = self.config.cluster.shards
        pieces = [
            self.graph.add(
                f"decode-{self.plan.name}",
                "systems.translate",
                self._decoding_size(source.tokens, 1 / shards),
                ini=ini,
                source=source.tokens,
                backend=self.backend,
                shard=[shard, shards] if shards > 1 else None,
            ).file("translation", source.tokens.megabytes / shards)
            for shard in range(shards)
        ]
        if shards == 1:
            return pieces[0]
        return self.graph.add(f"join-{self.plan.name}", "text.join", parts=pieces).file("text")

    def build(self) -> SystemPlan:
        ini = self._untuned()
        self.plan.inis = self._tuned(ini) if self._has("tune") else [ini]
        self.plan.files |= {
            f"truecase-model.{k}": file for k, file in self.texts.truecasers.items()
        }
        if self._has("test"):
            self.plan.test = self.roles["test"]
            self.plan.translations = [self._translated(each) for each in self.plan.inis]
        return self.plan


def _comparison(texts: TextPlanner, test: str, systems: list[SystemPlan], ter: bool) -> Step:
    config = texts.config
    source, references = texts.held_out(test, ("corpora", test))
    on_tokens = config.corpora[test].tokenized or texts.target in config.prepare.splitter
    return texts.graph.add(
        f"score-{test}",
        "evaluation.compare",
        source=source.plain,
        references=[reference.tokens if on_tokens else reference.plain for reference in references],
        systems=[[plan.name, plan.translations] for plan in systems if plan.test == test],
        detokenise=None if on_tokens else texts.target,
        case=None if on_tokens else config.prepare.case,
        ter=ter,
        seed=config.seed,
    )


def _add_rivals(texts: TextPlanner, systems: list[SystemPlan]) -> None:
    """The comparisons that `against` asks for, among the systems that run."""
    named, planned = texts.config.systems, {plan.name: plan for plan in systems}
    for plan in systems:
        name, place = named[plan.name].against, ("systems", plan.name, "against")
        others = [other for other in named if other != plan.name]
        if name is not None and name not in others:
            raise texts.document.error(
                f"'{name}' is no other system; {suggest(name, others)}", *place
            )
        if name in planned:
            if not plan.test or planned[name].test != plan.test:
                raise texts.document.error("both systems need the same test set", *place)
            plan.against = _comparison(texts, plan.test, [planned[name], plan], False)


def _check_unused(texts: TextPlanner) -> None:
    """A corpus that nothing reads is most likely a misspelt role."""
    config = texts.config
    named = {name for s in config.systems.values() for name in (*s.corpora.values(), *s.lm_text)}
    named |= {name for lexicon in config.lexica.values() for name in lexicon.corpora}
    for name in config.corpora:
        if name not in ROLES and name not in named:
            message = (
                f"no system or lexicon uses this corpus; name it in one, or {suggest(name, ROLES)}"
            )
            raise texts.document.error(message, "corpora", name)
    for kind in ("truecase_model", "tokenizer", "splitter"):
        for lang in set(getattr(config.prepare, kind)) - {texts.source, texts.target}:
            message = f"the languages are {texts.source} and {texts.target}"
            raise texts.document.error(message, "prepare", kind, lang)


def make_plan(experiment: Experiment, only: Sequence[str] = ()) -> Plan:
    """The steps of all systems, or of those matching `only`. Any fault is raised with its line."""
    if experiment.work.exists() and not experiment.work.is_dir():
        raise InputError("is a file; name a folder to work in", experiment.work)
    graph = Graph(Inputs(experiment.work))
    texts = TextPlanner(experiment, graph)
    _check_unused(texts)
    models = ModelPlanner(texts)
    named = experiment.config.systems
    for pattern in only:
        if not fnmatch.filter(named, pattern):
            raise InputError(f"no system matches '{pattern}'; {suggest(pattern, named)}")
    chosen = {name for pattern in only or ["*"] for name in fnmatch.filter(named, pattern)}
    entries = [(name, system) for name, system in named.items() if name in chosen]
    systems = [_SystemPlanner(models, name, system).build() for name, system in entries]
    tests = dict.fromkeys(plan.test for plan in systems if plan.test)
    comparisons = {test: _comparison(texts, test, systems, experiment.config.ter) for test in tests}
    _add_rivals(texts, systems)
    return Plan(experiment, graph, systems, comparisons)
