import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moses_ext.api import InputError, Paraphraser
from moses_ext.decoder.backends.backend import Backend
from moses_ext.languages.german import LANGUAGE
from moses_ext.languages.german.word_classes import is_number, states_a_fact
from moses_ext.lm.estimate import train_lm
from moses_ext.paraphrase.language_model import LanguageModel
from moses_ext.paraphrase.paraphrase import paraphrase
from moses_ext.translating.translator import Translator
from phrase_tables.lexica.lexicon import read_lexicon
from support import read, write

# With these, a test sees all that grammar allows, whatever the fitted weights make of it.
ALL = {"min_chance": 0.01, "min_further_chance": 0.01, "threads": 1}
NEGATION = r"nichts?|nie(mals|mand.*)?|nirgends|weder|ohne|kein.*"
GOOD = [
    ("auto", "fahrzeug"),
    ("auto", "wagen"),
    ("stuhl", "sessel"),
    ("schon", "bereits"),
    ("riesige", "gewaltige"),
    ("zum beispiel", "beispielsweise"),
    ("beispielsweise", "zum beispiel"),
    ("sagte", "erklärte"),
]
BAD = [
    ("nicht", "oft"),
    ("oft", "nie"),
    ("zwei", "drei"),
    ("montag", "dienstag"),
    ("er", "ihn"),
    ("bequem", "unbequem"),
    ("warm", "kalt"),
    ("riesige", "gewaltigen"),
    ("stuhl", "groß"),
]


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    rows = ["source\ttarget", *("\t".join(pair) for pair in GOOD + BAD)]
    return write(tmp_path_factory.mktemp("lexicon") / "lexicon.tsv", rows)


@pytest.fixture(scope="module")
def rewriter(lexicon, german_lm):
    with Paraphraser(lexicon=lexicon, lm=german_lm, reorder=False, **ALL) as opened:
        yield opened


def wordings(rewriter, line):
    return {each.text for each in rewriter.paraphrase(line, 20)}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("das auto ist groß .", ["das fahrzeug ist groß .", "der wagen ist groß ."]),
        (
            "wir spielen mit dem auto .",
            ["wir spielen mit dem fahrzeug .", "wir spielen mit dem wagen ."],
        ),
        (
            "wir spielen für das neue auto .",
            ["wir spielen für das neue fahrzeug .", "wir spielen für den neuen wagen ."],
        ),
        (
            "wir spielen für das auto , das hier ist .",
            ["wir spielen für das fahrzeug , das hier ist ."],
        ),
        ("die riesige stadt ist neu .", ["die gewaltige stadt ist neu ."]),
        ("der stuhl ist neu .", ["der sessel ist neu ."]),
        ("er sagte das .", ["er erklärte das ."]),
        ("er sagte das ab .", []),
        ("er ist am montag nicht oft bequem , zwei sind warm .", []),
        ("das ist { auto } .", []),
        ("herr stuhl ist hier .", []),
        ("Der Stuhl ist „neu“ (z. B. hier)!", ["Der Sessel ist „neu“ (z. B. hier)!"]),
        ("Zum Beispiel ist es gut.", ["Beispielsweise ist es gut."]),
        ("Es ist beispielsweise gut.", ["Es ist zum Beispiel gut."]),
        ("Das ist für das Auto.", ["Das ist für das Fahrzeug.", "Das ist für den Wagen."]),
        ("Er sieht Peter Stuhl und die AUTO GmbH.", []),
        ("", []),
    ],
)
def test_only_right_wordings_pass(rewriter, line, expected):
    assert wordings(rewriter, line) == set(expected)


def test_sure_swaps_are_combined_and_the_scores_never_rise(rewriter):
    found = rewriter.paraphrase("der stuhl ist schon hier .")
    assert {each.text for each in found} == {
        "der sessel ist schon hier .",
        "der stuhl ist bereits hier .",
        "der sessel ist bereits hier .",
    }
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_a_swap_goes_along_with_a_move(lexicon, german_lm):
    with Paraphraser(lexicon=lexicon, lm=german_lm, **ALL) as paraphraser:
        assert wordings(paraphraser, "Im Garten ist der Stuhl\xa0neu.") == {
            "Im Garten ist der Sessel\xa0neu.",
            "Der Stuhl ist im Garten neu.",
            "Der Sessel ist im Garten neu.",
        }


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("„Im Garten ist der Hund froh“", "„Der Hund ist im Garten froh“"),
        ("»Plan« ist im Garten neu.", "Im Garten ist »Plan« neu."),
        ("%s kann im Haus nicht geprüft werden.", "Man kann %s im Haus nicht prüfen."),
    ],
)
def test_a_rebuilt_clause_keeps_its_marks_and_gets_its_capital(lexicon, german_lm, line, expected):
    with Paraphraser(lexicon=lexicon, lm=german_lm, **ALL) as paraphraser:
        assert expected in wordings(paraphraser, line)


