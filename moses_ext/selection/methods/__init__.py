"""Each module holds one selection method, as a `SelectionMethod` named `METHOD`."""

from typing import TYPE_CHECKING

from moses_base.registry import Registry

if TYPE_CHECKING:
    from moses_ext.selection.task import SelectionMethod

DEFAULT_METHOD = "expected-gain"

_BUILT_IN = (
    DEFAULT_METHOD,
    "relevance",
    "moore-lewis",
    "bilingual-moore-lewis",
    "mediani",
    "cross-entropy",
    "klakow",
    "cynical",
    "lsa",
    "mdlsa",
    "embedding",
    "random",
)

METHODS: "Registry[SelectionMethod]" = Registry(
    "moses_ext.selection_methods",
    "selection method",
    "moses_ext.selection.task:SelectionMethod",
    {name: f"{__name__}.{name.replace('-', '_')}:METHOD" for name in _BUILT_IN},
)
