"""Adding a language model to a system that exists."""

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_ext.decoder.ini.ini import Feature, Ini, read_ini
from moses_ext.decoder.ini.settings import refuse_old_format
from moses_ext.lm.mix import mixture_weights


def word_lms(ini: Ini) -> list[Feature]:
    """The system's language models over words, rather than over another factor."""
    return [
        feature
        for feature in ini.features
        if feature.is_language_model
        and feature.arguments.get("factor", "0") == "0"
        and "path" in feature.arguments
        and ini.weights.get(feature.name)
    ]


def _share(old: list[Feature], lm: PathArg, dev: PathArg | None) -> float:
    if dev is None:
        return 0.5
    if any(feature.kind != "KENLM" for feature in old):
        log.warning("only KenLM's models can be measured, so the weight is split evenly")
        return 0.5
    return mixture_weights([*(feature.arguments["path"] for feature in old), lm], dev)[-1]


def with_shared_weight(ini: Ini, lm: PathArg, dev: PathArg | None) -> Ini:
    """With `lm` added. It takes over its mixture weight on `dev` of the old models' weight."""
    old = word_lms(ini)
    if not old:
        return ini.with_lm(lm, 0.5)
    share = _share(old, lm, dev)
    rows = {feature.name: ini.weights[feature.name] for feature in old}
    reduced = {name: [row[0] * (1 - share), *row[1:]] for name, row in rows.items()}
    return ini.with_weights(reduced).with_lm(lm, share * sum(row[0] for row in rows.values()))


def add_lm(
    ini: PathArg,
    lm: PathArg,
    output: PathArg,
    *,
    dev: PathArg | None = None,
    weight: float | None = None,
) -> dict[str, float]:
    """Write `ini` with one more language model, untuned. Returns the weight of each model.

    The new one gets `weight`, or else a share of the old ones' weight: its weight in a linear
    mixture on the tokenised text `dev`, and without that, half.
    """
    if dev is not None and weight is not None:
        raise InputError("give dev text or a weight, not both")
    system = read_ini(ini)
    refuse_old_format(system)
    system = with_shared_weight(system, lm, dev) if weight is None else system.with_lm(lm, weight)
    system.write(output)
    return {feature.name: system.weights[feature.name][0] for feature in word_lms(system)}
