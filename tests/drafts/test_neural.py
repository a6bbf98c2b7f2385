"""Tiny T5 and Marian models, made on the spot, run as they do in `transformers`."""

import json
import math
import os
import shutil
import sys

import pytest

import toy
from moses_base.errors import InputError
from moses_ext.translating.drafts.engine import TrainingText
from moses_ext.translating.drafts.neural.drafter import NeuralDrafter
from moses_ext.translating.drafts.neural.engine import ENGINE
from support import read, write

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the engine does before it imports PyTorch.
torch = pytest.importorskip("torch", reason="needs PyTorch; `make torch` installs it")
transformers = pytest.importorskip("transformers", reason="needs the extra `drafts`")
ctranslate2 = pytest.importorskip("ctranslate2", reason="needs the extra `drafts`")
sentencepiece = pytest.importorskip("sentencepiece", reason="needs the extra `drafts`")

LANGUAGES = ("en", "de")
PREFIX = "translate English to German: "
PAIRS = [
    (f"{a} {b} {toy._EN[9]}.".capitalize(), f"{toy._DE[j]} {toy._DE[i]} {toy._DE[9]}.".capitalize())
    for i, a in enumerate(toy._EN[:6])
    for j, b in enumerate(toy._EN[:6])
]


def subwords(path, **ids):
    text = iter([PREFIX, "paraphrase:", *(side for pair in PAIRS for side in pair)])
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=text,
            model_writer=file,
            vocab_size=70,
            hard_vocab_limit=False,
            character_coverage=1,
            minloglevel=2,
            **ids,
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [model.id_to_piece(n) for n in range(len(model))]


