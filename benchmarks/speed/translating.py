"""`translate`, from its start to its end."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from adapting import adapted_system
from decoding import system
from documents import write_memory
from measuring import OURS, Bench, Cost, Row
from scale import grown_pairs

from moses_base.writer import write_lines

# No table has the last word, so the guesser must start too.
_SENTENCE = "Tell your doctor if you have hepatic impairment or take quetiapinamide."
_MEMORY_UNITS = 200_000
_CUBE = "-search-algorithm 1 -cube-pruning-pop-limit 200"


def _sentence(bench: Bench, program: Path, flags: str = "", folder: str | None = None) -> Cost:
    write_lines(bench.work / "sentence.txt", [_SENTENCE])
    folder = folder or adapted_system(bench, program)
    return bench.run(f"{{}} translate --system {folder} {flags} sentence.txt", program)


def first_sentence(bench: Bench) -> Iterator[Row]:
    """A copy has other times and inodes, and so must know its indexes by their models' content."""
    row = bench.against_before("an adapted system's first sentence", partial(_sentence, bench))
    yield row

    def from_new_copy() -> Cost:
        shutil.copytree(bench.work / "exported", bench.work / "copied", copy_function=shutil.copy)
        cost = _sentence(bench, OURS, folder="copied")
        shutil.rmtree(bench.work / "copied")
        return cost

    bench.ours("export medical -o exported")
    (copied,) = bench.medians([from_new_copy])
    shutil.rmtree(bench.work / "exported")
    yield row._replace(job="the same from a new copy of its export", ours=copied)


def memory(bench: Bench) -> Iterator[Row]:
    """The first start, which is not counted, indexes the memory."""
    if bench.lacks("memory.tmx"):
        stem = grown_pairs(bench, _MEMORY_UNITS)
        write_memory(bench.work / "memory.tmx", bench.read(f"{stem}.en"), bench.read(f"{stem}.de"))
    shutil.rmtree(bench.work / "cache", ignore_errors=True)
    with_memory = partial(_sentence, bench, flags="--memory memory.tmx")
    first = with_memory(OURS)
    yield bench.against_before(
        f"the first sentence with a memory of {_MEMORY_UNITS:,} units",
        with_memory,
        lambda: f"our very first start takes {first.cpu:.2f} CPU seconds",
    )


def translate(bench: Bench) -> Iterator[Row]:
    """`decode` gets the same lines as tokens. Both systems are lowercased."""
    system(bench)
    if bench.lacks("recaser.json.gz"):
        bench.ours(f"recaser --lang de {bench.text('tune.raw.de')} -o recaser.json.gz")
    raw, tokens = bench.text("test.raw.en", bench.lines), bench.text("test.en", bench.lines)
    preparation = "--source-lang en --target-lang de --case lowercase --recaser recaser.json.gz"
    yield bench.compare(
        "translate, TED's base system",
        lambda: bench.ours(
            f"translate --system ours.ini {preparation} --decoder-flags='{_CUBE}' {raw} "
            "--threads {t}"
        ),
        "decode",
        lambda: bench.ours(f"decode -f ours.ini {_CUBE} -i {tokens} -threads {{t}}"),
    )
    adapted = adapted_system(bench, OURS)
    yield bench.compare(
        "translate, the adapted system",
        lambda: bench.ours(f"translate --system {adapted} {raw} --threads {{t}}"),
        "decode",
        lambda: bench.ours(f"decode -f {adapted}/moses.ini -i {tokens} -threads {{t}}"),
    )
