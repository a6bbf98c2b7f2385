"""This module hands estimation over to the lab's own lmplz."""

import re
import shutil
from collections.abc import Sequence

from moses_base.errors import PathArg
from moses_base.programs import find_program, run_program
from moses_base.scratch import scratch_folder
from moses_base.writer import open_output
from moses_ext.lm.budget import DEFAULT_MEMORY
from moses_ext.lm.counting import training_blocks
from moses_ext.lm.loading import arpa_counts
from moses_ext.lm.settings import TrainLmSettings

# lmplz counts orders from 0 in this message.
_FALLBACK = re.compile(r"Substituting fallback discounts for order (\d+)")


def run_lmplz(
    lmplz: PathArg, texts: Sequence[PathArg], settings: TrainLmSettings
) -> tuple[list[int], list[int]]:
    """Return the number of n-grams by order, and the orders whose discounts fell back."""
    program = find_program(lmplz)
    with scratch_folder() as folder:
        text, arpa = folder / "text", folder / "arpa"
        with text.open("wb") as file:
            file.writelines(training_blocks(texts))
        model = ["-o", str(settings.order), "--vocab_pad", str(settings.vocab_pad)]
        model += ["--prune", *map(str, settings.prune)] if settings.prune else []
        limits = ["-S", f"{settings.memory or DEFAULT_MEMORY}b", "-T", f"{folder}/"]
        options = [*model, "--discount_fallback", *limits, "--arpa"]
        messages = run_program([program, *options, arpa], stdin=text)
        with arpa.open("rb") as written, open_output(settings.output) as copy:
            shutil.copyfileobj(written, copy)
        return arpa_counts(arpa), [int(found) + 1 for found in _FALLBACK.findall(messages)]