def t5(folder):
    subwords(folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    tokeniser = transformers.T5Tokenizer.from_pretrained(folder, extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(tokeniser), d_model=32, d_kv=8, d_ff=64, num_layers=1, num_heads=4
    )
    config.update({"decoder_start_token_id": 0, "dropout_rate": 0.0})
    config.task_specific_params = {"translation_en_to_de": {"prefix": PREFIX}}
    return transformers.T5ForConditionalGeneration(config), tokeniser, PREFIX


def marian(folder):
    pieces = subwords(folder / "source.spm", eos_id=0, unk_id=1, bos_id=-1)
    (folder / "target.spm").write_bytes((folder / "source.spm").read_bytes())
    ids = {piece: number for number, piece in enumerate([*pieces, "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokeniser = transformers.MarianTokenizer(*files, source_lang="en", target_lang="de")
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    config = transformers.MarianConfig(
        vocab_size=len(ids),
        d_model=32,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=0,
        dropout=0.0,
        scale_embedding=True,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
    )
    return transformers.MarianMTModel(config), tokeniser, ""


def inputs(tokeniser, prefix, pairs):
    sources, targets = [prefix + source for source, _ in pairs], [target for _, target in pairs]
    batch = tokeniser(sources, text_target=targets, padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == tokeniser.pad_token_id] = -100
    return batch


@pytest.fixture(scope="module", params=[t5, marian])
def tiny(request, tmp_path_factory):
    """The folder of a model that has learned the pairs by heart, and its log probability."""
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(1)
    torch.set_num_threads(1)
    model, tokeniser, prefix = request.param(folder)
    optimiser, batch = torch.optim.Adam(model.parameters(), 0.01), inputs(tokeniser, prefix, PAIRS)
    for _ in range(200):
        model(**batch).loss.backward()
        if request.param is marian:  # Its first input must stay a vector of zeros.
            model.get_input_embeddings().weight.grad[tokeniser.pad_token_id] = 0
        optimiser.step()
        optimiser.zero_grad()
    model.eval().save_pretrained(folder)
    tokeniser.save_pretrained(folder)

    def log_probability(pair):
        batch = inputs(tokeniser, prefix, [pair])
        return -model(**batch).loss.item() * batch["labels"].numel()

    return folder, log_probability


@pytest.fixture(autouse=True)
def exact_sums(monkeypatch):
    """Older processors clip sums of 8-bit numbers. A real model bears that, and a tiny one not."""
    translator = ctranslate2.Translator
    monkeypatch.setattr(
        ctranslate2,
        "Translator",
        lambda folder, **options: translator(folder, **options | {"compute_type": "float32"}),
    )


@pytest.fixture(scope="module")
def stored(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    ENGINE.store(ENGINE.find(str(tiny[0]), LANGUAGES), LANGUAGES, folder)
    return folder


def test_drafts_and_scores_are_those_of_transformers(tiny, stored):
    drafter, log_probability = NeuralDrafter(stored, 2), tiny[1]
    sources = [source for source, _ in PAIRS]
    lists = drafter.drafts(sources)
    greedy = NeuralDrafter(stored, 1, beam=1).drafts(sources)
    assert [drafts[0].text for drafts in greedy] == [target for _, target in PAIRS]
    assert NeuralDrafter(stored, 1).drafts(sources) == lists and len(lists[1]) > 1
    right, wrong = PAIRS[1], (PAIRS[1][0], PAIRS[2][1])
    for pair, scores in zip((right, wrong), drafter.word_scores([right, wrong]), strict=True):
        assert len(scores) == len(pair[1].split()) + 1
        assert math.isclose(sum(scores), log_probability(pair), rel_tol=0.1, abs_tol=0.1)
    assert math.isclose(lists[1][0].score, log_probability(right), abs_tol=0.1)
    assert drafter.lost_characters(f"{sources[0]} Ä") == ["Ä"]


def test_fine_tuning_learns_the_domain_and_repeats(tiny, stored, tmp_path):
    original = shutil.copytree(tiny[0], tmp_path / "original")
    config = json.loads((original / "config.json").read_text())
    (original / "config.json").write_text(
        json.dumps(config | {"dropout_rate": 0.1, "dropout": 0.1})
    )
    pairs = [(source, PAIRS[0][1]) for source, _ in PAIRS] * 8
    text = TrainingText(pairs, PAIRS, seed=1)
    partly, whole = ENGINE.fine_tune(str(original), LANGUAGES, text, tmp_path / "first")
    scores = [sum(NeuralDrafter(m, 1).word_scores(pairs[8:9])[0]) for m in (stored, partly, whole)]
    assert scores[0] < scores[1] < scores[2]
    again = ENGINE.fine_tune(str(original), LANGUAGES, text, tmp_path / "second")[1]
    assert (again / "model.bin").read_bytes() == (whole / "model.bin").read_bytes()
    without_dropout = ENGINE.fine_tune(str(tiny[0]), LANGUAGES, text, tmp_path / "third")[1]
    assert (without_dropout / "model.bin").read_bytes() != (whole / "model.bin").read_bytes()


def test_rehearsed_pairs_are_trained_on(tiny, tmp_path):
    pairs = [(source, PAIRS[0][1]) for source, _ in PAIRS]
    scores = []
    for name, rehearsed in (("plain", []), ("rehearsed", pairs * 16)):
        text = TrainingText([], PAIRS * 2, 1, rehearsed=rehearsed)
        model = ENGINE.fine_tune(str(tiny[0]), LANGUAGES, text, tmp_path / name)[1]
        scores.append(sum(NeuralDrafter(model, 1).word_scores(pairs[8:9])[0]))
    assert scores[1] > scores[0] + 1


def test_a_system_translates_with_the_model_that_it_packs(tiny, lab, adapt, tmp_path, cli):
    toy.write_pairs(tmp_path / "tune", PAIRS[6:])
    tuning = {"source": tmp_path / "tune.en", "references": [tmp_path / "tune.de"]}
    report = adapt(tmp_path / "system", draft_model=str(tiny[0]), **tuning)
    assert [choice.used for choice in report.choices if choice.part == "draft-model"] == [True]
    text = write(tmp_path / "text", [" ".join(source for source, _ in PAIRS[:6])])
    assert cli("translate", "--system", tmp_path / "system", text, "-o", tmp_path / "out").code == 0
    assert read(tmp_path / "out") == [" ".join(target for _, target in PAIRS[:6])]


def test_a_model_that_cannot_serve_is_refused(tiny, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="translates en-de, and the system en-fr"):
        ENGINE.find(str(tiny[0]), ("en", "fr"))
    with pytest.raises(InputError, match="must be a Marian or T5 model"):
        ENGINE.find(str(tmp_path), LANGUAGES)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="is no folder, and the model hub does not give it"):
        ENGINE.find("no-such-lab/no-such-model", LANGUAGES)
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(InputError, match=r"needs ctranslate2; .*\[drafts\]"):
        ENGINE.find(str(tiny[0]), LANGUAGES)
