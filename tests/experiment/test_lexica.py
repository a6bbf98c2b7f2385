from dataclasses import dataclass

import pytest

from moses_base.errors import InputError, PathArg
from moses_base.settings import Settings, input_file, setting
from moses_ext.experiment.arguments import for_worker, from_stored
from moses_ext.experiment.config.loading import load_config
from moses_ext.experiment.planning.plan import make_plan
from moses_ext.experiment.step import Job
from moses_ext.paraphrase.methods import PARAPHRASERS
from moses_ext.paraphrase.task import Paraphrase, Paraphraser
from phrase_tables.lexica.builders import BUILDERS, LexiconBuilder
from support import read, write


@dataclass(frozen=True)
class OwnSettings(Settings):
    words: PathArg = input_file("A list.")
    times: int = setting(1, "How often.", low=1)


def build(inputs, output):
    write(output, ["source\ttarget", "\t".join(read(inputs.settings.words))])
    return 1


def prefix(task):
    start = f"{task.lexicon.targets[0]} " * task.settings.times
    return ([Paraphrase(start + line)] for line in task.lines)


@pytest.fixture
def plan(make_lab, tmp_path, monkeypatch):
    """Plan a config that may name a lab's builder and paraphraser, both called `own`."""
    parts = {
        BUILDERS: LexiconBuilder(build, OwnSettings),
        PARAPHRASERS: Paraphraser(prefix, OwnSettings),
    }
    for registry, part in parts.items():
        monkeypatch.setitem(registry.built_in, "own", "")
        monkeypatch.setattr(
            registry, "load", lambda c, p=part, load=registry.load: load(c) if c.target else p
        )

    def nodes(keys, rest=""):
        experiment = load_config(make_lab(tmp_path, f"    paraphrase: {keys}\n{rest}"))
        return experiment.work, {node.label: node for node in make_plan(experiment).graph.nodes}

    return nodes


def test_a_labs_parts_run_with_their_own_settings(plan, tmp_path):
    words = write(tmp_path / "words", ["alt", "neu"])
    keys = f"{{method: own, lexicon: own, settings: {{words: {words}, times: 2}}}}"
    lexica = f"lexica: {{own: {{domain_rule: false, settings: {{words: {words}}}}}}}\n"
    work, nodes = plan(keys, lexica)

    def run(node):
        for need in node.needs:
            run(need)
        (work / node.folder).mkdir(parents=True, exist_ok=True)
        from_stored(for_worker(node.step), work).run(Job(work / node.folder, 1))

    run(nodes["paraphrase-own"])
    lines = read(work / nodes["paraphrase-own"].file().path)
    assert lines[-1] == f"neu neu {lines[len(lines) // 2 - 1]}"
    write(words, ["alt", "anders"])
    assert plan(keys, lexica)[1]["lexicon-own"].folder != nodes["lexicon-own"].folder


def test_best_gets_the_whole_lexicon_and_the_base_system(plan):
    _, nodes = plan("{method: best}")
    assert nodes["lexicon-pivot"].step.in_domain is None
    assert nodes["paraphrase-best"].step.base is not None


@pytest.mark.parametrize(
    ("keys", "rest", "message"),
    [
        ("{method: best, rate: 0.5}", "", "rate: has no effect with method best"),
        ("{method: best, settings: {min_chanse: 1}}", "", "did you mean 'min_chance'"),
        ("{lexicon: own}", "", "needs the setting 'words'"),
        ("{}", "lexica: {pivot: {method: merged}}", "built from itself"),
    ],
)
def test_wrong_keys_are_refused_before_any_work(plan, keys, rest, message):
    with pytest.raises(InputError, match=message):
        plan(keys, rest)
