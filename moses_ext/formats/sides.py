"""These functions pick the wanted languages out of the units that a reader yields."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_ext.formats.unit import SOURCE, TARGET, UNSTATED, Request, Row, Unit
from moses_ext.languages.codes import best_match, primary_language
from moses_ext.text.identify import fits_better
from moses_ext.text.normalise import normalise

_UNITS_TO_SAMPLE = 1000
_NAME_THE_COLUMNS = "name its column with --columns or --fields"


def _same_tag(a: str, b: str) -> bool:
    return a.lower().replace("_", "-") == b.lower().replace("_", "-")


def _has_region(tag: str) -> bool:
    return "-" in tag or "_" in tag


def _roles(sample: Sequence[Unit], languages: Sequence[str], path: PathArg) -> dict[str, str]:
    """Return the role, SOURCE or TARGET, of each wanted language that the file does not state."""
    tags = {tag for unit in sample for tag in unit}
    free = [language for language in languages if best_match(language, tags) is None]
    if not free or tags.isdisjoint((SOURCE, TARGET)):
        return {}
    if not tags >= {SOURCE, TARGET}:
        if len(free) == 2:
            return {free[0]: SOURCE, free[1]: TARGET}
        return {free[0]: TARGET} if TARGET in tags else {free[0]: SOURCE} if languages[1:] else {}
    source, target = (" ".join(unit.get(role, "") for unit in sample) for role in (SOURCE, TARGET))
    codes = [primary_language(language) for language in free]
    if len(free) == 1:
        if fits_better(codes[0], source, than=target):
            return {free[0]: SOURCE}
        if fits_better(codes[0], target, than=source):
            return {free[0]: TARGET}
        raise InputError(f"does not say which side is {free[0]}; {_NAME_THE_COLUMNS}", path)
    if fits_better(codes[0], target, than=source) and fits_better(codes[1], source, than=target):
        log.warning(
            "%s: the first side is clearly %s and the second %s, so they are read that way round",
            *(display_name(path), free[1], free[0]),
        )
        return {free[0]: TARGET, free[1]: SOURCE}
    return {free[0]: SOURCE, free[1]: TARGET}


def _regions(sample: Sequence[Unit], languages: Sequence[str]) -> set[str]:
    """Return the wanted languages, such as pt-BR, that the file has with this very region."""
    tags = {tag for unit in sample for tag in unit}
    regional = filter(_has_region, languages)
    return {language for language in regional if any(_same_tag(language, tag) for tag in tags)}


def with_languages(
    units: Iterable[Unit], languages: Sequence[str], path: PathArg
) -> Iterator[Unit]:
    """Yield the units with wanted languages in place of the tags SOURCE and TARGET."""
    units = iter(units)
    sample = list(islice(units, _UNITS_TO_SAMPLE))
    names = {role: language for language, role in _roles(sample, languages, path).items()}
    for unit in chain(sample, units):
        yield {names.get(tag, tag): text for tag, text in unit.items()} if names else unit


def picked(units: Iterable[Unit], request: Request, path: PathArg) -> Iterator[Row]:
    """Yield the text in the wanted languages. Units that lack one are counted aloud."""
    languages = request.languages
    units = with_languages(units, languages, path)
    sample = list(islice(units, _UNITS_TO_SAMPLE))
    regions = _regions(sample, languages)

    def tag_for(language: str, unit: Unit) -> str | None:
        if len(languages) == len(unit) == 1 and UNSTATED in (language, *unit):
            return next(iter(unit))
        tag = best_match(language, unit)
        if tag is None:
            return None
        is_other_region = language in regions and _has_region(tag) and not _same_tag(language, tag)
        return None if is_other_region else tag

    tags_left_out: set[str] = set()
    kept = dropped = one_sided = 0
    for unit in chain(sample, units):
        tags = dict.fromkeys(tag_for(language, unit) for language in languages)
        row = tuple(unit[tag] for tag in tags if tag is not None)
        row = row if request.as_written else tuple(map(normalise, row))
        if len(row) == len(languages):
            kept += 1
            if any(row) and not all(row):
                one_sided += 1
            yield row
        else:
            tags_left_out.update(unit)
            dropped += 1
    if one_sided:
        name, count = display_name(path), f"{one_sided:,}"
        log.warning("%s: %s pairs have an empty side; `corpus clean` removes them", name, count)
    if dropped:
        wanted = " and ".join(languages) or "text"
        names_tags = not kept and any(tags_left_out)
        has = f" (it has {', '.join(sorted(tags_left_out))})" if names_tags else ""
        log.warning(
            "%s: left out %s of %s entries, which lack usable %s%s",
            *(display_name(path), f"{dropped:,}", f"{kept + dropped:,}", wanted, has),
        )
