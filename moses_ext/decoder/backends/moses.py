"""The lab's `moses` or `moses2`, run on files in a temporary folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from moses_base.errors import InputError, MosesExtError
from moses_base.programs import run_program
from moses_base.progress import log
from moses_base.reader import read_lines, squeeze
from moses_base.scratch import scratch_folder
from moses_base.writer import write_lines
from moses_ext.decoder.backends.backend import Decoder, Result
from moses_ext.decoder.filtering import TableFilter
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.settings import refuse_itg
from moses_ext.decoder.markup import MAX_WORDS
from tuning.nbest import Hypothesis, read_n_best

# We set these ourselves.
_OWN_OPTIONS = ("config", "input-file", "n-best-list", "threads")


class MosesDecoder(Decoder):
    """Starts Moses for each call, on text tables filtered once to the opened lines."""

    def __init__(self, ini: Ini, lines: Sequence[str] | None, threads: int, program: Path) -> None:
        super().__init__(ini, lines, threads)
        log.info("Decoding with %s", program)
        self._program = program
        self._folder = self.resources.enter_context(scratch_folder())
        self._filter = None if lines is None else TableFilter(lines, self._folder, threads)

    def _runnable(self, ini: Ini) -> Path:
        ini = self._filter.apply(ini) if self._filter else ini
        ini.with_options(dict.fromkeys(_OWN_OPTIONS)).write(self._folder / "moses.ini")
        return self._folder / "moses.ini"

    def _run(
        self, lines: list[str], ini: Ini, n_best: int, distinct: bool
    ) -> tuple[list[str], Iterator[list[Hypothesis]]]:
        source, output, lists = (self._folder / name for name in ("input", "output", "n-best"))
        write_lines(source, lines)
        command = [str(self._program), "-f", str(self._runnable(ini)), "-i", str(source)]
        command += ["-threads", str(self.threads)]
        if n_best:
            command += ["-n-best-list", str(lists), str(n_best), *["distinct"] * distinct]
        with output.open("wb") as file:
            run_program(command, stdout=file, cwd=None if ini.runs_anywhere else self._folder)
        translations = list(read_lines(output))
        if len(translations) != len(lines):
            raise MosesExtError(
                f"{self._program} gave {len(translations)} lines for {len(lines)}; "
                "remove options that print more than the translation"
            )
        empty: Iterator[list[Hypothesis]] = ([] for _ in lines)
        return translations, read_n_best(lists, ini.layout, len(lines)) if n_best else empty

    def decode(
        self, lines: Sequence[str], ini: Ini, n_best: int = 0, distinct: bool = False
    ) -> Iterator[Result]:
        refuse_itg(ini)
        lines = [squeeze(line) for line in lines]
        for number, line in enumerate(lines, 1):
            if line.count(" ") >= MAX_WORDS:
                raise InputError(f"has more than {MAX_WORDS:,} words; split it", line=number)
        nothing = Hypothesis("", (0.0,) * sum(ini.layout.values()), 0.0)
        # moses2 cannot take empty lines.
        filled = [line for line in lines if line]
        translations, lists = self._run(filled, ini, n_best, distinct) if filled else ([], iter([]))
        results = zip(translations, lists, strict=True)
        for line in lines:
            translation, listed = next(results) if line else ("", [])
            yield Result(translation, listed or [nothing] * bool(n_best))
