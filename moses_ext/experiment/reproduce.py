"""A finished experiment can be run again from its results.json, and its figures compared."""

import copy
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from moses_base.approvals import require_named
from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_ext import migrations
from moses_ext.experiment.config.loading import load_document
from moses_ext.experiment.leeway import leeway
from moses_ext.experiment.planning.plan import Plan, make_plan
from moses_ext.experiment.results import versions
from moses_ext.experiment.running.run import run_plan
from moses_ext.experiment.settings import ReproduceSettings
from moses_ext.work_folder import Json, current_systems, find_results
from moses_ext.yaml_files import Document

_TOLERANCE = 1e-6


class Comparison(NamedTuple):
    """A comparison holds one figure of one system, as it was then and as it is now."""

    system: str
    figure: str
    recorded: float
    reproduced: float | None
    leeway: float = 0  # How far it can move on another processor.

    @property
    def matches(self) -> bool:
        """Whether they agree to six digits."""
        again = self.reproduced
        return again is not None and math.isclose(self.recorded, again, rel_tol=_TOLERANCE)

    @property
    def fails(self) -> bool:
        """Whether they differ by more than another processor explains."""
        again = self.reproduced
        return not self.matches and (again is None or abs(again - self.recorded) > self.leeway)


def _figures(system: Json) -> Iterator[tuple[str, float]]:
    figures = {key: system.get(key) for key in ("bleu", "chrf", "ter", "p_value")}
    figures |= {f"tuning bleu, seed {run['seed']}": run["bleu"] for run in system["tuning"]}
    figures["words selected"] = system.get("selection", {}).get("words")
    figures["perplexity"] = system.get("lm", {}).get("perplexity")
    return ((name, value) for name, value in figures.items() if value is not None)


def _moved(value: Any, old: str, new: str) -> Any:
    """Return the recorded config with every path under the folder `old` put under `new`."""
    if isinstance(value, dict):
        return {key: _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    inside = isinstance(value, str) and (value == old or value.startswith(f"{old}/"))
    return new + value[len(old) :] if inside else value


def _recorded_config(recorded: Json, data_dir: PathArg | None) -> Json:
    config: Json = recorded["config"]
    if data_dir is not None:
        config = _moved(config, config["data_dir"], str(Path(data_dir).absolute()))
    for system in current_systems(recorded):  # Whatever MOSES_ROOT says here.
        config["systems"][system["name"]].setdefault("decoder", {})["backend"] = system["backend"]
    return config


def _without_programs(config: Json) -> Json:
    bare: Json = copy.deepcopy(config) | {"tools": {}}
    bare["prepare"] |= {"tokenizer": {}, "splitter": {}}
    for section in (bare, *bare["systems"].values()):
        section.get("decoder", {}).pop("root", None)
    return bare


def reproduce(settings: ReproduceSettings) -> list[Comparison]:
    """Check the inputs, run the recorded config in another work folder, and compare the figures.

    The results may be a stranger's, so a program that only they name needs the user's trust.
    """
    results = settings.results
    recorded = find_results(Path(results))
    not_results = InputError("is no results.json of `moses-ext run`; check the path", results)
    if recorded is None or not {"config", "inputs", "versions"} <= recorded.keys():
        raise not_results
    try:
        config = _recorded_config(recorded, settings.data_dir)
        bare_config = _without_programs(config)
    except (KeyError, TypeError, AttributeError):
        raise not_results from None
    original = Path(results).resolve().parent
    work = Path(settings.work or original / "reproduced")
    if work.resolve() == original:
        raise InputError("holds the steps that are to be run again; choose another folder", work)
    experiment = load_document(Document(results, config), original, settings.settings, work)
    if not settings.trust:
        bare = load_document(Document(results, bare_config), original, settings.settings, work)
        for command in experiment.config.programs():
            if command not in bare.config.programs():  # The user's --set names those.
                require_named(command, results)
    systems = current_systems(recorded)
    plan = make_plan(experiment, [system["name"] for system in systems])

    _check_inputs(recorded, plan)
    _warn_of_other_versions(recorded, plan)
    reproduced = run_plan(plan, settings.executor)["systems"]
    again = {system["name"]: dict(_figures(system)) for system in reproduced}
    found = ((each["name"], *figure) for each in systems for figure in _figures(each))
    return [
        Comparison(name, figure, value, again[name].get(figure), leeway(plan, name, figure, value))
        for name, figure, value in found
    ]


def _check_inputs(recorded: Json, plan: Plan) -> None:
    """Refuse inputs that differ from the recorded ones, and recorded ones that are missing."""
    inputs = plan.graph.inputs
    files = [found for path, found in inputs.files.items() if path not in inputs.programs]
    paths = {found["sha256"]: found["path"] for found in recorded["inputs"]}
    names = {Path(path).name for path in paths.values()}
    for found in files:
        if found.sha256 in paths:
            continue
        if migrations.records_every_input(recorded) or Path(found.path).name in names:
            raise InputError("differs from the file of the recorded run; restore that", found.path)
        log.warning("%s has no recorded checksum, so it may have changed", found.path)
    if lost := paths.keys() - {found.sha256 for found in files}:
        message = "was read by the recorded run, and is not there now; restore it"
        raise InputError(message, paths[min(lost)])
    log.info("All %d inputs have their recorded checksums.", len(recorded["inputs"]))


def _warn_of_other_versions(recorded: Json, plan: Plan) -> None:
    before = recorded["versions"] | recorded.get("plugins", {})
    for name, version in (versions() | plan.graph.plugins).items():
        if before.get(name, version) != version:
            log.warning(
                "%s is %s here and was %s, so figures may differ", name, version, before[name]
            )
    programs = {found["sha256"] for found in recorded.get("programs", ())}
    for path in sorted(plan.graph.inputs.programs):
        if programs and plan.graph.inputs.files[path].sha256 not in programs:
            log.warning("%s is another build than the recorded one, so figures may differ", path)
