"""This method writes only paraphrases that pass checks of grammar and meaning."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from moses_base.errors import PathArg
from moses_ext.languages import described_languages
from moses_ext.paraphrase.settings import BestSettings
from moses_ext.paraphrase.task import Paraphrase, Paraphraser, ParaphraseTask

if TYPE_CHECKING:
    from moses_ext.paraphrase.rewriter import Rewriter


def _open(task: ParaphraseTask) -> "Rewriter":
    from moses_ext.paraphrase.rewriter import Rewriter

    assert task.lm is not None and isinstance(task.settings, BestSettings)
    lexica = task.lexica or [task.lexicon]
    options = task.lm, task.settings
    return Rewriter(lexica, *options, lang=task.lang, backend=task.backend, threads=task.threads)


def _paraphrase(task: ParaphraseTask) -> Iterator[list[Paraphrase]]:
    with _open(task) as rewriter:
        yield from rewriter.paraphrases(task.lines, task.written, task.n_best)


def _write_system(task: ParaphraseTask, folder: PathArg) -> Path:
    assert task.lm is not None
    with _open(task) as rewriter:
        return rewriter.write_system(folder, task.lm)


METHOD = Paraphraser(
    _paraphrase,
    BestSettings,
    revision=2,
    reads=("lm", "n_best"),
    uses_seed=False,
    languages=tuple(code for code, each in described_languages().items() if each.grammar),
    decodes=True,
    needs_lm=True,
    wants_domain_rule=False,
    write_system=_write_system,
)
