"""An export carries all that raw text needs: the record, its models, and a README."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from moses_base.errors import InputError
from moses_base.progress import log
from moses_base.writer import write_text
from moses_ext.text.language import primary_language
from moses_ext.text.preparation import RECASER, Preparation, Side

README = "README.md"


def pack_preparation(preparation: Preparation | None, folder: Path) -> None:
    """Copy a system's preparation into `folder`, and describe how to run the system from there."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    if preparation is not None:
        preparation = Preparation(
            _packed_side(preparation.source, folder),
            _packed_side(preparation.target, folder),
            _copied(preparation.recaser, folder / RECASER),
        )
        preparation.write(folder)
    templates = Environment(  # The README is Markdown, so nothing is escaped for HTML.
        loader=PackageLoader("moses_ext.text"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"command": shlex.join, "quote": shlex.quote, "primary": primary_language}
    write_text(folder / README, templates.get_template(README).render(preparation=preparation))


def _packed_side(side: Side, folder: Path) -> Side:
    for command in filter(None, (side.tokenizer, side.splitter)):
        log.warning("the system needs `%s`, which is not copied with it", shlex.join(command))
    copy = folder / f"truecase-model.{side.language}"
    return replace(side, truecase_model=_copied(side.truecase_model, copy))


def _copied(model: Path | None, copy: Path) -> Path | None:
    if model is None:
        return None
    if not model.is_file():
        raise InputError("is gone, and the system needs it for raw text; run it again", model)
    if not (copy.exists() and copy.samefile(model)):
        copy.unlink(missing_ok=True)  # A link must not be written through.
        shutil.copyfile(model, copy)
    return copy
