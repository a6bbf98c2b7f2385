"""These functions plan the lexicon and the paraphrases that a system's selection draws on."""

from moses_ext.experiment.config.lexica import Paraphrase
from moses_ext.experiment.costs import DECODING_SECONDS
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.planning.lexica import LexiconPlanner, stored_values
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File
from moses_ext.experiment.steps.selection.paraphrase import ParaphraseText
from moses_ext.paraphrase.methods import PARAPHRASERS
from moses_ext.paraphrase.settings import check_language

_REWORDING_SECONDS = DECODING_SECONDS / 8  # A lexicon offers far fewer options than a table.


def plan_lexicon(
    roles: Roles, draft: SystemDraft, name: str, section: str, domain_rule: bool = False
) -> File:
    """Return the lexicon that the system's section "select" or "paraphrase" names.

    Selection goes without the domain rule: as evidence, a paraphrase counts also where the
    in-domain text has it already.
    """
    place = (*roles.place, section, "lexicon")
    planner = LexiconPlanner(
        roles.models, roles.corpus["train"], roles.domain[0], roles.target("pool"), place
    )
    draft.files["lexicon.tsv"] = planner.lexicon(name, domain_rule)
    return draft.files["lexicon.tsv"]


def plan_paraphrases(roles: Roles, draft: SystemDraft, keys: Paraphrase) -> File:
    """Return the in-domain text, enlarged by its paraphrases."""
    text, place = roles.domain[0], (*roles.place, "paraphrase")
    with roles.document.blame(*place):
        options = keys.options(draft.graph)
    name = options["method"]
    method, lexicon = PARAPHRASERS[name], None
    if method.needs_lexicon:
        lexicon = plan_lexicon(roles, draft, keys.lexicon, "paraphrase", method.wants_domain_rule)
    read = {"method", "settings", *method.reads, *(["lexicon"] if lexicon else [])}
    if key := min(keys.model_fields_set - read, default=None):
        raise roles.document.error(f"has no effect with method {name}; remove it", *place, key)
    with roles.document.blame(*place, "settings"):
        settings = stored_values(draft.graph, method.settings, options["settings"], name)
    lang = roles.models.config.languages.target
    with roles.document.blame(*place):
        check_language(name, lang)
    step = ParaphraseText(
        method=name,
        text=text,
        lexicon=lexicon,
        base=draft.ini if "lm" in method.reads else None,
        settings=settings,
        backend=draft.backend if method.decodes else None,
        seed=draft.seed if method.uses_seed else None,
        lang=lang,
        **{key: options[key] for key in method.reads if key in options},
    )
    seconds = _REWORDING_SECONDS * text.megabytes if method.decodes else 0
    node = draft.graph.add(f"paraphrase-{name}", step, seconds)
    copies = step.rounds or step.n_best or 1
    draft.files["paraphrases.txt"] = node.file(megabytes=text.megabytes * copies)
    draft.files["in-domain.txt"] = text
    return draft.files["paraphrases.txt"]
