"""Paraphrases of news sentences are compared with two rewordings that people wrote.

The rewordings are those of Freitag et al. (2020). No model sees their sentences. The first 1,000
lines served for development, and the figures are for the others. Models stay in the work folder.
With `--texts`, the rows paraphrase those raw texts instead, and the table says how much they find.
"""

import argparse
import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import mean

from paraphrase_models import DEVELOPMENT_LINES, JUDGE, WORDINGS, Models, words_of
from rapidfuzz.distance import Levenshtein

from moses_base.process import prepare_process
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext import api
from moses_ext.cli.tables import print_table
from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS

NEGATION = re.compile(r"nichts?|nie(mals|mand(e[mn])?)?|nirgends|weder|ohne|kein(e[mnrs]?|erlei)?")


def rows(models: Models, args: argparse.Namespace) -> dict[str, Callable[[], dict]]:
    """Return each row's options, as a function so that only its own models are built."""

    def usual(method: str, *lexica: Path, **own: object) -> dict:
        return {"method": method, "settings": own, "lexicon": lexica, "lm": models.lm}

    def learnt(*lexica: Path, **own: object) -> dict:
        return usual("best", *lexica, judge=JUDGE, known_synonyms=False, **own)

    def all_sources() -> list[Path]:
        return [models.with_catalogues(args.locales), models.mined(args.n_best_lists)]

    def round_trip() -> dict:
        systems = {"there": models.system("de", "en"), "back": models.system("en", "de")}
        return {"method": "round-trip", "settings": {k: str(v) for k, v in systems.items()}}

    def targeted() -> dict:
        toward = {"toward": str(models.work / "toward.de")}
        return {"method": "targeted", "lexicon": models.pivot, "settings": toward}

    found = {
        "best": lambda: usual("best", models.smoothed),
        "best-learnt": lambda: usual("best", models.smoothed, known_synonyms=False),
        "judged": lambda: usual("best", models.smoothed, judge=JUDGE),
        "learnt-pivot": lambda: learnt(models.pivot),
        "learnt": lambda: learnt(models.smoothed),
        "learnt-in-order": lambda: learnt(models.smoothed, reorder=False),
        "learnt-small-lm": lambda: learnt(models.smoothed) | {"lm": models.small_lm},
        "learnt-rae": lambda: learnt(models.smoothed, models.rae),
        "learnt-pool": lambda: learnt(models.with_pool),
        "random": lambda: {"method": "random", "lexicon": models.pivot},
        "decode": lambda: usual("decode", models.pivot),
        "summed": lambda: usual("summed", models.pivot),
        "monte-carlo": lambda: usual("monte-carlo", models.pivot),
        "comparable": lambda: usual("decode", models.comparable),
        "thesaurus": lambda: usual("decode", DEBIAN_THESAURUS),
        "round-trip": round_trip,
        "targeted": targeted,
    }
    if args.locales:
        found["learnt-catalogues"] = lambda: learnt(models.with_catalogues(args.locales))
    if args.n_best_lists:
        found["learnt-mined"] = lambda: learnt(models.smoothed, models.mined(args.n_best_lists))
    if args.locales and args.n_best_lists:
        found["learnt-all"] = lambda: learnt(*all_sources())
        found["judged-all"] = lambda: usual("best", *all_sources(), judge=JUDGE)
    return found


def facts_of(words: list[str]) -> tuple[int, list[str]]:
    negations = sum(NEGATION.fullmatch(word) is not None for word in words)
    return negations, sorted(word for word in words if word[0].isdigit())


