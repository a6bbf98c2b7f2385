"""This method decodes as `decode` does, and ranks the wordings by their true scores."""

from collections.abc import Iterator

from moses_ext.paraphrase.methods.decoding import open_system
from moses_ext.paraphrase.task import Paraphrase, Paraphraser, ParaphraseTask
from moses_ext.paraphrase.true_score import TrueScorer

_DECODED_PER_KEPT = 3


def _paraphrase(task: ParaphraseTask) -> Iterator[list[Paraphrase]]:
    assert task.lm is not None
    scorer = TrueScorer(task.lexicon, task.lm)
    with open_system(task) as decoder:
        n_best_lists = decoder.n_best(_DECODED_PER_KEPT * task.n_best, distinct=True)
        for line, found in zip(task.lines, n_best_lists, strict=True):
            words, texts = line.split(), [each.text for each in found if each.text != line]
            scores = scorer.scores(words, scorer.rules(words), [text.split() for text in texts])
            ranked = sorted(map(Paraphrase, texts, scores), key=lambda each: -each.score)
            yield ranked[: task.n_best]


METHOD = Paraphraser(
    _paraphrase, reads=("lm", "n_best"), uses_seed=False, decodes=True, needs_lm=True
)
