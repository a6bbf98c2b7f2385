"""Gathering the finished steps into results.json, and into one folder for each system."""

import os
import platform
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import moses_ext
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.config.keys import System
from moses_ext.experiment.graph import File, Step
from moses_ext.experiment.planning.plan import Plan, SystemPlan
from moses_ext.work_folder import finished

SYSTEMS = "systems"

# Those that can change a figure.
_LIBRARIES = ("numpy", "scipy", "sacrebleu", "sacremoses", "gensim", "faiss-cpu", "snakemake")


def versions() -> dict[str, str]:
    """Of this program and what it stands on."""
    found = {"moses-ext": moses_ext.__version__, "python": platform.python_version()}
    return found | {name: metadata.version(name) for name in _LIBRARIES}


def _publish(work: Path, system: SystemPlan, best: int, text: File | None) -> dict[str, str]:
    """Fill systems/NAME with the best run's ini and with links. Returns each file's place."""
    folder = work / SYSTEMS / system.name
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        if old.is_symlink():
            old.unlink()
    files = system.files | ({"translation.txt": text} if text else {})
    for name, file in files.items():
        (folder / name).symlink_to(Path("..", "..", file.path))
    ini = work / system.inis[best].path
    read_ini(ini, beside=True).write(folder / "moses.ini")
    return {name: os.fspath(Path(SYSTEMS, system.name, name)) for name in ("moses.ini", *files)}


def _system_entry(plan: Plan, system: SystemPlan, results: dict[Step, Any]) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": system.name, "bleu": None}
    tunings = [{"seed": seed, **results[step]} for seed, step in system.tunings.items()]
    # The run to keep is chosen on the tuning set, never on the test set.
    best = max(range(len(tunings)), key=lambda run: tunings[run]["bleu"], default=0)
    text = None
    if system.test:
        comparison = plan.comparisons[system.test]
        scores = results[comparison]
        entry |= next(each for each in scores["systems"] if each["name"] == system.name)
        entry |= {"baseline": scores["systems"][0]["name"], "signature": scores["signature"]}
        text = comparison.file(f"{system.name}.{best + 1}.txt")
    if system.against:
        rival, own = results[system.against]["systems"]
        entry["against"] = {"name": rival["name"], "gain": own["bleu"] - rival["bleu"]}
        entry["against"] |= {k: own[k] for k in ("p_value", "p_value_randomisation", "by_length")}
    entry |= {"test": system.test, "backend": system.backend, "tuned": bool(tunings)}
    entry |= {"tuning": tunings} | {key: results[step] for key, step in system.steps.items()}
    return entry | {"files": _publish(plan.experiment.work, system, best, text)}


def _given(system: System) -> dict[str, Any]:
    """With the defaults that apply, so that it is a config again even if those should change."""
    settings = system.model_dump(mode="json", exclude_unset=True)
    if system.select:
        settings["select"] = system.select.model_dump()
    return settings


def gather(plan: Plan) -> dict[str, Any]:
    """The content of results.json. Every step must be done."""
    work, config = plan.experiment.work, plan.experiment.config
    records = {step: finished(work / step.folder) or {} for step in plan.graph.steps}
    results = {step: record["result"] for step, record in records.items()}
    systems = [_system_entry(plan, system, results) for system in plan.systems]
    # Several steps may say the same about one file; the first is named.
    said = [(warning, step) for step, record in records.items() for warning in record["warnings"]]
    first = dict(reversed(said))
    warnings = [f"{step.label}: {warning}" for warning, step in said if first[warning] is step]
    if untuned := [system["name"] for system in systems if not system["tuned"]]:
        warnings.append(
            f"untuned, for there is no tuning set: {', '.join(untuned)}. A new language model "
            "took a share of the old one's weight, by their mixture weights."
        )
    costs = ("seconds", "cpu_seconds", "peak_memory_mb")
    return {
        "systems": systems,
        "signature": next((system["signature"] for system in systems if system["test"]), None),
        "warnings": warnings,
        "config": config.model_dump(mode="json", exclude={"systems"})
        | {"systems": {name: _given(system) for name, system in config.systems.items()}},
        "inputs": [asdict(found) for found in plan.graph.inputs.files.values()],
        "versions": versions(),
        "seeds": {"seed": config.seed, "tuning": list(config.tuning.seeds or [config.seed])},
        "steps": [
            {"name": step.label, "folder": step.folder} | {key: record[key] for key in costs}
            for step, record in records.items()
        ],
    }
