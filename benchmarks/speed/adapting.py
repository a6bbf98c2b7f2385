"""The medical example's system `adapt`, beside an earlier release: building it, and its size."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml
from measuring import OURS, Bench, Cost, Row

_EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "medical.yaml"


def medical_data(bench: Bench) -> Path:
    return bench.data.parent / "medical"


def _work(program: Path) -> str:
    return "medical" if program == OURS else "medical-before"


def _run(bench: Bench, program: Path, flags: str = "") -> Cost:
    config = yaml.safe_load(_EXAMPLE.read_text())
    config |= {"data_dir": str(medical_data(bench)), "threads": bench.threads}
    config["systems"] = {"adapt": config["systems"]["adapt"]}
    del config["corpora"]["in_domain_pairs"]
    (bench.work / "medical.yaml").write_text(yaml.safe_dump(config))
    return bench.run(f"{{}} run medical.yaml --work {_work(program)} {flags}", program)


def adapted_system(bench: Bench, program: Path) -> str:
    """The folder of the system that this program has built, now or in an earlier job."""
    if bench.lacks(f"{_work(program)}/results.json"):
        _run(bench, program)
    return f"{_work(program)}/systems/adapt"


def _megabytes(folder: Path) -> float:
    files = {status.st_ino: status.st_size for status in map(Path.lstat, folder.rglob("*"))}
    return sum(files.values()) / 1e6


def _outcome(work: Path) -> str:
    (system,) = json.loads((work / "results.json").read_text())["systems"]
    return f"BLEU {system['bleu']:.2f} in {_megabytes(work):,.0f} MB"


def adapt(bench: Bench) -> Iterator[Row]:
    def build(program: Path) -> Cost:
        shutil.rmtree(bench.work / _work(program), ignore_errors=True)
        return _run(bench, program)

    def outcomes() -> str:
        ours, theirs = bench.work / "medical", bench.work / "medical-before"
        built = _outcome(ours)
        bench.ours("status medical --clean")
        return f"{built}, {_megabytes(ours):,.0f} MB once cleaned; before, {_outcome(theirs)}"

    yield bench.against_before("run, from text to the scored system", build, outcomes)


def run_again(bench: Bench) -> Iterator[Row]:
    def run(flags: str, program: Path) -> Cost:
        adapted_system(bench, program)
        return _run(bench, program, flags)

    yield bench.against_before("a finished run again", partial(run, ""))
    yield bench.against_before("run --dry-run", partial(run, "--dry-run"))
