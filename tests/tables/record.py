"""This script records what Moses and fast_align make of a small corpus of our own.

Run it as `python tests/tables/record.py MOSES_ROOT` to write recorded.tar.xz anew. The root's bin/
needs fast_align and atools beside Moses's own programs.
"""

import gzip
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import toy
from moses_ext.lm.estimate import train_lm
from support import read, write

ARCHIVE = Path(__file__).with_name("recorded.tar.xz")
REORDERING = "reordering-table.wbe-msd-bidirectional-fe.gz"
INI = """[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
4
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
{kind} name=TM num-features=4 path={table} input-factor=0 output-factor=0 table-limit=3
LexicalReordering name=LR num-features=6 type=wbe-msd-bidirectional-fe-allff {factors} path={order}
Distortion
KENLM name=LM factor=0 path=lm.arpa order=3
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TM= 0.21 0.13 0.27 0.17
LR= 0.3 0.25 0.2 0.15 0.1 0.35
Distortion0= 0.3
LM= 0.5
"""
OLD_INI = """[input-factors]
0
[mapping]
T 0
[ttable-file]
0 0 0 4 plain/phrase-table.gz
[ttable-limit]
3
[lmodel-file]
8 0 3 lm.arpa
[distortion-file]
0-0 wbe-msd-bidirectional-fe-allff 6 plain/{reordering}
[weight-d]
0.3
0.3
0.25
0.2
0.15
0.1
0.35
[weight-l]
0.5
[weight-t]
0.21
0.13
0.27
0.17
[weight-w]
-1
[distortion-limit]
4
"""
# Each system has a kind of phrase table, that table's path, and its reordering table's path.
SYSTEMS = {
    "compact": ("PhraseDictionaryCompact", "by-phrase-rank", "compact-order"),
    "on-disk": ("PhraseDictionaryOnDisk", "on-disk", "tree"),
    "probing": ("ProbingPT", "probing", "compact-order"),
    "tree": ("PhraseDictionaryBinary", "tree", "tree"),
}


def rough_pairs(count, seed):
    """Return toy pairs with lost, moved and copied words, so that their links are irregular."""
    chance = random.Random(seed)
    pairs = []
    for number, pair in enumerate(toy.tokenised(toy.pairs(count, 0, seed))):
        source, target = (side.split() for side in pair)
        for side in (source, target):
            if chance.random() < 0.3:
                side.pop(chance.randrange(len(side)))
        if chance.random() < 0.4:
            target.insert(chance.randrange(len(target)), target.pop(chance.randrange(len(target))))
        if chance.random() < 0.1:
            source[0] = target[0] = f"näme{number}"
        pairs.append((" ".join(source), " ".join(target)))
    return pairs


def record(root, folder):
    def run(program, *arguments, output=None, text=""):
        command = [root / program if "/" in program else root / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, input=text.encode())
        assert done.returncode == 0, done.stderr.decode()
        if output:
            (folder / output).write_bytes(done.stdout)

    pairs = rough_pairs(200, 1)
    toy.write_pairs(folder / "train", pairs)
    write(folder / "input", [source for source, _ in rough_pairs(8, 2)])
    write(folder / "both", [" ||| ".join(pair) for pair in pairs])
    run("fast_align", "-i", "both", "-d", "-o", "-v", output="train.forward")
    run("fast_align", "-i", "both", "-d", "-o", "-v", "-r", output="train.reverse")
    joining = ["-i", "train.forward", "-j", "train.reverse", "-c", "grow-diag-final-and"]
    run("atools", *joining, output="train.align")

    write(folder / "domains", ["70 news", "150 talks", "200 news"])
    scorings = {
        "plain": "",
        "kn": "--KneserNey --CountBinFeature 1 2 4",
        "gt": "--GoodTuring",
        "by-domain": "--DomainIndicator domains",
    }
    for name, scoring in scorings.items():
        (folder / name).mkdir()
        shutil.copy(folder / "train.align", folder / name / "aligned.links")
        options = (
            f"-first-step 4 -last-step {7 if name == 'plain' else 6} -corpus train -f en -e de"
        )
        options += f" -model-dir {name} -alignment links -max-phrase-length 3 -cores 1"
        options += " -reordering msd-bidirectional-fe" if name == "plain" else ""
        options += " -extract-options=--IncludeSentenceId" if name == "by-domain" else ""
        scoring = ["-score-options", scoring] if scoring else []
        run("scripts/training/train-model.perl", *options.split(), *scoring)

    run("scripts/OSM/flipAlignment.perl", "train.align", output="flipped")
    sides = ["train.de", "train.en", "flipped"]
    run("scripts/OSM/extract-singletons.perl", *sides, output="singletons")
    run("generateSequences", *sides, "singletons", output="operations")

    table, reordering = "plain/phrase-table.gz", f"plain/{REORDERING}"
    write(folder / "table", read(folder / table))
    for name, encoding in {
        "by-phrase-rank": "PREnc",
        "by-word-rank": "REnc",
        "by-plain-word": "None",
    }.items():
        options = ["-nscores", "4", "-encoding", encoding, "-landmark", "8", "-threads", "1"]
        run("processPhraseTableMin", "-in", table, "-out", name, *options)
    # By phrase rank, a pair takes over the links of its parts, so Moses must say which it has.
    sources = "".join(dict.fromkeys(line.split(" ||| ")[0] + "\n" for line in read(folder / table)))
    query = ["-t", "by-phrase-rank", "-n", "4", "-a"]
    run("queryPhraseTableMin", *query, text=sources, output="by-phrase-rank.links")
    run("processLexicalTableMin", "-in", reordering, "-out", "compact-order", "-threads", "1")
    run("processLexicalTable", "-in", reordering, "-out", "tree")
    run("processPhraseTable", "-ttable", "0", "0", "table", "-nscores", "4", "-out", "tree")
    run("CreateOnDiskPt", "1", "1", "4", "0", "2", table, "on-disk")
    rows = (line.split(" ||| ") for line in read(folder / table))
    counted = ([*row[:5], "", f"{{{{Counts {row[4]}}}}}"] for row in rows)
    write(folder / "table", map(" ||| ".join, counted))
    run("CreateOnDiskPt", "1", "1", "4", "0", "2", "table", "counted")
    run("CreateProbingPT", "--input-pt", table, "--output-dir", "probing", "--log-prob")

    train_lm(folder / "train.de", folder / "lm.arpa", order=3)
    for name, (kind, path, order) in SYSTEMS.items():
        factors = "input-factor=0 output-factor=0"
        text = INI.format(kind=kind, table=path, order=order, factors=factors)
        (folder / f"{name}.ini").write_text(text)
    (folder / "old.ini").write_text(OLD_INI.format(reordering=REORDERING))
    for name in [*SYSTEMS, "old"]:
        run("moses", "-f", f"{name}.ini", "-i", "input", "-n-best-list", f"{name}.n-best", "1")

    for pattern in ("both", "flipped", "singletons", "table", "*/aligned.*", "*/extract*"):
        for file in folder.glob(pattern):
            file.unlink()
    for file in [*folder.glob("[!p]*/lex*"), *folder.glob("*/*.coc"), folder / "probing" / "cache"]:
        file.unlink()
    for file in folder.glob("*/*.gz"):  # The archive packs text better, and readers go by content.
        file.write_bytes(gzip.decompress(file.read_bytes()))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).absolute(), Path(scratch))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(scratch, ".", filter=anonymous)
