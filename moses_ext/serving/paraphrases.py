"""The server paraphrases with its first fit system. One that has a lexicon comes first."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock

from moses_base.errors import InputError
from moses_ext.languages import language
from moses_ext.paraphrase.from_system import translates_into
from moses_ext.paraphrase.paraphraser import Paraphraser
from moses_ext.serving.settings import ServeSettings
from moses_ext.systems.system import open_system
from moses_ext.translating.raw_translator import RawTranslator

_LEXICON = "lexicon.tsv"


class Paraphrases:
    """Building a lexicon takes a while, so that waits until somebody asks for a paraphrase."""

    def __init__(self, ini: Path, lang: str, settings: ServeSettings) -> None:
        own = ini.with_name(_LEXICON)
        self._ini, self._lang, self._judge = ini, lang, settings.judge
        self._lexicon = settings.lexicon or (own if own.is_file() else None)
        self._lock = Lock()
        self._paraphraser: Paraphraser | None = None
        # The page then also rewords each translation.
        self.is_loaded_at_start = bool(self._lexicon or self._judge)
        if self.is_loaded_at_start:
            self.paraphraser()

    def paraphraser(self) -> Paraphraser:
        """Return the paraphraser, which is loaded at the first call."""
        with self._lock:
            self._paraphraser = self._paraphraser or Paraphraser(
                self._ini, lexicon=self._lexicon, lang=self._lang, judge=self._judge, threads=1
            )
            return self._paraphraser

    def close(self) -> None:
        """Free the paraphraser, if it was loaded."""
        if self._paraphraser:
            self._paraphraser.close()


@contextmanager
def open_paraphrases(
    settings: ServeSettings, systems: Mapping[Path, RawTranslator]
) -> Iterator[Paraphrases | None]:
    """Give None if no system can paraphrase. `systems` are given by the paths of their inis."""
    for ini in sorted(systems, key=lambda ini: not ini.with_name(_LEXICON).is_file()):
        lang = systems[ini].pipeline.preparation.target.language
        if language(lang).grammar and translates_into(open_system(ini), lang):
            with closing(Paraphrases(ini, lang, settings)) as paraphrases:
                yield paraphrases
            return
    if settings.lexicon or settings.judge:
        raise InputError("paraphrases need a system into German that has a KenLM model")
    yield None
