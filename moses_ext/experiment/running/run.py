"""Running an experiment from its config."""

from collections.abc import Sequence
from typing import Any

from moses_base.errors import PathArg
from moses_base.progress import log
from moses_base.threads import thread_count
from moses_ext.experiment.config.loading import load_config
from moses_ext.experiment.costs import Cost, estimate
from moses_ext.experiment.planning.plan import Plan, make_plan
from moses_ext.experiment.results import gather
from moses_ext.experiment.running.engine import check_executor, run_steps
from moses_ext.work_folder import PLAN, RESULTS, WORK_VERSION, finished, locked, write_json


def run_plan(plan: Plan, executor: str = "local") -> dict[str, Any]:
    """Run what is not done yet, and write results.json and report.html."""
    from moses_ext.report.page import REPORT, write_report

    check_executor(executor)
    work, config = plan.experiment.work, plan.experiment.config
    steps = plan.graph.steps
    with locked(work) as lock:
        plan.graph.inputs.remember()
        write_json(work / PLAN, {"steps": [step.folder for step in steps]})
        pending = [step for step in steps if not finished(work / step.folder)]
        log.info(
            "%d steps in %s, of which %d are done", len(steps), work, len(steps) - len(pending)
        )
        if pending:
            # The old figures must not pass for those of this run, should it stop.
            for name in (RESULTS, REPORT):
                (work / name).unlink(missing_ok=True)
            cluster = config.cluster if executor == "slurm" else None
            run_steps(work, pending, thread_count(config.threads), lock, cluster)
        results = gather(plan)
        write_json(work / RESULTS, results)
        write_report(work)
    return {"format_version": WORK_VERSION, **results}


def dry_run(plan: Plan) -> list[tuple[str, Cost | None]]:
    """Each step's folder, and its estimated cost unless it is done. Nothing is written."""
    work, threads = plan.experiment.work, thread_count(plan.experiment.config.threads)
    return [
        (step.folder, None if finished(work / step.folder) else estimate(step, threads))
        for step in plan.graph.steps
    ]


def run(
    config: PathArg,
    *,
    work: PathArg | None = None,
    settings: Sequence[str] = (),
    executor: str = "local",
) -> dict[str, Any]:
    """Run a config, and return what results.json holds. `settings` are of the form KEY=VALUE."""
    return run_plan(make_plan(load_config(config, settings, work)), executor)
