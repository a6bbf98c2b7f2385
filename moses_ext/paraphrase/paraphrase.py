"""Paraphrasing reads a text, runs one paraphraser on it, and writes what is new."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from moses_base.errors import InputError, MosesExtError, PathArg, display_name
from moses_base.part_settings import read_record
from moses_base.progress import Progress, log
from moses_base.reader import read_lines, squeeze
from moses_base.settings import each_value, public_function
from moses_base.streams import rereadable
from moses_base.threads import thread_count
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.languages.codes import checked_language
from moses_ext.paraphrase.from_system import lexicon_of_system, lm_of, richest_system
from moses_ext.paraphrase.methods import PARAPHRASERS
from moses_ext.paraphrase.output import write_joined, write_line_by_line, write_pairs
from moses_ext.paraphrase.raw_text import WrittenLine, is_lowercased, seems_raw
from moses_ext.paraphrase.settings import ParaphraseSettings, SystemSettings
from moses_ext.paraphrase.task import Paraphrase, ParaphraseTask
from phrase_tables.lexica.lexicon import Lexicon, joined, read_lexicon

if TYPE_CHECKING:
    from phrase_tables.rae.detection import Detector

Found = Iterable[Sequence[Paraphrase]]  # The paraphrases of each line.

_DETECTED_FROM = 0.5


def run_paraphrasing(settings: ParaphraseSettings) -> int:
    """Write a text's paraphrases, and return the number of lines or pairs written.

    The output is the text and then its paraphrases, each distinct line once. With `pairs` it is a
    TSV of line, score and paraphrase, with each line's best paraphrase first. With `line_by_line`
    it has the best paraphrase in the place of each line that has one.
    """
    for name in settings.unread_options():
        log.warning("--%s has no effect with --method %s", name.replace("_", "-"), settings.method)
    given = each_value(settings.lexicon)
    paths, lm = models_for(settings.system, given, settings.lm, settings.lang, settings.threads)
    lexica = [read_lexicon(path) for path in paths]
    lexicon = joined(lexica)
    lines, written = _read_text(settings, lexicon)
    task = ParaphraseTask(
        lines=lines,
        lexicon=lexicon,
        lexica=lexica,
        lm=lm,
        n_best=settings.n_best,
        rate=settings.rate,
        rounds=settings.rounds,
        weights=None if settings.weights is None else read_ini(settings.weights).weights,
        lang=settings.lang,
        written=[" ".join(line.written) for line in written] if written else None,
        settings=settings.method_settings(),
        backend=settings.backend,
        seed=settings.seed,
        threads=thread_count(settings.threads),
    )
    found: Found = _new_wordings(settings.method, task, settings.text)
    if settings.detector is not None:
        from phrase_tables.rae.detection import load_detector

        found = _detected(load_detector(settings.detector), lines, found)
    if written:
        found = (as_written(*pair) for pair in zip(written, found, strict=True))
    originals = [line.text for line in written] if written else lines
    if settings.pairs:
        total = new = write_pairs(settings.output, found)
    elif settings.line_by_line:
        total, new = write_line_by_line(settings.output, originals, found)
    else:
        total, new = write_joined(settings.output, originals, found)
    if new == 0:
        log.warning(
            "%s: nothing was paraphrased; check that the lexicon has its language and case",
            display_name(settings.text),
        )
    return total


paraphrase = public_function("paraphrase", ParaphraseSettings, run_paraphrasing)


def models_for(
    system: PathArg | None,
    lexica: Sequence[PathArg],
    lm: PathArg | None,
    lang: str,
    threads: int | None,
) -> tuple[Sequence[PathArg], PathArg | None]:
    """Return the lexica and the language model. A system gives whichever is not named."""
    if system is None:
        return lexica, lm
    found = richest_system(system, lang)
    return lexica or [lexicon_of_system(found, threads)], lm or lm_of(found)


def write_system(settings: SystemSettings) -> Path:
    """Write a paraphraser's phrase table and moses.ini, and return the ini's path."""
    method = PARAPHRASERS[settings.method]
    assert method.write_system is not None
    own = read_record(method.settings, settings.settings, settings.method)
    lexicon = read_lexicon(settings.lexicon)
    task = ParaphraseTask(lines=(), lexicon=lexicon, lexica=[lexicon], lm=settings.lm, settings=own)
    return method.write_system(task, settings.output)


def as_written(line: WrittenLine, paraphrases: Sequence[Paraphrase]) -> list[Paraphrase]:
    """Return the paraphrases in the line's own case and spacing, each once."""
    distinct: dict[str, Paraphrase] = {}
    for each in paraphrases:
        if (text := line.reworded(each)) != line.text:
            distinct.setdefault(text, Paraphrase(text, each.score))
    return list(distinct.values())


def _read_text(
    settings: ParaphraseSettings, lexicon: Lexicon
) -> tuple[list[str], list[WrittenLine] | None]:
    """Return the lines as the models need them, and the written lines if those differ."""
    with rereadable(settings.text) as text:
        lines = list(read_lines(text))
        is_raw = settings.input == "raw" or (settings.input == "auto" and seems_raw(lines))
        if not is_raw:
            lines = list(read_lines(text, "tokens"))
    if not any(map(squeeze, lines)):
        raise InputError("has no words to paraphrase; check the file", settings.text)
    lowercase = is_lowercased(lexicon)
    has_other_case = lowercase and any(line != line.lower() for line in lines)
    if not (is_raw or has_other_case):
        return lines, None
    lang = checked_language(settings.lang)
    written = []
    for number, line in enumerate(lines, 1):
        try:
            written.append(WrittenLine(line, lang, is_raw=is_raw, lowercase=lowercase))
        except InputError as error:
            raise InputError(error.message, settings.text, number) from None
    return [" ".join(line.tokens) for line in written], written


def _new_wordings(method: str, task: ParaphraseTask, text: PathArg) -> Iterator[list[Paraphrase]]:
    """Yield each line's paraphrases, without repeats and without the line itself."""
    progress = Progress("paraphrasing", "lines", len(task.lines))
    answers = iter(PARAPHRASERS[method].paraphrase(task))
    for line in task.lines:
        try:
            paraphrases = next(answers, None)
        except InputError as error:
            if error.line is not None and error.path is None:  # A decoder refused that line.
                error.path = text
            raise
        if paraphrases is None:
            raise MosesExtError(f"the paraphraser {method} gave too few answers, one a line is due")
        distinct: dict[str, Paraphrase] = {}
        for each in paraphrases:
            wording = squeeze(each.text)
            if wording not in ("", line):
                distinct.setdefault(wording, each._replace(text=wording))
        yield list(distinct.values())
        progress.advance()
    if next(answers, None) is not None:
        raise MosesExtError(f"the paraphraser {method} gave too many answers, one a line is due")


def _detected(detector: "Detector", lines: Sequence[str], found: Found) -> Found:
    """Keep the wordings that the detector takes for paraphrases."""
    of_lines = list(found)
    chances = detector.probabilities(
        (line.split(" "), each.text.split(" "))
        for line, paraphrases in zip(lines, of_lines, strict=True)
        for each in paraphrases
    )
    return [[each for each in of_line if next(chances) >= _DETECTED_FROM] for of_line in of_lines]
