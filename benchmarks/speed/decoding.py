"""Decoding and tuning. Both sides write 1-best lists, whose scores show how well they search."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import fmean

from measuring import Bench, Cost, Row
from training import train_ours

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.decoder.filtering import TableFilter
from moses_ext.decoder.ini.ini import Feature, Ini, read_ini

CUBE = "-search-algorithm 1 -cube-pruning-pop-limit 400 -stack 400"
_TUNING_ROUNDS = 3


def system(bench: Bench) -> Ini:
    """Leaves ours.ini, with its tables indexed. All sides get the same binary LM."""
    if bench.lacks("ours.ini"):
        train_ours(bench)
        bench.ours("lm binarize lm.arpa -o lm.binary")
        bench.ours("ini index -f model/moses.ini")
        ini = read_ini(bench.work / "model" / "moses.ini")
        ini = ini.with_arguments("LM0", {"path": str(bench.work / "lm.binary")})
        ini.write(bench.work / "ours.ini")
    return read_ini(bench.work / "ours.ini")


def _filtered(bench: Bench, ini: Ini, source: str) -> str:
    folder = bench.work / f"for-{source}"
    if not (folder / "moses.ini").exists():
        TableFilter(bench.read(source), folder, bench.threads).apply(ini).write(
            folder / "moses.ini"
        )
    return f"{folder.name}/moses.ini"


def probing_system(bench: Bench, ini: Ini, name: str = "probing") -> str:
    """The system with its table in moses2's binary form, and the reordering scores inside it."""
    if bench.lacks(f"{name}.ini"):
        table, reordering = ini.feature("TranslationModel0"), ini.feature("LexicalReordering0")
        rows = zip(
            *(read_lines(feature.arguments["path"]) for feature in (table, reordering)), strict=True
        )
        write_lines(
            bench.work / "joined",
            (f"{a} {{{{LexRO {b.rpartition(' ||| ')[2]}}}}}" for a, b in rows),
        )
        bench.peer(
            f"CreateProbingPT --input-pt joined --output-dir {name} "
            f"--num-scores {table.arguments['num-features']} --num-lex-scores 6 --log-prob"
        )
        (bench.work / "joined").unlink()
        inside = {key: value for key, value in reordering.arguments.items() if key != "path"}
        swapped = {
            table.name: Feature(
                "ProbingPT", table.name, {**table.arguments, "path": str(bench.work / name)}
            ),
            reordering.name: replace(reordering, arguments=inside | {"property-index": "0"}),
        }
        replace(ini, features=tuple(swapped.get(f.name, f) for f in ini.features)).write(
            bench.work / f"{name}.ini"
        )
    return f"{name}.ini"


def decoding_side(
    bench: Bench, name: str, ini: str, flags: str, source: str, size: str = "1"
) -> Callable[[], Cost]:
    """A side that leaves NAME.nbest, less the time that it takes on no input."""
    line = f"-f {ini} -v 0 -threads {{t}} {flags} -n-best-list {name}.nbest {size}"
    run = (
        (lambda **s: bench.ours(f"decode {line}", **s))
        if name == "ours"
        else (lambda **s: bench.peer(f"{name} {line}", **s))
    )

    def side() -> Cost:
        loading = run()
        return run(stdin=source).less(loading)

    return side


def _scores(bench: Bench, peer: str) -> str:
    means = []
    for name in ("ours", peer):
        best = {
            int(line.split()[0]): float(line.split()[-1])
            for line in reversed(bench.read(f"{name}.nbest"))
        }
        means.append(f"{fmean(best.values()):.3f}")
    return f"mean score {', '.join(means)}"


def against(
    bench: Bench,
    job: str,
    ini: str,
    flags: str,
    source: str,
    peers: dict[str, str],
    size: str = "1",
) -> Iterator[Row]:
    """A row for our side against each peer, which `peers` gives with its ini."""
    inis = {"ours": ini, **peers}
    ours, *theirs = bench.medians(
        [decoding_side(bench, name, file, flags, source, size) for name, file in inis.items()]
    )
    for name, cost in zip(peers, theirs, strict=True):
        yield Row(job, ours, name, cost, _scores(bench, name))
    if not peers:
        yield Row(job, ours)


