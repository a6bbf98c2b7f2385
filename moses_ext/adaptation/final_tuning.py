"""The last step of an adaptation tunes the system, and keeps the base if that is better."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from moses_base.progress import log
from moses_base.reader import read_parallel
from moses_base.stored import JsonFormat
from moses_base.streams import TextFile
from moses_ext.adaptation.interim import Choice, Interim, Materials, PartJob
from moses_ext.adaptation.language_models import with_binary_lms
from moses_ext.adaptation.recipe import with_whole_domain
from moses_ext.adaptation.tables import base_of
from moses_ext.decoder.backends.backend import Backend, Decoder
from moses_ext.decoder.backends.indexing import index_own_models
from moses_ext.decoder.backends.lm_index import language_models
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.decoding import blame_input
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini
from moses_ext.systems.building.guess_table import without_guesses
from moses_ext.systems.system import System
from moses_ext.systems.tuning.n_best_features.use import FeatureUse
from moses_ext.systems.tuning.reranker import Reranker, fit_reranker
from moses_ext.systems.tuning.settings import TuneOptions
from moses_ext.systems.tuning.tune import References, tune_on
from phrase_tables.glossary import word_counts
from tuning.bleu import bleu, statistics

REPORT = "adaptation.json"
_REPORT_FORMAT = JsonFormat(1, "adapt the system again", version_key="version")

# The system has many features for its tuning set, so the optimiser is more careful than usual.
_PENALTY = 3.0
_TUNING = TuneOptions(
    optimizer="expected-bleu",
    settings={"penalty": _PENALTY, "sparse_penalty": 6.0, "anchor": 30.0},
    n_best=60,
)
# BLEU wavers by this much from round to round, while the weights are still on their way.
_ROUND_NOISE = 0.15
_RERANKED_SIZE = 100
_MOST_LENGTH_DIFFERENCE = 0.08
# Weights hardly depend on the width of the search, so the rounds use a quick one.
_QUICK_SEARCH = {"search-algorithm": ["1"], "cube-pruning-pop-limit": ["100"]}


@dataclass(frozen=True)
class Adaptation:
    """This is what `adapt` chose. BLEU is on the tuning set, and None if there is none."""

    choices: list[Choice]
    bleu: float | None = None
    base_bleu: float | None = None
    reranked_bleu: float | None = None
    curve: list[float] = field(default_factory=list)  # Of each round, with the quick search.
    weights: dict[str, list[float]] = field(default_factory=dict)
    drafts_bleu: float | None = None
    edited_bleu: float | None = None  # Each half with the weights that the other one gave.

    @property
    def is_adapted(self) -> bool:
        """Whether the base system gave way."""
        return any(choice.used for choice in self.choices)


class Finished(NamedTuple):
    """A finished system is ready to be written."""

    system: System
    report: Adaptation

    def noting(self, choice: Choice) -> "Finished":
        """Return it with one more choice in its report."""
        log.info("%s: %s", choice.part, choice.reason)
        return self._replace(report=replace(self.report, choices=[*self.report.choices, choice]))


def write_report(report: Adaptation, folder: Path) -> None:
    """Store the report in a system's folder."""
    _REPORT_FORMAT.save(folder / REPORT, asdict(report))


def read_report(folder: Path) -> Adaptation:
    """Return the report that `write_report` has stored."""
    with _REPORT_FORMAT.open(folder / REPORT) as record:
        return TypeAdapter(Adaptation).validate_python(record)


def tuning_set(texts: Materials) -> tuple[list[str], References]:
    """Return the lines of the tuning set, and the references of each."""
    lines, *sides = read_parallel(*texts.tuning)
    return lines, list(zip(*sides, strict=True))


def _searching(system: Ini, flags: Sequence[str], quickly: bool = False) -> Ini:
    """Return the system as it decodes the tuning set. The user's flags have the last word."""
    if quickly and system.options.get("search-algorithm", ("0",)) in (("0",), ("1",)):
        system = system.with_options(_QUICK_SEARCH)
    return apply_flags(system, parse_flags(flags)).without_printing()


def bleu_of(translations: list[str], references: References) -> float:
    """Return the BLEU of tokenised translations."""
    return float(bleu(statistics([[line] for line in translations], references).sum(axis=0)))


def _weights(system: Ini) -> dict[str, list[float]]:
    return {name: list(system.weights[name]) for name in system.layout}


def length_to_aim_at(texts: Materials) -> float:
    """Return how long the domain's translations are, as a multiple of the tuning set's.

    A tuning set has few translators, who may be wordier or terser than the domain's usual ones. The
    in-domain pairs are a second sample, which counts by its size, but for at most half.
    """
    if texts.in_domain_source is None:
        return 1.0
    files = texts.in_domain_source, texts.in_domain, *texts.tuning[:2]
    source, target, tuning_source, reference = (word_counts([file]).total() for file in files)
    share = min(0.5, source / (source + tuning_source))
    difference = (target / source) / (reference / tuning_source) - 1
    # A large difference means that one text is of another kind, and then the tuning set decides.
    return 1 + share * difference if abs(difference) <= _MOST_LENGTH_DIFFERENCE else 1.0


