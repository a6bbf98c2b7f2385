"""A round trip translates each line into another language, and back again."""

from collections.abc import Iterator
from dataclasses import dataclass

from moses_base.errors import PathArg
from moses_base.settings import Settings, input_file
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.paraphrase.task import Paraphrase, Paraphraser, ParaphraseTask


@dataclass(frozen=True)
class RoundTripSettings(Settings):
    """These name the two systems."""

    there: PathArg = input_file("The moses.ini that translates from the text's language.")
    back: PathArg = input_file("The moses.ini that translates into it.")


def _paraphrase(task: ParaphraseTask) -> Iterator[list[Paraphrase]]:
    assert isinstance(task.settings, RoundTripSettings)
    there, back = read_ini(task.settings.there), read_ini(task.settings.back)
    with open_decoder(there, task.lines, backend=task.backend, threads=task.threads) as decoder:
        translations = list(decoder.translate())
    with open_decoder(back, translations, backend=task.backend, threads=task.threads) as decoder:
        for found in decoder.n_best(task.n_best, distinct=True):
            yield [Paraphrase(hypothesis.text, hypothesis.score) for hypothesis in found]


METHOD = Paraphraser(
    _paraphrase,
    RoundTripSettings,
    reads=("n_best",),
    uses_seed=False,
    decodes=True,
    needs_lexicon=False,
)
