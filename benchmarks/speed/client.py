"""Translate a file line by line, through the Python API or the server: client.py WAY SYSTEM TEXT"""

import subprocess
import sys
import xmlrpc.client
from pathlib import Path


def through_api(system: str, lines: list[str]) -> list[str]:
    from moses_ext.api import Translator

    return list(map(Translator(system).translate_text, lines))


def through_server(system: str, lines: list[str]) -> list[str]:
    command = [Path(sys.executable).with_name("moses-ext"), "serve", "--port", "0"]
    with subprocess.Popen([*command, "--system", system], stderr=subprocess.PIPE, text=True) as run:
        try:
            url = next(line.split()[-1] for line in run.stderr if line.startswith("listening"))
            server = xmlrpc.client.ServerProxy(f"{url}RPC2")
            return [server.translate({"text": line})["text"] for line in lines]
        finally:
            run.terminate()
            run.stderr.read()


if __name__ == "__main__":
    way, system, text = sys.argv[1:]
    translate = {"api": through_api, "server": through_server}[way]
    print(*translate(system, Path(text).read_text().splitlines()), sep="\n")