def neural_reranker(
    model: Path, decoder: Decoder, system: Ini, references: References
) -> tuple[Reranker, float]:
    """Return a reranker with the neural model, and its BLEU on the decoder's lines."""
    uses = [FeatureUse("neural-lm", {"model": str(model)})]
    return fit_reranker(uses, decoder, system, references, _RERANKED_SIZE, penalty=_PENALTY)


def _tuned(
    job: PartJob, interim: Interim, backend: Backend | None, flags: Sequence[str]
) -> tuple[Interim, Reranker | None, Adaptation]:
    """Return the tuned interim, or the base if that is better, with its reranker and its scores."""
    texts = interim.materials
    lines, references = tuning_set(texts)
    settings = {**_TUNING.settings, "length": length_to_aim_at(texts)}
    options = replace(_TUNING, rounds=job.options.rounds, settings=settings)
    quick = _searching(interim.system, flags, quickly=True)
    reranker, reranked_bleu = None, None
    # The ini's own table has the guesses for these lines, so a bare decoder will do.
    with (
        open_decoder(quick, lines, backend=backend, threads=job.threads) as decoder,
        blame_input(TextFile(texts.tuning[0], label="the tuning set")),
    ):

        def measure(system: Ini) -> float:
            results = decoder.decode(lines, _searching(system, flags))
            return bleu_of([result.line for result in results], references)

        tuned = tune_on(decoder, quick, lines, references, options, noise=_ROUND_NOISE)
        interim = interim._replace(system=tuned.applied_to(interim.system))
        log.info("Comparing the adapted system with its base")
        base = without_guesses(base_of(interim))
        loaded = base  # It takes the binaries of its language models from the adapted system.
        for name in language_models(base):
            loaded = loaded.with_path(name, "path", interim.system.feature(name).paths["path"])
        score, base_score = measure(interim.system), measure(loaded)
        if score >= base_score:
            reason = (
                f"BLEU on the tuning set rises from the base's {base_score:.2f} to {score:.2f}."
            )
            interim = interim.noting(Choice("tuning", True, reason))
        else:
            reason = (
                f"The adapted system reaches only {score:.2f} BLEU on the tuning set, so the base "
                f"system is kept, which has {base_score:.2f}."
            )
            unused = tuple(replace(choice, used=False) for choice in texts.choices)
            interim = Interim(base, replace(texts, choices=unused, guesser=None, whole_domain=()))
            interim, score = interim.noting(Choice("tuning", False, reason)), base_score
        if texts.neural_lm is not None:
            fitting = _searching(interim.system, flags)
            reranker, reranked_bleu = neural_reranker(texts.neural_lm, decoder, fitting, references)
            reason = f"With the neural model, BLEU on the tuning set is {reranked_bleu:.2f}."
            if reranked_bleu <= score:
                reranker, reranked_bleu, reason = None, None, f"{reason} That is no gain."
            interim = interim.noting(Choice("reranking", reranker is not None, reason))
    return interim, reranker, Adaptation([], score, base_score, reranked_bleu, tuned.curve)


def _index(job: PartJob, interim: Interim, backend: Backend | None) -> None:
    """Index the models that we wrote. They lie beside the job's folder, or in it."""
    is_embedded = backend is None or backend.name == "embedded"
    index_own_models(interim.system, job.folder.parent, job.threads, tables=is_embedded)


def finish(
    job: PartJob, interim: Interim, backend: Backend | None, flags: Sequence[str] = ()
) -> Finished:
    """Tune the system, and let it learn the lines that were held out for that.

    As tuned, it is never worse on the tuning set than the base system is.
    """
    adapted = with_binary_lms(interim.system, job.folder)
    if adapted.is_phrase_based and "search-algorithm" not in adapted.options:
        # With this many models, cube pruning scores as well as stack search in a fifth of the time.
        adapted = adapted.with_options({"search-algorithm": ["1"]})
    interim = interim._replace(system=adapted)
    _index(job, interim, backend)
    if interim.materials.tuning:
        interim, reranker, report = _tuned(job, interim, backend, flags)
    else:
        reason = "There is no tuning set, so the weights are untuned."
        interim = interim.noting(Choice("tuning", False, reason))
        reranker, report = None, Adaptation([])
    if interim.materials.whole_domain:
        interim = with_whole_domain(job, interim)
        _index(job, interim, backend)
    ini, texts = interim.system, interim.materials
    system = System(ini, reranker=reranker, guesser=texts.guesser, taught=texts.taught)
    return Finished(system, replace(report, choices=list(texts.choices), weights=_weights(ini)))
