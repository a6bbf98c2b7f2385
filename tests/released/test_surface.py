"""Programs written against a release keep working: the recorded surface may only grow."""

import re
import runpy
from collections import defaultdict
from pathlib import Path

import pytest

SURFACE = runpy.run_path(Path(__file__).with_name("surface.py"))
RECORDED = SURFACE["RECORD"].read_text().splitlines()


def accepted_values(facts):
    values = defaultdict(set)
    for subject, is_list, listed in (fact.partition(" accepts: ") for fact in facts):
        if is_list:
            values[subject].update(listed.split())
    return values


@pytest.fixture(scope="module")
def today():
    values = set().union(*accepted_values(RECORDED).values())
    return SURFACE["facts"](value for value in values if value[0].isalpha())


def test_no_name_or_default_is_lost(today):
    kept = [fact for fact in RECORDED if " accepts: " not in fact and not fact.startswith("needed")]
    assert sorted(set(kept) - set(today)) == []


def test_no_limit_is_narrowed(today):
    now = accepted_values(today)
    lost = {
        subject: values - now[subject] - {"*"}
        for subject, values in accepted_values(RECORDED).items()
        if "*" not in now[subject]
    }
    assert {subject: values for subject, values in lost.items() if values} == {}


def test_nothing_released_needs_a_new_argument(today):
    def owner(fact):
        """The recorded fact that names the command, function or key that needs something."""
        subject, rest = re.fullmatch(r"needed (.*)( \S+|\(\w+\)|\.\w+)", fact).groups()
        kind = {" ": "command", "(": "name", ".": "key"}[rest[0]]
        return f"{kind} {subject}"

    added = [fact for fact in today if fact.startswith("needed") and fact not in RECORDED]
    assert [fact for fact in added if owner(fact) in {*RECORDED, "key config", "key batch"}] == []
