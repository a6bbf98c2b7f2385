"""Planning the steps that read and prepare corpora."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moses_base.errors import InputError, suggest
from moses_base.programs import find_program
from moses_ext.corpus.source import Source
from moses_ext.documents import Place
from moses_ext.experiment.config.keys import Corpus
from moses_ext.experiment.config.loading import Experiment
from moses_ext.experiment.graph import File, Graph, Keyed, Step
from moses_ext.text.language import primary_language

_PLACES = {"path", "prefix", "paths"}
_MEGABYTES_PER_LINE = 120e-6


@dataclass(frozen=True)
class Text:
    """One language of a corpus."""

    plain: File  # As it was given, in UTF-8.
    tokens: File


class TextPlanner:
    """Asked twice for the same thing, it gives the same files."""

    def __init__(self, experiment: Experiment, graph: Graph) -> None:
        self.config = experiment.config
        self.document = experiment.document
        self.graph = graph
        self.source, self.target = self.config.languages.source, self.config.languages.target
        self.truecasers: dict[str, File] = {}  # Those in use, by language.
        if primary_language(self.source) == primary_language(self.target):
            raise self.document.error("source and target must differ", "languages")

    @contextmanager
    def at(self, *place: str) -> Iterator[None]:
        """Point input errors at a key of the config."""
        try:
            yield
        except InputError as error:
            if error.path is self.document.path or error.message.startswith("--set"):
                raise
            raise self.document.error(str(error), *place) from None

    def corpus(self, name: str, place: Place) -> Corpus:
        """The corpus that the key at `place` names."""
        if name not in self.config.corpora:
            hint = suggest(name, self.config.corpora) if self.config.corpora else "add it"
            raise self.document.error(f"needs `corpora.{name}`; add it, or {hint}", *place)
        return self.config.corpora[name]

    def command(self, words: Sequence[str] | None) -> Keyed:
        """A lab's command. The files that it names count by content."""
        if not words:
            return Keyed(None)
        find_program(words[0])
        named = [
            self.graph.file(w) if Path(w).is_absolute() and Path(w).is_file() else w for w in words
        ]
        return Keyed(list(words), [w.key if isinstance(w, File) else w for w in named])

    def tool(self, name: str) -> Keyed:
        """The path of a program under `tools`, if it is set."""
        path = getattr(self.config.tools, name)
        with self.at("tools", name):
            return Keyed(path, self.command(path and [path]).key)

    def _converted(
        self, name: str, source: Source, corpus: Corpus, languages: list[str], pool: bool
    ) -> Step:
        settings = source.model_dump(
            mode="json", include=set(Source.model_fields), exclude_none=True
        )
        key: dict[str, Any] = {k: value for k, value in settings.items() if k not in _PLACES}
        paths = source.files(languages)
        if "clean" in key:  # The last so many files are excluded ones.
            excluded = len(paths) - sum(map(len, source.sides(languages)))
            key["clean"] = key["clean"] | {"exclude": excluded}
        # Names decide the format and the languages of a file.
        key["files"] = [[path.name, self.graph.file(path)] for path in paths]
        options = {"languages": languages, "pool": pool, "tokenized": corpus.tokenized}
        options["skip_bad_encoding"] = corpus.skip_bad_encoding
        pdfs = [
            path
            for side in source.sides(languages)
            for path in side
            if path.suffix.lower() == ".pdf"
        ]
        shards = min(self.config.cluster.shards, len(pdfs))
        if shards < 2 or len(languages) > 1 or len(pdfs) < len(source.sides(languages)[0]):
            sizes = {"pdf": sum(self.graph.file(pdf).megabytes for pdf in pdfs)}
            return self.graph.add(
                f"read-{name}", "text.read", sizes, source=Keyed(settings, key), **options
            )
        parts = []
        for shard in range(shards):
            files = self.graph.files(
                pdfs[len(pdfs) * shard // shards : len(pdfs) * (shard + 1) // shards]
            )
            sizes = {"pdf": sum(file.megabytes for file in files)}
            parts.append(
                self.graph.add(f"pdf-{name}", "text.extract", sizes, pdfs=files, lang=languages[0])
            )
        # Cleaning compares lines across files, so it follows the shards.
        joined = Keyed({"clean": settings.get("clean")}, key)
        texts = [part.file("text") for part in parts]
        return self.graph.add(f"read-{name}", "text.read", source=joined, parts=texts, **options)

    def _read(
        self, name: str, source: Source, corpus: Corpus, languages: list[str], pool: bool
    ) -> list[File]:
        take, wanted = corpus.take, languages
        if take and (source.prefix or len(source.paths or ()) > 1):
            languages = [self.source, self.target]  # Each side must get the same lines.
        step = self._converted(name, source, corpus, languages, pool)
        size = step.megabytes / len(languages)
        if take:
            if corpus.references or corpus.alignment or (take.labels and corpus.clean):
                raise InputError(
                    "`take` would lose step with references, links, or labels after cleaning"
                )
            step = self.graph.add(
                f"take-{name}",
                "text.take",
                texts={lang: step.file(f"text.{lang}", size) for lang in languages},
                labels=take.labels and self.graph.file(take.labels),
                **take.model_dump(exclude={"labels"}),
            )
            size = min(size, _MEGABYTES_PER_LINE * take.lines) if take.lines else size
        return [step.file(f"text.{lang}", size) for lang in wanted]

    def _casing(self, lang: str) -> dict[str, Any]:
        prepare = self.config.prepare
        if prepare.case != "truecase":
            return {"lowercase": prepare.case == "lowercase"}
        if lang in prepare.truecase_model:
            with self.at("prepare", "truecase_model", lang):
                return {"truecase": self.graph.file(prepare.truecase_model[lang])}
        if "train" not in self.config.corpora:
            raise self.document.error(
                f"there is no `corpora.train` to train a truecaser on; name the system's model as "
                f"prepare.truecase_model.{lang}, or set prepare.case to lowercase or keep",
                *("prepare", "case"),
            )
        train, languages = self.config.corpora["train"], [self.source, self.target]
        with self.at("corpora", "train"):
            text = self._read("train", train, train, languages, False)[languages.index(lang)]
        step = self.graph.add(
            f"truecaser-{lang}",
            "text.truecaser",
            text=text,
            lang=lang,
            tokenized=train.tokenized,
            tokenizer=self._program("tokenizer", lang),
        )
        return {"truecase": step.file("model", 0)}

    def _program(self, kind: str, lang: str) -> Keyed:
        with self.at("prepare", kind, lang):
            return self.command(getattr(self.config.prepare, kind).get(lang))

    def _prepared(self, name: str, corpus: Corpus, plain: File, lang: str, pool: bool) -> Text:
        if corpus.tokenized:
            return Text(plain, plain)
        casing = self._casing(lang)
        if "truecase" in casing:
            self.truecasers[lang] = casing["truecase"]
        step = self.graph.add(
            f"prepare-{name}-{lang}",
            "text.tokenise",
            text=plain,
            lang=lang,
            pool=pool,
            tokenizer=self._program("tokenizer", lang),
            splitter=self._program("splitter", lang),
            **casing,
        )
        return Text(plain, step.file(f"text.{lang}"))

    def _texts(self, name: str, languages: list[str], place: Place, pool: bool) -> list[Text]:
        corpus = self.corpus(name, place)
        with self.at("corpora", name):
            files = self._read(name, corpus, corpus, languages, pool)
        sides = zip(files, languages, strict=True)
        return [self._prepared(name, corpus, file, lang, pool) for file, lang in sides]

    def target_text(self, name: str, place: Place, pool: bool = False) -> File:
        """The prepared target side. A pool's bad lines are skipped, and others are errors."""
        return self._texts(name, [self.target], place, pool)[0].tokens

    def pairs(self, name: str, place: Place, pool: bool = False) -> list[Text]:
        """The source and the target side."""
        return self._texts(name, [self.source, self.target], place, pool)

    def held_out(self, name: str, place: Place) -> tuple[Text, list[Text]]:
        """The source and all the references of a tuning or test set."""
        source, reference = self.pairs(name, place)
        corpus = self.config.corpora[name]
        references = [reference]
        if corpus.references and (corpus.clean or any(more.clean for more in corpus.references)):
            message = "cleaning would put the references out of step; remove `clean`"
            raise self.document.error(message, "corpora", name, "references")
        for further in corpus.references:
            with self.at("corpora", name, "references"):
                (plain,) = self._read(name, further, corpus, [self.target], False)
            references.append(self._prepared(name, corpus, plain, self.target, False))
        return source, references
