"""Serve systems over HTTP: mosesserver's XML-RPC, a JSON API, and a page to try them on.

XML-RPC is at /RPC2, the JSON API at /api/translate and /api/paraphrase, and the page at /. It needs
the extra `serve`. SIGTERM or Ctrl-C lets the open requests finish, and then ends it.
"""

import argparse
import os

from moses_base.errors import MosesExtError
from moses_base.progress import log
from moses_ext.cli.records import add_options, settings_from
from moses_ext.serving.settings import ServeSettings

NAME = "serve"
EXAMPLE = "moses-ext serve --system work/config/systems/adapted --port 8080"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ServeSettings)


def run(args: argparse.Namespace) -> None:
    from importlib.util import find_spec

    if find_spec("aiohttp") is None:
        raise MosesExtError("the server needs aiohttp; in the checkout, pip install '.[serve]'")
    from moses_ext.serving.server import run_server

    if not run_server(settings_from(args, ServeSettings)):
        log.warning("a long request was still running, and is dropped")
        os._exit(0)  # Python would wait for its thread.
