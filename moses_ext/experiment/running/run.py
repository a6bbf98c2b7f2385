"""A run does the steps of a plan that are not done, and writes the results and the report."""

from moses_base.approvals import note_named
from moses_base.progress import log
from moses_base.settings import public_function
from moses_base.threads import thread_count
from moses_ext import migrations
from moses_ext.experiment.config.loading import load_config
from moses_ext.experiment.costs import Cost, estimate
from moses_ext.experiment.graph import with_ancestors
from moses_ext.experiment.planning.plan import Plan, make_plan
from moses_ext.experiment.publishing import check_publishable, remove_others, set_aside
from moses_ext.experiment.results import gather, step_records
from moses_ext.experiment.running.engine import run_steps
from moses_ext.experiment.running.slurm import check_slurm
from moses_ext.experiment.settings import RunSettings
from moses_ext.experiment.step import Node
from moses_ext.work_folder import (
    PLAN,
    REMOVED,
    RESULTS,
    WORK_VERSION,
    Json,
    find_results,
    finished,
    locked,
    write_json,
)


def plan_run(settings: RunSettings) -> Plan:
    """Read and check the config, and return its plan."""
    return make_plan(load_config(settings.config, settings.settings, settings.work), settings.only)


def run_config(settings: RunSettings) -> Json:
    """Run a config, and return what results.json holds. `settings` are of the form KEY=VALUE."""
    plan = plan_run(settings)
    for command in plan.experiment.config.programs():
        note_named(command)  # `translate` and `reproduce` will find it in what the run stores.
    return run_plan(plan, settings.executor)


run = public_function("run", RunSettings, run_config)


def _pending(plan: Plan) -> list[Node]:
    """Return the steps that are not done, and those before them whose files were cleaned away."""
    records = {node: finished(plan.experiment.work / node.folder) for node in plan.graph.nodes}
    wanted = set(with_ancestors(node for node, record in records.items() if record is None))
    return [
        node
        for node, record in records.items()
        if record is None or (node in wanted and record.get(REMOVED))
    ]


def run_plan(plan: Plan, executor: str = "local") -> Json:
    """Run what is not done yet. Only then are the systems, results and report replaced."""
    from moses_ext.report.page import check_report_files, report_is_current, write_report

    work, config, nodes = plan.experiment.work, plan.experiment.config, plan.graph.nodes
    cluster = config.cluster if executor == "slurm" else None
    if cluster:
        check_slurm()
    with locked(work) as lock:
        earlier = find_results(work / RESULTS)
        migrations.claim_systems(work, earlier)
        check_report_files(work)
        for draft in plan.systems:
            check_publishable(work, draft.name, [*draft.files, "translation.txt"])
        steps = [node.folder for node in nodes]
        write_json(work / PLAN, {"config": plan.experiment.name, "steps": steps})
        plan.graph.inputs.remember()
        pending = _pending(plan)
        done = len(nodes) - len(pending)
        log.info("%d steps in %s, of which %d are done", len(nodes), work, done)
        if pending:
            if earlier:
                log.info("Until they finish, the folder keeps the last run's systems and results.")
            run_steps(work, pending, thread_count(config.threads), lock, cluster)
        records = step_records(plan)
        if earlier and earlier["config_file"] != plan.experiment.name:
            set_aside(work, earlier)
        results = gather(plan, records, earlier)
        write_json(work / RESULTS, results)
        remove_others(work, [system["name"] for system in results["systems"]])
        if not report_is_current(work):
            write_report(work)
    return {"format_version": WORK_VERSION, **results}


def dry_run(plan: Plan) -> list[tuple[str, Cost | None]]:
    """Return each step's folder, and its estimated cost unless it is done. Nothing is written."""
    pending, threads = set(_pending(plan)), thread_count(plan.experiment.config.threads)
    return [
        (node.folder, estimate(node, threads) if node in pending else None)
        for node in plan.graph.nodes
    ]
