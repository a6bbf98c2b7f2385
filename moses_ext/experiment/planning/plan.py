"""A plan holds the steps of all systems, and the comparisons among them."""

import fnmatch
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from moses_base.errors import InputError, suggest
from moses_ext.experiment.config.corpora import ROLES
from moses_ext.experiment.config.loading import Experiment
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.graph import Graph
from moses_ext.experiment.planning.reading import ReadingPlanner
from moses_ext.experiment.planning.roles import Planners, Roles
from moses_ext.experiment.planning.system import plan_system
from moses_ext.experiment.planning.tuning import weight_labels
from moses_ext.experiment.step import File, Node
from moses_ext.experiment.steps.evaluation.compare import Compare
from moses_ext.work_folder import RESULTS, find_results, finished


@dataclass(frozen=True)
class Plan:
    """A plan is all that a run does."""

    experiment: Experiment
    graph: Graph
    systems: list[SystemDraft]
    comparisons: dict[str, Node]  # By test set.
    rival_comparisons: dict[str, Node]  # By the name of a system with `against`.


def make_plan(experiment: Experiment, only: Sequence[str] = ()) -> Plan:
    """Plan all systems, or those that match `only` and those that are finished already.

    Any fault is raised with its line.
    """
    if experiment.work.exists() and not experiment.work.is_dir():
        raise InputError("is a file; name a folder to work in", experiment.work)
    config, graph = experiment.config, Graph(experiment.work)
    reading = ReadingPlanner(experiment, graph)
    _check_unused(reading)
    planners = Planners(reading)
    for pattern in only:
        if not fnmatch.filter(config.systems, pattern):
            raise InputError(f"no system matches '{pattern}'; {suggest(pattern, config.systems)}")
    chosen = {name for pattern in only or ["*"] for name in fnmatch.filter(config.systems, pattern)}
    if only:
        chosen |= _finished_systems(experiment, chosen)
    systems = [
        plan_system(Roles(planners, name, system))
        for name, system in config.systems.items()
        if name in chosen
    ]
    _check_fixed(experiment, systems)
    comparisons = {
        test: _comparison(
            reading, test, [draft for draft in systems if draft.test == test], config.ter
        )
        for test in dict.fromkeys(draft.test for draft in systems if draft.test)
    }
    for draft in systems:
        if draft.test and draft.plain_drafts:
            draft.results["drafts"] = _comparison(
                reading, draft.test, [draft], False, draft.plain_drafts
            )
    return Plan(experiment, graph, systems, comparisons, _rival_comparisons(reading, systems))


def _finished_systems(experiment: Experiment, chosen: Collection[str]) -> set[str]:
    """Return the other systems of the last results whose steps, as planned now, are all done."""
    results = find_results(experiment.work / RESULTS) or {"systems": []}
    names = {system["name"] for system in results["systems"]} - {*chosen}
    planners = Planners(ReadingPlanner(experiment, Graph(experiment.work)))
    is_done = cache(lambda folder: finished(experiment.work / folder) is not None)
    found = set()
    for name, system in experiment.config.systems.items():
        if name in names:
            with suppress(InputError):  # A system that was not asked for cannot stop the run.
                draft = plan_system(Roles(planners, name, system))
                if all(is_done(node.folder) for node in draft.nodes()):
                    found.add(name)
    return found


def _check_fixed(experiment: Experiment, systems: Sequence[SystemDraft]) -> None:
    """Refuse a label in `tuning.fixed` that no tuned system of the config has."""
    tuned = [draft for draft in systems if draft.tunings]
    labels = dict.fromkeys(label for draft in tuned for label in weight_labels(draft.outline))
    unknown = [label for label in experiment.config.tuning.fixed if label not in labels]
    if not (tuned and unknown):
        return
    if len(systems) < len(experiment.config.systems):
        make_plan(experiment)  # One of the systems that do not run now may have it.
        return
    message = f"there is no feature '{unknown[0]}'; {suggest(unknown[0], labels)}"
    raise experiment.document.error(message, "tuning", "fixed")


def _comparison(
    reading: ReadingPlanner,
    test: str,
    systems: Sequence[SystemDraft],
    ter: bool,
    first: Sequence[File] = (),
) -> Node:
    """Return the step that scores the systems, after any translations that are to stand `first`."""
    config = reading.config
    source, references = systems[0].texts.held_out("test")
    on_tokens = config.corpora[test].tokenized or reading.target in config.prepare.splitter
    step = Compare(
        source=source.plain,
        references=[reference.tokens if on_tokens else reference.plain for reference in references],
        systems=[*([first] if first else []), *(draft.translations for draft in systems)],
        detokenise=None if on_tokens else reading.target,
        case=None if on_tokens else config.prepare.case,
        ter=ter,
        seed=config.seed,
    )
    return reading.graph.add(f"score-{test}", step)


def _rival_comparisons(reading: ReadingPlanner, systems: Sequence[SystemDraft]) -> dict[str, Node]:
    """Return the comparisons that `against` asks for, among the systems that run."""
    named, planned = reading.config.systems, {draft.name: draft for draft in systems}
    rival_comparisons = {}
    for draft in systems:
        rival, place = named[draft.name].against, ("systems", draft.name, "against")
        if rival is not None and (rival == draft.name or rival not in named):
            others = [other for other in named if other != draft.name]
            raise reading.document.error(
                f"'{rival}' is no other system; {suggest(rival, others)}", *place
            )
        if rival in planned:
            if not draft.test or planned[rival].test != draft.test:
                raise reading.document.error("both systems need the same test set", *place)
            rival_comparisons[draft.name] = _comparison(
                reading, draft.test, [planned[rival], draft], ter=False
            )
    return rival_comparisons


def _check_unused(reading: ReadingPlanner) -> None:
    """Refuse a corpus that nothing reads, which is most likely a misspelt role."""
    config = reading.config
    named = {name for s in config.systems.values() for name in (*s.corpora.values(), *s.lm_text)}
    named |= {name for lexicon in config.lexica.values() for name in lexicon.corpora}
    for name in config.corpora:
        if name not in ROLES and name not in named:
            message = (
                f"no system or lexicon uses this corpus; name it in one, or {suggest(name, ROLES)}"
            )
            raise reading.document.error(message, "corpora", name)
    for kind in ("truecase_model", "tokenizer", "splitter"):
        if others := set(getattr(config.prepare, kind)) - {reading.source, reading.target}:
            message = f"the languages are {reading.source} and {reading.target}"
            raise reading.document.error(message, "prepare", kind, min(others))
