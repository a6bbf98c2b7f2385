"""This part adds a language model of the domain: a linear mixture of its texts' models."""

from moses_ext.adaptation.draft import Draft, Part, Task
from moses_ext.adaptation.language_models import binarised, trained_lm, with_lm_share
from moses_ext.lm.mix import mix_lms

_SHARE = 0.8


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Mix models of the in-domain text and of each selection, to suit the held-out text."""
    texts, mixed = draft.materials, task.folder / "domain.arpa"
    if not texts.selections:
        trained_lm(task, mixed.stem, [texts.in_domain])
        reason = "A language model of the in-domain text is added."
    else:
        groups = [[texts.in_domain], *([texts.in_domain, lines] for lines in texts.selections)]
        models = [trained_lm(task, f"text{n}", group) for n, group in enumerate(groups)]
        own, *_ = mix_lms(models, texts.held_out, mixed, threads=task.threads)
        for model in models:
            model.unlink()
        reason = (
            f"A language model is mixed from the in-domain text alone ({own:.0%}) and with "
            f"{len(texts.selections)} sizes of the selection, to suit the held-out text."
        )
    return draft._replace(system=with_lm_share(draft.system, binarised(mixed), _SHARE)), reason


PART = Part(run)
