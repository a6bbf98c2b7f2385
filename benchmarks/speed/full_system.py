"""The system of `train --recipe full`, as far as moses2 can run it.

moses2 has no generation steps, so both sides get the word classes as a factor of the table. It has
no sparse features either; our side computes them, without weights.
"""

from collections.abc import Iterator
from pathlib import Path

from decoding import CUBE, against, probing_system, system
from measuring import Bench, Row

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.decoder.filtering import TableFilter
from moses_ext.decoder.ini.ini import Ini, read_ini

_SPARSE = ("WT0", "TWI0", "SWD0", "PL0")


def _add_classes(ini: Ini, words: set[str]) -> None:
    """moses2 crashes on a word without a class, so unknown words get entries too."""
    table, reordering, generation = (
        Path(ini.feature(name).arguments["path"])
        for name in ("TranslationModel0", "LexicalReordering0", "GenerationModel0")
    )
    classes = dict(line.split()[:2] for line in read_lines(generation))
    entries = [line.split(" ||| ", 2) for line in read_lines(table)]
    unknown = sorted(words - {source for source, _, _ in entries})
    scores = " ".join(["0.0001"] * len(ini.weights["TranslationModel0"]))
    entries += [[word, word, f"{scores} ||| 0-0 ||| 1 1 1 ||| |||"] for word in unknown]
    for entry in entries:
        entry[1] = " ".join(f"{word}|{classes.get(word, 'UNK')}" for word in entry[1].split())
    write_lines(table, map(" ||| ".join, entries))
    copies = (f"{word} ||| {word} ||| 1 1 1 1 1 1" for word in unknown)
    write_lines(reordering, [*read_lines(reordering), *copies])


def _factored_system(bench: Bench) -> Ini:
    """Leaves factored.ini, with tables that are filtered for the test set and indexed."""
    if bench.lacks("factored.ini"):
        system(bench)
        if bench.lacks("full/moses.ini"):
            files = "--source train.en --target train.de --alignment train.align --lm lm.binary"
            bench.ours(f"train {files} --recipe full -o full --threads {{t}}")
        lines = bench.read(bench.text("test.en"))
        ini = read_ini(bench.work / "full" / "moses.ini")
        ini = TableFilter(lines, bench.work / "factored", bench.threads).apply(ini)
        _add_classes(ini, {word for line in lines for word in line.split()})
        ini = ini.without(["GenerationModel0"]).with_options({"mapping": ["0 T 0"]})
        ini = ini.with_arguments("TranslationModel0", {"output-factor": "0,1"})
        ini.write(bench.work / "factored.ini")
        bench.ours("ini index -f factored.ini")
    return read_ini(bench.work / "factored.ini")


def full(bench: Bench) -> Iterator[Row]:
    ini, source = _factored_system(bench), bench.text("test.en", bench.lines)
    peers = {}
    if bench.has("moses2", "CreateProbingPT"):
        peers["moses2"] = probing_system(bench, ini.without(_SPARSE), "factored-probing")
    yield from against(bench, "decode, full recipe", "factored.ini", CUBE, source, peers)
