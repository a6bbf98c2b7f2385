"""These checks look at a job's files before its work starts."""

import os
from collections.abc import Sequence

from moses_base.errors import InputError, PathArg
from moses_base.writer import check_writable


def check_files(inputs: Sequence[PathArg], outputs: Sequence[PathArg]) -> None:
    """Refuse standard input named twice, and an output that is an input or another output."""
    input_names = [os.fspath(path) for path in inputs]
    if input_names.count("-") > 1:
        raise InputError("only one input can be standard input; name a file for the others")
    taken = {os.path.realpath(path) for path in input_names if path != "-"}
    for path in (os.fspath(output) for output in outputs):
        name = "-" if path == "-" else os.path.realpath(path)
        if name in taken and name != os.devnull:
            raise InputError(f"'{path}' is named twice; give each output its own file")
        taken.add(name)
        check_writable(path)
