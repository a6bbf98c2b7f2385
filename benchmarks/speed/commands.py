"""Each command on a small input and on one ten times as large, from its start to its end.

The small figure is mostly that of starting. A ratio below 0.1 shows time that outgrows the input.
Only `corpus harvest`, which waits for the network, is left out.
"""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from documents import ENDINGS, write_document, write_memory
from measuring import Bench, Cost, Row

from moses_base.reader import read_lines
from moses_base.writer import write_lines

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from corpus.typeset import german_paragraphs, typeset

_PDF_PARAGRAPHS = 40
# Each small input, with the corpus that it is taken from and its lines.
_INPUTS = {
    **{f"train.{lang}": (f"train.{lang}", 2000) for lang in ("en", "de")},
    **{f"tune.{lang}": (f"dev.{lang}", 50) for lang in ("en", "de")},
    **{f"test.{lang}": (f"test.{lang}", 150) for lang in ("en", "de")},
    **{f"raw.{lang}": (f"test.raw.{lang}", 150) for lang in ("en", "de")},
    "domain.de": ("in-domain.de", 300),
    "pool.de": ("pool.de", 5000),
}
_CUBE = "-search-algorithm 1 -cube-pruning-pop-limit 200"
_CONFIG = f"""corpora:
  train: {{prefix: train, tokenized: true}}
  in_domain: {{path: domain.de, tokenized: true}}
  pool: {{path: pool.de, tokenized: true}}
  tune: {{prefix: tune, tokenized: true}}
  test: {{prefix: test, tokenized: true}}
decoder: {{flags: {_CUBE}}}
tuning: {{rounds: 3}}
systems: {{baseline: {{}}, selection: {{select: {{}}}}}}
"""
_PAIRS, _TABLE = "--source train.en --target train.de", "model/phrase-table.gz"
_TUNING, _PARAPHRASE = "--source tune.en --reference tune.de", "--lexicon pivot.tsv --lm lm.arpa"
_SYSTEM = "work/systems/baseline"
# Later commands read what earlier ones wrote.
_COMMANDS = {
    "run": "run config.yaml --work work",
    "status": "status work",
    "report": "report work",
    "reproduce": "reproduce work/results.json --work again",
    "export": "export work --system baseline -o exported",
    "init": "init started",
    "doctor": "doctor",
    "plugins": "plugins",
    "prepare": "prepare --lang de raw.de -o cased.de",
    "prepare --undo": "prepare --lang de --undo train.de -o undone.de",
    "truecaser": "truecaser cased.de -o truecaser",
    "recaser": "recaser --lang de raw.de -o recaser.json.gz",
    "corpus convert": "corpus convert memory.tmx --lang en,de -o converted",
    "corpus clean": "corpus clean undone.de --lang de -o clean.de",
    "corpus pdf": "corpus pdf paper.pdf --lang de -o paper.de",
    "align": f"align {_PAIRS} -o links",
    "classes": "classes train.de -o classes",
    "lm train": "lm train train.de -o lm.arpa",
    "lm train, in the domain": "lm train domain.de -o domain.arpa",
    "lm binarize": "lm binarize lm.arpa -o lm.binary",
    "lm perplexity": "lm perplexity lm.arpa pool.de",
    "lm mix": "lm mix lm.arpa domain.arpa --dev tune.de -o mixed.arpa",
    "lm train-neural": "lm train-neural domain.de --dev tune.de -o neural.npz",
    "train": f"train {_PAIRS} --alignment links --lm lm.arpa -o model",
    "table check": f"table check {_TABLE}",
    "table filter": f"table filter {_TABLE} --input test.en -o filtered.gz",
    "table prune": f"table prune {_TABLE} --top 20 -o pruned.gz",
    "table combine": f"table combine {_TABLE} pruned.gz --weights 0.7 0.3 -o combined.gz",
    "table compact": f"table compact {_TABLE} -o table.minphr",
    "ini check": "ini check -f model/moses.ini --text domain.de",
    "ini index": "ini index -f model/moses.ini",
    "ini add-lm": "ini add-lm -f model/moses.ini --lm domain.arpa --dev tune.de -o two.ini",
    "decode": f"decode -f model/moses.ini -i test.en {_CUBE}",
    "tune": f"tune -f model/moses.ini {_TUNING} --rounds 3 {_CUBE} -o tuned.ini",
    "tune, with a reranker": f"tune -f tuned.ini {_TUNING} --rounds 1 "
    "--n-best-feature 'neural-lm model=neural.npz' -o reranked.ini",
    "decode-reranked": "decode-reranked -f reranked.ini tune.en -o reranked.de",
    "score": "score --reference test.de test.en raw.de",
    "select": "select --in-domain domain.de --pool pool.de -o selected.de",
    "lexicon pivot": f"lexicon pivot --table {_TABLE} -o pivot.tsv",
    "lexicon rae": "lexicon rae --text train.de -o rae.tsv",
    "lexicon merge": "lexicon merge --pivot pivot.tsv --rae rae.tsv --text train.de -o merged.tsv",
    "lexicon build": f"lexicon build --method smoothed --table {_TABLE} -o smoothed.tsv",
    "lexicon evaluate": "lexicon evaluate pivot.tsv --thesaurus thesaurus.txt",
    "lexicon export": "lexicon export pivot.tsv -o synonyms.gz",
    "lexicon system": "lexicon system pivot.tsv --lm lm.arpa -o paraphraser",
    "lexicon show": "lexicon show aber --lexicon pivot.tsv",
    "lexicon back-off": f"lexicon back-off pivot.tsv --table {_TABLE} -o larger.gz",
    "lexicon domain-terms": "lexicon domain-terms pivot.tsv -f model/moses.ini "
    "--in-domain domain.de --general train.de -o terms",
    "paraphrase random": "paraphrase --lexicon pivot.tsv --method random domain.de -o random.de",
    "paraphrase decode": f"paraphrase {_PARAPHRASE} --method decode domain.de -o decoded.de",
    "paraphrase best": f"paraphrase {_PARAPHRASE} --method best --pairs domain.de -o pairs.tsv",
    "lm train-paraphrased": "lm train-paraphrased domain.de --pairs pairs.tsv -o reworded.arpa",
    "detector": "detector labelled.tsv -o detector.npz",
    "detect": "detect labelled.tsv --detector detector.npz -o chances",
    "reordering train": f"reordering train {_PAIRS} --alignment links -o reordering.npz",
    "reordering train, RAE": f"reordering train {_PAIRS} --alignment links --method rae -o rae.npz",
    "reordering neighbours": "reordering neighbours 'of the' --model rae.npz --text train.en",
    "decode, n-best lists": f"decode -f model/moses.ini -i tune.en {_CUBE} -report-segmentation "
    "-n-best-list lists 100",
    "reordering rerank": "reordering rerank lists --model reordering.npz --source tune.en",
    "ini add-reordering": "ini add-reordering -f model/moses.ini --model reordering.npz -o itg.ini",
    "reordering tree": "reordering tree -f itg.ini test.en",
    "adapt": f"adapt -f {_SYSTEM}/moses.ini --in-domain domain.de --pool pool.de {_TUNING} "
    "--rounds 3 -o adapted",
    "paraphrase --system": "paraphrase --system adapted --pairs raw.de -o reworded.tsv",
    **{f"translate {end}": f"translate --system {_SYSTEM} text.{end}" for end in ENDINGS},
    "translate, adapted": "translate --system adapted text.txt",
}
_CLIENTS = {"the Python API, line by line": "api", "the server, line by line": "server"}


