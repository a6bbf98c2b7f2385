"""These functions plan a system's selection from the pool."""

from dataclasses import replace

from moses_ext.experiment.config.keys import Select as SelectKeys
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.graph import Node
from moses_ext.experiment.planning.paraphrases import plan_lexicon, plan_paraphrases
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.steps.selection.score import ScoreShard
from moses_ext.experiment.steps.selection.select import Select
from moses_ext.experiment.steps.systems.check import CheckTexts
from moses_ext.selection.methods import METHODS
from moses_ext.selection.settings import SelectSettings


def plan_selection(roles: Roles, draft: SystemDraft, keys: SelectKeys) -> Node:
    """Return the step that selects, while the draft is still the base system."""
    settings = _settings(roles, draft, keys)
    if roles.models.existing:
        pool = roles.pairs("pool")[1] if settings.pool_source else roles.target("pool")
        texts = [(roles.corpus["in_domain"], roles.domain[0]), (roles.corpus["pool"], pool)]
        check = CheckTexts(base=draft.ini, texts=texts)
        draft.results["text_check"] = draft.graph.add("check-text", check)
    shards = roles.config.cluster.shards
    if shards > 1 and METHODS[settings.method_name].shardable:
        steps = [ScoreShard(settings=settings, shard=[number, shards]) for number in range(shards)]
        nodes = [draft.graph.add(f"score-pool-{draft.name}", step) for step in steps]
        settings = replace(settings, shard_scores=[node.file(megabytes=0) for node in nodes])
    return draft.graph.add(f"select-{draft.name}", Select(settings=settings))


def _settings(roles: Roles, draft: SystemDraft, keys: SelectKeys) -> SelectSettings:
    with roles.document.blame(*roles.place, "select"):
        options = keys.options(draft.graph)
    method, paraphrase = METHODS[options["method"]], roles.system.paraphrase
    options["in_domain"], options["dev"] = roles.domain
    if keys.lexicon:
        options["lexicon"] = plan_lexicon(roles, draft, keys.lexicon, "select")
    if method.needs_source:
        if paraphrase:
            message = f"{options['method']} needs pairs, which paraphrases are not"
            raise roles.document.error(message, *roles.place, "paraphrase")
        options["in_domain_source"], options["in_domain"] = roles.pairs("in_domain")
        if not roles.has("dev"):
            options["dev"] = None  # The selection holds out pairs itself.
    elif paraphrase:
        options["in_domain"] = plan_paraphrases(roles, draft, paraphrase)
    if roles.system.table or method.needs_source:
        options["pool_source"], options["pool"] = roles.pairs("pool")
    else:
        options["pool"] = roles.target("pool")
    unseen = [file for files in roles.unseen().values() for file in files]
    with roles.document.blame(*roles.place, "select"):
        return SelectSettings(output="-", exclude=unseen, seed=draft.seed, **options)
