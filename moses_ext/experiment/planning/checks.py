"""These functions plan the checks of a system's corpora, which come before any long work."""

from collections.abc import Sequence

from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.graph import with_ancestors
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File, Node
from moses_ext.experiment.steps.systems.check import CheckTexts
from moses_ext.experiment.steps.text.review import ReviewCorpora

Corpora = dict[str, dict[str, File]]  # By the corpus's name, and then by language.


def corpora_used(roles: Roles, draft: SystemDraft, further: Sequence[Node] = ()) -> Corpora:
    """Return the plain text that the system is made of, tuned on or tested on."""
    nodes = {*draft.nodes(), *with_ancestors(further)}
    of_lexica = (name for lexicon in roles.config.lexica.values() for name in lexicon.corpora)
    corpora: Corpora = {}
    for name in (*roles.corpus.values(), *roles.system.lm_text, *of_lexica):
        for file, lang in roles.planner.plain_texts[name].items():
            if file.node in nodes:
                corpora.setdefault(name, {})[lang] = file
    return corpora


def plan_base_text(roles: Roles, draft: SystemDraft) -> None:
    """Read the training text of `base.ini`, which tells whether that knows the test set."""
    if roles.models.existing and roles.has("train"):
        learnt = roles.planner.unseen(roles.corpus["train"], roles.has_pairs("train"), roles.place)
        if dropping := learnt[roles.planner.target].node:
            draft.checks.append(dropping)


def plan_checks(roles: Roles, draft: SystemDraft, corpora: Corpora) -> None:
    """Add the checks of the corpora's languages, their preparation and their domain."""
    if not corpora:
        return
    planner = roles.planner
    plain = {name: sides[planner.target] for name, sides in corpora.items()}
    tokens = {name: planner.tokens[file] for name, file in plain.items() if file in planner.tokens}
    general = tokens.get(roles.corpus["train"]) or tokens.get(roles.corpus["pool"])
    in_domain, test = tokens.get(roles.corpus["in_domain"]), tokens.get(roles.corpus["test"])
    review = ReviewCorpora(
        languages=draft.languages,
        corpora=corpora,
        tokens=tokens,
        tokenized=sorted(name for name in corpora if roles.config.corpora[name].tokenized),
        domain=[in_domain, test, general] if in_domain and test and general else [],
    )
    draft.checks.append(draft.graph.add(f"review-{roles.name}", review))
    if roles.models.existing:
        check = CheckTexts(base=roles.models.existing_base, texts=sorted(tokens.items()))
        draft.results["text_check"] = draft.graph.add("check-text", check)
