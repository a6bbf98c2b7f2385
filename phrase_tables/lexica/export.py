"""A lexicon can be written as a monolingual phrase table."""

from moses_base.errors import PathArg
from moses_base.settings import public_function
from moses_base.writer import write_lines
from phrase_tables.lexica.lexicon import Lexicon, read_lexicon
from phrase_tables.lexica.settings import ExportSettings

SCORE_COUNT = 2


def write_entries(entries: Lexicon, output: PathArg) -> int:
    """Write a table scored by p(source|target) and p(target|source). Return its entry count.

    Every word of a source phrase also translates to itself, with both scores 1. A decoder copies
    the remaining words anyway, because they are unknown.
    """
    pairs = zip(entries.sources, entries.targets, strict=True)
    scores = zip(entries.reverse_probability.tolist(), entries.probability.tolist(), strict=True)
    table = {(word, word): (1.0, 1.0) for source in entries.sources for word in source.split(" ")}
    table.update(zip(pairs, scores, strict=True))
    lines = (
        f"{source} ||| {target} ||| {inverse:.6g} {direct:.6g}"
        for (source, target), (inverse, direct) in table.items()
    )
    return write_lines(output, sorted(lines))


def write_table(settings: ExportSettings) -> int:
    """Write a lexicon file as a phrase table, and return the table's number of entries."""
    return write_entries(read_lexicon(settings.lexicon), settings.output)


export_table = public_function("export_table", ExportSettings, write_table)
