"""Every reader of the project, each with a small file that it reads and a command that uses it."""

import gzip
import re
import shlex
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

from corpus.samples import SAMPLES
from fuzz import more_samples

from moses_ext.cli import main as cli
from moses_ext.text.preparation import Preparation, Side
from phrase_tables.reordering.model import Model, save_model
from random_classifier import random_classifier


@dataclass(frozen=True)
class Reader:
    """`command` reads `file`, and prints its result or else writes it to `result`."""

    file: str
    command: str
    result: str | None = None
    is_text: bool = True
    names_files: bool = False


_DECODE = "decode -f moses.ini -i in.en -threads 1 -n-best-list - 3"
_TRAIN = "train --source t.en --target t.de --alignment t.align --lm lm.arpa --threads 1 -o out"
_RAE = "lexicon rae --text t.de --min-phrase-count 1 --threads 1 -o -"
_RERANK = "reordering rerank segmented --model maxent.npz --source in.en --weights 1 1 1 -o -"
_VECTORS = f"{_RAE} --epochs 1 --vectors vectors"
_RICH = _DECODE.replace("moses.ini", "rich.ini")
_TRANSLATE = "translate --system raw --threads 1 -o -"

READERS = {
    "ini": Reader("moses.ini", _DECODE, names_files=True),
    "decoder-input": Reader("in.en", _DECODE),
    "decoder-markup": Reader("markup.en", "decode -f moses.ini -i markup.en -xi exclusive -th 1"),
    "decoder-table": Reader("table", _DECODE),
    "decoder-reordering": Reader("reordering", _DECODE),
    "decoder-arpa": Reader("lm.arpa", _DECODE),
    "decoder-index": Reader(
        "indexed/table.index", _DECODE.replace("moses.ini", "indexed.ini"), is_text=False
    ),
    "jobs": Reader(
        "jobs.yaml", "decode --batch jobs.yaml -threads 1", "result.de", names_files=True
    ),
    "arpa": Reader("lm.arpa", "lm perplexity lm.arpa t.de --json"),
    "arpa-mix": Reader("lm.arpa", "lm mix lm.arpa other.arpa --dev t.de -o -"),
    "lm-text": Reader("t.de", "lm train t.de --order 3 --threads 1 -o -"),
    "alignment": Reader("t.align", _TRAIN, "out/phrase-table.gz"),
    "training-text": Reader("t.de", _TRAIN, "out/phrase-table.gz"),
    "align-text": Reader("t.de", "align --source t.en --target t.de --threads 1 -o -"),
    "symmetrize": Reader("t.align", "align --forward t.align --reverse other.align -o -"),
    "giza": Reader("f.A3.final", "align --forward f.A3.final --reverse r.A3.final -o -"),
    "table-check": Reader("table", "table check table --json"),
    "table-filter": Reader("table", "table filter table --input in.en -o -"),
    "table-prune": Reader("table", "table prune table --top 1 --min-count 1 -o -"),
    "table-combine": Reader("table", "table combine table other-table -o -"),
    "pivot": Reader("table", "lexicon pivot --table table --min-count 1 --threads 1 -o -"),
    "lexicon": Reader("lexicon.tsv", "lexicon export lexicon.tsv -o -"),
    "paraphrase": Reader(
        "lexicon.tsv", "paraphrase --lexicon lexicon.tsv --method random t.de -o -"
    ),
    "thesaurus": Reader("thesaurus", "lexicon evaluate lexicon.tsv --thesaurus thesaurus"),
    "vectors": Reader("vectors", _VECTORS),
    "conllu": Reader("trees.conllu", f"{_VECTORS} --trees trees.conllu"),
    "brackets": Reader("trees", f"{_VECTORS} --trees trees"),
    "rae-model": Reader("rae.npz", f"{_RAE} --model rae.npz", is_text=False),
    "pairs": Reader("pairs.tsv", "detect pairs.tsv --detector detector.npz -o -"),
    "detector": Reader(
        "detector.npz", "detect pairs.tsv --detector detector.npz -o -", None, False
    ),
    "pool": Reader("pool.de", "select --in-domain t.de --pool pool.de --lines 3 --threads 1 -o -"),
    "reference": Reader("t.de", "score --reference t.de hypothesis.de --json"),
    "n-best": Reader("n-best", "n-best"),
    "segmented-n-best": Reader("segmented", _RERANK),
    "maxent-model": Reader("maxent.npz", _RERANK, is_text=False),
    "reordering-model": Reader("itg.npz", _RERANK.replace("maxent.npz", "itg.npz"), is_text=False),
    "neighbour-text": Reader("t.en", "reordering neighbours house --model itg.npz --text t.en"),
    "config": Reader("config.yaml", "run config.yaml --dry-run --work out", names_files=True),
    "raw-text": Reader("t.de", "prepare --lang de t.de -o -"),
    "truecaser": Reader("truecase-model", "prepare --lang de --truecase truecase-model t.de -o -"),
    "pdftohtml": Reader("page.xml", "pdftohtml"),
    "rich-ini": Reader("rich.ini", _RICH, names_files=True),
    "old-ini": Reader("old.ini", _DECODE.replace("moses.ini", "old.ini"), names_files=True),
    "weight-file": Reader("sparse", _RICH),
    "word-list": Reader("words", _RICH),
    "word-classes": Reader("classes", _RICH),
    "generation-table": Reader("generation", _RICH),
    "lattice": Reader("lattice", "decode -f lattice.ini -i lattice -inputtype 2 -threads 1"),
    "confusion-network": Reader("network", "decode -f lattice.ini -i network -inputtype 1 -th 1"),
    "arpa-binarize": Reader("lm.arpa", "lm binarize lm.arpa --structure trie -o trie", "trie"),
    "class-text": Reader("t.de", "classes t.de --classes 3 --threads 1 -o -"),
    "ppdb": Reader("ppdb", "lexicon export ppdb -o -"),
    "openthesaurus": Reader("openthesaurus", "lexicon export openthesaurus -o -"),
    "glossary": Reader("terms.tsv", f"{_TRANSLATE} in.en --glossary terms.tsv"),
    "tbx": Reader("terms.tbx", f"{_TRANSLATE} in.en --glossary terms.tbx"),
    "preparation": Reader("raw/preparation.json", f"{_TRANSLATE} in.en", None, False, True),
    "recaser": Reader("recaser", f"{_TRANSLATE} in.en --recaser recaser", is_text=False),
    **{
        f"document-{name[4:]}": Reader(name, f"{_TRANSLATE} {name}")
        for name in more_samples.TEXTS
        if name.startswith("doc.")
    },
    "oai": Reader("oai.xml", "oai", is_text=False),
    "manifest": Reader("manifest.jsonl", "manifest", is_text=False),
    "archive": Reader("a.zip", "corpus convert a.zip --lang en,de -o -", is_text=False),
    **{
        f"corpus-{name[2:]}": Reader(name, f"corpus convert {name} --lang en,de -o -")
        for name in SAMPLES
    },
}

