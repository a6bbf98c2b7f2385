"""Tuning through the lab's `mert-moses.pl`, which drives its Moses or our decoder."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from moses_base.errors import InputError, MosesExtError, PathArg
from moses_base.programs import find_program, run_program
from moses_base.reader import read_lines
from moses_base.scratch import scratch_folder
from moses_base.threads import thread_count
from moses_base.writer import write_lines
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.filtering import TableFilter
from moses_ext.decoder.ini.ini import Ini, read_ini
from tuning.bleu import bleu, statistics
from tuning.loop import Schedule


def _our_decoder() -> Path:
    beside = Path(sys.executable).with_name("moses-ext-decode")
    return beside if beside.exists() else find_program(beside.name)


def tune_with_script(
    script: PathArg,
    ini: Ini,
    lines: Sequence[str],
    references: Sequence[Sequence[str]],
    schedule: Schedule,
    backend: Backend | None,
    threads: int | None,
) -> tuple[dict[str, list[float]], float, list[float]]:
    """The script's weights, their BLEU, and the BLEU of each round. References come by file."""
    script = find_program(script)
    if backend and backend.name == "moses2":
        raise InputError("mert-moses.pl is not set up for moses2 here; use moses, or our own tuner")
    own = backend is None or backend.root is None
    build = Backend("moses", script.resolve().parents[2]) if own or not backend else backend
    decoder = _our_decoder() if own else build.program(build.name)
    count = thread_count(threads)
    with scratch_folder() as folder:
        # The script pastes paths into shell lines, so it sees only names that we chose.
        if not re.fullmatch(r"[\w/.+-]+", str(folder)):
            raise InputError("mert-moses.pl needs a TMPDIR without spaces or quotes", folder)
        (folder / "decoder").symlink_to(decoder)
        (folder / "bin").symlink_to(build.program("mert").parent)
        (folder / "scripts").symlink_to(script.resolve().parents[1])
        write_lines(folder / "input", lines)
        for number, side in enumerate(references):
            write_lines(folder / f"reference{number}", side)
        TableFilter(lines, folder, count).apply(ini).write(folder / "work" / "start.ini")
        command: list[PathArg] = [
            script,
            folder / "input",
            folder / "reference",
            folder / "decoder",
        ]
        command += [folder / "work" / "start.ini", "--working-dir", folder / "work"]
        command += ["--mertdir", folder / "bin", "--rootdir", folder / "scripts"]
        command += ["--no-filter-phrase-table", "--return-best-dev", f"--threads={count}"]
        command += [f"--decoder-flags=-threads {count}", f"--nbest={schedule.n_best}"]
        command += [f"--maximum-iterations={schedule.rounds + 1}"]
        command += [f"--random-restarts={schedule.restarts}"]
        if schedule.optimizer == "mira":
            command += ["--batch-mira", f"--batch-mira-args=--random-seed {schedule.seed % 2**31}"]
        else:
            command += [f"--mertargs=-r {schedule.seed % 2**31}"]
        run_program(command, cwd=folder / "work", env={"PERL_RAND_SEED": str(schedule.seed)})
        return _outcome(folder / "work", ini, list(zip(*references, strict=True)))


def _outcome(
    work: Path, ini: Ini, references: Sequence[Sequence[str]]
) -> tuple[dict[str, list[float]], float, list[float]]:
    curve: list[float] = []
    while (output := work / f"run{len(curve) + 1}.out").exists():
        translations = [[line] for line in read_lines(output, "fields")]
        curve.append(float(bleu(statistics(translations, references).sum(axis=0))))
    weights = read_ini(work / "moses.ini").weights
    tuned = {name: list(weights[name]) for name in ini.layout}
    if not any(map(any, tuned.values())):
        raise MosesExtError("mert-moses.pl ended with all weights zero; check the tuning set")
    return tuned, max(curve), curve
