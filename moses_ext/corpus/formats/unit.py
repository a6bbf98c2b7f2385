"""What the readers are asked for, and what they yield."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from moses_base.reader import Skipped
from moses_ext.text.language import best_match

# One segment's text under each language tag, as the file spells it. A side that is not translated
# is absent. Text whose language the file does not state stands under UNSTATED.
Unit = dict[str, str]
UNSTATED = ""

# A line of JSON or a table's row may hold a whole document.
MAX_RECORD_BYTES = 1 << 24


@dataclass(frozen=True)
class Request:
    """The user's wishes, for formats that leave something open."""

    languages: Sequence[str] = ()
    columns: Mapping[str, int | str] | None = None
    fields: Mapping[str, str] | None = None
    skipped: Skipped | None = None

    def completed(self, source: str | None, target: str | None) -> tuple[str, str]:
        """Tags for a source and a target. The wanted languages fill in what a file leaves out."""
        stated = {best_match(tag, self.languages) for tag in (source, target) if tag}
        free = [language for language in self.languages if language not in stated]
        target = target or (free.pop() if free else "target")
        return source or (free.pop() if free and len(self.languages) > 1 else "source"), target
