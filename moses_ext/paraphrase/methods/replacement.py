"""Paraphrasing by random replacement (Koch 2015, section 3.2.1)."""

import random
from collections import defaultdict
from collections.abc import Iterator

from moses_base.errors import InputError, PathArg
from moses_base.progress import Progress
from moses_ext.paraphrase.output import Reworded, read_text, write_joined
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon
from phrase_tables.parallel import require_one_stdin

# Where a source phrase starts, the position after its end and its target.
Candidates = dict[int, list[tuple[int, str]]]


class _Replacer:
    def __init__(self, lexicon: Lexicon) -> None:
        # A prefix of a source phrase is a key too, so that a search knows when to stop.
        targets: dict[str, list[str]] = defaultdict(list)
        for source, target in sorted(zip(lexicon.sources, lexicon.targets, strict=True)):
            targets[source].append(target)
            while source := source.rpartition(" ")[0]:
                targets.setdefault(source, [])
        self._targets = dict(targets)

    def candidates(self, words: list[str]) -> Candidates:
        found: Candidates = defaultdict(list)
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                targets = self._targets.get(" ".join(words[start:end]))
                if targets is None:
                    break
                if targets:
                    found[start] += [(end, target) for target in targets]
        return found


def _replace(words: list[str], candidates: Candidates, rate: float, chance: random.Random) -> str:
    pieces: list[str] = []
    done = 0
    for start, choices in candidates.items():
        if start >= done and chance.random() < rate:
            # Only `random()` is promised to give the same numbers in every version of Python.
            end, target = choices[int(chance.random() * len(choices))]
            pieces += [*words[done:start], target]
            done = end
    return " ".join(pieces + words[done:])


def paraphrase_randomly(
    lexicon: PathArg,
    text: PathArg,
    output: PathArg,
    *,
    rate: float = 0.2,
    rounds: int = 10,
    detector: PathArg | None = None,
    seed: int = 1,
) -> int:
    """Write the text and `rounds` rewordings of each line, without repeats. Returns the line count.

    Wherever entries of the lexicon start, one of them, drawn uniformly, is applied with
    probability `rate`. A `detector` drops the rewordings that it takes for no paraphrases.
    """
    if not 0 <= rate <= 1:
        raise InputError(f"the rate must be from 0 to 1, not {rate}")
    if rounds < 1:
        raise InputError(f"there must be at least 1 round, not {rounds}")
    require_one_stdin(lexicon, text)
    replacer = _Replacer(read_lexicon(lexicon))
    lines = read_text(text)

    def paraphrases() -> Iterator[Reworded]:
        chance = random.Random(seed)
        progress = Progress("paraphrasing", "lines", len(lines))
        for line in lines:
            words = line.split(" ")
            candidates = replacer.candidates(words)
            for _ in range(rounds if candidates else 0):
                yield line, _replace(words, candidates, rate, chance)
            progress.advance()

    return write_joined(output, text, lines, paraphrases(), detector)
