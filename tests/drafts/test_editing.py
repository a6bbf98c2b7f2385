"""A system edits drafts toward its domain, through every interface."""

import json
import shutil
import subprocess

import pytest
import sacrebleu
from toy_drafts import GENERAL, draft_of

from moses_ext import api
from moses_ext.serving import json_api
from moses_ext.serving.service import open_service
from moses_ext.serving.settings import ServeSettings
from moses_ext.text.preparation import Preparation, Side
from moses_ext.text.truecase import train_truecaser
from support import read, write


def bleu(translations, references):
    return sacrebleu.corpus_bleu(translations, [references]).score


def translated(system, lines, folder, **options):
    api.translate(system, write(folder / "in.txt", lines), folder / "out.txt", **options)
    return read(folder / "out.txt")


def test_edited_drafts_beat_the_drafts_on_unseen_text(lab, edited, tmp_path):
    found = translated(edited, read(lab / "test.en"), tmp_path)
    references = read(lab / "test.de")
    assert bleu(found, references) > bleu(read(lab / "test.drafts"), references) + 10
    report = json.loads((edited / "adaptation.json").read_text())
    assert report["edited_bleu"] > max(report["drafts_bleu"], report["bleu"])
    assert all(line[0].isupper() and line.endswith(".") for line in found)


def test_every_interface_gives_the_same_text(lab, edited, tmp_path):
    lines = read(lab / "test.en")
    expected = translated(edited, lines, tmp_path, threads=1)
    api.export_system(edited, tmp_path / "export")
    moved = shutil.move(tmp_path / "export", tmp_path / "moved")
    assert translated(moved, lines, tmp_path, threads=2) == expected
    assert api.Translator(edited).translate_text(lines[3]) == expected[3]
    job = {"system": str(edited), "input": "in.txt", "output": "batch.txt", "translate": True}
    api.decode_batch(write(tmp_path / "jobs.yaml", [json.dumps({"jobs": [job]})]))
    assert read(tmp_path / "batch.txt") == expected

    source, text = next((s, t) for s, t in zip(lines, expected, strict=True) if t != draft_of(s))
    with open_service(ServeSettings(systems=[edited])) as service:
        answer = json_api.translate(service, json.dumps({"text": source}).encode())
    assert (answer["text"], answer["draft"]) == (text, draft_of(source))
    new = [piece for piece, differs in answer["edits"]["text"] if differs]
    assert new and "".join(piece for piece, _ in answer["edits"]["text"]) == text


def test_numbers_names_placeholders_tags_and_terms_stay(lab, edited, tmp_path):
    adjective, noun, *rest = read(lab / "test.en")[0].split()
    line = " ".join([adjective, f"<b>{noun}</b>", "1,250.5", "%(user)s", "NovoMix", *rest])
    (found,) = translated(edited, [line], tmp_path)
    assert "NovoMix %(user)s 1.250,5" in found and "<b>" in found and "</b>" in found
    glossary = write(tmp_path / "terms.tsv", [f"{noun}\tKlabuster"])
    (found,) = translated(edited, [line], tmp_path, glossary=[glossary])
    assert "<b>Klabuster</b>" in found and GENERAL[noun] not in found.split()
    memory = write(
        tmp_path / "memory.tsv", ["en\tde", f"{adjective} {noun}.\tSo und nicht anders."]
    )
    found = translated(edited, [f"{adjective} {noun}."], tmp_path, memory=[memory])
    assert found == ["So und nicht anders."]


def test_real_moses_edits_alike(lab, edited, moses_root, tmp_path):
    folder = tmp_path / "editor"
    translated(edited, read(lab / "test.en"), tmp_path, editor_files=folder)
    with (folder / "input").open() as names:
        command = [moses_root / "bin" / "moses", "-f", "moses.ini", "-v", "0"]
        done = subprocess.run(command, stdin=names, cwd=folder, capture_output=True, check=True)
    assert done.stdout.decode().splitlines() == read(folder / "output")


def test_the_editors_files_run_by_themselves(lab, edited, tmp_path):
    folder = tmp_path / "editor"
    translated(edited, read(lab / "test.en"), tmp_path, editor_files=folder)
    api.decode(folder / "moses.ini", folder / "input", tmp_path / "decoded")
    assert read(tmp_path / "decoded") == read(folder / "output")
    assert len(read(folder / "output")) == len(set(read(lab / "test.en")))


def test_drafts_come_as_files_too(lab, adapt, edited, tmp_path, cli):
    adapt(tmp_path / "system", drafts=lab / "tune.drafts")
    system, references = tmp_path / "system", read(lab / "test.de")
    lines, drafts = read(lab / "test.en"), read(lab / "test.drafts")
    # A service may give nothing for a line, and a line may have several sentences.
    given = write(tmp_path / "given", ["", *drafts[1:], f"{drafts[1]} {drafts[2]}"])
    *found, both = translated(system, [*lines, f"{lines[1]} {lines[2]}"], tmp_path, drafts=given)
    assert bleu(found, references) > bleu(drafts, references) + 10
    assert found[0] != lines[0] and len(both.split()) == len(f"{drafts[1]} {drafts[2]}".split())

    done = cli("translate", "--system", system, lab / "test.en", "--drafts", lab / "tune.drafts")
    assert done.code == 2 and "has 80 drafts for the 40 lines" in done.err and not done.out
    done = cli("translate", "--system", system, lab / "test.en")
    assert done.code == 0 and "translates alone" in done.err
    done = cli(
        "translate", "--system", lab / "base", lab / "test.en", "--drafts", given.parent / "in.txt"
    )
    assert done.code == 2


