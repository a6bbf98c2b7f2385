"""Build the demo's corpora from freely licensed text in Debian's packages.

The task is to translate LibreOffice's spreadsheet help. The training text has none of it, a small
German sample shows what is wanted, and the rest is hidden in a pool of other German text.
"""

import argparse
import hashlib
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

import debian_packages
from debian_packages import PackageError
from demo_texts import Pair, dictionary_pairs, fortune_sentences, help_pairs

CREDITS = {
    "libreoffice-help-en-us": "LibreOffice contributors; MPL-2.0, parts Apache-2.0",
    "libreoffice-help-de": "LibreOffice contributors and translators; MPL-2.0, parts Apache-2.0",
    "trans-de-en": "the Ding dictionary, Frank Richter, TU Chemnitz; GPL-2.0-or-later",
    "fortunes-de": "the authors named in the package's copyright file; GPL-2.0-or-later",
}
HELD_OUT_LINES = {"test": 1000, "tune": 600, "dev": 400, "in-domain": 700}
FILES = [
    *(f"{name}.{lang}" for name in ("train", "tune", "test") for lang in ("en", "de")),
    *("dev.de", "in-domain.de", "pool.de", "SOURCES"),
]
POOL_TAKES_ONE_IN = 4  # Of the general pairs; the others are the training text.
REMEDY = (
    f"Download these packages from packages.debian.org into one folder: {', '.join(CREDITS)}.\n"
    "Then run this script again with --debs FOLDER."
)


def _key(line: str) -> str:
    """Equal for lines that differ only in case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", line.casefold())


def _shuffled(pairs: Iterable[Pair]) -> list[Pair]:
    """One pair for each German line, in an order that depends on the text alone."""
    distinct = {_key(pair[1]): pair for pair in sorted(pairs)}
    return sorted(distinct.values(), key=lambda pair: hashlib.sha256(pair[1].encode()).digest())


def _apart(pairs: Iterable[Pair], others: Iterable[Pair]) -> list[Pair]:
    taken = {_key(side) for pair in others for side in pair if side}
    return [pair for pair in pairs if taken.isdisjoint(_key(side) for side in pair if side)]


def _is_sentence(line: str) -> bool:
    letters = sum(map(str.isalpha, line))
    return 5 <= len(line.split()) <= 40 and line[-1] in ".?!:" and letters > 0.7 * len(line)


def split(spreadsheet: list[Pair], general: list[Pair], german: list[str]) -> dict[str, list[Pair]]:
    """Deal the text out to the corpora. A held-out line is in no other corpus."""
    candidates = _shuffled(_apart(spreadsheet, general))
    sentences = list({_key(p[0]): p for p in candidates if all(map(_is_sentence, p))}.values())
    if len(sentences) < sum(HELD_OUT_LINES.values()):
        raise PackageError(f"the spreadsheet help has only {len(sentences)} translated sentences")
    corpora: dict[str, list[Pair]] = {}
    held_out: list[Pair] = []
    for name, size in HELD_OUT_LINES.items():
        corpora[name] = sentences[len(held_out) :][:size]
        held_out += corpora[name]
    general = _shuffled(_apart(general, spreadsheet))
    corpora["train"] = [pair for i, pair in enumerate(general) if i % POOL_TAKES_ONE_IN]
    pool = [*spreadsheet, *general[::POOL_TAKES_ONE_IN], *(("", line) for line in german)]
    corpora["pool"] = [p for p in _shuffled(_apart(pool, held_out)) if len(p[1].split()) >= 3]
    return corpora


def build(debs: Path, out: Path) -> None:
    """Write FILES. SOURCES comes last, and so shows that the others are whole."""
    packages = [debian_packages.find(name, debs) for name in CREDITS]
    english, german, dictionary, fortunes = map(debian_packages.files, packages)
    spreadsheet, general = [], list(dictionary_pairs(dictionary))
    for page, pair in help_pairs(english, german):
        (spreadsheet if page.startswith("scalc/") else general).append(pair)
    corpora = split(spreadsheet, general, list(fortune_sentences(fortunes)))
    out.mkdir(parents=True, exist_ok=True)
    (out / "SOURCES").unlink(missing_ok=True)
    for file in FILES[:-1]:
        name, lang = file.split(".")
        lines = [pair[lang == "de"] for pair in corpora[name]]
        (out / file).write_bytes("".join(f"{line}\n" for line in lines).encode())
        print(f"{file}: {len(lines):,} lines", file=sys.stderr)
    credits = [
        f"{unquote(package.name)}\n    {credit}\n"
        for package, credit in zip(packages, CREDITS.values(), strict=True)
    ]
    heading = "This text comes from the packages below, and stays under their licences.\n\n"
    (out / "SOURCES").write_text(heading + "".join(credits), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--debs", type=Path, metavar="FOLDER", help="use these .deb files, not apt")
    args = parser.parse_args()
    if all((args.out / file).is_file() for file in FILES):
        print(f"{args.out} already has the demo's data", file=sys.stderr)
        return 0
    try:
        with tempfile.TemporaryDirectory(prefix="moses-ext-demo-") as downloads:
            if args.debs is None:
                print("downloading the demo's text with apt-get", file=sys.stderr)
                debian_packages.download(list(CREDITS), Path(downloads))
            build(args.debs or Path(downloads), args.out)
    except PackageError as error:
        print(f"error: {error}\n{REMEDY}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
