"""These functions plan the lexicon and the paraphrases that a system's selection draws on."""

from moses_ext.experiment.config.lexica import Paraphrase
from moses_ext.experiment.costs import DECODING_SECONDS
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.planning.lexica import LexiconPlanner
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File, Step
from moses_ext.experiment.steps.selection.replace import ReplaceRandomly
from moses_ext.experiment.steps.selection.reword import Reword

_KEYS = {"random": {"rate", "rounds"}, "decode": {"n_best", "weights"}}
_REWORDING_SECONDS = DECODING_SECONDS / 8  # A lexicon offers far fewer options than a table.


def plan_lexicon(roles: Roles, draft: SystemDraft, name: str, section: str) -> File:
    """Return the lexicon that the system's section "select" or "paraphrase" names."""
    place = (*roles.place, section, "lexicon")
    planner = LexiconPlanner(
        roles.models, roles.corpus["train"], roles.domain[0], roles.target("pool"), place
    )
    # As evidence, a paraphrase counts also where the in-domain text has it already.
    draft.files["lexicon.tsv"] = planner.lexicon(name, domain_rule=section == "paraphrase")
    return draft.files["lexicon.tsv"]


def plan_paraphrases(roles: Roles, draft: SystemDraft, keys: Paraphrase) -> File:
    """Return the in-domain text, enlarged by its paraphrases."""
    text = roles.domain[0]
    lexicon = plan_lexicon(roles, draft, keys.lexicon, "paraphrase")
    for key in sorted(keys.model_fields_set - _KEYS[keys.method] - {"method", "lexicon"}):
        message = f"has no effect with method {keys.method}; remove it"
        raise roles.document.error(message, *roles.place, "paraphrase", key)
    step: Step
    if keys.method == "random":
        copies, seconds = keys.rounds, 0.0
        step = ReplaceRandomly(
            text=text, lexicon=lexicon, rate=keys.rate, rounds=copies, seed=draft.seed
        )
    else:
        with roles.document.blame(*roles.place, "paraphrase", "weights"):
            weights = draft.graph.file(keys.weights) if keys.weights else None
        copies, seconds = keys.n_best, _REWORDING_SECONDS * text.megabytes
        step = Reword(
            text=text,
            lexicon=lexicon,
            base=draft.ini,
            n_best=copies,
            weights=weights,
            backend=draft.backend,
        )
    node = draft.graph.add(f"paraphrase-{keys.method}", step, seconds)
    draft.files["paraphrases.txt"] = node.file(megabytes=text.megabytes * copies)
    draft.files["in-domain.txt"] = text
    return draft.files["paraphrases.txt"]
