"""The watcher relays the steps' logs, which works the same for jobs on other machines."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from moses_base.progress import log
from moses_ext.experiment.graph import Node
from moses_ext.work_folder import DONE, LOG, read_json


class Watcher:
    """A watcher follows the steps of one run until they are done."""

    def __init__(self, work: Path, nodes: Sequence[Node]) -> None:
        self._work = work
        self._total = len(nodes)
        self.unfinished = dict.fromkeys(nodes, 0)  # How many bytes of each one's log were shown.
        self._started: set[Node] = set()
        self._failing: set[Node] = set()

    def poll(self) -> None:
        """Show what the steps have logged since the last call, and note those that are done."""
        for node in list(self.unfinished):  # Each step comes after those that it needs.
            if any(need in self.unfinished for need in node.needs):
                continue
            is_done = read_json(self._work / node.folder / DONE) is not None
            with suppress(FileNotFoundError):
                self._relay(node)
            if is_done:
                del self.unfinished[node]

    def _relay(self, node: Node) -> None:
        with (self._work / node.folder / LOG).open("rb") as file:
            file.seek(self.unfinished[node])
            new = file.read()
        if node not in self._started:
            self._started.add(node)
            log.info("[%d/%d] %s", len(self._started), self._total, node.label)
        whole_lines = new[: new.rfind(b"\n") + 1]
        self.unfinished[node] += len(whole_lines)
        for line in whole_lines.decode(errors="replace").split("\n")[:-1]:
            if line.startswith(("Traceback", "error: ")):
                self._failing.add(node)  # The cause is told once, at the end.
            if node not in self._failing:
                log.info("    %s: %s", node.label, line)
