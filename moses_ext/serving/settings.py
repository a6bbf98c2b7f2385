"""This record holds the settings of `serve`."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_base.errors import PathArg
from moses_base.settings import input_file, required, setting
from moses_ext.translating.settings import SystemSettings


@dataclass(frozen=True, kw_only=True)
class ServeSettings(SystemSettings):
    """These settings name the systems of a server, its address and its limits."""

    systems: Sequence[PathArg] = required(
        "A system as for `translate`, or a work folder for all of its systems. The first one is "
        "the default.",
        flags=("--system",),
        repeated=True,
        metavar="DIR",
    )
    host: str = setting(
        "127.0.0.1", "The address to listen on. The server asks for no password.", metavar="ADDRESS"
    )
    allowed_hosts: Sequence[str] = setting(
        (),
        "A name under which clients or a proxy reach the server. Without it, only requests for "
        "localhost and for this machine's own name and addresses are answered.",
        flags=("--allow-host",),
        repeated=True,
        metavar="NAME",
    )
    port: int = setting(8080, "The port; 0 takes a free one.", low=0, high=65535)
    max_request: int = setting(
        65_536, "The most bytes that a request may have.", low=1024, high=1 << 24
    )
    queue: int = setting(
        256, "The most requests that may wait for a thread. Further ones are refused.", low=0
    )
    xmlrpc_text: str = setting(
        "auto",
        "What XML-RPC clients send and get back: tokens as with mosesserver, or raw text. With "
        "auto, each request's text tells.",
        choices=("auto", "raw", "tokens"),
    )
    lexicon: PathArg | None = input_file(
        "For paraphrases. Default: a system's lexicon.tsv, or one built from its table.", None
    )
    judge: str | None = setting(None, "A masked language model for paraphrases.", metavar="MODEL")
