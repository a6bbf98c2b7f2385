"""These checks look at a job's files before its work starts."""

import os
from collections.abc import Iterable, Sequence

from moses_base.errors import InputError, PathArg
from moses_base.job_files import named_twice, note_input, one_job
from moses_base.writer import STANDARD_OUTPUT, check_writable


@one_job()
def check_files(inputs: Sequence[PathArg], outputs: Iterable[PathArg]) -> None:
    """Refuse standard input named twice, and an output that is an input or another output."""
    if [os.fspath(path) for path in inputs].count("-") > 1:
        raise InputError("only one input can be standard input; name a file for the others")
    for path in inputs:
        note_input(path)
    places = set()
    for path in outputs:
        place = "-" if os.fspath(path) in STANDARD_OUTPUT else os.path.realpath(path)
        if place in places and place != os.devnull:
            raise named_twice(path)
        places.add(place)
        check_writable(path)
