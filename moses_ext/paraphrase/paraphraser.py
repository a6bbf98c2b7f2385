"""A `Paraphraser` keeps the method `best` in memory, for programs that reword strings."""

from collections.abc import Sequence
from contextlib import ExitStack
from threading import Lock
from typing import Any, Self

from moses_base.errors import InputError, PathArg
from moses_base.part_settings import read_record
from moses_base.settings import each_value
from moses_base.threads import thread_count
from moses_ext.paraphrase.paraphrase import as_written, models_for
from moses_ext.paraphrase.raw_text import WrittenLine, seems_raw
from moses_ext.paraphrase.rewriter import Rewriter
from moses_ext.paraphrase.settings import BestSettings, check_language
from moses_ext.paraphrase.task import Paraphrase
from moses_ext.text.escapes import escape_reserved
from phrase_tables.lexica.lexicon import read_lexicon


class Paraphraser:
    """A paraphraser takes whatever `paraphrase --system` takes, or a lexicon and a model.

    Further keywords are the settings of `best`, such as `judge`. Threads may share it. Close it,
    or use `with`.
    """

    def __init__(
        self,
        system: PathArg | None = None,
        *,
        lexicon: Sequence[PathArg] | PathArg | None = None,
        lm: PathArg | None = None,
        lang: str = "de",
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        check_language("best", lang)
        own = read_record(
            BestSettings, {k: v for k, v in settings.items() if v is not None}, "best"
        )
        paths, lm = models_for(system, each_value(lexicon), lm, lang, threads)
        if lm is None or not paths:
            raise InputError("a paraphraser needs a system, or else both a lexicon and an lm")
        self._lang, self._lock, self._resources = lang, Lock(), ExitStack()
        lexica = [read_lexicon(path) for path in paths]
        rewriter = Rewriter(lexica, lm, own, lang=lang, threads=thread_count(threads))
        self._rewriter = self._resources.enter_context(rewriter)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the models, and remove their temporary files."""
        self._resources.close()

    def paraphrase(self, text: str, count: int = 5) -> list[Paraphrase]:
        """Return up to `count` paraphrases of a raw or tokenised sentence, the best first."""
        return self.paraphrase_all([text], count)[0]

    def paraphrase_all(self, texts: Sequence[str], count: int = 5) -> list[list[Paraphrase]]:
        """Return the paraphrases of each sentence. This is far faster than one by one."""
        if isinstance(texts, str):
            raise InputError("paraphrase_all takes a list of sentences; use paraphrase for one")
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}")
        is_raw = seems_raw(texts) or any(escape_reserved(text) != text for text in texts)
        lowercase = self._rewriter.lowercase
        lines = [
            WrittenLine(text, self._lang, is_raw=is_raw, lowercase=lowercase) for text in texts
        ]
        tokens = [" ".join(line.tokens) for line in lines]
        written = [" ".join(line.written) for line in lines]
        with self._lock:
            found = list(self._rewriter.paraphrases(tokens, written, count))
        return [as_written(*pair) for pair in zip(lines, found, strict=True)]