def test_drafts_that_do_not_help_are_not_used(lab, adapt, tmp_path):
    useless = write(tmp_path / "drafts", reversed(read(lab / "tune.drafts")))
    report = adapt(tmp_path / "system", drafts=useless)
    assert not report.choices[-1].used and "no drafts are used" in report.choices[-1].reason
    assert not (tmp_path / "system" / "moses.ini.editor.ini").exists()


def test_perfect_drafts_are_left_alone(lab, adapt, tmp_path):
    report = adapt(tmp_path / "system", drafts=lab / "tune.de")
    assert "only repaired" in report.choices[-1].reason
    found = translated(tmp_path / "system", read(lab / "test.en"), tmp_path, drafts=lab / "test.de")
    assert found == read(lab / "test.de")


def test_a_truecased_system_takes_no_first_capital_for_a_fault(lab, tmp_path):
    base = shutil.copytree(lab / "base", tmp_path / "base")
    for lang in ("en", "de"):
        inside = [f"x {line.lower().removesuffix('.')}" for line in read(lab / f"tune.{lang}")]
        train_truecaser([write(tmp_path / lang, inside)], base / f"truecase.{lang}")
    sides = (Side(lang, "truecase", base / f"truecase.{lang}") for lang in ("en", "de"))
    Preparation(*sides).write(base)
    report = api.adapt(
        base,
        lab / "in-domain.de",
        tmp_path / "system",
        source=lab / "tune.en",
        references=[lab / "tune.de"],
        drafts=lab / "tune.de",
        rounds=1,
        without=["osm", "sparse", "back-translation", "unknown-words", "rae-lexicon"],
    )
    assert report.drafts_bleu == pytest.approx(100)


def test_pairs_serve_as_the_tuning_set_and_are_learned_after_all(lab, adapt, tmp_path):
    report = adapt(
        tmp_path / "system",
        in_domain_source=lab / "in-domain.en",
        in_domain_drafts=lab / "in-domain.drafts",
        source=None,
        references=[],
    )
    assert report.edited_bleu > report.drafts_bleu + 10
    lines, drafts = read(lab / "in-domain.en"), lab / "in-domain.drafts"
    assert translated(tmp_path / "system", lines, tmp_path, drafts=drafts) == read(
        lab / "in-domain.de"
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--drafts {0}/test.drafts", "has 40 drafts for the 80 lines"),
        ("--drafts {0}/tune.drafts --draft-model toy-model", "not both"),
        ("--in-domain-drafts {0}/in-domain.drafts", "--in-domain-source"),
        ("--draft-model other --draft-engine toy", "there is no model 'other'"),
    ],
)
def test_a_mistake_is_refused_before_any_work(lab, cli, tmp_path, options, said):
    command = "adapt -f {0}/base --in-domain {0}/in-domain.de --source {0}/tune.en --trust"
    words = f"{command} --reference {{0}}/tune.de {options}".format(lab).split()
    done = cli(*words, "-o", tmp_path / "system")
    assert done.code == 2 and said in done.err and "selection:" not in done.err


def test_a_config_sets_the_system_beside_its_drafts(lab, cli, tmp_path):
    quick = {"rounds": 1, "without": ["osm", "sparse", "back-translation", "rae-lexicon"]}
    files = {"drafts": str(lab / "tune.drafts"), "test_drafts": str(lab / "test.drafts")}
    corpora = {name: {"prefix": str(lab / name)} for name in ("train", "tune", "test")}
    config = {
        "corpora": corpora | {"in_domain": str(lab / "in-domain.de")},
        "cluster": {"shards": 2},
        "systems": {
            "plain": {"adapt": quick},
            "model": {"adapt": quick | {"draft_model": "toy-model", "draft_engine": "toy"}},
            "files": {"adapt": quick | files},
        },
    }
    work = tmp_path / "work"
    done = cli("run", write(tmp_path / "config.yaml", [json.dumps(config)]), "--work", work)
    assert done.code == 0, done.err
    plain, model, given = json.loads((work / "results.json").read_text())["systems"]
    of_drafts = bleu(read(lab / "test.drafts"), read(lab / "test.de"))
    for system in (model, given):
        assert system["drafts"]["scores"]["systems"][0]["bleu"] == pytest.approx(of_drafts)
        assert system["bleu"] > max(plain["bleu"], of_drafts)
    assert len(list(work.glob("adapt-domain-lm-*"))) == 1
    found = translated(work / "systems" / "model", read(lab / "test.en"), tmp_path)
    assert found == read(work / "systems" / "model" / "translation.txt")
    page = (work / "report.html").read_text()
    assert "Drafts and edits" in page and "before: draft" in page

    # A run that was stopped while it made the model goes on.
    for folder in work.glob("draft-model-model-*"):
        (folder / "step.json").unlink()
        shutil.copytree(folder / "draft-model", folder / "original")
    assert cli("run", tmp_path / "config.yaml", "--work", work).code == 0
