import json
import unicodedata

import pytest
import sacrebleu

import toy
from support import SAVED_FORMS, write

REFERENCES = [pair[1] for pair in toy.pairs(60, 0, 1)]
GOOD = [line.replace("a", "u", 1) for line in REFERENCES]
BAD = [line.replace("a", "u").replace("o", "e") for line in REFERENCES]


@pytest.fixture
def score(cli, tmp_path):
    def run(*systems, flags=()):
        files = [write(tmp_path / f"system{n}", lines) for n, lines in enumerate(systems)]
        return cli("score", "--reference", write(tmp_path / "ref", REFERENCES), *files, *flags)

    return run


@pytest.mark.parametrize("tokenize", ["13a", "none", "intl"])
def test_scores_and_signature_are_sacrebleus(score, tokenize):
    result = json.loads(
        score(BAD, GOOD, BAD, flags=["--json", "--ter", "--tokenize", tokenize]).out
    )
    metric = sacrebleu.BLEU(tokenize=tokenize)
    for entry, lines in zip(result["systems"], (BAD, GOOD, BAD), strict=True):
        assert entry["bleu"] == pytest.approx(metric.corpus_score(lines, [REFERENCES]).score)
        assert entry["chrf"] == pytest.approx(sacrebleu.corpus_chrf(lines, [REFERENCES]).score)
        assert entry["ter"] == pytest.approx(sacrebleu.corpus_ter(lines, [REFERENCES]).score)
    assert result["signature"] == str(metric.get_signature())
    baseline, better, same = (entry["p_value"] for entry in result["systems"])
    assert baseline is None and better < 0.01 and same == 1


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_and_decomposed_accents_score_the_same(cli, tmp_path, form):
    text = unicodedata.normalize("NFD", "\n".join([*REFERENCES, ""])).replace("e", "e\xad")
    (tmp_path / "hyp").write_bytes(SAVED_FORMS[form](text))
    done = cli(
        "score", "--reference", write(tmp_path / "ref", REFERENCES), tmp_path / "hyp", "--json"
    )
    assert json.loads(done.out)["systems"][0]["bleu"] == pytest.approx(100)


def test_tokenised_text_gets_a_warning_and_unequal_lengths_an_error(score):
    tokens = [line.replace(".", " .") for line in GOOD]
    assert "looks tokenised" in score(tokens).err
    assert score(tokens, flags=["--tokenize", "none"]).err == score(GOOD).err == ""
    done = score(GOOD[1:])
    assert done.code == 2 and "has 60 lines" in done.err and "has 59" in done.err
