"""Feeds every reader damaged copies of its file, and reports what is not a result or a message.

    python tests/fuzz/harness.py [READER...] [--cases N] [--seed N] [--keep FOLDER]
    tests/fuzz/sanitized.sh [the same]        # with the C++ code under ASan and UBSan

A traceback, a crash, a sanitizer's report or a run past the time limit is a finding. Cases run
in a forked process, and the same seed gives the same cases.
"""

import argparse
import contextlib
import os
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from fuzz.readers import READERS, run, write_samples

CPU_SECONDS = 20
MEMORY_BYTES = 4 << 30

_PIECE = re.compile(rb"[\w.+\x80-\xff]+|\|\|\||.", re.DOTALL)
_NUMBERS = [
    *(b"%d" % n for n in (0, -1, 1, 7, 255, 256, 65535, 65536, 2**31 - 1, 2**31, 2**32, 2**64)),
    *(b"nan", b"inf", b"-inf", b"1e999", b"1e-999", b"3e38", b"-0", b"0,5", b"0x1", b"9" * 5000),
    *("²".encode(), "٣".encode()),
]
_WORDS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#%&'()*,-/:;<=>[\\]{|}~\xff"),
    *(b"", b"|||", b" ||| ", b"<s>", b"</s>", b"<unk>", b"[X]", b"null", b"true", b"[]", b"{}"),
    *(b"*a", b"&a ", b"&#0;", b"\\ud800", b"[" * 3000, b"(" * 3000, b"x" * 70_000, b"a " * 300),
]


def mutated(data, chance):
    """The data with one to three changes, to its lines, words, numbers or bytes."""
    for _ in range(chance.choice((1, 1, 1, 2, 3))):
        kind = chance.choice(("line", "word", "word", "number", "number", "byte", "cut"))
        parts = data.splitlines(keepends=True) if kind == "line" else _PIECE.findall(data)
        if not parts:
            break
        numbers = [i for i, part in enumerate(parts) if part[:1].isdigit()]
        at = chance.choice(numbers if kind == "number" and numbers else range(len(parts)))
        if kind == "cut":
            del parts[at:]
        elif kind == "byte":
            flipped = bytearray(parts[at])
            flipped[chance.randrange(len(flipped))] ^= 1 << chance.randrange(8)
            parts[at] = bytes(flipped)
        elif kind == "number":
            parts[at] = chance.choice(_NUMBERS)
        else:
            choices = [b"", parts[at] * 2, chance.choice(parts), chance.choice(parts) + parts[at]]
            parts[at] = chance.choice(choices + chance.sample(_WORDS, 4 * (kind == "word")))
        data = b"".join(parts)
    return data


def cases(name, seed, count):
    """A reader's damaged files. Needs the samples' folder, as `findings` does."""
    reader = READERS[name]
    sample = Path(reader.file).read_bytes()
    damaged = (mutated(sample, random.Random(f"{seed} {name} {n}")) for n in range(count))
    # A path with a slash or a tilde could lead out of the folder.
    return [data for data in damaged if not (reader.names_files and re.search(rb"[/~]", data))]


def _child(reader, inputs, log, done):
    """Run the inputs up to the first fault, and count the others in `done`."""
    try:
        os.dup2(os.open(os.devnull, os.O_RDWR), 0)
        os.dup2(0, 1)
        os.dup2(log.fileno(), 2)
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if "asan" not in os.environ.get("LD_PRELOAD", ""):  # ASan reserves terabytes.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        for data in inputs:
            log.truncate(0)
            Path(reader.file).write_bytes(data)
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            signal.alarm(10 * CPU_SECONDS)
            run(reader.command)
            if b"out of memory" in os.pread(2, 1 << 16, 0):
                break
            done.write(b".")
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def findings(reader, inputs):
    """Each input that gave neither a result nor a message, with what it gave."""
    sample = Path(reader.file).read_bytes()
    while inputs:
        with tempfile.TemporaryFile("a+b", 0) as log, tempfile.TemporaryFile(buffering=0) as done:
            if (child := os.fork()) == 0:
                _child(reader, inputs, log, done)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            Path(reader.file).write_bytes(sample)
            log.seek(0)
            report, passed = log.read().decode(errors="replace"), done.tell()
        if passed < len(inputs):
            yield inputs[passed], report + (signal.strsignal(-status) if status < 0 else "")
        inputs = inputs[passed + 1 :]


def _kind(report):
    """The same for all the reports of one fault."""
    places = re.findall(r'File "(.*?)", line (\d+)|(\S+: runtime error|SUMMARY.*)', report)
    return places[-1] if places else re.sub(r"\d+", "", report[-60:])


@contextlib.contextmanager
def _silenced():
    with (
        Path(os.devnull).open("w") as nowhere,
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
    ):
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--cases", type=int, default=200, help="for each reader; default: 200")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=Path("build/findings"), metavar="FOLDER")
    args = parser.parse_args()
    keep, total = args.keep.resolve(), 0
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("MOSES_ROOT", None)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        with _silenced():
            write_samples()
        for name in args.readers or READERS:
            reader, kinds = READERS[name], set()
            with _silenced():  # This also imports what the command needs, once for all cases.
                assert run(reader.command) == 0, f"{name} refuses its sample"
            inputs = cases(name, args.seed, args.cases)
            for data, report in findings(reader, inputs):
                if _kind(report) not in kinds:
                    kinds.add(_kind(report))
                    keep.mkdir(parents=True, exist_ok=True)
                    (keep / f"{name}-{len(kinds)}").write_bytes(data)
                    (keep / f"{name}-{len(kinds)}.log").write_text(report, encoding="utf-8")
            print(f"{name}: {len(kinds)} findings in {len(inputs)} cases", flush=True)
            total += len(kinds)
    if total:
        print(f"their inputs and reports are in {keep}")
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())
