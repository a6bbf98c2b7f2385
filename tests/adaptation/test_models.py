import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_base.errors import InputError
from moses_ext.guessing.compounds import CompoundSplitter
from moses_ext.guessing.inflection import Inflector, learn_rules
from moses_ext.guessing.joining import Clues, guess_words
from moses_ext.guessing.numbers import number_pairs
from moses_ext.guessing.spelling import Speller, train_speller
from phrase_tables.alignment.agreement import align_with_glossary
from phrase_tables.entries import phrase_hashes
from phrase_tables.glossary import Glossary, WordPair, read_glossary
from phrase_tables.tools.mixture import Mixing, Mixture, MixtureWeights, Table
from support import read, write

PHRASE = st.sampled_from(["a", "a b", "ab", "b", "ä"])
COUNTS = st.dictionaries(st.tuples(PHRASE, PHRASE), st.integers(1, 9), min_size=1)


def total(counts, side, phrase):
    return sum(count for pair, count in counts.items() if pair[side] == phrase)


def table(path, counts):
    lines = []
    for (source, target), count in counts.items():
        of_source, of_target = total(counts, 0, source), total(counts, 1, target)
        scores = f"{count / of_target} 0.5 {count / of_source} 0.5"
        link = f"{source.count(' ')}-0"
        lines.append(
            f"{source} ||| {target} ||| {scores} ||| {link} ||| {of_target} {of_source} {count}"
        )
    return write(path, sorted(lines, key=str.encode))


def entries(path):
    rows = [line.split(" ||| ") for line in read(path)]
    return {(row[0], row[1]): list(map(float, row[2].split())) for row in rows}


@given(COUNTS, COUNTS)
def test_at_power_one_a_mixture_is_a_table_of_weighted_counts(tmp_path, base, domain):
    mixture = Mixture(Table(table(tmp_path / "a", base)), [table(tmp_path / "b", domain)], None, 1)
    mixture.write(Mixing(MixtureWeights([1, 3], 1), MixtureWeights([1, 3], 1)), tmp_path / "mixed")
    lines, found = read(tmp_path / "mixed"), entries(tmp_path / "mixed")
    assert lines == sorted(lines, key=str.encode) and len(lines) == len(base | domain)
    for pair in base | domain:
        count = max(base.get(pair, 0) - 0.6, 0) + 3 * max(domain.get(pair, 0) - 0.6, 0)
        of_source, of_target = (
            total(base, n, pair[n]) + 3 * total(domain, n, pair[n]) for n in (0, 1)
        )
        assert found[pair][0:3:2] == pytest.approx([count / of_target, count / of_source], 1e-4)
        assert math.log(found[pair][5]) == pytest.approx(0 if pair in domain else -1, abs=1e-4)


def test_a_mixture_can_leave_out_unlikely_translations(tmp_path):
    base = table(tmp_path / "a", {("a", "x"): 5000, ("a", "y"): 1, ("b", "y"): 1})
    domain, even = table(tmp_path / "b", {("a", "x"): 5000, ("a", "z"): 1}), MixtureWeights([1, 1])
    mixture = Mixture(Table(base), [domain], None, 1)
    assert mixture.write(Mixing(even, even), tmp_path / "mixed", least=0.001) == 2
    assert set(entries(tmp_path / "mixed")) == {("a", "x"), ("b", "y")}
    assert mixture.write(Mixing(even, even), tmp_path / "mixed", least=1) == 0


def test_fitting_favours_the_table_that_explains_held_out_pairs(tmp_path):
    base, domain = table(tmp_path / "a", {("a", "x"): 50}), table(tmp_path / "b", {("a", "y"): 50})
    held_out = table(tmp_path / "c", {("a", "x"): 1, ("a", "y"): 3})
    fitted = Mixture(Table(base), [domain], held_out, 1).fit(
        Mixing(MixtureWeights([1, 1]), MixtureWeights([1, 1]))
    )
    assert fitted.direct.weights == pytest.approx([0.25, 0.75], abs=0.01)


def test_an_inverted_table_swaps_phrases_scores_and_links(tmp_path):
    base = table(tmp_path / "a", {("a b", "x"): 3, ("a b", "y"): 1})
    wanted, even = phrase_hashes([write(tmp_path / "text", ["z x"])], 2), MixtureWeights([1])
    Mixture(Table(base), [], None, 1, targets=wanted).write_inverted(
        Mixing(even, even), tmp_path / "b"
    )
    (line,) = read(tmp_path / "b")
    assert line.startswith("x ||| a b ||| 0.6 0.5 0.8 0.5 ") and line.endswith(" ||| 0-1")


def test_a_table_line_with_too_few_scores_is_named(tmp_path):
    bad = write(tmp_path / "a", ["a ||| b ||| 1 1 1 1", "a ||| c ||| 1 1"])
    with pytest.raises(InputError, match="line 2"):
        Mixture(Table(bad), [], None, 1)


def glossary(pairs):
    counts = (Counter({pair[side]: 30 for pair in pairs}) for side in (0, 1))
    return Glossary([WordPair(*pair, 0.9, 0.9, 30) for pair in pairs], *counts)


