"""This workflow step counts the words of a system's translation, for results.json."""

from dataclasses import dataclass

from moses_ext.plugin import (
    ConfigOptions,
    File,
    InputError,
    Job,
    OptionalStep,
    SystemDraft,
    read_lines,
)


@dataclass(frozen=True, kw_only=True)
class CountWords(OptionalStep):
    """The fields are the step's arguments. It runs again only when one of them changes."""

    ACTION = "lab.count-words"
    STAGE = "test"

    text: File

    @classmethod
    def apply(cls, draft: SystemDraft, options: ConfigOptions) -> None:
        if not draft.translations:
            raise InputError("needs a test set; name it as `corpora.test`")
        step = cls(text=draft.translations[0])
        draft.results["words"] = draft.graph.add(f"count-words-{draft.name}", step)

    def run(self, job: Job) -> int:
        return sum(len(line.split()) for line in read_lines(self.text))
