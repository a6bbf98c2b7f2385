"""This method rewords each line toward another wording of it, such as a system's translation."""

from dataclasses import dataclass

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_base.settings import Settings, input_file
from moses_ext.paraphrase.raw_text import is_lowercased
from moses_ext.paraphrase.task import Paraphrase, Paraphraser, ParaphraseTask
from phrase_tables.lexica.targeted import targeted_references


@dataclass(frozen=True)
class TargetedSettings(Settings):
    """This names the text whose words are taken."""

    toward: PathArg = input_file("Other wordings of the lines, line by line.")


def _paraphrase(task: ParaphraseTask) -> list[list[Paraphrase]]:
    assert isinstance(task.settings, TargetedSettings)
    hypotheses = list(read_lines(task.settings.toward, "words"))
    if len(hypotheses) != len(task.lines):
        message = f"has {len(hypotheses)} lines but the text has {len(task.lines)}; they must match"
        raise InputError(message, task.settings.toward)
    if is_lowercased(task.lexicon):
        hypotheses = [line.lower() for line in hypotheses]
    return [[Paraphrase(new)] for new in targeted_references(task.lexicon, task.lines, hypotheses)]


METHOD = Paraphraser(_paraphrase, TargetedSettings, uses_seed=False, wants_domain_rule=False)