_TEXTS = {
    "t.en": "the house is small\nthe house is big\nthe car is small\nthe door is big\n" * 2,
    "t.de": "das haus ist klein\ndas gebäude ist groß\ndas auto ist winzig\ndie tür ist groß\n" * 2,
    "t.align": "0-0 1-1 2-2 3-3\n" * 8,
    "other.align": "0-0 1-1 2-2\n" * 8,
    "in.en": "the door is small\nthe tree is big\n",
    "markup.en": 'the <n translation="tür||tor" prob="0.8||0.2">door</n> <wall/> '
    "<zone>is big</zone>\n",
    "hypothesis.de": "das haus ist groß\n" * 8,
    "pool.de": "".join(
        f"{a} {b} ist schön\n" for a in ("das", "ein") for b in ("haus", "auto", "öl")
    ),
    "f.A3.final": "# Sentence pair (1) source length 2 target length 2 alignment score : 1e-05\n"
    "die tür\nNULL ({ }) the ({ 1 }) door ({ 2 })\n",
    "r.A3.final": "# Sentence pair (1) source length 2 target length 2 alignment score : 1e-05\n"
    "the door\nNULL ({ }) die ({ 1 }) tür ({ 2 })\n",
    "lexicon.tsv": "source\ttarget\tprobability\nhaus\tgebäude\t0.75\nhaus\tdas heim\t0.25\n"
    "klein\twinzig\t0.125\n",
    "thesaurus": "# A comment\nHaus;Gebäude (geh.)\nklein;winzig\n",
    "vectors": "5 2\ndas 0.1 0.9\nhaus 0.8 0.2\ngebäude 0.7 0.3\nist 0.4 0.5\nklein 0.2 0.1\n",
    "trees.conllu": "# text = das haus ist\n"
    + "".join(
        f"{n}\t{word}\t_\t_\t_\t_\t{head}\t_\t_\t_\n"
        for n, (word, head) in enumerate([("das", 2), ("haus", 3), ("ist", 0)], 1)
    )
    + "\n1\tist\t_\t_\t_\t_\t0\t_\t_\t_\n2\tklein\t_\t_\t_\t_\t1\t_\t_\t_\n",
    "trees": "(S (NP (ART das) (NN gebäude))\n (VP (V ist) (ADJ klein)))\n"
    "(NP (ART das) (NN haus))\n",
    "pairs.tsv": "1\tdas haus ist klein\tdas gebäude ist klein\n0\tdas haus\tdie tür ist groß\n"
    * 6,
    "n-best": "0 ||| die tür  ||| LM0= -4.5 TM0= -1 -2e-3 ||| -3.25 ||| 0-0 1-1\n"
    "1 ||| das haus  ||| LM0= -2.5 TM0= 0 -1 ||| -1.5\n",
    "segmented": "0 ||| die tür |0-1| klein |3-3| ist |2-2| ||| LM0= -4.5 ||| -3.25\n"
    "1 ||| der baum ist groß ||| LM0= -2.5 ||| -1.5 ||| 0-1=0-1 2=2 3=3\n",
    "truecase-model": "Haus (3/4) haus (1)\nTür (2/2)\n",
    "jobs.yaml": "jobs:\n  - system: moses.ini\n    input: in.en\n    output: result.de\n"
    "    flags: -distortion-limit 3\n    n_best: 2\n",
    "config.yaml": """languages: {source: en, target: de}
corpora:
  train: {prefix: t}
  in_domain: hypothesis.de
  pool:
    path: pool.de
    clean: {min_words: 2}
  tune: {prefix: t}
  test: {prefix: t}
tuning:
  seeds: [1, 2]
systems:
  baseline: {}
  adapted:
    select: {method: moore-lewis, percent: 12.5}
""",
    "page.xml": """<?xml version="1.0" encoding="UTF-8"?>
<pdf2xml><page number="1" height="1200" width="900">
<fontspec id="0" size="15" family="Times"/><fontspec id="1" size="9" family="Times"/>
<text top="300" left="100" width="300" height="14" font="0">Ein Satz mit einer <b>Tren-</b></text>
<text top="318" left="100" width="90" height="14" font="0">nung für uns.</text>
<text top="316" left="190" width="5" height="8" font="1">1</text>
<text top="300" left="430" width="300" height="14" font="0">Die zweite Spalte.</text>
</page></pdf2xml>
""",
    **SAMPLES,
    **more_samples.TEXTS,
}

