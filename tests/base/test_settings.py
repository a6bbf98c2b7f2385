"""One record gives a job its checks, its options, its config keys and its Python function."""

import argparse
import inspect
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from moses_base.errors import InputError
from moses_base.part_settings import read_record
from moses_base.settings import Settings, input_file, public_function, setting
from moses_ext.cli.records import add_options, settings_from
from moses_ext.experiment.config.sections import Section, keys_of


@dataclass(frozen=True)
class Job(Settings):
    text: str = input_file("The text.", "-", positional=True)
    _: KW_ONLY
    rounds: int = setting(3, "Rounds.", low=1, high=10, in_config=True)
    share: float = setting(0.5, "A share.", above=0, below=1, in_config=True)
    mode: str = setting("fast", "A mode.", choices=("fast", "exact"), in_config=True)
    names: Sequence[str] = setting((), "Names.", in_config=True)
    cache: bool = setting(True, "Do not cache.")


@keys_of(Job)
class Keys(Section):
    pass


def from_words(*words):
    parser = argparse.ArgumentParser(exit_on_error=False)
    add_options(parser, Job)
    return settings_from(parser.parse_args(words), Job)


def outcome(make):
    try:
        return make()
    except (InputError, ValidationError, argparse.ArgumentError):
        return "refused"


@given(
    st.sampled_from([0, 1, 10, 11, 2**70]).map(lambda value: ("rounds", value))
    | st.sampled_from([0.0, 0.1, 1.0, float("nan"), float("inf")]).map(lambda x: ("share", x))
    | st.sampled_from(["fast", "exact", "slow"]).map(lambda value: ("mode", value))
)
def test_every_way_in_has_the_same_limits(pair):
    name, value = pair
    expected = value if value in (1, 10, 0.1, "fast", "exact") and pair != ("share", 1) else None
    ways = [
        lambda: Job(**{name: value}),
        lambda: from_words(f"--{name}", str(value)),
        lambda: Keys(**{name: value}),
        lambda: read_record(Job, {name: str(value)}, "the job"),
    ]
    assert [getattr(outcome(way), name, None) for way in ways] == [expected] * 4


def test_options_follow_the_fields():
    assert from_words() == Job()
    found = from_words("in.txt", "--no-cache", "--names", "a", "b", "--names", "c")
    assert found == Job("in.txt", cache=False, names=("a", "b", "c"))
    assert list(Keys.model_fields) == ["rounds", "share", "mode", "names"]


def test_a_public_function_has_the_records_signature():
    def run(settings) -> int:
        """Count."""
        return settings.rounds

    function = public_function("count", Job, run)
    assert (function(), function("in.txt", rounds=5), function.__doc__) == (3, 5, "Count.")
    parameters = inspect.signature(function).parameters
    assert parameters["rounds"].kind is inspect.Parameter.KEYWORD_ONLY


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"round": 2}, "unknown setting 'round' of the job; did you mean 'rounds'"),
        ({"rounds": 2.5}, "rounds needs a whole number"),
        ({"rounds": True}, "rounds needs a whole number"),
        ({"cache": "maybe"}, "cache needs true or false"),
    ],
)
def test_a_parts_settings_are_checked(values, message):
    with pytest.raises(InputError, match=message):
        read_record(Job, values, "the job")