def test_a_list_uses_each_change_before_it_repeats_one(german_lm, tmp_path):
    rows = ["source\ttarget", "stuhl\tsessel", "tasche\ttüte", "auto\tfahrzeug"]
    lexicon = write(tmp_path / "lexicon", rows)
    with Paraphraser(lexicon=lexicon, lm=german_lm, max_swaps=2, reorder=False, **ALL) as opened:
        found = opened.paraphrase("Der Stuhl ist neu, die Tasche ist alt, das Auto ist groß.", 3)
    assert all(any(new in each.text for each in found) for new in ("Sessel", "Tüte", "Fahrzeug"))


def test_threads_can_share_a_rewriter(rewriter):
    lines = ["der stuhl ist neu .", "er sagte das ."] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rewriter.paraphrase, lines)) == list(map(rewriter.paraphrase, lines))


WORDS = [word for pair in GOOD + BAD for word in pair] + ["der", "das", "für", ",", "12", "%s", "<"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_facts_never_change(rewriter, words):
    line = " ".join(words)
    for wording in wordings(rewriter, line):
        assert wording != line
        assert [*filter(states_a_fact, wording.split())] == [*filter(states_a_fact, line.split())]


def test_the_command_numbers_its_pairs(lexicon, german_lm, tmp_path, cli):
    lines = ["Es ist warm.", "", "Der Stuhl ist schon hier.", "Stuhl " * 300]
    text, output = write(tmp_path / "text", lines), tmp_path / "pairs"
    options = ["--lexicon", lexicon, "--lm", german_lm, text, "-o", output]
    assert cli("paraphrase", "--pairs", *options).code == 0
    header, *rows = (row.split("\t") for row in read(output))
    assert header == ["line", "score", "paraphrase"]
    assert {row[0] for row in rows} == {"3"}
    assert rows == sorted(rows, key=lambda row: -float(row[1]))
    assert cli("paraphrase", "--line-by-line", *options).code == 0
    assert read(output) == [*lines[:2], rows[0][2], lines[3]]
    assert "needs --lm" in cli("paraphrase", *options[:2], text, "-o", output).err
    assert "only for de" in cli("paraphrase", "--lang", "fr", *options).err


@pytest.fixture
def found(german_lm, tmp_path):
    """Return the wordings of a line, given the rows of some learnt lexica."""

    def run(line, *lexica, header="source\ttarget\tprobability\tjoint", **own):
        paths = [
            write(tmp_path / str(number), [header, *(f"{row}\t0.3\t0.1" for row in rows)])
            for number, rows in enumerate(lexica)
        ]
        with Paraphraser(lexicon=paths, lm=german_lm, reorder=False, **ALL, **own) as opened:
            return wordings(opened, line)

    return run


def test_the_list_can_be_replaced_or_left_out(found, tmp_path):
    line, rows = "wir spielen oft .", ["haus\tbuch"]
    own = write(tmp_path / "own", ["source\ttarget", "oft\tnicht selten"])
    assert "wir spielen häufig ." in found(line, rows)
    assert found(line, rows, synonyms=own) == {"wir spielen nicht selten ."}
    assert found(line, rows, known_synonyms=False) == set()
    assert found(line, rows, header="source\ttarget\tprobability\tnote") == set()


def test_without_the_list_its_file_is_never_read(found, monkeypatch, tmp_path):
    monkeypatch.setattr("moses_ext.paraphrase.rewriter.read_lexicon", pytest.fail)
    rows = ["oft\thäufig", "häufig\toft"]
    assert found("wir spielen oft .", rows, known_synonyms=False) == {"wir spielen häufig ."}


def test_a_learnt_pair_serves_the_other_forms_of_its_words(found):
    rows = ["riesige\tgewaltige", "gewaltige\triesige"]
    wordings = found("wir spielen mit dem riesigen hund .", rows, known_synonyms=False)
    assert wordings == {"wir spielen mit dem gewaltigen hund ."}


def test_several_lexica_are_joined(found):
    lexica = ["stuhl\tsessel", "sessel\tstuhl"], ["oft\thäufig", "häufig\toft"]
    wordings = found("wir spielen oft mit dem stuhl .", *lexica, known_synonyms=False)
    assert "wir spielen häufig mit dem sessel ." in wordings


def test_a_cased_model_works_too(german_lm, tmp_path):
    nouns = re.compile(r"\b(stuhl|sessel|tisch|hund|garten|plan|frau|stadt|haus|kind)\b")
    lines = read(german_lm.with_name("text"))
    text = write(tmp_path / "text", [nouns.sub(lambda m: m[0].title(), line) for line in lines])
    train_lm(text, tmp_path / "lm", order=3, threads=1)
    lexicon = write(tmp_path / "lexicon", ["source\ttarget", "Stuhl\tSessel", "schon\tbereits"])
    with Paraphraser(lexicon=lexicon, lm=tmp_path / "lm", reorder=False, **ALL) as opened:
        assert "Bereits ist der Sessel hier." in wordings(opened, "Schon ist der Stuhl hier.")


def test_a_thesaurus_adds_to_the_chance(german_lm, tmp_path):
    rows = [
        "source\ttarget\tprobability\tjoint",
        "stuhl\tsessel\t0.1\t0.1",
        "sessel\tstuhl\t0.1\t0.1",
    ]
    lexicon, scores = write(tmp_path / "lexicon", rows), []
    for groups in (["Stuhl;Sitz", "Sessel;Lehne"], ["Stuhl;Sessel"]):
        own = {"thesaurus": write(tmp_path / "thesaurus", groups), "known_synonyms": False}
        with Paraphraser(lexicon=lexicon, lm=german_lm, **own, **ALL) as opened:
            scores.append(opened.paraphrase("der stuhl ist neu .")[0].score)
    assert scores[0] < scores[1]


def test_bad_calls_are_refused(rewriter, lexicon):
    with pytest.raises(InputError, match="needs a system"):
        Paraphraser(lexicon=lexicon)
    with pytest.raises(InputError, match="did you mean 'judge'"):
        Paraphraser(lexicon=lexicon, jugde="x")
    with pytest.raises(InputError, match="list of sentences"):
        rewriter.paraphrase_all("Ein Satz.")


def test_the_system_proposes_single_swaps(lexicon, german_lm, tmp_path, cli):
    cli("lexicon", "system", lexicon, "--method", "best", "--lm", german_lm, "-o", tmp_path)
    found = Translator(tmp_path / "moses.ini").n_best("der stuhl ist nicht schon hier", 3)
    assert found[0].text == "der stuhl ist nicht schon hier"
    assert {each.text for each in found[1:]} == {
        "der sessel ist nicht schon hier",
        "der stuhl ist nicht bereits hier",
    }


def test_moses_gives_the_same_paraphrases(lexicon, german_lm, moses_root, tmp_path):
    text = write(tmp_path / "text", ["der stuhl ist schon hier .", "", "das ist für das auto ."])
    for name in ("embedded", "moses"):
        options = {"lm": german_lm, "pairs": True, "backend": Backend.choose(name, moses_root)}
        assert paraphrase(text, tmp_path / name, lexicon=lexicon, **options) > 2
    assert read(tmp_path / "moses") == read(tmp_path / "embedded")


def test_attraction_tells_seen_from_unseen(german_lm):
    ngrams = [("ist", "warm"), ("warm", "und", "kalt"), ("warm", "kalt"), ("kalt", "und", "warm")]
    assert list(LanguageModel(german_lm).attraction(ngrams) > 0) == [True, True, False, False]


def test_no_known_synonym_changes_a_negation_or_a_number():
    def facts(phrase):
        found = (w for w in phrase.lower().split() if is_number(w) or re.fullmatch(NEGATION, w))
        return sorted(word for word in found if not word.startswith(("erst", "ein")))

    known = read_lexicon(LANGUAGE.synonyms)
    pairs = zip(known.sources, known.targets, strict=True)
    assert [pair for pair in pairs if facts(pair[0]) != facts(pair[1])] == []
