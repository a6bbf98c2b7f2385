"""What the user taught is used, no entry drops a content word, and unknown words get guesses."""

import itertools
import json
import random
import shutil
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_ext import api
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.text.preparation import Preparation, Side
from phrase_tables.content_words import ContentWords
from phrase_tables.glossary import Glossary, WordPair
from support import read, write
from toy import n_best

STEMS = ["".join(letters) for letters in itertools.product("bdfgklmnprst", "aeiou", "lmnr")]
WORDS = ContentWords(
    {"the", "of"},
    {"das", "den", "sie"},
    {"open": {"öffnen"}, "image": {"bild"}, "blood": {"blut"}, "sugar": {"zucker"}},
)


@pytest.mark.parametrize(
    ("entry", "is_kept"),
    [
        ("open the image ||| den ||| 1 1 1 1 ||| 1-0", False),
        ("open the image ||| öffnen sie das ||| 1 1 1 1 ||| 0-0 1-2 2-0", False),
        ("open the image ||| öffnen sie das ||| 1 1 1 1", False),
        ("open the image ||| öffnen sie das bild ||| 1 1 1 1 ||| 0-0", True),
        ("the gizmo ||| das ||| 1 1 1 1 ||| 0-0 1-0", False),
        ("the gizmo ||| das dingsda ||| 1 1 1 1 ||| 0-0", True),
        ("now the gizmo ||| jetzt das ||| 1 1 1 1 ||| 0-0 1-1", False),
        ("blood sugar level ||| Blutzuckerspiegel ||| 1 1 1 1 ||| 2-0", True),
        ("5 mg ||| mg ||| 1 1 1 1 ||| 1-0", False),
        ("the , &quot; ||| das ||| 1 1 1 1 ||| 0-0", True),
        ("of course ||| sie ||| 1 1 0.6 1 ||| 0-0 ||| 9 9 5", True),
        ("of course ||| sie ||| 1 1 0.6 1 ||| 0-0 ||| 9 9 2", False),
    ],
)
def test_an_entry_that_drops_a_content_word_is_found(entry, is_kept):
    line = f"{entry}\n".encode()
    assert WORDS.check().keep(line, 1) == (line if is_kept else b"\n")


@given(st.lists(st.sampled_from(["the", "open", "gizmo", ",", "ü"]), min_size=1, max_size=7))
def test_a_copy_drops_nothing(words):
    line = f"{' '.join(words)} ||| {' '.join(words)} ||| 1 1 1 1\n".encode()
    assert WORDS.check().keep(line, 1) == line


def test_a_frequent_word_with_one_translation_is_content():
    pairs = [("not", "nicht", 0.7), ("the", "die", 0.3), ("does", "tut", 0.1), ("new", "neu", 0.15)]
    pairs.append(("new", "neue", 0.15))
    counts = Counter({"the": 60_000, "not": 7000, "does": 100, "new": 100, "gizmo": 1})
    general = Glossary([WordPair(*pair, 0.5, 9) for pair in pairs], counts)
    assert ContentWords.of([general]).source_function_words == {"the", "does"}


def test_a_lone_term_is_linked_only_where_that_is_clear():
    link = WORDS.with_lone_words_linked
    assert link("open the gizmo .", "das dingsda öffnen .", "0-2 1-0") == "0-2 1-0 2-1"
    assert link("gizmo open widget", "dingsda öffnen", "1-1") == "1-1"


@pytest.fixture(scope="module")
def folder(toy_system, tmp_path_factory):
    """A base that records its preparation, and the system that 240 raw pairs have made of it."""
    folder = tmp_path_factory.mktemp("taught")
    shutil.copytree(toy_system / "model", folder / "base")
    Preparation(Side("en", "lowercase"), Side("de", "lowercase")).write(folder / "base")
    rng = random.Random(1)
    sources = [f"Now open the {stem}cic." for stem in STEMS] + ["Yes, yes.", "Yes, yes."]
    targets = [f"Öffne JETZT das {stem.title()}kisch{rng.choice('.!')}" for stem in STEMS]
    targets += ["Ja.", "Doch."]
    api.adapt(
        folder / "base",
        write(folder / "de", targets),
        folder / "adapted",
        in_domain_source=write(folder / "en", sources),
        without=["back-translation"],
        rounds=1,
        flags=["-stack", "20"],
        threads=1,
    )
    return folder


def translated(folder, lines, system="adapted"):
    api.translate(folder / system, write(folder / "in", lines), folder / "out", threads=1)
    return read(folder / "out")


def test_a_taught_pair_comes_back_as_it_was_given(folder):
    assert translated(folder, read(folder / "en")[:240]) == read(folder / "de")[:240]
    tokens = api.Translator(folder / "adapted").translate(f"now open the {STEMS[0]}cic .")
    assert tokens[:-1] == f"öffne jetzt das {STEMS[0]}kisch "


def test_a_glossary_wins_over_a_taught_pair(folder, tmp_path):
    terms = write(
        tmp_path / "terms.tsv", [f"{STEMS[0]}cic\tKlabuster", f"{STEMS[1]}cic\t{STEMS[1]}kisch"]
    )
    api.translate(folder / "adapted", folder / "en", tmp_path / "out", glossary=terms)
    first, *others = read(tmp_path / "out")[:240]
    assert "Klabuster" in first and others == read(folder / "de")[1:240]