def figures(pairs: Path, source: list[str], rewordings: list[list[str]]) -> list[float]:
    """Return in percent: lines changed, new long words found, new bigrams found, facts changed."""
    best: dict[int, list[str]] = {}
    for number, _, text in (row.split("\t") for row in list(read_lines(pairs))[1:]):
        best.setdefault(int(number) - 1, words_of(text))
    changed = {n: new for n, new in best.items() if new != words_of(source[n])}

    def found(units: Callable[[list[str]], set]) -> float:
        hits = []
        for n, new in changed.items():
            of_people = set().union(*(units(words_of(text[n])) for text in rewordings))
            hits += [unit in of_people for unit in units(new) - units(words_of(source[n]))]
        return 100 * sum(hits) / len(hits)

    lost = sum(facts_of(new) != facts_of(words_of(source[n])) for n, new in changed.items())
    return [
        100 * len(changed) / len(source),
        found(lambda words: {word for word in words if len(word) >= 5}),
        found(lambda words: set(pairwise(words))),
        100 * lost / len(changed),
    ]


def amounts(pairs: Path, source: list[str]) -> list[float]:
    """Return in percent: lines with a paraphrase, with five, and the best one's share of changes.

    The shares are means over the lines: of edits in words, and of words that the line lacks.
    """
    found = defaultdict(list)
    for number, _, text in (row.split("\t") for row in list(read_lines(pairs))[1:]):
        found[int(number) - 1].append(re.findall(r"\w+", text.lower()))
    best = [(re.findall(r"\w+", source[n].lower()), new[0]) for n, new in found.items()]
    return [
        100 * len(found) / len(source),
        100 * sum(len(new) >= 5 for new in found.values()) / len(source),
        100 * mean(Levenshtein.distance(old, new) / len(old) for old, new in best),
        100 * mean(sum(word not in old for word in new) / len(old) for old, new in best),
    ]


def print_speed(models: Models, threads: int) -> None:
    """Print how long `best` takes to load, and its speed with new words and with known ones."""
    prepare_process()  # As the command does.
    table = []
    news, talks = models.wording("source"), list(read_lines(models.data / "ted/in-domain.de.gz"))
    lexicon, lm = models.smoothed, models.lm  # Building them is no part of the loading.
    for judge, lines in ((None, news), (None, talks), (JUDGE, news[:500])):
        times = [(time.perf_counter(), time.process_time())]
        with api.Paraphraser(lexicon=lexicon, lm=lm, judge=judge, threads=threads) as best:
            for batch in ([], lines, lines[:500]):
                best.paraphrase_all(batch, 20)
                times.append((time.perf_counter(), time.process_time()))
        for clock, seconds in zip(("wall", "CPU"), zip(*times, strict=True), strict=True):
            load, first, again = (later - earlier for earlier, later in pairwise(seconds))
            table.append(
                [judge or "none", len(lines), clock, load, len(lines) / first, 500 / again]
            )
    print_table(["judge", "lines", "time", "to load", "lines a second", "with known words"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has ted/ and gold/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", nargs="+", help="default: all, and `speed`")
    parser.add_argument("--texts", nargs="+", help="raw German, in place of the news sentences")
    parser.add_argument("--locales", type=Path, help="such as /usr/share/locale")
    parser.add_argument("--n-best-lists", type=Path, help="a neural model's, tokenised")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    models = Models(args.data, args.work)
    source, *rewordings = (models.wording(name)[DEVELOPMENT_LINES:] for name in WORDINGS)
    if args.texts:
        source = [line for text in args.texts for line in read_lines(text)]
    kind, text, table = "texts" if args.texts else "gold", args.work / "part.de", []
    write_lines(text, source)
    write_lines(args.work / "toward.de", rewordings[0])
    for name, row in rows(models, args).items():
        if args.rows is None or name in args.rows:
            pairs = args.work / f"{name}.{kind}.tsv"
            api.paraphrase(text, pairs, pairs=True, n_best=5, threads=args.threads, **row())
            unseen = rewordings[1:] if name == "targeted" else rewordings
            values = amounts(pairs, source) if args.texts else figures(pairs, source, unseen)
            table.append([name, *(round(value, 1) for value in values)])
    of_texts, of_gold = ["five", "edited", "new words"], ["words", "bigrams", "facts changed"]
    print_table(["row", "changed", *(of_texts if args.texts else of_gold)], table)
    if args.rows is None or "speed" in args.rows:
        print_speed(models, args.threads)


if __name__ == "__main__":
    main()
