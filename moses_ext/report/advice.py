"""The advice says in words what a run found, and what is worth trying next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moses_ext.report.causes import frequent_untranslated, parts, untranslated_share
from moses_ext.report.tables import Entry

_TUNING_NOISE = 0.5  # One tuning run varies by about this much BLEU.
_ENOUGH_SEEDS = 3
_SIGNIFICANCE = 0.05
_MANY_UNTRANSLATED_PERCENT = 3
_NAMED_WORDS = 5


class Point(NamedTuple):
    """A point of advice is a finding, and what to do about it. Backticks mark code."""

    finding: str
    next_step: str = ""


def advice(results: Entry) -> list[Point]:
    """Return the points for each test set, or say that there is none."""
    points: list[Point] = []
    for test in dict.fromkeys(system["test"] for system in results["systems"] if system["test"]):
        systems = [system for system in results["systems"] if system["test"] == test]
        best = max(systems, key=lambda system: system["bleu"])
        points += _outcome(systems, best)
        points += _largest_part(results, test)
        points += _limits(best)
        folder = f"systems/{best['name']}"
        points.append(
            Point(
                f"`{folder}` of this work folder is ready to use.",
                f"Run `moses-ext translate --system {folder} FILE`.",
            )
        )
    return points or [Point("Nothing was scored.", "Name a test set as `corpora.test`.")]


def _has_few_seeds(system: Entry) -> bool:
    return 0 < len(system["tuning"]) < _ENOUGH_SEEDS


def _noise(system: Entry) -> float:
    """Return how far the system's score may differ from another's through tuning alone."""
    return 2 * _TUNING_NOISE if _has_few_seeds(system) else _TUNING_NOISE


def _outcome(systems: Sequence[Entry], best: Entry) -> Iterator[Point]:
    baseline = systems[0]
    if len(systems) == 1:
        yield Point(
            f"`{best['name']}` scores {best['bleu']:.2f} BLEU, with nothing to compare it to.",
            "Run two systems together, such as `baseline: {}` and one with `adapt: {}`.",
        )
    elif best is baseline:
        yield Point(
            f"No system beats `{baseline['name']}`.",
            "See whether the in-domain text and the tuning set are of the test set's domain, and "
            "whether the typical selected lines below look like it.",
        )
    else:
        gain = best["bleu"] - baseline["bleu"]
        finding = f"`{best['name']}` scores best, {gain:.2f} BLEU above `{baseline['name']}`"
        p_value = best.get("p_value")
        if _has_few_seeds(best) and gain < _noise(best):
            yield Point(
                f"{finding}. Tuning alone can move a score that far.",
                "Set `tuning.seeds` to `[1, 2, 3]` before you trust it.",
            )
        elif p_value is None or p_value >= _SIGNIFICANCE:
            yield Point(f"{finding}, which may be chance.", "Use a larger test set.")
        else:
            yield Point(f"{finding} (p = {p_value:.4f}).")


def _largest_part(results: Entry, test: str) -> Iterator[Point]:
    own = [part for part in parts(results) if part.system["test"] == test and part.keys]
    if len(own) < 2:
        return
    most, least = max(own, key=lambda part: part.gain), min(own, key=lambda part: part.gain)
    if most.gain > _noise(most.system):
        yield Point(f"The part that gains most is `{most.keys}`: {most.gain:.2f} BLEU.")
    if least.gain < -_noise(least.system):
        yield Point(f"`{least.keys}` loses {-least.gain:.2f} BLEU.", "Leave it out.")


def _limits(best: Entry) -> Iterator[Point]:
    share = untranslated_share(best)
    if share is not None and share >= _MANY_UNTRANSLATED_PERCENT:
        yield Point(
            f"`{best['name']}` leaves {share:.1f}% of the words untranslated, most often "
            f"{frequent_untranslated(best, _NAMED_WORDS)}. No language model can mend that.",
            "Give the in-domain text in both languages and use `adapt`, or fix the terms with "
            "`translate --glossary`.",
        )
    if best.get("selection", {}).get("at_edge"):
        yield Point(
            "The selection's best size is at the edge of the sizes tried.",
            "Set `select.percent` by hand, beyond that edge.",
        )
    if not best["tuning"]:
        yield Point(
            "The weights are untuned.", "Name a tuning set of the domain as `corpora.tune`."
        )