def test_one_pair_is_aligned_by_the_glossary_by_spelling_and_by_compounds(tmp_path):
    source = write(tmp_path / "en", ["", "insulin has lowered the blood sugar"])
    target = write(tmp_path / "de", ["leer", "insulin hat den blutzucker gesenkt"])
    known = "has hat", "the den", "lowered gesenkt", "blood blut", "sugar zucker"
    align_with_glossary(source, target, glossary([p.split() for p in known]), tmp_path / "links", 1)
    assert read(tmp_path / "links") == ["", "0-0 1-1 2-4 3-2 4-3 5-3"]


def shuffled_translations(folder, count):
    """Write pairs whose words translate one to one, and return their true links."""
    rng, words = random.Random(1), stems(60)
    sources, targets, links = [], [], []
    for _ in range(count):
        numbers = rng.sample(range(len(words)), rng.randint(3, 9))
        order = sorted(range(len(numbers)), key=lambda at: at + rng.uniform(-1.5, 1.5))
        sources.append(" ".join(words[number] for number in numbers))
        targets.append(" ".join(str(numbers[at]) for at in order))
        links.append(" ".join(f"{at}-{order.index(at)}" for at in range(len(order))))
    return write(folder / "en", sources), write(folder / "de", targets), links


@pytest.mark.parametrize("cells", [10**9, 8000])
def test_true_links_are_learned_whole_or_in_portions(tmp_path, monkeypatch, cells):
    monkeypatch.setattr("phrase_tables.alignment.agreement._MAX_CELLS", cells)
    source, target, links = shuffled_translations(tmp_path, 600)
    for threads in (1, 3):
        align_with_glossary(source, target, Glossary(), tmp_path / str(threads), threads)
    found = read(tmp_path / "1")
    assert found == read(tmp_path / "3")
    assert sum(ours == true for ours, true in zip(found, links, strict=True)) >= 570


def test_pairs_of_the_greatest_length_get_links_and_longer_ones_none(tmp_path):
    lines = [" ".join(map(str, range(length))) for length in (100, 101, 1)]
    text = write(tmp_path / "text", lines)
    align_with_glossary(text, text, Glossary(), tmp_path / "links", 1)
    longest, too_long, _ = read(tmp_path / "links")
    assert (longest, too_long) == (" ".join(f"{at}-{at}" for at in range(100)), "")


def stems(count):
    rng = random.Random(1)
    return [
        "".join(rng.choice("bdlmnprt") + rng.choice("aeiou") for _ in range(3))
        for _ in range(count)
    ]


def test_spelling_rules_carry_over_to_new_words(tmp_path):
    known = glossary([(f"c{stem}ic", f"k{stem}isch") for stem in stems(150)])
    assert train_speller(known, known.source_counts, tmp_path, 1)
    guesses = Speller(tmp_path, 1).guess(["kolematisch", "12-3"])
    assert list(guesses) == ["kolematisch"] and guesses["kolematisch"][0][0] == "colematic"


def test_no_new_word_is_a_spelling_of_a_familiar_one(tmp_path):
    known = glossary([(f"c{stem}ic", f"k{stem}isch") for stem in stems(150)])
    train_speller(known, known.source_counts, tmp_path, 1)
    clues = Clues({}, Inflector({}, {}), Speller(tmp_path, 1), Counter(), {"colematic"}, {}, 0.2)
    for familiar, is_guessed in (((), True), (["colematic"], False)):
        guesses = guess_words(["kolematisch"], clues._replace(familiar=familiar))
        assert ("colematic" in dict(guesses.get("kolematisch", []))) == is_guessed


def test_only_compounds_show_how_nouns_are_joined(tmp_path):
    pairs = ["by the way ||| übrigens", "in the end ||| schlussendlich"]
    pairs += ["loss of hair ||| haarausfalles", "time for work ||| arbeitszeiten"]
    table = write(tmp_path / "table", [f"{pair} ||| 1 1 1 1 ||| 0-0 ||| 1 1 1" for pair in pairs])
    assert read_glossary(Table(table), 1).joiners == {"of": 1, "for": 1}


def test_endings_change_by_analogy():
    known = {f"{stem}ung": [(f"{stem}tion", 1.0)] for stem in [*stems(8), "prüf"]}
    known |= {f"{stem}ungen": [(f"{stem}tions", 1.0)] for stem in stems(8)}
    assert Inflector(known, learn_rules(known)).guess("prüfungen") == [("prüftions", 1.0)]


def test_a_compound_is_translated_by_its_parts():
    known = {"Tag": [("day", 1.0)], "Dosis": [("dose", 1.0)]}
    patterns = {"{0} {1}": 0.7, "{1} of {0}": 0.3}
    splitter = CompoundSplitter(
        Counter(dict.fromkeys(known, 5)), lambda w: known.get(w, []), patterns
    )
    assert [text for text, _ in splitter.guess("Tagesdosis")[:2]] == ["day dose", "dose of day"]
    assert splitter.guess("HIV-Dosis")[0][0] == "HIV dose" and splitter.guess("Tablette") == []


def test_numbers_follow_the_usual_shape():
    pairs = dict(
        number_pairs(glossary([(f"{n}.5", f"{n},5") for n in range(3)] + [("1,000", "1.000")]))
    )
    assert len(pairs) == 100 and pairs["7.2"] == "7,2"
