import pytest

from moses_ext.api import InputError, Paraphraser
from moses_ext.languages import language
from moses_ext.languages.grammar import Change, Part
from moses_ext.paraphrase.language_model import LanguageModel
from support import read, write

torch = pytest.importorskip("torch", reason="needs the extra `judge`")
transformers = pytest.importorskip("transformers", reason="needs the extra `judge`")

LINE = "Der Stuhl ist neu , und wir spielen mit dem Auto oft ."
SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def folder(german_lm, tmp_path_factory):
    """Save a tiny model with random weights. `Fahrzeug` has the same vector as `Auto`."""
    folder = tmp_path_factory.mktemp("judge")
    words = sorted({word for line in read(german_lm.with_name("text")) for word in line.split()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *map(str.title, words)]
    numbers = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    transformers.BertTokenizer(vocab=numbers, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(1)
    config = transformers.BertConfig(
        vocab_size=len(numbers),
        intermediate_size=16,
        max_position_embeddings=40,
        initializer_range=0.3,
        **SIZES,
    )
    model = transformers.BertForMaskedLM(config)
    vectors = model.get_input_embeddings().weight.data
    vectors[numbers["Fahrzeug"]] = vectors[numbers["Auto"]]
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def lexicon(tmp_path):
    rows = ["source\ttarget", "auto\tfahrzeug", "auto\tbuch", "stuhl\tsessel", "oft\thäufig"]
    return write(tmp_path / "lexicon", rows)


def opened(lexicon, lm, judge, threads=1):
    own = {"min_chance": 1e-6, "min_further_chance": 1e-6, "reorder": False}
    return Paraphraser(lexicon=lexicon, lm=lm, judge=judge and str(judge), threads=threads, **own)


def test_integers_give_nearly_the_same_products():
    from moses_ext.paraphrase.quantised import quantise

    torch.manual_seed(1)
    layer, vectors = torch.nn.Linear(64, 8), torch.randn(2, 3, 64)
    vectors[0, 0], vectors[0, 1] = 0, 1000 * vectors[0, 1]
    with torch.inference_mode():
        expected = layer(vectors)
        quantise(layer)
        errors = (layer(vectors) - expected).norm(dim=-1) / expected.norm(dim=-1)
        assert errors.max() < 0.03
        assert torch.equal(layer(vectors[1]), layer(vectors)[1])


def test_its_probabilities_are_those_of_the_library(folder, german_lm, monkeypatch):
    from moses_ext.paraphrase.judge import Judge

    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # It then computes in floats.
    grammar = language("de").grammar(LanguageModel(german_lm))
    swap = Change([Part(1, 2, ["Sessel"])], {})
    assert Judge(str(folder)).read(grammar.sentence(LINE.lower().split(), LINE.split()), [swap])
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder)
    logits = model(**tokeniser(LINE, return_tensors="pt")).logits[0, 2]
    expected = logits.log_softmax(-1)[tokeniser.convert_tokens_to_ids("Sessel")].item()
    assert swap.evidence["judge reads the old as the new"] == pytest.approx(expected, abs=0.001)


def test_a_word_with_the_same_vector_wins(folder, lexicon, german_lm):
    def lead(judge):
        with opened(lexicon, german_lm, judge) as paraphraser:
            found = paraphraser.paraphrase("Das Auto ist neu.")
        odds = {each.text: each.score / (1 - each.score) for each in found}
        return odds["Das Fahrzeug ist neu."] / odds["Das Buch ist neu."]

    assert lead(None) == pytest.approx(1) and lead(folder) > 2


def test_neither_threads_nor_other_lines_change_a_result(folder, lexicon, german_lm):
    lines = [LINE, "das auto ist neu .", "", "wir spielen oft ."] * 3
    with opened(lexicon, german_lm, folder) as one, opened(lexicon, german_lm, folder, 3) as three:
        assert three.paraphrase_all(lines) == [one.paraphrase_all([x, LINE])[0] for x in lines]


def test_a_line_that_is_too_long_for_it_is_rated_without_it(folder, lexicon, german_lm):
    line = "Der Stuhl ist neu" + ", es ist warm" * 12 + "."
    with opened(lexicon, german_lm, folder) as judged, opened(lexicon, german_lm, None) as plain:
        assert judged.paraphrase(line) == plain.paraphrase(line) != []


def test_other_models_are_refused(folder, lexicon, german_lm, tmp_path):
    with pytest.raises(InputError, match="cannot load the judge"):
        opened(lexicon, german_lm, tmp_path)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    transformers.AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="cannot predict a masked word"):
        opened(lexicon, german_lm, tmp_path)
