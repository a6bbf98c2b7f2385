"""This function plans what a finished system needs besides its moses.ini."""

from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.planning.roles import Roles


def plan_finishing(roles: Roles, draft: SystemDraft) -> None:
    """Add the models that prepare the system's text to its folder."""
    for lang, model in roles.planner.truecasers.items():
        draft.files[f"truecase-model.{lang}"] = model
