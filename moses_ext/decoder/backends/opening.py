"""This module opens the decoder of a backend. It imports only the one that is chosen."""

from collections.abc import Sequence

from moses_base.threads import thread_count
from moses_ext.decoder.backends.backend import Backend, Decoder
from moses_ext.decoder.ini.ini import Ini


def open_decoder(
    ini: Ini,
    lines: Sequence[str] | None = None,
    *,
    backend: Backend | None = None,
    threads: int | None = None,
) -> Decoder:
    """Return a decoder for `lines`, or for any input if they are not known yet.

    Use it in a `with` statement.
    """
    backend = backend or Backend()
    if backend.name == "embedded":
        from moses_ext.decoder.backends.converting import ConvertingDecoder

        return ConvertingDecoder(ini, lines, thread_count(threads))
    from moses_ext.decoder.backends.moses import MosesDecoder

    return MosesDecoder(ini, lines, thread_count(threads), backend.program(backend.name))
