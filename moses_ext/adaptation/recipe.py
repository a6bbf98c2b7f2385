"""The recipe says which parts of an adaptation run, and runs them."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager

from moses_base.progress import log, without_warnings
from moses_ext.adaptation import parts
from moses_ext.adaptation.interim import Choice, Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.settings import PART_NAMES, AdaptOptions
from moses_ext.decoder.backends.backend import Backend


def load_part(name: str) -> Part:
    """Import the part of that name."""
    part: Part = pkgutil.resolve_name(f"{parts.__name__}.{name.replace('-', '_')}:PART")
    return part


def why_off(name: str, options: AdaptOptions, backend: Backend | None) -> str | None:
    """Return why a part does not run, or None if it does."""
    part = load_part(name)
    if name in options.without or (part.makes_table and "table-mixture" in options.without):
        return "It is switched off."
    if name == "neural-lm" and not options.neural_lm:
        return "It needs --neural-lm."
    if backend and backend.name == "moses2" and not part.runs_in_moses2:
        return "Moses2 could not run it."
    return None


def parts_to_run(options: AdaptOptions, backend: Backend | None) -> dict[str, Part]:
    """Return the parts that are switched on, in their order. Raise if one of them cannot run."""
    chosen = {name: load_part(name) for name in PART_NAMES if not why_off(name, options, backend)}
    for part in chosen.values():
        part.check()
    return chosen


@contextmanager
def _working_in(job: PartJob) -> Iterator[None]:
    job.folder.mkdir(parents=True, exist_ok=True)
    # The user's texts have been checked. Warnings from here on would be about our own files.
    with without_warnings():
        yield


def run_part(name: str, job: PartJob, interim: Interim) -> Interim:
    """Run one part, and note in the interim what it chose or why it did nothing.

    Of the files that it writes, only those stay that it hands on.
    """
    before = set(job.folder.rglob("*"))
    try:
        with _working_in(job):
            interim, reason = load_part(name).run(job, interim)
        choice = Choice(name, True, reason)
    except NotApplicable as why:
        choice = Choice(name, False, str(why))
    handed_on = {file.resolve() for file in interim.files()}
    for file in set(job.folder.rglob("*")) - before:
        if file.is_file() and file.resolve() not in handed_on:
            file.unlink()
    log.info("%s: %s", name, choice.reason)
    return interim.noting(choice)


def whole_domain(interim: Interim) -> Interim:
    """Return the interim with the held-out lines back in its in-domain text."""
    target, *source = interim.materials.whole_domain
    return interim.with_materials(in_domain=target, in_domain_source=next(iter(source), None))


def with_whole_domain(job: PartJob, tuned: Interim) -> Interim:
    """Train again with the in-domain lines that were held out, now that all is chosen and tuned."""
    tuned = whole_domain(tuned)
    used = {choice.part for choice in tuned.materials.choices if choice.used}
    for name in filter(used.__contains__, PART_NAMES):
        if relearn := load_part(name).relearn:
            own = job._replace(folder=job.folder / f"whole-{name}")
            with _working_in(own):
                tuned = relearn(own, tuned)
    return tuned.noting(Choice("relearning", True, "The held-out in-domain lines are learned too."))
