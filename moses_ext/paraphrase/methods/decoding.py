"""Paraphrasing by monolingual decoding (Quirk et al. 2004; Koch 2015, section 3.2.2)."""

from collections.abc import Iterator
from pathlib import Path

from moses_base.errors import InputError, PathArg, blame
from moses_base.progress import Progress
from moses_base.scratch import scratch_folder
from moses_base.writer import check_writable, write_lines
from moses_ext.decoder.backends.backend import Backend, open_decoder
from moses_ext.decoder.ini.ini import Weights, read_ini, standard_ini
from moses_ext.lm.estimate import train_lm
from moses_ext.paraphrase.output import Reworded, read_text, write_joined
from phrase_tables.lexica.export import SCORE_COUNT, export_table
from phrase_tables.parallel import require_one_stdin
from phrase_tables.training.train import PHRASE_TABLE

# Moses's bonus for each phrase would count against every entry with a source of several words.
_WEIGHTS = {"PhrasePenalty0": [0.0]}


def paraphrase_system(lexicon: PathArg, lm: PathArg, folder: PathArg) -> Path:
    """Write the lexicon's phrase table and a monotone moses.ini, and return the ini's path."""
    table, path = Path(folder, PHRASE_TABLE), Path(folder, "moses.ini")
    ini = standard_ini(table, [lm], table_scores=SCORE_COUNT, distortion_limit=0)
    export_table(lexicon, table)
    # Any limit could push out the entry that lets a word stay as it is.
    ini = ini.with_arguments("TranslationModel0", {"table-limit": "0"})
    ini.with_weights(_WEIGHTS).write(path)
    return path


def paraphrase_by_decoding(
    lexicon: PathArg,
    text: PathArg,
    output: PathArg,
    *,
    lm: PathArg | None = None,
    n_best: int = 20,
    weights: Weights | None = None,
    detector: PathArg | None = None,
    backend: Backend | None = None,
    threads: int | None = None,
) -> int:
    """Write the text and each line's `n_best` wordings, without repeats. Returns the line count.

    Without `lm`, a 4-gram model of the text itself scores the wordings. `weights` replace those of
    `paraphrase_system`, by feature name. A `detector` drops wordings that are no paraphrases.
    """
    if n_best < 1:
        raise InputError(f"the n-best size must be at least 1, not {n_best}")
    require_one_stdin(lexicon, text)
    check_writable(output)
    lines = read_text(text)
    with scratch_folder() as folder:
        if lm is None:
            copy, lm = folder / "text", folder / "lm.arpa"
            write_lines(copy, filter(None, lines))
            train_lm(copy, lm, order=4, threads=threads)
        ini = read_ini(paraphrase_system(lexicon, lm, folder))
        try:
            ini = ini.with_weights(weights or {})
        except InputError as error:
            raise InputError(
                f"the weights are not those of a paraphrasing system ({error.message}); "
                "tune the one that `moses-ext lexicon system` writes"
            ) from None
        with blame(text), open_decoder(ini, lines, backend=backend, threads=threads) as decoder:

            def paraphrases() -> Iterator[Reworded]:
                progress = Progress("paraphrasing", "lines", len(lines))
                for line, found in zip(lines, decoder.n_best(n_best, distinct=True), strict=True):
                    yield from ((line, hypothesis.text) for hypothesis in found)
                    progress.advance()

            return write_joined(output, text, lines, paraphrases(), detector)