def _write_made_up_labels(bench: Bench) -> None:
    """Only time is measured, so a line's words count as synonyms, and its start as a paraphrase."""
    lines = bench.read("domain.de")
    write_lines(bench.work / "thesaurus.txt", (";".join(line.split()[:5]) for line in lines))
    alike = (f"1\t{line}\t{line.rsplit(' ', 1)[0]}" for line in lines[::2])
    unlike = (f"0\t{line}\t{other}" for line, other in zip(lines[::2], lines[1::2], strict=True))
    write_lines(bench.work / "labelled.tsv", chain(alike, unlike))


def _with_inputs(bench: Bench, times: int) -> Bench:
    """Return the bench in a new folder, with inputs of so many times the small size."""
    bench = replace(bench, work=bench.work / f"commands.{times}")
    shutil.rmtree(bench.work, ignore_errors=True)
    bench.work.mkdir()
    for name, (corpus, lines) in _INPUTS.items():
        write_lines(
            bench.work / name, islice(read_lines(bench.data / f"{corpus}.gz"), times * lines)
        )
    for ending in ENDINGS:
        write_document(bench.work / f"text.{ending}", bench.read("raw.en"))
    write_memory(bench.work / "memory.tmx", bench.read("train.en"), bench.read("train.de"))
    typeset(bench.work / "paper.pdf", german_paragraphs(times * _PDF_PARAGRAPHS, seed=1))
    _write_made_up_labels(bench)
    (bench.work / "config.yaml").write_text(_CONFIG)
    return bench


def commands(bench: Bench) -> Iterator[Row]:
    """Each command runs once, since a second run would find its work done."""
    small, large = _with_inputs(bench, 1), _with_inputs(bench, 10)
    for name, line in _COMMANDS.items():
        yield Row(name, large.ours(line), "a tenth", small.ours(line))

    def client(sized: Bench, way: str) -> Cost:
        script = Path(__file__).with_name("client.py")
        return sized.run(f"{{}} {{}} {way} {_SYSTEM} text.txt", sys.executable, script)

    for name, way in _CLIENTS.items():
        yield Row(name, client(large, way), "a tenth", client(small, way))
