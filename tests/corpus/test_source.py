import gzip
import hashlib
import io
import json
import tarfile
import zipfile

import pytest
from corpus.samples import PAIRS, TMX
from pydantic import ValidationError

from moses_base.errors import InputError, MosesExtError
from moses_base.reader import Skipped
from moses_ext.corpus.convert import convert
from moses_ext.corpus.source import Source
from support import read, write

SIDES = {"en": ["one", "", "three"], "de": ["eins", "zwei", "drei"]}


@pytest.fixture
def pairs(tmp_path):
    def run(**settings):
        outputs = {lang: tmp_path / "out" / lang for lang in SIDES}
        convert(Source(**settings).resolved(tmp_path), outputs)
        return {lang: read(path) for lang, path in outputs.items()}

    return run


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, lines in members.items():
            archive.writestr(name, "\n".join(lines))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "exactly one of"),
        ({"path": "a", "prefix": "b"}, "not path and prefix"),
        ({"url": "http://127.0.0.1/a"}, "url and sha256 go together"),
        ({"url": "file:///a", "sha256": "0" * 64}, "https"),
        ({"path": "a", "columns": {"de": 0}}, "its number from 1"),
        ({"path": "a", "encoding": "utf-9"}, "unknown encoding"),
        ({"path": "a", "clean": {"min_word": 3}}, "Extra inputs"),
        ({"path": "a", "clean": {"min_words": 3, "max_words": 2}}, "no line could stay"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValidationError, match=message):
        Source(**settings)


def test_globs_start_from_a_folder_with_any_name(tmp_path):
    folder = tmp_path / "data [old]"
    files = [write(folder / name, [name]) for name in ("a.txt", "sub/b.txt")]
    assert Source.model_validate("**/*.txt").resolved(folder).files() == files
    with pytest.raises(InputError, match="matches no file"):
        Source.model_validate("*.tmx").resolved(folder).files()
    with pytest.raises(InputError, match="folder without PDFs"):
        Source.model_validate("sub").resolved(folder).files()
    assert Source(opus="Books").files() == []


def test_what_cannot_give_pairs_is_refused_before_reading(tmp_path):
    with pytest.raises(InputError, match="not pairs"):
        Source(path=write(tmp_path / "a.pdf", [])).files(["en", "de"])
    with pytest.raises(InputError, match="tear pairs apart"):
        Source(opus="Books", clean={"split_sentences": True}).files(["en", "de"])


def test_plain_text_passes_unchanged(tmp_path):
    lines = ["u\u0308ber  &apos;s\tﬁn ", ""]
    convert(Source(path=write(tmp_path / "a", lines)), {"de": tmp_path / "out"})
    assert read(tmp_path / "out") == lines


def test_three_ways_to_name_two_files(pairs, tmp_path):
    write(tmp_path / "train.en", SIDES["en"])
    (tmp_path / "train.de.gz").write_bytes(gzip.compress("\n".join(SIDES["de"]).encode()))
    write(tmp_path / "train.align", [])
    assert pairs(prefix="train") == SIDES
    assert pairs(paths={"DE": "train.de.gz", "en-GB": "train.en"}) == SIDES
    assert pairs(path=["train.de.gz", "train.en"]) == SIDES
    write(tmp_path / "train.de", SIDES["de"])
    with pytest.raises(InputError, match=r"could mean train\.de and train\.de\.gz"):
        pairs(prefix="train")


def test_sides_of_different_length_leave_no_output(pairs, tmp_path):
    write(tmp_path / "train.en", ["a"] * 5)
    write(tmp_path / "train.de", ["b"] * 2)
    with pytest.raises(InputError, match=r"has 5 lines but .* has 2"):
        pairs(prefix="train")
    assert not list((tmp_path / "out").iterdir())


def test_test_sets_pair_by_id(pairs, tmp_path):
    def save(name, kind, documents):
        body = (f'<doc docid="{d}"><seg id="1">{text}</seg></doc>' for d, text in documents.items())
        write(tmp_path / name, [f'<{kind} srclang="any" trglang="de">', *body, f"</{kind}>"])

    save("t-src.en.sgm", "srcset", {"a": "one", "b": "", "c": "three"})
    save("t-ref.de.sgm", "refset", {"c": "drei", "a": "eins", "b": "zwei"})
    assert pairs(path="*.sgm") == SIDES
    save("t-ref.de.sgm", "refset", {"x": "drei", "a": "eins", "b": "zwei"})
    with pytest.raises(InputError, match="no segment 1 of document 'c'"):
        pairs(path="*.sgm")


def test_a_pool_skips_and_counts_bad_lines(tmp_path):
    (tmp_path / "pool").write_bytes(b"gut\nsch\xf6n\n" + b"x" * 10**6 + b"\nEnde\n")
    skipped = Skipped(bad_encoding=True)
    convert(Source(path=tmp_path / "pool"), {"de": tmp_path / "out"}, skipped=skipped)
    assert read(tmp_path / "out") == ["gut", "", "", "Ende"]
    assert skipped.counts == {"encoding": 1, "long": 1}


