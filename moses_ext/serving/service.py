"""The service holds the loaded systems, and does the work of each request on a pool of threads."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from moses_base.errors import InputError, MosesExtError, suggest
from moses_base.progress import log
from moses_base.threads import thread_count
from moses_ext.serving.paraphrases import Paraphrases, open_paraphrases
from moses_ext.serving.settings import ServeSettings
from moses_ext.systems.system import INI, find_ini, systems_in
from moses_ext.translating.opening import open_translator
from moses_ext.translating.raw_translator import RawTranslator

Result = TypeVar("Result")

MAX_N_BEST = 1000
# An answer repeats the text for each entry of its list, so their product is limited too.
_MAX_LISTED_CHARACTERS = 500_000


class BusyError(MosesExtError):
    """The queue is full."""


class Service:
    """A service has its systems by name. The first one is the default."""

    def __init__(
        self,
        systems: Mapping[str, RawTranslator],
        paraphrases: Paraphrases | None,
        settings: ServeSettings,
    ) -> None:
        self.systems, self.paraphrases, self.settings = systems, paraphrases, settings
        threads = thread_count(settings.threads)
        if threads > 1:
            threads += 1  # As in `translate`, one prepares text while the others decode.
        self._pool = ThreadPoolExecutor(threads)
        self._places = threading.Semaphore(threads + settings.queue)
        self._session_lock, self._last_session = threading.Lock(), 1

    def session(self, wanted: int) -> int:
        """Return the number of a session, or of a new one. Sessions hold no state."""
        with self._session_lock:
            if not 1 < wanted <= self._last_session:  # mosesserver counts them from 2.
                wanted = self._last_session = self._last_session + 1
            return wanted

    def system(self, name: object) -> tuple[str, RawTranslator]:
        """Return the system that a request names, or the default one, with its name."""
        name = next(iter(self.systems)) if name is None else str(name)
        if name not in self.systems:
            raise InputError(
                f"there is no system '{name[:60]}'; {suggest(name[:60], self.systems)}"
            )
        return name, self.systems[name]

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do the work on a thread, or refuse at once if too many requests are waiting."""
        if not self._places.acquire(blocking=False):
            raise BusyError(f"{self.settings.queue} requests are waiting already; try again later")
        future = self._pool.submit(work)
        future.add_done_callback(lambda _: self._places.release())
        return await asyncio.wrap_future(future)

    def stop(self, seconds: float) -> bool:
        """Drop the waiting requests, and return whether the running ones ended in time."""
        closing = threading.Thread(
            target=self._pool.shutdown, kwargs={"cancel_futures": True}, daemon=True
        )
        closing.start()
        closing.join(seconds)
        return not closing.is_alive()


def checked_n_best(size: object, text: str, key: str) -> int:
    """Return the size of an n-best list that a request asks for under `key`."""
    if type(size) is not int or not 0 <= size <= MAX_N_BEST:
        raise InputError(f"`{key}` must be a whole number from 0 to {MAX_N_BEST}")
    if size > 1 and size * len(text) > _MAX_LISTED_CHARACTERS:
        raise InputError(
            f"`{key}` times the text's length may be {_MAX_LISTED_CHARACTERS:,}; send less text"
        )
    return size


def _inis_by_name(settings: ServeSettings) -> dict[str, Path]:
    inis: dict[str, Path] = {}
    for given in map(Path, settings.systems):
        is_system = not given.is_dir() or (given / INI).exists()
        for place in [given] if is_system else systems_in(given) or [given]:
            ini = Path(find_ini(place))
            name = ini.absolute().parent.resolve().name if ini.name == INI else ini.stem
            taken = sum(known.partition("#")[0] == name for known in inis)
            inis[f"{name}#{taken + 1}" if taken else name] = ini
    return inis


@contextmanager
def open_service(settings: ServeSettings) -> Iterator[Service]:
    """Load all systems. Each request gets one thread, so that requests run side by side."""
    inis = _inis_by_name(settings)
    with ExitStack() as stack:
        systems = {
            name: stack.enter_context(open_translator(ini, settings, backend=None, threads=1))
            for name, ini in inis.items()
        }
        for name, system in systems.items():
            log.info("loading %s", name)
            system.load(callers=thread_count(settings.threads))
            system.translate_lines(["A first text."])  # It loads what finishing and reranking need.
        by_ini = {inis[name]: systems[name] for name in inis}
        paraphrases = stack.enter_context(open_paraphrases(settings, by_ini))
        yield Service(systems, paraphrases, settings)