def cube(bench: Bench) -> Iterator[Row]:
    ini, source = system(bench), bench.text("test.en", bench.lines)
    peers = {"moses2": probing_system(bench, ini)} if bench.has("moses2", "CreateProbingPT") else {}
    peers |= {"moses": _filtered(bench, ini, source)} if bench.has("moses") else {}
    yield from against(bench, "decode, cube pruning", "ours.ini", CUBE, source, peers)


def stack(bench: Bench) -> Iterator[Row]:
    ini, source = system(bench), bench.text("test.en", bench.lines)
    peers = {"moses": _filtered(bench, ini, source)} if bench.has("moses") else {}
    yield from against(bench, "decode, stack search", "ours.ini", "", source, peers)


def start(bench: Bench) -> Iterator[Row]:
    ini, source = system(bench), bench.text("test.en", 1)
    line = f"-v 0 -threads {{t}} {CUBE} -i {source} -n-best-list"
    probing = probing_system(bench, ini) if bench.has("moses2", "CreateProbingPT") else None
    yield bench.compare(
        "first translation",
        lambda: bench.ours(f"decode -f ours.ini {line} ours.nbest 1"),
        "moses2",
        (lambda: bench.peer(f"moses2 -f {probing} {line} moses2.nbest 1")) if probing else None,
        lambda: _scores(bench, "moses2"),
    )


def paraphrase(bench: Bench) -> Iterator[Row]:
    lm = system(bench).feature("LM0").arguments["path"].rpartition("/")[2]
    if bench.lacks("de-de/moses.ini"):
        bench.ours("lexicon pivot --table model/phrase-table.gz -o lexicon.tsv")
        bench.ours(f"lexicon system lexicon.tsv --lm {lm} -o de-de")
    peers = {"moses": "de-de/moses.ini"} if bench.has("moses") else {}
    source = bench.text("in-domain.de", bench.lines)
    yield from against(
        bench, "DE-DE 20-best distinct", "de-de/moses.ini", "", source, peers, "20 distinct"
    )


def decode_threads(bench: Bench) -> Iterator[Row]:
    system(bench)
    source = bench.text("test.en")
    two, one = (
        decoding_side(replace(bench, threads=n), "ours", "ours.ini", CUBE, source) for n in (2, 1)
    )
    costs = bench.medians([two, one])
    yield Row("decode, 2 threads", costs[0], "1 thread", costs[1])


def tune(bench: Bench) -> Iterator[Row]:
    ini = system(bench)
    source, reference = (bench.text(f"tune.{lang}", bench.lines) for lang in ("en", "de"))

    def peer() -> Cost:
        assert bench.moses is not None
        filtered = _filtered(bench, ini, source)
        shutil.rmtree(bench.work / "mert-work", ignore_errors=True)
        return bench.peer(
            f"scripts/training/mert-moses.pl {source} {reference} {{}} {filtered} "
            f"--mertdir {{}} --no-filter-phrase-table --maximum-iterations {_TUNING_ROUNDS} "
            "--threads {t} --predictable-seeds --decoder-flags {}",
            *(
                bench.moses / "bin" / "moses",
                bench.moses / "bin",
                f"{CUBE} -threads {bench.threads}",
            ),
        )

    def agreement() -> str:
        mine = json.loads((bench.work / "tuned.json").read_text())["curve"]
        rounds = len(list((bench.work / "mert-work").glob("run*.best100.out.gz")))
        bench.ours(f"decode -f mert-work/moses.ini -i {source} {CUBE}", stdout="peer.de")
        bench.ours(f"score peer.de --reference {reference} --tokenize none --json", stdout="bleu")
        theirs = json.loads((bench.work / "bleu").read_text())["systems"][0]["bleu"]
        return f"BLEU {max(mine):.2f}, {theirs:.2f} after {len(mine) - 1} and {rounds} rounds"

    files = f"--source {source} --reference {reference} -o tuned.ini --json"
    yield bench.compare(
        f"tune, {_TUNING_ROUNDS} rounds",
        lambda: bench.ours(
            f"tune -f ours.ini {files} --rounds {_TUNING_ROUNDS} {CUBE} --threads {{t}}",
            stdout="tuned.json",
        ),
        "mert-moses.pl",
        peer if bench.has("moses", "mert", "extractor") else None,
        agreement,
    )
