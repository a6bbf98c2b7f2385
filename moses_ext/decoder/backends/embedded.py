"""Our own decoder, phrase-based or ITG. The search is in `native/`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from moses_base.errors import InputError
from moses_base.threads import ordered_map
from moses_ext.decoder import _native
from moses_ext.decoder.backends.backend import Decoder, Result
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.settings import ITG, MAX_N_BEST, Settings, read_settings
from moses_ext.decoder.markup import Sentence, parse_sentence
from moses_ext.decoder.models import ModelStore
from tuning.nbest import Hypothesis

if TYPE_CHECKING:
    from moses_ext.decoder._native import _Translation

# Sentences in flight for each thread, so that a long one does not leave the others idle.
_AHEAD = 16


def _marked(translation: "_Translation", settings: Settings) -> str:
    text, _, _, _, segments = translation
    if not (settings.mark_unknown or settings.report_segmentation):
        return text
    words = iter(text.split(" "))
    pieces = []
    for begin, end, length, unknown in segments:
        prefix = "UNK" if unknown and settings.mark_unknown else ""
        pieces += [prefix + next(words) for _ in range(length)]
        if settings.report_segmentation:
            pieces.append(f"|{begin}-{end - 1}|")
    return " ".join(pieces)


def _links(translation: "_Translation") -> str:
    return "||| " + "".join(f"{source}-{target} " for source, target in translation[3])


def _search_settings(settings: Settings, n_best: int, distinct: bool) -> _native.Settings:
    if n_best > MAX_N_BEST:
        raise InputError(f"an n-best list may have {MAX_N_BEST:,} entries, not {n_best:,}")
    marks = settings.mark_unknown or settings.report_segmentation
    return _native.Settings(
        distortion_limit=settings.distortion_limit,
        max_phrase_length=settings.max_phrase_length,
        max_options=settings.max_trans_opt_per_coverage,
        stack_size=settings.stack,
        beam=settings.beam,
        pop_limit=settings.cube_pruning_pop_limit if settings.search_algorithm != "0" else 0,
        drop_unknown=settings.drop_unknown,
        exclusive_markup=settings.xml_input == "exclusive",
        n_best=n_best,
        distinct=distinct,
        n_best_factor=settings.n_best_factor,
        mbr_size=settings.mbr_size if settings.minimum_bayes_risk else 0,
        mbr_scale=settings.mbr_scale,
        details=marks or settings.print_alignment_info or settings.print_alignment_info_in_n_best,
        span_limit=settings.itg_span_limit if settings.search_algorithm == ITG else 0,
        block_pop_limit=settings.itg_pop_limit,
    )


def _searchable(lines: Sequence[str]) -> list[str]:
    """Each line's words, read both with and without markup: a later ini may ask for either."""
    sentences = []
    for line in lines:
        for xml_input in ("pass-through", "ignore") if "<" in line else ("pass-through",):
            with suppress(InputError):  # `decode` reports it, with its number.
                sentences.append(" ".join(parse_sentence(line, xml_input).words))
    return sentences


class EmbeddedDecoder(Decoder):
    """Loads models at their first use, and keeps them."""

    def __init__(self, ini: Ini, lines: Sequence[str] | None, threads: int) -> None:
        super().__init__(ini, lines, threads)
        self._store = ModelStore(None if lines is None else _searchable(lines), threads)
        self._last: tuple[tuple[Ini, int, bool], Callable[[Sentence], Result]] | None = None

    def _translator(self, ini: Ini, n_best: int, distinct: bool) -> Callable[[Sentence], Result]:
        settings = read_settings(ini)
        search = _search_settings(settings, n_best, distinct)
        native = _native.Translator(self._store.model(ini, settings.max_phrase_length), search)
        shown = sum(ini.layout.values())

        def entry(found: "_Translation") -> Hypothesis:
            extra = f" {_links(found)}" if settings.print_alignment_info_in_n_best else ""
            return Hypothesis(_marked(found, settings), found[1], found[2], extra)

        def translate(sentence: Sentence) -> Result:
            text = " ".join(sentence.words)
            best, listed = native.translate(
                text, sentence.forced, sentence.walls, sentence.zones, shown
            )
            line = _marked(best, settings)
            line += " " if line else ""
            line += _links(best) if settings.print_alignment_info else ""
            return Result(line, [entry(found) for found in listed])

        return translate

    def keep_only(self, systems: Sequence[Ini]) -> None:
        self._last = None
        self._store.keep_only({file for ini in systems for f in ini.features for file in f.files()})

    def decode(
        self, lines: Sequence[str], ini: Ini, n_best: int = 0, distinct: bool = False
    ) -> Iterator[Result]:
        settings = read_settings(ini)
        sentences = []
        for number, line in enumerate(lines, 1):
            try:
                sentences.append(
                    parse_sentence(line, settings.xml_input, settings.monotone_at_punctuation)
                )
            except InputError as error:
                raise InputError(error.message, line=number) from None
        request = ini, n_best, distinct
        # Behind a pipe, each line is a call; a kept translator keeps its options too.
        last = self._last
        if last is None or last[0] != request:
            last = self._last = request, self._translator(*request)
        threads = max(1, min(self.threads, len(sentences)))
        return ordered_map(last[1], sentences, threads, ahead=_AHEAD)