def test_names_in_an_archive_never_become_paths(pairs, tmp_path):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        for lang, lines in SIDES.items():
            archive.add(write(tmp_path / "side", lines), f"../escaped.{lang}")
    assert pairs(path="a.tgz") == SIDES
    assert not list(tmp_path.parent.glob("escaped.*"))


def test_a_url_is_checked_and_fetched_once(cli, site):
    site.routes["/moved"] = (302, {"Location": "/a.tmx.gz"}, b"")
    site.routes["/a.tmx.gz"] = data = gzip.compress(TMX.encode())
    command = ["corpus", "convert", f"{site.url}/moved", "-o", "-", "--sha256"]
    checksum = hashlib.sha256(data).hexdigest()
    wrong = cli(*command, "0" * 64)
    assert wrong.code == 2 and checksum in wrong.err
    site.requests.clear()
    assert [cli(*command, checksum).out.splitlines() for _ in range(2)] == [PAIRS, PAIRS]
    assert site.paths() == ["/moved", "/a.tmx.gz"]


def test_a_redirect_never_reaches_a_local_file(pairs, site, tmp_path):
    site.routes["/a"] = (302, {"Location": write(tmp_path / "own", PAIRS).as_uri()}, b"")
    with pytest.raises(MosesExtError, match="only http and https"):
        pairs(url=f"{site.url}/a", sha256="0" * 64)


def test_opus_by_name(pairs, site, monkeypatch):
    entry = {"source": "de", "target": "en", "url": f"{site.url}/de-en.txt.zip"}
    site.routes["/api"] = lambda query: json.dumps(
        {"corpora": [entry] if query["corpus"] == "Books" else []}
    ).encode()
    members = {f"Books.de-en.{lang}": lines for lang, lines in SIDES.items()}
    site.routes["/de-en.txt.zip"] = zipped({"README": [], "Books.de-en.xml": [], **members})
    monkeypatch.setenv("MOSES_EXT_OPUS_API", f"{site.url}/api")
    assert pairs(opus="Books@v1") == pairs(opus="Books@v1") == SIDES
    query = {"corpus": "Books", "version": "v1", "source": "de", "target": "en"}
    assert site.requests == [("/api", query | {"preprocessing": "moses"}), ("/de-en.txt.zip", {})]
    with pytest.raises(InputError, match="OPUS has no corpus 'Boks'"):
        pairs(opus="Boks")


def test_sacrebleu_by_name(pairs, site, tmp_path, monkeypatch):
    from sacrebleu import dataset

    site.routes["/set.zip"] = zipped({f"t.{lang}": [*lines, ""] for lang, lines in SIDES.items()})
    monkeypatch.setattr(dataset.base, "SACREBLEU_DIR", str(tmp_path / "sacrebleu"))
    langpairs = {"de-en": ["t.de", "t.en"]}
    local = dataset.PlainTextDataset("local", data=[f"{site.url}/set.zip"], langpairs=langpairs)
    monkeypatch.setattr(dataset, "DATASETS", {"local": local})
    assert pairs(sacrebleu="local") == SIDES
    with pytest.raises(InputError, match="did you mean 'local'"):
        pairs(sacrebleu="locale")


@pytest.mark.parametrize(
    ("wanted", "read_as"), [("pt-BR", "pt_BR"), ("zh_TW", "zh_tw"), ("pt_PT", "pt"), ("hsb", "hsb")]
)
def test_opus_keeps_regions_apart(cli, site, monkeypatch, wanted, read_as):
    codes = "pt", "pt_BR", "zh", "zh_tw", "hsb"
    entries = [{"source": "en", "target": c, "url": f"{site.url}/{c}.zip"} for c in codes]
    site.routes["/api"] = json.dumps({"corpora": entries}).encode()
    for code in codes:
        members = {"en": ["text"], code: [code], "xml": ["<links/>"]}
        site.routes[f"/{code}.zip"] = zipped({f"B.en-{code}.{e}": m for e, m in members.items()})
    monkeypatch.setenv("MOSES_EXT_OPUS_API", f"{site.url}/api")
    done = cli("corpus", "convert", "opus:B", "--lang", f"en,{wanted}", "-o", "-")
    assert done.out == f"text\t{read_as}\n"
    assert ("OPUS has no" in done.err) == (wanted == "pt_PT")


def test_a_file_named_for_another_language_is_pointed_out(cli, tmp_path):
    done = cli("corpus", "convert", write(tmp_path / "a.en", ["Yes"]), "--lang", "de", "-o", "-")
    assert "its name says en, but it is read as de" in done.err


def test_a_file_whose_name_is_not_utf_8(cli, tmp_path):
    old = write(tmp_path / "B\udce4ume.de", ["Ja"])
    assert cli("corpus", "convert", old, "-o", "-").out == "Ja\n"