_parser = cache(cli.build_parser)


def _print_n_best():
    from tuning.nbest import read_n_best

    print(*read_n_best("n-best", {"LM0": 1, "TM0": 2}, 2), sep="\n")


def _print_page():
    from moses_ext.corpus.pdf.document import document_lines

    print(*document_lines("page.xml", lang=None, paragraphs=False, pictures=None), sep="\n")


def _print_records():
    from moses_ext.corpus.harvest.oai import _parse

    print(_parse([Path("oai.xml").read_bytes()], "the answer"))


def _print_manifest():
    from moses_ext.corpus.harvest.manifest import Manifest

    print(Manifest(Path()).get("r", "a"))


# These readers have no command that works on a file alone.
_DIRECT = {
    "n-best": _print_n_best,
    "pdftohtml": _print_page,
    "oai": _print_records,
    "manifest": _print_manifest,
}


def run(command):
    """Run a reader's command in this process and the current folder; return its exit code."""
    if direct := _DIRECT.get(command):
        return cli.guarded(direct)
    with mock.patch.object(cli, "build_parser", _parser):
        return cli.main(shlex.split(command))


def write_samples():
    """Fill the current folder with every reader's file."""
    for name, text in _TEXTS.items():
        Path(name).write_bytes(text.encode())
    for command in (
        "lm train t.de --order 3 -o lm.arpa",
        "lm train pool.de --order 2 -o other.arpa",
        _TRAIN.replace("-o out", "-o model"),
        f"{_VECTORS} --save-model rae.npz",
        "recaser hypothesis.de --lang de --threads 1 -o recaser",
        "detector pairs.tsv --model rae.npz -o detector.npz",
    ):
        assert run(command) == 0, command
    for method, name in (("maxent", "maxent.npz"), ("rae", "itg.npz")):
        save_model(name, Model(random_classifier(method, ["the", "house"], ["die", "tür"], 1), {}))
    ini = Path("model/moses.ini").read_text(encoding="utf-8").split(" ")
    (reordering,) = Path("model").glob("reordering-table*.gz")
    plain = {"phrase-table.gz": "table", reordering.name: "reordering", "lm.arpa": "lm.arpa"}
    for packed, name in plain.items():
        ini = [re.sub(rf"^path=\S*{re.escape(packed)}", f"path={name}", word) for word in ini]
        if packed != name:
            Path(name).write_bytes(gzip.decompress(Path("model", packed).read_bytes()))
    Path("other-table").write_bytes(Path("table").read_bytes())
    Path("moses.ini").write_text(" ".join(ini), encoding="utf-8")
    Path("raw").mkdir()
    Path("raw/moses.ini").write_text(" ".join(ini).replace("path=", "path=../"), encoding="utf-8")
    Preparation(Side("en", "lowercase"), Side("de", "lowercase")).write(Path("raw"))
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("t.en", "t.de"):
            archive.writestr(zipfile.ZipInfo(name), Path(name).read_bytes(), zipfile.ZIP_DEFLATED)
    Path("indexed").mkdir()
    for name in ("table", "reordering"):
        Path("indexed", name).write_bytes(Path(name).read_bytes())
    indexed = re.sub("path=(table|reordering)", r"path=indexed/\1", " ".join(ini))
    Path("indexed.ini").write_text(indexed, encoding="utf-8")
    assert run("ini index -f indexed.ini") == 0
