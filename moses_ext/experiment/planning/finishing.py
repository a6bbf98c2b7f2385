"""These functions plan what a system needs to translate raw text, and what explains its results."""

from collections.abc import Iterable

from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.graph import Node
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File, Keyed
from moses_ext.experiment.steps.evaluation.untranslated import FindUntranslated
from moses_ext.experiment.steps.text.finishing import PrepareForRawText
from moses_ext.experiment.steps.text.read import ReadCorpus
from moses_ext.experiment.steps.text.review import ReviewCorpora
from moses_ext.text.preparation import PREPARATION, RECASER


def plan_finishing(roles: Roles, draft: SystemDraft) -> None:
    """Add the steps for raw text, for the checks of the corpora, and for the report."""
    corpora = _corpora_used(draft)
    _plan_review(roles, corpora)
    _plan_raw_text(roles, draft, corpora)
    if draft.translations:
        source = roles.held_out("test").source.tokens
        step = FindUntranslated(ini=draft.inis[0], source=source, translation=draft.translations[0])
        draft.results["untranslated"] = draft.graph.add(f"untranslated-{draft.name}", step)


def _ancestors(nodes: Iterable[Node | None]) -> list[Node]:
    found = list(dict.fromkeys(filter(None, nodes)))
    for node in found:  # The list grows as it is walked.
        found += [need for need in node.needs if need not in found]
    return found


def _corpora_used(draft: SystemDraft) -> dict[str, dict[str, File]]:
    """Return the plain text that the system is made of or tested on, by corpus and language."""
    corpora: dict[str, dict[str, File]] = {}
    for node in _ancestors(file.node for file in (*draft.inis, *draft.translations)):
        if isinstance(node.step, ReadCorpus):
            sides = corpora.setdefault(node.label.removeprefix("read-"), {})
            size = node.megabytes / len(node.step.languages)
            sides |= {lang: node.file(f"text.{lang}", size) for lang in node.step.languages}
    return corpora


def _plan_review(roles: Roles, corpora: dict[str, dict[str, File]]) -> None:
    def is_used(role: str) -> bool:
        return roles.has(role) and roles.corpus[role] in corpora

    general = next(filter(is_used, ("train", "pool")), None)
    domain = []
    if general and is_used("in_domain") and is_used("test"):
        other = roles.pairs(general)[1] if general == "train" else roles.target(general)
        domain = [roles.target("in_domain"), roles.held_out("test").references[0].tokens, other]
    if corpora:
        roles.graph.add(f"review-{roles.name}", ReviewCorpora(corpora=corpora, domain=domain))


def _plan_raw_text(roles: Roles, draft: SystemDraft, corpora: dict[str, dict[str, File]]) -> None:
    planner, config, target = roles.planner, roles.config, roles.planner.target

    def programs(kind: str) -> dict[str, Keyed[list[str]]]:
        return {lang: found for lang in draft.languages if (found := planner.program(kind, lang))}

    # The first of these corpora shows how the system's text looks.
    names = (roles.corpus[role] for role in ("train", "tune", "test") if roles.has(role))
    model = next((name for name in names if name in corpora), None)
    tokenized = corpora[model] if model and config.corpora[model].tokenized else {}
    cased = []
    if tokenized or config.prepare.case == "lowercase":
        taught = (corpora.get(roles.corpus[role], {}) for role in ("train", "in_domain"))
        cased = [sides[target] for sides in taught if target in sides]
        if roles.has("cased"):
            cased.append(planner.texts(roles.corpus["cased"], [target], roles.place)[0].plain)
    given = config.prepare.truecase_model if config.prepare.case == "truecase" else {}
    truecasers = {lang: draft.graph.file(path) for lang, path in given.items()} | planner.truecasers
    step = PrepareForRawText(
        languages=draft.languages,
        case=config.prepare.case,
        tokenized=tokenized,
        truecased=sorted(truecasers),
        tokenizers=programs("tokenizer"),
        splitters=programs("splitter"),
        cased=cased,
    )
    node = draft.graph.add("recaser" if cased else "preparation", step)
    draft.files[PREPARATION] = node.file(PREPARATION)
    if tokenized or config.prepare.case == "lowercase":
        draft.files[RECASER] = node.file(RECASER)
    draft.files |= {f"truecase-model.{lang}": file for lang, file in truecasers.items()}
