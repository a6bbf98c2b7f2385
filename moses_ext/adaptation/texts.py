"""An adaptation starts from the user's texts, clean and without any held-out line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.reader import Skipped, read_blocks, read_lines, read_parallel, require_equal_lengths
from moses_base.writer import write_lines
from moses_ext.adaptation.interim import Choice, Interim, Materials, Pairs, PartJob
from moses_ext.adaptation.settings import AdaptInputs
from moses_ext.decoder.ini.ini import Ini
from moses_ext.selection.holdout import held_lines
from moses_ext.systems.building.guess_table import without_guesses
from moses_ext.systems.taught import TaughtPairs, undisputed
from moses_ext.text.held_out import HeldOutLines, copy_without
from moses_ext.text.normalise import normalise

_BASE = "base.ini"
_FEWEST_LINES = 10
_FEWEST_PAIRS_TO_TUNE = 200
_TUNING_SHARE, _MOST_TUNING_PAIRS = 0.25, 1000
_HELD_OUT_SHARE, _MOST_HELD_OUT_LINES = 0.1, 1000

Sides = list[list[str]]  # The lines of the target side, and then those of any source side.


def _kept(sides: Sides, unseen: HeldOutLines) -> Sides:
    """Return the rows that have words on each side, and of which no side is held out."""
    keep = [
        all(row) and not any(line in unseen for line in row) for row in zip(*sides, strict=True)
    ]
    return [list(compress(side, keep)) for side in sides]


def _sample(sides: Sides, share: float, limit: int, seed: int) -> Sides:
    held = held_lines(sides[0], seed, share, limit)
    return [list(compress(side, held)) for side in sides]


def _write_sides(folder: Path, name: str, sides: Sequence[Sequence[str]]) -> list[Path]:
    paths = [folder / f"{name}.{number}" for number in range(len(sides))]
    for path, side in zip(paths, sides, strict=True):
        write_lines(path, side)
    return paths


def _is_clean(text: PathArg) -> bool:
    """Return whether a text is a plain file that reading it as tokens leaves as it is."""
    if getattr(text, "encoding", None):
        return False
    with Path(text).open("rb") as file:
        blocks = read_blocks(text, "tokens", skipped=Skipped())
        is_unchanged = all(block.data == file.read(len(block.data)) for block in blocks)
        return is_unchanged and not file.read(1)


def _clean_pool(inputs: AdaptInputs, unseen: HeldOutLines, folder: Path) -> list[Path]:
    """Return the pool, or a copy in which bad and held-out lines are empty, so no line shifts."""
    sides = list(filter(None, (inputs.pool, inputs.pool_source)))
    if not sides:
        return []
    held_out, pool = unseen.find(sides), []
    for number, side in enumerate(sides):
        if not held_out and _is_clean(side):
            pool.append(Path(side).absolute())
            continue
        pool.append(folder / f"pool.{number}")
        skipped = Skipped()
        lines = enumerate(read_lines(side, "tokens", skipped=skipped))
        write_lines(pool[-1], ("" if row in held_out else line for row, line in lines))
        skipped.report(side)
    if not any(read_lines(pool[0])):
        raise InputError("has no usable line; name a larger text, or none", inputs.pool)
    return pool


def _clean_training_text(inputs: AdaptInputs, unseen: HeldOutLines, folder: Path) -> Pairs | None:
    if inputs.train_source is None or inputs.train_target is None:
        return None
    given = inputs.train_source, inputs.train_target
    held_out = unseen.find(given)
    if not held_out and all(map(_is_clean, given)):
        text = Pairs(*(Path(side).absolute() for side in given))
    else:
        text = Pairs(folder / "train.source", folder / "train.target")
        copy_without(inputs.train_source, held_out, text.source)
        copy_without(inputs.train_target, held_out, text.target)
    if held_out or inputs.train_alignment is None:  # Then the text is aligned anew.
        return text
    return replace(text, links=Path(inputs.train_alignment).absolute())


def _tuning_set(inputs: AdaptInputs, tests: HeldOutLines) -> Sides:
    """Return the source side and then the references, without test lines, or nothing."""
    if inputs.source is None:
        return []
    source = list(read_lines(inputs.source, "words"))
    references = read_parallel(*inputs.references, mode="tokens")
    require_equal_lengths((inputs.source, len(source)), (inputs.references[0], len(references[0])))
    for path, lines in ((inputs.source, source), (inputs.references[0], references[0])):
        if not any(lines):
            raise InputError("has no text to tune on", path)
    sides = [source, *references]
    keep = [not any(line in tests for line in row) for row in zip(*sides, strict=True)]
    if 2 * sum(keep) < len(keep):
        raise InputError("is mostly the test set of --exclude; tune on other text", inputs.source)
    return [list(compress(side, keep)) for side in sides]


def _write_taught(
    domain: Sides, written: Sequence[PathArg], unseen: HeldOutLines, path: Path
) -> Path:
    """Store the in-domain pairs as tokens and, if they came as raw text, as they were written."""
    sources, targets = _kept(read_parallel(*written), unseen) if written else ([], [])
    raw = zip(map(normalise, sources), map(str.strip, targets), strict=True)
    TaughtPairs(undisputed(zip(domain[1], domain[0], strict=True)), undisputed(raw)).save(path)
    return path


def first_interim(
    job: PartJob,
    inputs: AdaptInputs,
    base: Ini,
    written: Sequence[PathArg] = (),
    *,
    are_apart: bool = False,
) -> Interim:
    """Copy the tokenised texts, and hold out lines if the user has not.

    `written` are the in-domain source and target as raw text. If the texts `are_apart` already, the
    large ones are not searched for the tuning, dev and test lines.
    """
    folder, seed = job.folder, job.options.seed
    given = read_parallel(*filter(None, (inputs.in_domain, inputs.in_domain_source)), mode="tokens")
    tests = HeldOutLines.read(inputs.exclude)
    tuning = _tuning_set(inputs, tests)
    held_out = [line for side in tuning[1:] for line in side if line]
    if inputs.dev is not None:
        held_out += (
            line for line in read_lines(inputs.dev, "tokens") if line and line not in tests
        )
    unseen = tests | HeldOutLines(chain(held_out, *tuning[:1]))
    whole = _kept(given, unseen)
    if len(set(whole[0])) < _FEWEST_LINES:
        raise InputError(
            f"has only {len(set(whole[0]))} different lines that are neither empty nor held out; "
            f"adapting needs at least {_FEWEST_LINES}",
            inputs.in_domain,
        )
    has_pairs = len(whole) > 1
    taught = _write_taught(whole, written, unseen, folder / "taught.json.gz") if has_pairs else None

    borrowed: Sides = []  # These in-domain lines are held out until the system is tuned.
    if tuning:
        reason = f"The tuning set of {len(tuning[0]):,} lines chooses the settings."
    elif has_pairs and len(whole[0]) >= _FEWEST_PAIRS_TO_TUNE:
        borrowed = _sample(whole, _TUNING_SHARE, _MOST_TUNING_PAIRS, seed)
        tuning = borrowed[::-1]
        held_out += borrowed[0]
        reason = f"{len(tuning[0]):,} in-domain pairs are held out as the tuning set."
    else:
        if not held_out:
            borrowed = _sample(whole, _HELD_OUT_SHARE, _MOST_HELD_OUT_LINES, seed)
            held_out = borrowed[0]
        reason = f"{len(held_out):,} held-out lines choose the settings."
    unseen |= HeldOutLines(chain(*borrowed))
    domain = _kept(whole, unseen)
    reason += f" {len(domain[0]):,} in-domain lines train the models."
    if left_out := len(given[0]) - len(whole[0]):
        reason += f" {left_out:,} others are empty or stand in held-out text."

    in_domain, *in_domain_source = _write_sides(folder, "in-domain", domain)
    searched = HeldOutLines(chain(*borrowed)) if are_apart else unseen
    pool = _clean_pool(inputs, searched, folder)
    base.write(folder / _BASE, movable=folder.parent)
    materials = Materials(
        base=folder / _BASE,
        in_domain=in_domain,
        held_out=_write_sides(folder, "held-out", [held_out])[0],
        whole_domain=tuple(_write_sides(folder, "whole", whole)) if borrowed else (),
        taught=taught,
        train=_clean_training_text(inputs, searched, folder),
        inputs=tuple(
            _write_sides(folder, "input", [list(read_lines(t, "words")) for t in inputs.inputs])
        ),
        in_domain_source=in_domain_source[0] if in_domain_source else None,
        pool=pool[0] if pool else None,
        pool_source=pool[1] if len(pool) > 1 else None,
        tuning=tuple(_write_sides(folder, "tuning", tuning)),
    )
    return Interim(without_guesses(base), materials).noting(Choice("texts", True, reason))
