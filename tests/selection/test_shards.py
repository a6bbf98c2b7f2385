import pytest

from moses_base.errors import InputError
from moses_ext.selection.select import select
from moses_ext.selection.settings import SelectSettings
from moses_ext.selection.shards import score_shard
from support import write


def scored(folder, texts, count, **options):
    files = [folder / f"shard{number}" for number in range(count)]
    for number, file in enumerate(files):
        score_shard(SelectSettings(texts.in_domain, texts.pool, file, **options), (number, count))
    return files


@pytest.mark.parametrize("method", ["moore-lewis", "bilingual-moore-lewis", "cross-entropy"])
def test_shards_give_the_result_of_one_process(texts, tmp_path, method):
    options = {"method": method, "seed": 7, "in_domain_source": texts.dev}
    options["pool_source"] = write(tmp_path / "source", texts.pool_lines[::-1])
    results = []
    for shards in ([], scored(tmp_path, texts, 3, **options)):
        out, scores = tmp_path / "out", tmp_path / "scores"
        result = select(
            texts.in_domain, texts.pool, out, scores=scores, shard_scores=shards, **options
        )
        results.append((result, out.read_bytes(), scores.read_bytes()))
    assert results[0] == results[1]


def test_wrong_shards_are_refused(texts, tmp_path):
    first, second = scored(tmp_path, texts, 2, method="moore-lewis")
    (tmp_path / "cut").write_bytes(second.read_bytes()[:-8])
    for shards, seed, message in [
        ([first, second], 2, "other texts or options"),
        ([second, first], 1, "is shard 1 of 2"),
        ([first], 1, "is shard 0 of 2"),
        ([first, tmp_path / "cut"], 1, "cut off"),
        ([first, texts.dev], 1, "not a shard"),
    ]:
        with pytest.raises(InputError, match=message):
            options = {"method": "moore-lewis", "seed": seed, "shard_scores": shards}
            select(texts.in_domain, texts.pool, tmp_path / "out", **options)


def test_the_default_is_not_sharded(texts, tmp_path):
    with pytest.raises(InputError, match="cannot be split"):
        scored(tmp_path, texts, 2)
