"""A raw translator joins a decoder with the pipeline that prepares and finishes its text."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING, Self

from moses_base.errors import InputError, MosesExtError
from moses_base.progress import log
from moses_base.threads import thread_count
from moses_base.workers import batches
from moses_ext.decoder.backends.backend import Backend, Decoder, Result
from moses_ext.decoder.backends.indexing import cache_indexes
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.settings import read_option
from moses_ext.decoder.segments import UNKNOWN_MARK, read_marks
from moses_ext.systems.decoding import SystemDecoder, open_system_decoder
from moses_ext.systems.system import System
from moses_ext.translating.drafts.engine import Drafter
from moses_ext.translating.hierarchical import decode_hierarchically
from moses_ext.translating.raw.decoded import Decoded
from moses_ext.translating.raw.glossary import Glossary
from moses_ext.translating.raw.memory import Memory, indexed
from moses_ext.translating.raw.memory_index import MemoryIndex
from moses_ext.translating.raw.pieces import Link, Piece, Span, Syntax
from moses_ext.translating.raw.pipeline import Pipeline
from moses_ext.translating.raw.source import SourceSentence
from moses_ext.translating.raw.translation import Translation
from tuning.nbest import Hypothesis, named_values

if TYPE_CHECKING:
    from moses_ext.translating.drafts.translator import DraftTranslator

_WORD_LINK = re.compile(r"(?<!\S)(\d+)-(\d+)(?!\S)")
_WITH_ALIGNMENT = dict.fromkeys(
    ("report-segmentation", "print-alignment-info", "print-alignment-info-in-n-best"), ("true",)
)
_MARKING_UNKNOWN = {"mark-unknown": ("true",), "unknown-word-prefix": (UNKNOWN_MARK,)}
# If searching and finishing take turns on one core, each drives the other out of its cache.
_SEARCHED_IN_A_ROW = 100


class RawTranslator:
    """It translates raw text with one system. Once it is loaded, threads may share it.

    Give it an open `decoder` to share that one's models; otherwise it opens its own. Use it in a
    `with` statement. `memories` come in order of priority. A system that edits drafts takes the
    `drafts` of whole lines, if they are given, in the place of its own model's.
    """

    def __init__(
        self,
        system: System,
        *,
        decoder: Decoder | None = None,
        backend: Backend | None = None,
        threads: int | None = None,
        glossary: Glossary | None = None,
        memories: Sequence[MemoryIndex] = (),
        drafts: Drafter | None = None,
    ) -> None:
        assert system.preparation is not None
        self.system = system
        glossary, taught = glossary or Glossary(), system.taught_pairs.written.items()
        memory = Memory(*memories, indexed(pair for pair in taught if glossary.is_followed(*pair)))
        self.pipeline = Pipeline(system.preparation, glossary, memory, splits_sentences=not drafts)
        self._drafts = drafts
        self.ini = system.ini.without_printing().with_options(_WITH_ALIGNMENT)
        self._ini_with_markup = self.ini.with_options(
            {"xml-input": ("exclusive",)} | _MARKING_UNKNOWN
        )
        self._backend, self._threads = backend, threads
        self._lock = threading.Lock()
        self._resources = ExitStack()
        self._decoder: Decoder | None = None
        self._draft_translator: DraftTranslator | None = None
        if decoder is not None:
            self._threads = decoder.threads
            self._decoder = self._resources.enter_context(SystemDecoder(system, decoder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def load(self, callers: int = 1) -> Decoder:
        """Load the whole system and keep it. Without this, each call loads what its text needs.

        So many `callers` can use a draft model at once.
        """
        if self._decoder is None:
            self._decoder = self._resources.enter_context(self._open(None))
            list(self._decoder.decode([], self._ini_with_markup))
            self.editor(callers)
        return self._decoder

    def editor(self, callers: int = 1) -> "DraftTranslator | None":
        """Return the translator of drafts, if the system has one and there are drafts."""
        editing = self.system.editing
        with self._lock:
            if self._draft_translator is None and editing and (editing.model or self._drafts):
                from moses_ext.translating.drafts.translator import DraftTranslator

                threads = thread_count(self._threads)
                opened = DraftTranslator(self.system, threads, self._drafts, callers)
                self._draft_translator = self._resources.enter_context(opened)
        return self._draft_translator

    def _open(self, lines: Sequence[str] | None) -> Decoder:
        if self._backend is None or self._backend.name == "embedded":
            cache_indexes(self.system.ini, thread_count(self._threads))
        return open_system_decoder(self.system, lines, backend=self._backend, threads=self._threads)

    def translate_lines(self, lines: Sequence[str]) -> list[str]:
        """Return the finished translation of each line of raw text."""
        translations = [best for (best,) in self.translate([[line] for line in lines])]
        for number, translation in enumerate(translations, 1):
            for left in translation.left:
                log.warning("line %d: %s", number, left)
        return [translation.text for translation in translations]

    def translate(
        self,
        paragraphs: Sequence[Sequence[Piece]],
        n_best: int = 0,
        distinct: bool = True,
        syntaxes: Sequence[Syntax] = (),
    ) -> list[list[Translation]]:
        """Return the translations of each paragraph: the best, or up to `n_best` if it is given."""
        decoder = self._decoder

        def search(lines: Sequence[str], ini: Ini, size: int) -> Iterator[list[Decoded]]:
            nonlocal decoder
            # A second call asks for some of the same sentences, so the same models serve it.
            decoder = decoder or stack.enter_context(self._open(lines))
            return self._decode(decoder, lines, ini, size, distinct or size > n_best)

        def decode(sentences: Sequence[SourceSentence], size: int) -> Iterator[list[Decoded]]:
            lines = [sentence.markup for sentence in sentences]
            if self.ini.is_phrase_based:
                return search(lines, self._ini_with_markup, size)
            ini = self.ini.with_options(_MARKING_UNKNOWN)
            return decode_hierarchically(lines, lambda plain: search(plain, ini, size))

        editor = self.editor()
        first = (lambda sentences, _: editor.translate(sentences)) if editor else None
        with ExitStack() as stack:
            return self.pipeline.translate(paragraphs, decode, n_best, syntaxes, first)

    def decode(
        self, tokens: str, n_best: int, distinct: bool, options: Mapping[str, Sequence[str]]
    ) -> list[Decoded]:
        """Return the translations of one tokenised sentence, which is read as the ini says.

        `options` are the decoder's, for this sentence alone.
        """
        is_special = "<" in tokens or read_option(self.ini.with_options(options), "mark-unknown")
        # With the same options as for raw text, the decoder can keep what it has cached.
        ini = (self.ini if is_special else self._ini_with_markup).with_options(options)
        (translations,) = self._decode(self.load(), [tokens], ini, n_best, distinct)
        return translations

    def _decode(
        self, decoder: Decoder, lines: Sequence[str], ini: Ini, n_best: int, distinct: bool
    ) -> Iterator[list[Decoded]]:
        with self._lock:  # The call sets the search up; the search runs while we iterate.
            results = decoder.decode(lines, ini, n_best, distinct)
        if decoder.threads == 1:
            results = chain.from_iterable(batches(results, _SEARCHED_IN_A_ROW))
        for line, result in zip(lines, results, strict=True):
            translations = _translations(result, result.n_best, ini)
            best = translations[0]
            if line.strip() and not (best.phrases or best.words):
                raise MosesExtError(f"the decoder found no translation of '{line[:60]}'")
            if best.words and ini.is_phrase_based and not best.phrases:
                raise InputError(
                    "raw text needs the phrases of each translation, which Moses2 leaves out "
                    "of the lists for a reranker; choose another --backend"
                )
            yield translations


def _translations(result: Result, entries: Sequence[Hypothesis], ini: Ini) -> list[Decoded]:
    if not entries:
        text, _, links = result.line.partition("|||")
        entries = [Hypothesis(text, (), 0.0, links)]
    return [_decoded(entry, ini) for entry in entries]


def _decoded(entry: Hypothesis, ini: Ini) -> Decoded:
    text, segments = read_marks(entry.text)
    phrases: list[Link] = []
    written = 0
    for begin, end, length in segments:
        phrases.append(Link(Span(begin, end), Span(written, written + length)))
        written += length
    pairs = _WORD_LINK.findall(entry.extra.rpartition("|||")[2])
    links = [(int(source), int(target)) for source, target in pairs]
    features = named_values(entry.features, ini.layout) if entry.features else {}
    features |= {name: [value] for name, value in entry.sparse}
    unknown = {place for place, word in enumerate(text.split()) if word.startswith(UNKNOWN_MARK)}
    words = text.replace(UNKNOWN_MARK, "").split()
    return Decoded(words, phrases, links, entry.score, features, unknown)
