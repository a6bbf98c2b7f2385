"""These functions plan the tuning of a system, and the translation of its test set."""

from collections.abc import Sequence

from moses_ext.decoder.ini.ini import Ini
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File
from moses_ext.experiment.steps.systems.translate import Translate
from moses_ext.experiment.steps.systems.tune import Tune
from moses_ext.experiment.steps.text.join import JoinTexts

_USUAL_PASSES = 12  # Tuning has mostly converged after decoding its text so many times.


def weight_labels(system: Ini) -> list[str]:
    """Return what `tuning.fixed` can name in a system: features, and single weights."""
    names = [feature.name for feature in system.features if feature.kind != "UnknownWordPenalty"]
    sizes = {name: len(system.weights[name]) for name in names if name in system.weights}
    return [*sizes, *(f"{name}:{n}" for name, size in sizes.items() for n in range(size))]


def fixed_weights(draft: SystemDraft, labels: Sequence[str]) -> list[str]:
    """Return the labels that apply to this system. Others may have a model that it lacks."""
    own = weight_labels(draft.outline)
    return [label for label in labels if label in own]


def plan_tuning(roles: Roles, draft: SystemDraft) -> None:
    """Add one tuning run for each seed."""
    source, references = roles.held_out("tune")
    keys, script = roles.config.tuning, roles.planner.tool("mert_moses")
    if script and (keys.fixed or keys.optimizer == "pro"):
        message = "fixed weights and PRO need our tuner; remove tools.mert_moses"
        raise roles.document.error(message, "tuning")
    passes = min(keys.rounds + 1, _USUAL_PASSES)
    seconds = draft.decoding_seconds * source.tokens.megabytes * passes
    for seed in draft.tuning_seeds:
        step = Tune(
            ini=draft.ini,
            source=source.tokens,
            references=[reference.tokens for reference in references],
            backend=draft.backend,
            mert_moses=script,
            seed=seed,
            optimizer=keys.optimizer,
            rounds=keys.rounds,
            n_best=keys.n_best,
            restarts=keys.restarts,
            fixed=fixed_weights(draft, keys.fixed),
        )
        draft.tunings[seed] = draft.graph.add(f"tune-{draft.name}-{seed}", step, seconds)


def plan_translation(roles: Roles, draft: SystemDraft, ini: File) -> File:
    """Return the tokenised translation of the test set by one of the system's inis."""
    source, shards = roles.held_out("test").source.tokens, roles.config.cluster.shards
    size = source.megabytes / shards
    pieces = []
    for number in range(shards):
        shard = [number, shards] if shards > 1 else None
        step = Translate(ini=ini, source=source, backend=draft.backend, shard=shard)
        node = draft.graph.add(f"decode-{draft.name}", step, draft.decoding_seconds * size)
        pieces.append(node.file(megabytes=size))
    if shards == 1:
        return pieces[0]
    return draft.graph.add(f"join-{draft.name}", JoinTexts(parts=pieces)).file()
