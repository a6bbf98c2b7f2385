"""This package holds a recurrent language model for reranking. It needs the extra `neural`."""

from importlib.util import find_spec

from moses_base.errors import MosesExtError


def require_torch() -> None:
    """Raise if PyTorch is not installed."""
    if find_spec("torch") is None:
        raise MosesExtError(
            "a neural language model needs PyTorch; run pip install '.[neural]' in the checkout"
        )
