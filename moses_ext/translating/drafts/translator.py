"""A draft translator answers sentences with edited drafts. It gives none where all drafts fail."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from moses_base.threads import ordered_map
from moses_base.workers import batches
from moses_base.writer import write_lines
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import Ini
from moses_ext.languages import language
from moses_ext.systems.editing import EDIT_TABLE
from moses_ext.systems.system import INI, System
from moses_ext.text.truecase import casing
from moses_ext.translating.drafts.cache import open_drafter
from moses_ext.translating.drafts.clues import read_clues
from moses_ext.translating.drafts.editor import Prepared, editor_input, proposals
from moses_ext.translating.drafts.engine import Draft, Drafter
from moses_ext.translating.drafts.fixed import with_fixed_words, with_terms
from moses_ext.translating.drafts.options import Knowledge
from moses_ext.translating.drafts.pivots import PivotTable
from moses_ext.translating.drafts.repair import Request, repaired
from moses_ext.translating.drafts.sources import OptionFinder, OtherDraft
from moses_ext.translating.drafts.veto import Judged, judged
from moses_ext.translating.drafts.words import Drafted, Word, with_case, with_links, words_of
from moses_ext.translating.drafts.writing import EditWriter
from moses_ext.translating.raw.casing import is_headline
from moses_ext.translating.raw.source import SourceSentence

_BATCH_SENTENCES = 256
_BATCHES_AT_ONCE = 2  # While one is in Python, the other is in the engine.


def _has_terms(sentence: SourceSentence) -> bool:
    return any(forced.kind == "term" for forced in sentence.forced)


class DraftTranslator(ExitStack):
    """It needs a system with `editing` and a preparation. Threads may share it.

    A `drafter` takes the place of the system's own model, which otherwise serves so many `callers`
    at once. Use it in a `with` statement.
    """

    def __init__(
        self, system: System, threads: int, drafter: Drafter | None = None, callers: int = 1
    ) -> None:
        super().__init__()
        assert system.editing is not None and system.preparation is not None
        self.editing, self._threads, self._taught = system.editing, threads, system.taught_pairs
        self.drafter = drafter or open_drafter(self.editing, threads * callers)
        side = system.preparation.target
        target = language(side.language)
        self._case = casing(side.case == "lowercase", side.truecase_model)
        table, clues = PivotTable(system.ini, threads), read_clues(self.editing.clues)
        self.knowledge = Knowledge(table, clues, target)
        self._finder = OptionFinder(self.knowledge, self._taught.tokens, self.editing.without)
        self._writer = EditWriter(system.preparation, clues.forms)
        self._lock = threading.Lock()
        self.kept: list[Prepared] | None = None  # Make this a list for `write_for_moses`.
        if self.editing.ini:
            self.decoder = self.enter_context(open_decoder(self.editing.ini, threads=threads))

    def translate(self, sentences: Sequence[SourceSentence]) -> Iterator[list[Drafted]]:
        """Yield each sentence's translations, best first."""
        groups = batches(sentences, _BATCH_SENTENCES)
        threads = min(_BATCHES_AT_ONCE, self._threads, 1 + len(sentences) // _BATCH_SENTENCES)
        for lists, prepared in ordered_map(self._translated, groups, threads, 1):
            if self.kept is not None:
                self.kept += prepared
            yield from lists

    def write_for_moses(self, folder: Path) -> None:
        """Write the editor's ini, table and input for the `kept` sentences, and our own output."""
        assert self.editing.ini is not None and self.kept is not None
        lines, table = editor_input(self.kept, self.knowledge.clues.vocabulary)
        write_lines(folder / "input", lines)
        write_lines(folder / "table", (line for entries in table.values() for line in entries))
        results = self.decoder.decode(
            lines, self.decoder.with_entries(self.editing.ini, EDIT_TABLE, table)
        )
        write_lines(folder / "output", (result.line for result in results))
        ini = self.editing.ini.with_path(EDIT_TABLE, "path", (folder / "table").absolute())
        ini.write(folder / INI, movable=folder)

    def _translated(
        self, group: Sequence[SourceSentence]
    ) -> tuple[list[list[Drafted]], list[Prepared]]:
        # The system's own decoder recalls what it was taught, unless a glossary may forbid that.
        taught = self._taught.tokens
        new = [each for each in group if _has_terms(each) or " ".join(each.tokens) not in taught]
        usable = [sentence for sentence in self.prepared(new) if sentence]
        proposed = self.judged(usable, self.editing.ini)
        found = {
            id(sentence.request.sentence): self.ranked(sentence, own, self.editing.choice_weights)
            for sentence, own in zip(usable, proposed, strict=True)
        }
        return [found.get(id(sentence), []) for sentence in group], usable

    def prepared(self, sentences: Sequence[SourceSentence]) -> list[Prepared | None]:
        """Get the sentences' drafts, and make them ready to be edited."""
        is_translated = self.knowledge.table.is_translated
        requests = [Request.of(sentence, self.drafter, is_translated) for sentence in sentences]
        drafts = self.drafter.drafts([request.text for request in requests])
        return list(map(self._prepared, requests, drafts))

    def _prepared(self, request: Request, drafts: Sequence[Draft]) -> Prepared | None:
        source, vocabulary = request.sentence, self.knowledge.clues.vocabulary
        lost = self.drafter.lost_characters(request.text)
        usable: list[tuple[Draft, list[Word]]] = []
        for draft in drafts:
            found = repaired(draft.text, request, lost, vocabulary.words)
            if found and (words := words_of(*found, source)):
                usable.append((draft, with_case(words, self._case)))
        # The first draft that can take the glossary's terms is edited, and later ones give options.
        while usable and (best := self._linked(usable[0][1], source)) is None:
            del usable[0]
        if not usable or best is None:
            return None
        (first, _), *later = usable
        codes = [word.code for word in best if word.code is not None]
        others = [
            OtherDraft([word.token for word in words], draft.score - first.score)
            for draft, words in later
            if [word.code for word in words if word.code is not None] == codes
        ]
        # Capitals hide which words of a headline are names or nouns.
        is_edited = self.editing.ini is not None and not is_headline(source)
        options = self._finder.options(source.tokens, best, others) if is_edited else {}
        return Prepared(request, [best, *(words for _, words in later)], options)

    def _linked(self, words: Sequence[Word], source: SourceSentence) -> list[Word] | None:
        table, clues, target = self.knowledge
        linked = with_links(words, table.links(source.tokens, [word.token for word in words]))
        return with_terms(
            with_fixed_words(linked, source, table, clues.domain_words, target), source
        )

    def judged(self, sentences: Sequence[Prepared], ini: Ini | None) -> list[list[Judged]]:
        """Return the changes that an editor proposes for each sentence, unless they are vetoed."""
        if ini is None or not sentences:
            return [[] for _ in sentences]
        with self._lock:
            changes = proposals(sentences, ini, self.decoder, self.knowledge.clues.vocabulary)
        edited = list(map(self._writer.edited, sentences, changes))
        drafter = None if "veto" in self.editing.without else self.drafter
        return judged(sentences, changes, edited, drafter, self.knowledge)

    def ranked(
        self, sentence: Prepared, proposed: Sequence[Judged], weights: Sequence[float]
    ) -> list[Drafted]:
        """Return the draft with the accepted changes, then without, and then further drafts."""
        accepted = [each.change for each in proposed if each.is_accepted(weights)]
        edited = [self._writer.edited(sentence, accepted)] if accepted else []
        drafts = [sentence.words] if _has_terms(sentence.request.sentence) else sentence.drafts
        return [
            Drafted(words, sentence.words, -rank) for rank, words in enumerate([*edited, *drafts])
        ]
