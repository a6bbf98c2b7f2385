"""This part trains a neural language model, with which the finished system reranks."""

from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Interim, NotApplicable, Part, PartJob
from moses_ext.adaptation.language_models import first_words
from moses_ext.lm.neural import require_torch
from moses_ext.lm.neural.settings import NeuralLmSettings

_MOST_GENERAL_WORDS = 4_000_000
_MOST_DOMAIN_WORDS = 1_500_000
_DOMAIN_PASSES = 2


def run(job: PartJob, interim: Interim) -> tuple[Interim, str]:
    """Train on the widest selection, then on the best one, and last on the in-domain text."""
    from moses_ext.lm.neural.training import train_neural_lm

    texts = interim.materials
    if not texts.tuning:
        raise NotApplicable("Without a tuning set, nothing could weigh the model.")
    general, domain, model = (job.folder / name for name in ("general", "domain", "neural.npz"))
    write_lines(general, first_words([texts.general_text or texts.in_domain], _MOST_GENERAL_WORDS))
    limit = _MOST_DOMAIN_WORDS // _DOMAIN_PASSES
    write_lines(
        domain, (line for text in texts.domain_texts for line in first_words([text], limit))
    )
    stages = [general, *[domain] * _DOMAIN_PASSES, texts.in_domain]
    seed = job.options.seed
    trained = train_neural_lm(
        NeuralLmSettings(stages, model, dev=texts.held_out, seed=seed, threads=job.threads)
    )
    return interim.with_materials(neural_lm=model), (
        f"A neural model is trained on {trained.words:,} words. Its perplexity on the held-out "
        f"text is {trained.perplexity:.0f}."
    )


PART = Part(run, check=require_torch)
