"""The steps that build a lexicon have these arguments in common."""

from dataclasses import dataclass, fields

from moses_ext.experiment.step import ConfigOptions, File, Job, Step

LEXICON = "lexicon.tsv"


@dataclass(frozen=True, kw_only=True)
class LexiconStep(Step):
    """A filter that is None keeps the default of the method."""

    OUTPUTS = (LEXICON,)

    in_domain: File | None = None
    pool: File | None = None
    min_count: float | None = None
    min_probability: float | None = None
    min_levenshtein: float | None = None
    min_coverage: float | None = None

    def keywords(self, job: Job) -> ConfigOptions:
        """Return the common arguments that are set, as keywords of the builder."""
        values = {field.name: getattr(self, field.name) for field in fields(LexiconStep)}
        given = {name: value for name, value in values.items() if value is not None}
        return ConfigOptions(given, threads=job.threads)
