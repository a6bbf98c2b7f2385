"""The benchmarks of paraphrasing share these models. None has seen the reworded sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import polib

from moses_base.reader import read_lines, squeeze
from moses_base.writer import write_lines
from moses_ext import api
from phrase_tables.lexica.builders import BUILDERS, LexiconInputs
from phrase_tables.training.train import PHRASE_TABLE, train

WORDINGS = ("source", "retranslated", "reworded")
DEVELOPMENT_LINES = 1000  # The other gold lines are for the test.
COMPARABLE_LINES = 400_000
JUDGE = "distilbert/distilbert-base-german-cased"


def words_of(line: str) -> list[str]:
    return [word for word in line.split() if word[0] != "&" and any(map(str.isalnum, word))]


def letters(line: str) -> str:
    return re.sub(r"&\w+;|[\W_]+", "", line)


def messages(locales: Path, lang: str) -> dict[tuple[str, str], str]:
    """Return the translation of each message, by its catalogue and its English text."""
    return {
        (file.name, entry.msgid): entry.msgstr
        for file in sorted(locales.glob(f"{lang}/LC_MESSAGES/*.mo"))
        for entry in polib.mofile(str(file))
        if entry.msgstr
    }


class Models:
    """Each model is built when it is first needed, unless the work folder has it."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        work.mkdir(parents=True, exist_ok=True)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.work / name).exists():
            make(self.work / name)
        return self.work / name

    def wording(self, name: str) -> list[str]:
        raw = self.data / f"gold/paraphrase.{name}.de.gz"
        path = self.made(f"{name}.de", lambda out: api.prepare(raw, out, lang="de", lowercase=True))
        return list(read_lines(path))

    @cached_property
    def held_out(self) -> set[str]:
        return {letters(line) for name in WORDINGS for line in self.wording(name)}

    @property
    def text(self) -> Path:
        files = (self.data / f"ted/{name}.de.gz" for name in ("train", "pool"))
        lines = (x for file in files for x in read_lines(file) if letters(x) not in self.held_out)
        return self.made("lm.txt", lambda out: write_lines(out, lines))

    def lm_of(self, name: str, text: Callable[[], Path]) -> Path:
        def write(out: Path) -> None:
            api.train_lm(text(), self.work / "model.arpa", order=3)
            api.binarize_lm(self.work / "model.arpa", out)
            (self.work / "model.arpa").unlink()

        return self.made(name, write)

    @property
    def lm(self) -> Path:
        return self.lm_of("lm.bin", lambda: self.text)

    @property
    def small_lm(self) -> Path:
        return self.lm_of("small.bin", lambda: self.data / "ted/train.de.gz")

    def system(self, source: str, target: str) -> Path:
        def write(out: Path) -> None:
            sides = [self.data / f"ted/train.{lang}.gz" for lang in (source, target)]
            links = read_lines(self.data / "ted/train.align.gz")
            if source == "de":
                links = (re.sub(r"(\d+)-(\d+)", r"\2-\1", line) for line in links)
            write_lines(self.work / "links", links)
            lm = self.lm if target == "de" else self.lm_of("en.bin", lambda: sides[1])
            api.train_system(*sides, [lm], out, alignment=self.work / "links")

        return self.made(f"{source}-{target}", write) / "moses.ini"

    @property
    def table(self) -> Path:
        return self.system("en", "de").with_name(PHRASE_TABLE)

    def _table_of(
        self, name: str, pairs: Iterable[tuple[str, str]], raw: str | None = None
    ) -> Path:
        """Return a table of short phrases into German. `raw` is the language of raw pairs."""

        def write(folder: Path) -> None:
            sides = self.work / f"{name}.source", self.work / f"{name}.target"
            kept = [pair for pair in pairs if letters(pair[1].lower()) not in self.held_out]
            for side, lines, lang in zip(sides, zip(*kept, strict=True), (raw, "de"), strict=True):
                write_lines(self.work / "raw" if raw else side, lines)
                if raw:
                    api.prepare(self.work / "raw", side, lang=lang, lowercase=True)
            train(*sides, None, folder, max_phrase_length=3)

        return self.made(name, write) / PHRASE_TABLE

    @property
    def pool_table(self) -> Path:
        sides = (read_lines(self.data / f"ted/pool-parallel.{lang}.gz") for lang in ("en", "de"))
        return self._table_of("pool-table", zip(*sides, strict=True))

    def catalogue_table(self, locales: Path, lang: str) -> Path:
        def pairs() -> Iterator[tuple[str, str]]:
            german = messages(locales, "de")
            other = {key: key[1] for key in german} if lang == "en" else messages(locales, lang)
            for pair in sorted({(other[key], german[key]) for key in german.keys() & other}):
                source, target = (squeeze(re.sub("[_~]", "", side)) for side in pair)
                if all(0 < len(side) < 300 and letters(side) for side in (source, target)):
                    yield source, target

        return self._table_of(f"catalogues-{lang}", pairs(), raw=lang)

    def lexicon(self, name: str, method: str, inputs: Callable[[], dict]) -> Path:
        builder = BUILDERS[method]
        return self.made(
            f"{name}.tsv",
            lambda out: builder.build(LexiconInputs(settings=builder.settings(), **inputs()), out),
        )

    @property
    def pivot(self) -> Path:
        return self.lexicon("pivot", "pivot", lambda: {"tables": [self.table]})

    @property
    def smoothed(self) -> Path:
        return self.lexicon("smoothed", "smoothed", lambda: {"tables": [self.table]})

    @property
    def with_pool(self) -> Path:
        return self.lexicon("pool", "smoothed", lambda: {"tables": [self.table, self.pool_table]})

    def with_catalogues(self, locales: Path) -> Path:
        def inputs() -> dict:
            own = [self.catalogue_table(locales, lang) for lang in ("en", "fr", "es")]
            return {"tables": [self.table, self.pool_table, *own]}

        return self.lexicon("catalogues", "smoothed", inputs)

    def mined(self, lists: Path) -> Path:
        return self.lexicon("mined", "n-best", lambda: {"texts": [lists]})

    @property
    def rae(self) -> Path:
        return self.lexicon("rae", "rae", lambda: {"texts": [self.text]})

    @property
    def comparable(self) -> Path:
        lines = islice(read_lines(self.text), COMPARABLE_LINES)
        text = self.made("comparable.de", lambda out: write_lines(out, lines))
        return self.lexicon("comparable", "comparable", lambda: {"texts": [text]})
