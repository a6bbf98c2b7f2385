"""A client that obeys robots.txt, limits its rate, and stays with the hosts it was given."""

import time
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from protego import Protego

from moses_base.errors import InputError
from moses_ext.corpus.web import AGENT, MAX_WAIT_SECONDS, DownloadError, Refused, download

_MAX_ROBOTS_BYTES = 1 << 20


def _host(url: str) -> str:
    """The name, with the port unless that is the web's own."""
    parts = urlsplit(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    return f"{parts.hostname or ''}{port}"


class PoliteClient:
    """Records name any address they like, so only `hosts` (names or URLs) are ever asked."""

    def __init__(self, hosts: Iterable[str], delay: float) -> None:
        self._hosts = set()
        for name in hosts:
            try:
                self._hosts.add(_host(name if "://" in name else f"//{name}"))
            except ValueError:
                raise InputError(f"'{name}' is not a host's name or address") from None
        self._delay = delay
        self._last_request: dict[str, float] = {}
        self._robots: dict[str, Protego] = {}

    def _permitted_host(self, url: str) -> str:
        if (host := _host(url)) not in self._hosts:
            raise Refused(url, f"it is on another host; permit that with --allow-host {host}")
        return host

    def _take_turn(self, url: str, delay: float = 0.0) -> None:
        host = self._permitted_host(url)
        if host in self._last_request:
            due = self._last_request[host] + max(self._delay, delay)
            time.sleep(max(0.0, due - time.monotonic()))
        self._last_request[host] = time.monotonic()

    def _rules(self, url: str) -> Protego:
        """A missing robots.txt allows all; one that fails allows nothing (RFC 9309, 2.3.1)."""
        site = "{0.scheme}://{0.netloc}".format(urlsplit(url))
        if site not in self._robots:
            try:
                text = b"".join(download(f"{site}/robots.txt", _MAX_ROBOTS_BYTES, self._take_turn))
            except DownloadError as error:
                if not 400 <= (error.status or 0) < 500 or error.status == 429:
                    raise DownloadError(f"{site}/robots.txt", error.reason) from None
                text = b""
            self._robots[site] = Protego.parse(text.decode("utf-8-sig", "replace"))
        return self._robots[site]

    def _ask_leave(self, url: str) -> None:
        self._permitted_host(url)
        rules = self._rules(url)
        if not rules.can_fetch(url, AGENT):
            raise Refused(url, "robots.txt forbids it")
        if not (delay := rules.crawl_delay(AGENT) or 0.0) <= MAX_WAIT_SECONDS:
            raise Refused(url, f"robots.txt asks for {delay:,.0f} s between requests")
        self._take_turn(url, delay)

    def get(self, url: str, max_bytes: int) -> Iterator[bytes]:
        """The body in pieces."""
        return download(url, max_bytes, self._ask_leave)
