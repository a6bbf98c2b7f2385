"""These functions plan what a system needs to translate raw text, and what explains its results."""

from collections.abc import Sequence

from moses_ext.experiment.draft import PreparationFiles, SystemDraft
from moses_ext.experiment.graph import with_ancestors
from moses_ext.experiment.planning.checks import corpora_used, plan_base_text, plan_checks
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File, Keyed, Node
from moses_ext.experiment.steps.evaluation.untranslated import FindUntranslated
from moses_ext.experiment.steps.text.finishing import PrepareForRawText
from moses_ext.experiment.steps.text.truecaser import TrainTruecaser
from moses_ext.text.preparation import PREPARATION, RECASER, truecaser_name


def plan_finishing(roles: Roles, draft: SystemDraft) -> None:
    """Add the steps for the checks of the corpora, for raw text, and for the report."""
    plan_base_text(roles, draft)
    plan_checks(roles, draft, corpora_used(roles, draft))
    files = plan_preparation(roles, draft, ())
    assert files.record.node is not None
    for name in (PREPARATION, RECASER, *map(truecaser_name, draft.languages)):
        draft.files[name] = files.record.node.file(name)
    draft.files |= {truecaser_name(lang): file for lang, file in files.truecasers.items()}
    if draft.translations and not draft.raw_test:
        source = roles.held_out("test").source.tokens
        step = FindUntranslated(ini=draft.inis[0], source=source, translation=draft.translations[0])
        draft.results["untranslated"] = draft.graph.add(f"untranslated-{draft.name}", step)


def _truecasers(roles: Roles, draft: SystemDraft, further: Sequence[Node]) -> dict[str, File]:
    """Return by language the models that the config names, and those that prepare its text."""
    keys = roles.config.prepare
    given = keys.truecase_model if keys.case == "truecase" else {}
    trained = {
        node.step.lang: node.file()
        for node in [*draft.nodes(), *with_ancestors(further)]
        if isinstance(node.step, TrainTruecaser)
    }
    return {lang: draft.graph.file(path) for lang, path in given.items()} | trained


def plan_preparation(roles: Roles, draft: SystemDraft, further: Sequence[Node]) -> PreparationFiles:
    """Add the step that records how the text of the system and of `further` steps is prepared."""
    config, target = roles.config, roles.planner.target
    corpora = corpora_used(roles, draft, further)

    def programs(kind: str) -> dict[str, Keyed[list[str]]]:
        commands = {lang: roles.reading.program(kind, lang) for lang in draft.languages}
        return {lang: command for lang, command in commands.items() if command}

    def text_of(role: str) -> dict[str, File]:
        return corpora.get(roles.corpus[role], {})

    # The first of these corpora shows how the system's text looks.
    shown = next(filter(text_of, ("train", "tune", "test")), None)
    is_tokenized = shown is not None and config.corpora[roles.corpus[shown]].tokenized
    cased = []
    if is_tokenized or config.prepare.case == "lowercase":
        cased = [sides[target] for sides in map(text_of, ("train", "in_domain")) if target in sides]
        if roles.has("cased"):
            cased.append(roles.planner.unseen(roles.corpus["cased"], False, roles.place)[target])
    truecasers = _truecasers(roles, draft, further)
    step = PrepareForRawText(
        languages=draft.languages,
        case=config.prepare.case,
        tokenized=text_of(shown) if shown and is_tokenized else {},
        base=roles.models.existing_base if roles.models.existing and shown != "train" else None,
        truecased=sorted(truecasers),
        tokenizers=programs("tokenizer"),
        splitters=programs("splitter"),
        cased=cased,
    )
    node = draft.graph.add("recaser" if cased else "preparation", step)
    return PreparationFiles(node.file(), truecasers)
