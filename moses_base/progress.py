"""The project's logger, and progress lines for long work."""

import logging
import time

log = logging.getLogger("moses_ext")

_SECONDS_BETWEEN_LINES = 10.0


class Progress:
    """Logs how far some work has come, every ten seconds. Quick work stays silent."""

    def __init__(self, what: str, unit: str, total: int | None = None) -> None:
        self._what = what
        self._unit = unit
        self._total = total
        self._done = 0
        self._last = time.monotonic()

    def advance(self, count: int = 1) -> None:
        """Count finished units."""
        self._done += count
        now = time.monotonic()
        if now - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = now
            of_total = f" of {self._total:,}" if self._total else ""
            log.info("%s: %s%s %s", self._what, f"{self._done:,}", of_total, self._unit)
