"""What a config can say. The descriptions here are the reference in docs/config.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from moses_base.errors import suggest
from moses_base.sizes import parse_size
from moses_base.threads import MAX_THREADS
from moses_ext.corpus.source import Source
from moses_ext.documents import Record, Several
from moses_ext.selection.methods import DEFAULT_METHOD, METHODS
from moses_ext.selection.settings import UNITS
from moses_ext.systems.jobs import Flags

ROLES = ("train", "in_domain", "dev", "pool", "tune", "test")


def _one_of(*valid: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in valid:
            raise ValueError(f"'{name}' is unknown; {suggest(name, valid)}")
        return name

    return AfterValidator(check)


def _size(text: str) -> str:
    parse_size(text)
    return text


def _key(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


Seed = Annotated[int, Field(ge=0, lt=2**63)]
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})?$")]
Command = Annotated[Flags, Field(min_length=1)]


class Languages(Record):
    """`languages`"""

    source: Language = _key("en", "The language to translate from.")
    target: Language = _key("de", "The language to translate into, and to select.")


class Take(Record):
    """`corpora.NAME.take`: a part of the corpus. Repeated and empty lines are left out first."""

    labels: str | None = _key(None, "A file with a label for each line, such as its origin.")
    label: str | None = _key(None, "Only lines with this label count.")
    skip: int = _key(0, "Pass over this many of them.", ge=0)
    lines: int | None = _key(None, "Then take this many; else all.", ge=1)

    @model_validator(mode="after")
    def _both(self) -> Self:
        if (self.labels is None) != (self.label is None):
            raise ValueError("labels and label go together")
        return self


class Corpus(Source):
    """`corpora.NAME`: a path, or the keys of [a source](corpora.md) and these."""

    tokenized: bool = _key(False, "It is prepared already. For `test`, BLEU is then on its tokens.")
    alignment: Several[str] = _key(
        (),
        "Ready links for tokenised pairs: a Pharaoh or GIZA++ file, or two to symmetrise.",
        max_length=2,
    )
    references: Several[Source] = _key((), "Further translations of a tuning or test set.")
    take: Take | None = _key(None, "Use only a part of it.")
    skip_bad_encoding: bool = _key(False, "For a pool: skip and count lines that are not text.")


class Prepare(Record):
    """`prepare`, for every corpus that is not `tokenized`."""

    case: Literal["truecase", "lowercase", "keep"] = _key(
        "truecase", "The truecaser is trained on `train`. With `lowercase`, BLEU ignores case."
    )
    truecase_model: dict[str, str] = _key({}, "The lab's truecasing model for each language.")
    tokenizer: dict[str, Command] = _key({}, "The lab's tokeniser for each language, as a command.")
    splitter: dict[str, Command] = _key(
        {}, "The lab's compound splitter for each language. On the target, BLEU is on tokens."
    )


class Base(Record):
    """`base`: the system that every other one starts from."""

    ini: str | None = _key(None, "A moses.ini to adapt, in place of `corpora.train`.")
    max_phrase_length: int = _key(7, "Of the phrases extracted in training.", ge=1, le=20)


class Lm(Record):
    """`lm`, for every language model that is trained."""

    order: int = _key(4, "The longest n-grams.", ge=2, le=6)
    vocab_pad: int = _key(300_000, "One vocabulary size, so that perplexities compare.", ge=0)


class Decoding(Record):
    """`decoder`, and `systems.NAME.decoder`, whose keys replace these."""

    backend: Literal["embedded", "moses", "moses2"] | None = _key(
        None, "`moses` if there is a root, and else `embedded`."
    )
    root: str | None = _key(None, "The folder of the lab's Moses; else `$MOSES_ROOT`.")
    flags: Flags = _key((), "Moses's flags for tuning and testing; the written ini keeps them.")
    search: Literal["phrase-based", "itg"] = _key("phrase-based", "See [ITG decoding](itg.md).")
    reordering: Literal["maxent", "rae"] | None = _key(
        None, "For `itg`: the classifier of merges, trained on `train`."
    )
    reordering_settings: dict[str, Any] = _key(
        {}, "Options of `reordering train`, as `examples: 50000`."
    )
    lexicalised: bool = _key(True, "For `itg`: also use the system's reordering table.")


class Tools(Record):
    """`tools`: programs of the lab to use in place of ours, by path or by name."""

    lmplz: str | None = _key(None, "Estimates the language models.")
    fast_align: str | None = _key(None, "Aligns both directions.")
    mert_moses: str | None = _key(None, "`mert-moses.pl`; it drives the chosen decoder.")


class Tuning(Record):
    """`tuning`"""

    optimizer: Literal["mert", "pro", "mira"] = _key("mert", "Fits the weights in each round.")
    seeds: Several[Seed] = _key((), "One tuning run for each; else `seed` alone.", max_length=100)
    rounds: int = _key(25, "At most.", ge=1, le=1000)
    n_best: int = _key(100, "The size of each round's lists.", ge=2, le=100_000)
    restarts: int = _key(20, "Of MERT, in each round.", ge=0, le=10_000)
    fixed: Several[str] = _key((), "Features that keep their weights; `NAME:2` for one weight.")


class Lexicon(Record):
    """`lexica.NAME`. A lexicon named after a method exists without being listed."""

    method: Literal["pivot", "rae", "merged"] | None = _key(
        None, "Else its name. `merged` joins the lexica named `pivot` and `rae`."
    )
    path: str | None = _key(None, "In place of a method: a lexicon that exists.")
    tables: Several[str] = _key((), "For `pivot`: text tables with counts; else the base system's.")
    corpora: Several[str] = _key(
        (), "Else `train`: pairs to pivot through, or text for `rae` beside in-domain and pool."
    )
    domain_rule: bool = _key(
        True, "For `paraphrase`: keep in-domain sources, with targets that only the pool has."
    )
    settings: dict[str, Any] = _key({}, "For `rae`: options of `lexicon rae`, as `min_count: 3`.")
    trees: Several[str] = _key((), "For `rae`: parses in bracketed or CoNLL-U files.")
    spacy: str | None = _key(None, "For `rae`: a spaCy model to parse with.", pattern=r"^\w+$")
    vectors: str | None = _key(None, "For `rae`: a word2vec file, in place of training vectors.")
    min_count: float | None = _key(None, "For `pivot`: how often a pair was seen (3).", ge=0)
    min_probability: float | None = _key(None, "Else the thesis's for the method.", ge=0, le=1)
    min_levenshtein: float | None = _key(None, "Likewise; a distance.", ge=0, le=1)
    min_coverage: float | None = _key(None, "Likewise; a distance.", ge=0, le=2)


class Paraphrase(Record):
    """`systems.NAME.paraphrase`: enlarges the in-domain text before selection."""

    method: Literal["random", "decode"] = _key("random", "Replacement, or monolingual decoding.")
    lexicon: str = _key("pivot", "A name from `lexica`.")
    rate: float = _key(0.2, "For `random`: the chance of each replacement.", ge=0, le=1)
    rounds: int = _key(10, "For `random`: copies of each line.", ge=1, le=1000)
    n_best: int = _key(20, "For `decode`: wordings of each line.", ge=1, le=1000)
    weights: str | None = _key(None, "For `decode`: a tuned ini of `lexicon system`.")


class Select(Record):
    """`systems.NAME.select`. Without a size, `dev` picks it, or else held-out in-domain lines."""

    method: Annotated[str, _one_of(*METHODS)] = _key(
        DEFAULT_METHOD, "See [selection](selection.md)."
    )
    words: int | None = _key(None, "A size in words.", ge=1)
    lines: int | None = _key(None, "A size in lines.", ge=1)
    percent: float | None = _key(None, "A size as a share of the pool's lines.", gt=0, le=100)
    lexicon: str | None = _key(None, "A name from `lexica`, used as weighted evidence.")
    units: Annotated[str, _one_of(*UNITS)] = _key("words", "Or `subwords`, or `classes`.")
    embedding_model: str | None = _key(None, "For `embedding`: the folder of a sentence encoder.")

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if sum(size is not None for size in (self.words, self.lines, self.percent)) > 1:
            raise ValueError("give only one of words, lines and percent")
        return self


class System(Record):
    """`systems.NAME`. With no keys it is the baseline. `grid` is explained above."""

    select: Annotated[Select | None, BeforeValidator(lambda x: {} if x is None else x)] = _key(
        None, "Train a language model on a selection from the pool."
    )
    paraphrase: Paraphrase | None = _key(None, "Paraphrase the in-domain text first.")
    lm_text: Several[str] = _key((), "In place of `select`: train that model on whole corpora.")
    lm_use: Literal["feature", "alone", "mix"] = _key(
        "feature", "Beside the base system's model, in its place, or mixed linearly with it."
    )
    table: Literal["second", "interpolate"] | None = _key(
        None, "Also train a phrase table on the selection, from a parallel pool."
    )
    table_weight: float = _key(0.3, "For `interpolate`: the new table's share.", gt=0, lt=1)
    corpora: dict[Annotated[str, _one_of(*ROLES)], str] = _key(
        {}, "Another corpus for any role, such as `{pool: papers}`."
    )
    decoder: Decoding = _key(Decoding(), "Keys of `decoder` for this system alone.")
    seeds: Several[Seed] = _key((), "In place of `tuning.seeds`.", max_length=100)
    against: str | None = _key(None, "A system to compare it with, besides the first.")


class Cluster(Record):
    """`cluster`, for `run --executor slurm`."""

    partition: str | None = _key(None, "Else Slurm's default.", pattern=r"^[\w.,-]+$")
    account: str | None = _key(None, "Else Slurm's default.", pattern=r"^[\w.-]+$")
    jobs: int = _key(50, "How many steps may be queued at once.", ge=1)
    shards: int = _key(1, "Pieces of pool scoring, PDF extraction and decoding.", ge=1, le=1000)
    margin: float = _key(3, "Steps ask for this many times their estimated cost.", ge=1, le=1000)
    max_memory: Annotated[str, AfterValidator(_size)] | None = _key(
        None, "No step asks for more than this, such as `60G`."
    )


class Config(Record):
    """The top level."""

    data_dir: str = _key(".", "The folder that the paths of `corpora` and `lexica` start from.")
    work: str | None = _key(None, "The work folder; else `work/NAME` beside the config NAME.yaml.")
    seed: Seed = _key(1, "For every random choice.")
    threads: int | None = _key(None, "For each step; else all cores.", ge=1, le=MAX_THREADS)
    memory: Annotated[str, AfterValidator(_size)] | None = _key(
        None, "Such as `8G`. Training spills to disk beyond it."
    )
    ter: bool = _key(True, "Compute TER too, which takes some 20 seconds for each translation.")
    languages: Languages = Languages()
    corpora: dict[str, Corpus]
    prepare: Prepare = Prepare()
    base: Base = Base()
    lm: Lm = Lm()
    decoder: Decoding = Decoding()
    tools: Tools = Tools()
    tuning: Tuning = Tuning()
    lexica: dict[str, Lexicon] = Field(default_factory=dict)
    systems: dict[str, System] = Field(min_length=1)
    cluster: Cluster = Cluster()
