"""Selecting the lines of a large pool that suit a domain."""

DEFAULT_METHOD = "expected-gain"

# Each has a module in `methods`, with `_` for `-`.
METHODS = (
    DEFAULT_METHOD,
    "moore-lewis",
    "bilingual-moore-lewis",
    "mediani",
    "cross-entropy",
    "klakow",
    "cynical",
    "lsa",
    "embedding",
    "random",
)

# These score each line on its own, so several processes can share a pool; see `shards`.
SHARDED_METHODS = ("moore-lewis", "bilingual-moore-lewis", "cross-entropy", "embedding")

# What a method sees of the text; see `units`.
UNITS = ("words", "subwords", "classes")
