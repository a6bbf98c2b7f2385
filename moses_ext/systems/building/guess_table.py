"""These functions give a system the decoding path that its guesser fills, and take it away."""

from collections.abc import Sequence
from pathlib import Path

from moses_base.reader import read_lines
from moses_ext.decoder.ini.ini import Ini, Step
from moses_ext.guessing.guesser import GUESS_TABLE


def further_factors(ini: Ini) -> dict[str, dict[str, str]]:
    """Return the target factors besides the word, each with the values that words generate."""
    values: dict[str, dict[str, str]] = {}
    for path, feature in ini.steps():
        made = feature.factors("output-factor")
        if path > 0:
            continue
        lines = []
        if feature.kind == "Generation" and feature.factors("input-factor") == ["0"]:
            lines = list(filter(None, read_lines(feature.files()[0], "fields")))
        for place, factor in enumerate(made):
            if factor != "0":
                rows = (line.split(" ") for line in reversed(lines))
                values[factor] = {row[0]: row[1].split("|")[place] for row in rows}
    return values


def with_guesses(ini: Ini, table: Path, factors: Sequence[str], weights: Sequence[float]) -> Ini:
    """Return the system with the guess table, whose target words carry these further factors."""
    arguments = {"num-features": str(len(weights)), "path": str(table.absolute())}
    arguments |= {"input-factor": "0", "output-factor": ",".join(["0", *factors])}
    steps = ini.steps()
    stem = GUESS_TABLE.removesuffix("0")
    added = ini.with_feature("PhraseDictionaryMemory", stem, arguments, weights)
    return added.with_steps([*steps, Step(steps[-1].path + 1, added.features[-1])])


def without_guesses(ini: Ini) -> Ini:
    """Return the system without the guess table, if it has one."""
    if GUESS_TABLE not in ini.weights:
        return ini
    steps = [step for step in ini.steps() if step.feature.name != GUESS_TABLE]
    return ini.without([GUESS_TABLE]).with_steps(steps)
