"""SubRip subtitles keep their numbers and times. Each subtitle is translated on its own."""

import re
from collections.abc import Iterator
from itertools import islice

import srt

from moses_base.errors import InputError
from moses_base.reader import read_lines
from moses_ext.translating.formats.format import DocumentFormat, DocumentJob
from moses_ext.translating.formats.wrapping import Wrapped, translate_wrapped

# Placement such as {\an8} and a speaker's dash stay at the start of their line.
_MARGIN = re.compile(r"(?:\{\\[^{}]*\})*(?:[-–—] ?)?")
_NEW_SPEAKER = re.compile(r"(?:<[^<>]*>)*[-–—]")
# The library's patterns take minutes on a run of some thousands.
_LONGEST_RUN = 100
_OVERLONG_RUN = re.compile(rf"\d{{{_LONGEST_RUN + 1}}}|\s{{{_LONGEST_RUN + 1}}}")
_ARROW = re.compile(r"\s*\d+:\d+.*->")


def _subtitles(job: DocumentJob) -> list[srt.Subtitle]:
    lines = [line.strip() for line in read_lines(job.path)]
    text, number = "\n".join(lines).rstrip(), 0
    if found := _OVERLONG_RUN.search(text):
        raise InputError(
            f"has more than {_LONGEST_RUN} digits, spaces or empty lines in a row; repair the file",
            job.path,
            text.count("\n", 0, found.start()) + 1,
        )
    text += "\n"
    try:
        # The library would take damaged times for text of the subtitle before them.
        for number in (n for n, line in enumerate(lines, 1) if _ARROW.match(line)):
            list(srt.parse(f"1\n{lines[number - 1]}\n"))
        number = 0
        return list(srt.parse(text))
    except (srt.SRTParseError, ValueError, OverflowError) as error:
        raise InputError(
            "expected a subtitle's number, and then times such as 00:00:01,000 --> 00:00:02,500",
            job.path,
            number or text.count("\n", 0, getattr(error, "expected_start", 0)) + 1,
        ) from None


def _speakers(content: str) -> list[list[str]]:
    """Group a subtitle's lines into those that run on."""
    groups: list[list[str]] = []
    for line in filter(None, content.split("\n")):
        if not groups or _NEW_SPEAKER.match(line):
            groups.append([])
        groups[-1].append(line)
    return groups


def _translate(job: DocumentJob) -> Iterator[str]:
    subtitles = _subtitles(job)
    speakers = [_speakers(subtitle.content) for subtitle in subtitles]
    margins, paragraphs = [], []
    for first, *others in (group for groups in speakers for group in groups):
        margins.append(_MARGIN.findall(first)[0])
        paragraphs.append(Wrapped(None, [first.removeprefix(margins[-1]), *others]))
    translations = zip(margins, translate_wrapped(job, paragraphs), strict=True)
    texts = (margin + "\n".join(filter(None, lines)) for margin, lines in translations)
    for number, (subtitle, groups) in enumerate(zip(subtitles, speakers, strict=True), 1):
        subtitle.content = "\n".join(islice(texts, len(groups)))
        subtitle.index = number if subtitle.index is None else subtitle.index
        yield subtitle.to_srt()


FORMAT = DocumentFormat(_translate, (".srt",), re.compile(r"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->"))
