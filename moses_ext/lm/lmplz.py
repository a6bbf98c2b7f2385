"""Handing estimation over to the lab's own lmplz."""

import re
import shutil
from collections.abc import Sequence

from moses_base.errors import PathArg
from moses_base.programs import find_program, run_program
from moses_base.scratch import scratch_folder
from moses_base.writer import open_output
from moses_ext.lm.counting import training_blocks
from moses_ext.lm.loading import arpa_counts

# lmplz counts orders from 0 in this message.
_FALLBACK = re.compile(r"Substituting fallback discounts for order (\d+)")


def run_lmplz(
    lmplz: PathArg,
    texts: Sequence[PathArg],
    output: PathArg,
    order: int,
    vocab_pad: int,
    memory: int,
) -> tuple[list[int], list[int]]:
    """Return the number of n-grams by order, and the orders whose discounts fell back."""
    program = find_program(lmplz)
    with scratch_folder() as folder:
        text, arpa = folder / "text", folder / "arpa"
        with text.open("wb") as file:
            file.writelines(training_blocks(texts))
        options = ["-o", str(order), "--vocab_pad", str(vocab_pad), "--discount_fallback"]
        limits = ["-S", f"{memory}b", "-T", f"{folder}/"]
        messages = run_program([program, *options, *limits, "--arpa", arpa], stdin=text)
        with arpa.open("rb") as model, open_output(output) as copy:
            shutil.copyfileobj(model, copy)
        return arpa_counts(arpa), [int(found) + 1 for found in _FALLBACK.findall(messages)]
