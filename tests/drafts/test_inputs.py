"""A draft model learns from raw text, so lowercased tokens get their capitals back."""

import pytest

from moses_ext.adaptation.drafts.inputs import DraftJob
from moses_ext.adaptation.settings import DraftOptions
from moses_ext.text.preparation import Preparation, Side


def job(case="lowercase", originals=()):
    preparation = Preparation(Side("en", case), Side("de", case))
    return DraftJob(DraftOptions(), (), preparation, [], originals, None)


@pytest.mark.parametrize("drafts", [[], ["Da sind sie."], ["Da sind Sie."]])
@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("but you know what ?", "Aber wissen Sie was?"),
        ("but they know it .", "Aber sie wissen es."),
        ("take your tablet .", "Nehmen Sie Ihre Tablette."),
        ("now it is broken .", "Jetzt ist sie kaputt."),
        ("if you sing , then they come .", "Wenn Sie singen, dann kommen sie."),
        ("if they sing , then you come .", "Wenn sie singen, dann kommen Sie."),
    ],
)
def test_the_source_tells_the_polite_pronoun_from_the_other(source, written, drafts):
    tokens = written.lower().replace(",", " ,").replace(".", " .").replace("?", " ?")
    assert job().target_text([(source, tokens)], drafts) == [written]


def test_the_capitals_that_a_user_wrote_stay(tmp_path):
    original = tmp_path / "original.de"
    original.write_text("Da sind Sie.\n", encoding="utf-8")
    for drafts, tokens in (
        (job(originals=[original]), "da sind sie ."),
        (job("truecase"), "da sind Sie ."),
    ):
        assert drafts.target_text([("there they are .", tokens)], []) == ["Da sind Sie."]
