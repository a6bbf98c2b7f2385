"""A `Printer` writes a translation with the marks and further fields that the options ask for."""

from collections.abc import Mapping
from typing import NamedTuple

from moses_ext.decoder.ini.settings import Settings
from moses_ext.decoder.inputs import FACTOR_SEPARATOR
from tuning.nbest import Hypothesis


class Found(NamedTuple):
    """This is a translation as the native decoder gives it. The last three fields are details."""

    text: str
    features: tuple[float, ...]
    score: float
    sparse: tuple[tuple[str, float], ...]
    links: list[tuple[int, int]]
    # Each has its source's begin and end, its number of words, and whether it is unknown.
    segments: list[tuple[int, int, int, bool]]
    source: str


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if first < last else str(first)


class Printer:
    """A printer follows Moses down to the spaces."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._marks_words = settings.mark_unknown or settings.report_segmentation
        self._delimiter = settings.output_factor_delimiter or settings.factor_delimiter
        # Without details, the decoder leaves the last three fields of a translation empty.
        self.needs_details = (
            self._marks_words
            or settings.placeholder_factor is not None
            or settings.print_alignment_info
            or settings.print_alignment_info_in_n_best
            or settings.include_segmentation_in_n_best
            or settings.recover_input_path
        )

    def line(self, found: Found, entities: Mapping[int, str]) -> str:
        """Return the line for standard output. `entities` take the places of placeholders."""
        text = self._text(found, entities)
        line = f"{text} " if text else ""
        if self._settings.recover_input_path:
            line = f"{self._source(found)}||| {line}"
        return f"{line}||| {self._links(found)}" if self._settings.print_alignment_info else line

    def entry(self, found: Found, entities: Mapping[int, str]) -> Hypothesis:
        """Return an entry of an n-best list."""
        extra = ""
        if self._settings.include_segmentation_in_n_best:
            extra += f" |||{self._segments(found)}"
        if self._settings.print_alignment_info_in_n_best:
            extra += f" ||| {self._links(found)}"
        if self._settings.recover_input_path:
            extra += f" ||| {self._source(found)}"
        text = self._text(found, entities)
        return Hypothesis(text, found.features, found.score, extra, found.sparse)

    def _text(self, found: Found, entities: Mapping[int, str]) -> str:
        if not (self._marks_words or entities):
            return found.text
        settings, words = self._settings, found.text.split(" ")
        has_factors = settings.report_all_factors or len(settings.output_factors) > 1
        for source, target in found.links:
            if source in entities:
                surface = words[target].split(self._delimiter)[0] if has_factors else words[target]
                words[target] = entities[source] + words[target].removeprefix(surface)
        unwritten = iter(words)
        pieces = []
        for begin, end, length, unknown in found.segments:
            phrase = [next(unwritten) for _ in range(length)]
            if unknown and settings.mark_unknown:
                prefix, suffix = settings.unknown_word_prefix, settings.unknown_word_suffix
                phrase = [prefix + word + suffix for word in phrase]
            pieces += phrase
            if settings.report_segmentation:
                pieces.append(f"|{begin}-{end - 1}|")
        return " ".join(pieces)

    def _source(self, found: Found) -> str:
        words = filter(None, found.source.split(" "))
        split = (filter(None, word.split(FACTOR_SEPARATOR)) for word in words)
        return "".join(f"{self._delimiter.join(factors)} " for factors in split)

    @staticmethod
    def _links(found: Found) -> str:
        return "".join(f"{source}-{target} " for source, target in found.links)

    @staticmethod
    def _segments(found: Found) -> str:
        pairs, written = [], 0
        for begin, end, length, _ in found.segments:
            pairs.append(f" {_span(begin, end - 1)}={_span(written, written + length - 1)}")
            written += length
        return "".join(pairs)
