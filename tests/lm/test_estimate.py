import json
import math
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_support import TEXTS, backed_off, entries, zipf_lines
from moses_base.errors import InputError
from moses_ext.lm import budget
from moses_ext.lm.estimate import train_lm
from support import SAVED_FORMS, read, write


def assert_same_model(ours, theirs):
    ours, theirs = entries(ours), entries(theirs)
    assert ours.keys() == theirs.keys()
    worst = max(abs(a - b) for key in ours for a, b in zip(ours[key], theirs[key], strict=True))
    assert worst < 1e-5


def test_equals_the_recorded_lmplz_model(shared, small, tmp_path):
    text = write(tmp_path / "text", read(shared / "data/ted/train.de.gz")[:5000])
    trained = train_lm(text, tmp_path / "lm.arpa.gz")
    assert (trained.ngrams, trained.discount_fallbacks) == ([17315, 61803, 87515, 91535], [])
    assert_same_model(tmp_path / "lm.arpa.gz", small / "lm.arpa.gz")


@pytest.mark.parametrize("order", [1, 2, 3, 5, 6])
@pytest.mark.parametrize("name", TEXTS)
def test_equals_lmplz(moses_root, tmp_path, name, order):
    text = write(tmp_path / "text", TEXTS[name])
    options = ["-o", str(order), "--vocab_pad", "900", "--discount_fallback", "-S", "50M"]
    command = [moses_root / "bin/lmplz", *options, "--text", text, "--arpa", tmp_path / "theirs"]
    subprocess.run(command, check=True, capture_output=True)
    train_lm(text, tmp_path / "ours", order=order, vocab_pad=900)
    assert_same_model(tmp_path / "ours", tmp_path / "theirs")


def test_handing_over_to_lmplz_gives_the_same_record(moses_root, tmp_path):
    text = tmp_path / "text"
    text.write_bytes(SAVED_FORMS["utf-16-le"]("\n".join(TEXTS["duplicated"]) + "\n"))
    theirs = train_lm(text, tmp_path / "a.gz", lmplz=moses_root / "bin/lmplz", memory=50 << 20)
    assert theirs == train_lm(text, tmp_path / "b")
    assert theirs.discount_fallbacks
    assert_same_model(tmp_path / "a.gz", tmp_path / "b")


@given(
    lines=st.lists(st.lists(st.sampled_from("abcde"), max_size=7), min_size=1, max_size=25),
    order=st.integers(1, 6),
)
def test_every_context_sums_to_one(tmp_path, lines, order):
    text = write(tmp_path / "text", ["a", *map(" ".join, lines)])
    train_lm(text, tmp_path / "lm", order=order, threads=1)
    model = entries(tmp_path / "lm")
    words = [key[0] for key in model if len(key) == 1 and key != ("<s>",)]
    for context in [(), *(key for key in model if len(key) < order)]:
        total = sum(backed_off(model, (*context, word)) for word in words)
        assert total == pytest.approx(1, abs=1e-5)


def test_a_small_text_gets_the_fallback_discounts(cli, tmp_path):
    text = write(tmp_path / "text", ["a a b"])
    outcome = cli("lm", "train", text, "--order", 1, "-o", tmp_path / "lm", "--json")
    assert json.loads(outcome.out)["discount_fallbacks"] == [1]
    assert "0.5, 1 and 1.5" in outcome.err
    # Of 4 counts, 1 + 0.5 + 0.5 are spared, and spread over a, b, </s> and <unk>.
    assert entries(tmp_path / "lm")["a",] == pytest.approx([math.log10((2 - 1 + 2 / 4) / 4)])


def test_threads_and_spilling_change_nothing(tmp_path, monkeypatch):
    text = write(tmp_path / "text", zipf_lines(9000))
    train_lm(text, tmp_path / "one", threads=1)
    train_lm(text, tmp_path / "limited", threads=3, memory=72 << 20)
    monkeypatch.setattr(budget, "DEFAULT_MEMORY", 1)
    train_lm(text, tmp_path / "spilled", threads=3)
    expected = (tmp_path / "one").read_bytes()
    assert (tmp_path / "limited").read_bytes() == (tmp_path / "spilled").read_bytes() == expected


def test_several_texts_are_joined(tmp_path):
    lines = zipf_lines(60)
    (tmp_path / "a").write_text("\n".join(lines[:20]))
    train_lm([tmp_path / "a", write(tmp_path / "b", lines[20:])], tmp_path / "parts")
    train_lm(write(tmp_path / "all", lines), tmp_path / "whole")
    assert read(tmp_path / "parts") == read(tmp_path / "whole")


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_any_saved_form_gives_the_same_model(tmp_path, form):
    (tmp_path / "odd").write_bytes(SAVED_FORMS[form](" für\u00a0uns \nfür\t alle\n"))
    train_lm(tmp_path / "odd", tmp_path / "a")
    train_lm(write(tmp_path / "clean", ["für uns", "für alle"]), tmp_path / "b")
    assert read(tmp_path / "a") == read(tmp_path / "b")


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([], {}, "text: has no words"),
        (["", " "], {}, "text: has no words"),
        (["a", "b <s> c"], {}, "line 2: the token '<s>' is reserved"),
        (["a"], {"order": 7}, "at most 6"),
        (["a"], {"prune": [0, 2, 1]}, "never fall"),
        (["a"], {"vocab_pad": -1}, "at least 0"),
        (["a"], {"memory": 1 << 20}, r"at least \d+M"),
        (["a"], {"lmplz": "no-such-lmplz"}, "not an executable"),
    ],
)
def test_bad_input_is_refused(tmp_path, lines, options, message):
    with pytest.raises(InputError, match=message):
        train_lm(write(tmp_path / "text", lines), tmp_path / "lm", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["text"]
