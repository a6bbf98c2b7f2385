"""This part keeps words from moving across punctuation, which also makes decoding quicker."""

from moses_ext.adaptation.draft import Draft, Part, Task
from moses_ext.adaptation.tables import require_left_to_right


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Switch on Moses's option for it."""
    require_left_to_right(draft.system)
    system = draft.system.with_options({"monotone-at-punctuation": ["true"]})
    return draft._replace(system=system), "No word is moved across a comma or a full stop."


PART = Part(run)
