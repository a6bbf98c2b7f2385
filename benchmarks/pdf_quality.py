"""How many sentences of a document's HTML come out of its PDF exactly, each as one line.

Debian's maint-guide-de and debian-reference-de hold the same German text in both forms. The HTML's
paragraphs without links are split by the unchanged sentence-splitter library, not by our rules.
`pdftotext` and `pdftohtml` are measured too if they are installed. Then papers are typeset from
known text in two and three columns, to count the paragraphs that come back whole and in order.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from statistics import mean

import lxml.html
from sentence_splitter import SentenceSplitter

from moses_ext.corpus.pdf.extract import pdf_lines
from moses_ext.text.normalise import normalise

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("examples/demo", "tests")]
import debian_packages
from corpus.typeset import Design, german_paragraphs, share_in_order, typeset

PACKAGES = ("maint-guide-de", "debian-reference-de")
TARGET = 0.9
ORDER_TARGET = 0.98
# Titles of tables are numbered differently in the two forms.
PARAGRAPHS = "//p[not(.//a[@href]) and not(@class='title')]"
SPLITTER = SentenceSplitter("de")


def alike(text: str) -> str:
    """The text with one kind of quotation mark."""
    return re.sub("[„“”«»‚‘’‹›'`]", '"', normalise(text))


def sentences(paragraphs: Iterable[str]) -> list[str]:
    return [sentence for text in paragraphs for sentence in SPLITTER.split(alike(text))]


def html_sentences(files: dict[str, bytes]) -> list[str]:
    parser = lxml.html.HTMLParser(encoding="utf-8")
    pages = (lxml.html.fromstring(files[n], parser=parser) for n in files if n.endswith(".de.html"))
    return sentences(p.text_content() for page in pages for p in page.xpath(PARAGRAPHS))


def with_pdftotext(pdf: Path) -> list[str]:
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout
    return sentences(text.decode().split("\n\n"))


def with_pdftohtml(pdf: Path) -> list[str]:
    xml = pdf.with_suffix(".xml")
    subprocess.run(["pdftohtml", "-q", "-xml", "-i", "-nomerge", pdf, xml], check=True)
    return list(pdf_lines([xml]))


def order_in_columns(columns: int, folder: Path) -> float:
    """The mean over justified and ragged, indented and spaced text, in two fonts."""
    shares = []
    styles = product((True, False), (True, False), ("Times-Roman", "Helvetica"))
    for seed, style in enumerate(styles, 100):
        paragraphs = german_paragraphs(100, seed)
        pdf = typeset(folder / "typeset.pdf", paragraphs, Design(columns, *style))
        shares.append(share_in_order(paragraphs, list(pdf_lines([pdf]))))
    return mean(shares)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debs", type=Path, metavar="FOLDER", help="use these .deb files, not apt")
    parser.add_argument("--misses", action="store_true", help="print the sentences that we miss")
    args = parser.parse_args()
    readers: dict[str, Callable[[Path], list[str]]] = {"ours": lambda pdf: list(pdf_lines([pdf]))}
    if shutil.which("pdftotext") and shutil.which("pdftohtml"):
        readers |= {"ours, from pdftohtml": with_pdftohtml, "pdftotext": with_pdftotext}
    reached = True
    with tempfile.TemporaryDirectory() as folder:
        if args.debs is None:
            debian_packages.download(PACKAGES, Path(folder))
        for package in PACKAGES:
            files = debian_packages.files(debian_packages.find(package, args.debs or Path(folder)))
            wanted = html_sentences(files)
            pdf = Path(folder, f"{package}.pdf")
            pdf.write_bytes(next(data for name, data in files.items() if name.endswith(".pdf")))
            for name, read in readers.items():
                start = time.perf_counter()
                found = set(map(alike, read(pdf)))
                seconds = time.perf_counter() - start
                missed = [sentence for sentence in wanted if sentence not in found]
                share = 1 - len(missed) / len(wanted)
                print(f"{package:20} {name:21} {share:6.1%} of {len(wanted):,}  {seconds:5.1f} s")
                if name == "ours":
                    reached &= share >= TARGET
                    if args.misses:
                        print(*missed, sep="\n")
        for columns in (2, 3):
            share = order_in_columns(columns, Path(folder))
            print(f"{columns} columns: {share:.1%} of 800 paragraphs whole and in order")
            reached &= share >= ORDER_TARGET
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
