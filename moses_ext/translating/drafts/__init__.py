"""This package takes another engine's translation as a draft, and edits it toward the domain.

`translator` shows the flow: draft, repair, link, list the options, decode, and let the draft's own
model veto.
"""

from moses_base.registry import Registry
from moses_ext.translating.drafts.engine import DraftEngine

OPTION_SOURCES = (
    "pivoting",
    "other-drafts",
    "close-matches",
    "learned-table",
    "lexica",
    "spelling",
    "inflection",
)

DRAFT_ENGINES: Registry[DraftEngine] = Registry(
    "moses_ext.draft_engines",
    "draft engine",
    f"{__name__}.engine:DraftEngine",
    {"ctranslate2": f"{__name__}.neural.engine:ENGINE"},
)