def test_an_adapted_system_uses_cube_pruning_by_default(folder):
    assert "search-algorithm" not in read_ini(folder / "base" / "moses.ini").options
    assert read_ini(folder / "adapted" / "moses.ini").options["search-algorithm"] == ("1",)


def test_a_disputed_source_is_not_recalled(folder):
    taught = json.loads("".join(read(folder / "adapted" / "taught.json.gz")))
    assert len(taught["tokens"]) == len(taught["written"]) == 240


def test_the_pairs_that_tuned_the_system_are_in_its_table_in_the_end(cli, folder):
    report = json.loads((folder / "adapted" / "adaptation.json").read_text())
    assert "60 in-domain pairs are held out" in report["choices"][0]["reason"]
    table = read(folder / "adapted" / "phrase-table.gz")
    pairs = {tuple(line.split(" ||| ")[:2]) for line in table}
    assert pairs >= {(f"{stem}cic", f"{stem}kisch") for stem in STEMS}


def test_unknown_words_are_guessed_wherever_the_system_translates(cli, folder):
    lines = ["Now open the plimcic.", "Now open the stalcic."]
    expected = translated(folder, lines)
    assert [line.lower().split()[-1][:-1] for line in expected] == ["plimkisch", "stalkisch"]
    assert [translated(folder, [line])[0] for line in lines] == expected
    assert api.Translator(folder / "adapted").translate_text("\n".join(lines)) == "\n".join(
        expected
    )
    job = {"system": "adapted", "input": "in", "output": "batch", "translate": True}
    write(folder / "in", lines)
    api.decode_batch(write(folder / "jobs.yaml", [json.dumps({"jobs": [job]})]))
    assert read(folder / "batch") == expected


def test_a_plain_ini_gets_guesses_for_a_named_text(cli, folder, tmp_path):
    text = write(tmp_path / "text", ["now open the plimcic ."])
    sides = "--in-domain", folder / "de", "--in-domain-source", folder / "en"
    off = "--without", "back-translation", "class-lm", "osm", "sparse", "--rounds", 1
    cli("adapt", "-f", folder / "base", *sides, *off, "--input", text, "-o", tmp_path / "named")
    assert "plimkisch" in cli("decode", "-f", tmp_path / "named" / "moses.ini", "-i", text).out
    assert "plimkisch" not in cli("decode", "-f", folder / "adapted" / "moses.ini", "-i", text).out


def test_moses_gives_guesses_the_same_scores(folder, moses_root, tmp_path):
    text = write(tmp_path / "text", ["now open the plimcic .", "open the stalcic now"])
    for name in ("embedded", "moses"):
        job = {"system": str(folder / "adapted"), "input": str(text), "output": name, "n_best": 1}
        jobs = write(tmp_path / "jobs.yaml", [json.dumps({"jobs": [job]})])
        api.decode_batch(jobs, backend=api.Backend.choose(name, moses_root))
    ours, theirs = (
        [entries[0][2] for entries in n_best(tmp_path / f"{name}.nbest").values()]
        for name in ("embedded", "moses")
    )
    assert ours == pytest.approx(theirs, abs=2e-3) and "plimkisch" in read(tmp_path / "moses")[0]
    command = [moses_root / "bin" / "moses", "-f", "moses.ini", "-i", text]
    subprocess.run(command, cwd=folder / "adapted", check=True, capture_output=True)


def test_the_folder_can_be_moved_exported_and_adapted_again(folder, tmp_path):
    lines = ["Now open the plimcic.", read(folder / "en")[7]]
    expected = translated(folder, lines)
    shutil.copytree(folder / "adapted", tmp_path / "copy")
    assert all(
        file.is_relative_to(tmp_path) for file in read_ini(tmp_path / "copy/moses.ini").files()
    )
    api.export_system(tmp_path / "copy", tmp_path / "export")
    shutil.rmtree(tmp_path / "copy")
    assert translated(folder, lines, tmp_path / "export") == expected
    off = ["back-translation", "osm", "unknown-words"]
    api.adapt(tmp_path / "export", folder / "de", tmp_path / "again", without=off, threads=1)
    assert "kisch" in translated(folder, lines, tmp_path / "again")[1]


def test_raw_text_is_refused_by_a_system_without_a_preparation(cli, toy_system, folder, tmp_path):
    base = "adapt", "-f", toy_system / "model" / "moses.ini", "-o", tmp_path / "out"
    done = cli(*base, "--in-domain", folder / "de")
    assert done.code == 2 and "is raw text" in done.err and not (tmp_path / "out").exists()
    cased = write(tmp_path / "cased", [line.title() for line in read(toy_system / "in-domain.de")])
    assert "is cased differently" in cli(*base, "--in-domain", cased).err


def test_a_tuning_set_that_is_the_test_set_is_refused(cli, toy_system, tmp_path):
    files = "--in-domain", toy_system / "in-domain.de", "--exclude", toy_system / "tune.en"
    files += "--source", toy_system / "tune.en", "--reference", toy_system / "tune.de"
    done = cli("adapt", "-f", toy_system / "model", *files, "-o", tmp_path / "out")
    assert done.code == 2 and "is mostly the test set" in done.err
