"""Running a finished experiment again from its results.json, and comparing the figures."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_ext.documents import Document
from moses_ext.experiment.config.loading import load_document
from moses_ext.experiment.planning.plan import make_plan
from moses_ext.experiment.results import versions
from moses_ext.experiment.running.run import run_plan
from moses_ext.work_folder import read_json

_TOLERANCE = 1e-6


class Comparison(NamedTuple):
    """One figure of one system, then and now."""

    system: str
    figure: str
    recorded: float
    reproduced: float | None

    @property
    def matches(self) -> bool:
        """Whether they agree to six digits."""
        again = self.reproduced
        return again is not None and math.isclose(self.recorded, again, rel_tol=_TOLERANCE)


def _figures(system: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    figures = {key: system.get(key) for key in ("bleu", "chrf", "ter", "p_value")}
    figures |= {f"tuning bleu, seed {run['seed']}": run["bleu"] for run in system["tuning"]}
    figures["words selected"] = system.get("selection", {}).get("words")
    figures["perplexity"] = system.get("lm", {}).get("perplexity")
    return ((name, value) for name, value in figures.items() if value is not None)


def _moved(value: Any, old: str, new: str) -> Any:
    """The recorded config with every path under the folder `old` put under `new`."""
    if isinstance(value, dict):
        return {key: _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    inside = isinstance(value, str) and (value == old or value.startswith(f"{old}/"))
    return new + value[len(old) :] if inside else value


def reproduce(
    results: PathArg,
    *,
    work: PathArg | None = None,
    data_dir: PathArg | None = None,
    settings: Sequence[str] = (),
    executor: str = "local",
) -> list[Comparison]:
    """Check the inputs, rerun in `work` (default: reproduced/ beside `results`), and compare."""
    recorded = read_json(Path(results))
    if recorded is None or not {"config", "inputs", "systems", "versions"} <= recorded.keys():
        raise InputError("is no results.json of `moses-ext run`; check the path", results)
    original = Path(results).resolve().parent
    work = Path(work or original / "reproduced")
    if work.resolve() == original:
        raise InputError("holds the steps that are to be run again; choose another folder", work)
    config = recorded["config"]
    if data_dir is not None:
        config = _moved(config, config["data_dir"], str(Path(data_dir).absolute()))
    for system in recorded["systems"]:  # Whatever MOSES_ROOT says here.
        config["systems"][system["name"]].setdefault("decoder", {})["backend"] = system["backend"]
    experiment = load_document(Document(results, config), original, settings, work)
    plan = make_plan(experiment, [system["name"] for system in recorded["systems"]])

    known = {found["sha256"] for found in recorded["inputs"]}
    for found in plan.graph.inputs.files.values():
        if found.sha256 not in known:
            raise InputError("differs from the file of the recorded run; restore that", found.path)
    if missing := known - {found.sha256 for found in plan.graph.inputs.files.values()}:
        lost = next(found["path"] for found in recorded["inputs"] if found["sha256"] in missing)
        raise InputError("was read by the recorded run, and is not there now; restore it", lost)
    log.info("All %d inputs have their recorded checksums.", len(plan.graph.inputs.files))
    for name, version in versions().items():
        if (then := recorded["versions"].get(name, version)) != version:
            log.warning("%s is %s here and was %s, so figures may differ", name, version, then)

    again = {
        system["name"]: dict(_figures(system)) for system in run_plan(plan, executor)["systems"]
    }
    return [
        Comparison(system["name"], figure, value, again[system["name"]].get(figure))
        for system in recorded["systems"]
        for figure, value in _figures(system)
    ]
