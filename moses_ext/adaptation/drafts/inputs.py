"""A draft job has what the editing of drafts needs besides an interim. Engines need raw text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_lines
from moses_ext.adaptation.interim import Materials
from moses_ext.adaptation.settings import DraftOptions
from moses_ext.languages import language
from moses_ext.text.address import with_polite_address
from moses_ext.text.detokenise import detokenise
from moses_ext.text.held_out import line_key
from moses_ext.text.preparation import Preparation, Side
from moses_ext.text.prepare import prepare_lines
from moses_ext.text.recase import Recaser
from moses_ext.text.truecase import capitalise_sentences, casing, inner_words, lower
from moses_ext.translating.drafts.engine import Languages
from moses_ext.translating.drafts.files import GivenDrafts, read_drafts

_USUAL_SHARE = 0.8  # A word's form is its usual one if it has this share of its occurrences.


@dataclass(frozen=True)
class DraftJob:
    """`sources` and `targets` are the user's raw texts. They only lend their spelling to tokens."""

    options: DraftOptions
    without: Sequence[str]
    preparation: Preparation
    sources: Sequence[PathArg]
    targets: Sequence[PathArg]
    given: GivenDrafts | None  # The drafts that came as files.

    @property
    def languages(self) -> Languages:
        """The codes of the source and of the target."""
        return self.preparation.source.language, self.preparation.target.language

    def source_text(self, lines: Iterable[str]) -> list[str]:
        """Return tokenised source lines as raw text."""
        return as_written(lines, self.preparation.source, self.sources)

    def target_text(self, pairs: Iterable[tuple[str, str]], drafts: Sequence[str]) -> list[str]:
        """Return the targets of tokenised pairs as raw text. Drafts show how words are written."""
        side = self.preparation.target
        spelling = _Spelling(side, self.targets, self.preparation.recaser, drafts)
        of_source, of_target = map(language, self.languages)

        def restored(source: str, target: str) -> str:
            words = spelling.cased(target)
            if side.case == "lowercase":
                words = with_polite_address(words, source.split(" "), of_source, of_target)
            return spelling.joined(words)

        return [spelling.original(target) or restored(source, target) for source, target in pairs]


def given_drafts(
    options: DraftOptions, tuning_source: PathArg | None, in_domain_source: PathArg | None
) -> GivenDrafts | None:
    """Return the drafts of the options' files, which go with these texts as they were given."""
    files = (options.drafts, tuning_source), (options.in_domain_drafts, in_domain_source)
    pairs = [pair for file, text in files if file and text for pair in read_drafts(file, text)]
    return GivenDrafts(pairs) if pairs else None


def require_tuning_set(texts: Materials) -> None:
    """Refuse to edit drafts without held-out pairs, which alone can show that this helps."""
    if not texts.tuning:
        raise InputError("editing drafts needs a tuning set, or 200 in-domain pairs; give either")


def usual_forms(lines: Iterable[str], lang: str) -> dict[str, str]:
    """Return, by their lower case, how words are written inside the sentences of raw text."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in prepare_lines(lines, lang, str):
        for word in inner_words(line):
            counts[lower(word)][word] += 1
    return {
        small: form
        for small, forms in counts.items()
        for form, count in forms.most_common(1)
        if count >= _USUAL_SHARE * forms.total()
    }


def as_tokens(lines: Iterable[str], side: Side) -> list[str]:
    """Prepare raw lines as one side of the system's text was."""
    case = casing(side.case == "lowercase", side.truecase_model)
    return list(prepare_lines(lines, side.language, case, side.tokenizer))


class _Spelling:
    """A spelling knows the user's `originals`, and capitals from them, a recaser and `further`."""

    def __init__(
        self,
        side: Side,
        originals: Sequence[PathArg],
        recaser: Path | None = None,
        further: Sequence[str] = (),
    ) -> None:
        raw = [line.strip() for text in originals for line in read_lines(text)]
        self._side = side
        self._originals = {line_key(line): line for line in reversed(raw)}
        self._recaser = Recaser(side.language, recaser)
        self._forms = usual_forms(further, side.language) | usual_forms(raw, side.language)

    def original(self, line: str) -> str | None:
        """Return a tokenised line as the user wrote it, if they did."""
        return self._originals.get(line_key(line))

    def cased(self, line: str) -> list[str]:
        """Return a line's tokens with their likeliest capitals inside a sentence."""
        words = line.split(" ")
        if self._side.case != "lowercase":
            return words
        return list(map(self._forms.get, words, self._recaser(words)))

    def joined(self, words: Sequence[str]) -> str:
        """Return cased tokens as raw text."""
        return detokenise(capitalise_sentences(" ".join(words)), self._side.language)


def as_written(lines: Iterable[str], side: Side, originals: Sequence[PathArg]) -> list[str]:
    """Return each line as the `originals` have it, or else with likely capitals and spaces."""
    spelling = _Spelling(side, originals)
    return [spelling.original(line) or spelling.joined(spelling.cased(line)) for line in lines]
