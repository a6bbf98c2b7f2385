"""This client obeys robots.txt, limits its rate, and stays with the hosts it was given."""

import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from urllib.parse import urlsplit

from protego import Protego

from moses_base.errors import InputError
from moses_ext.corpus.web import AGENT, MAX_WAIT_SECONDS, DownloadError, Refused, download

# The limits of RFC 9309, sections 2.5 and 2.4.
_ROBOTS_BYTES = 1 << 20
_ROBOTS_LIFETIME_SECONDS = 24 * 3600
_UNAVAILABLE = set(range(300, 500)) - {429}
_LISTING_REMEDY = (
    "; if the repository offers this address to harvesters, add --ignore-robots-for-oai"
)


def _host(url: str) -> str:
    """Return the name, with the port unless that is the web's own."""
    parts = urlsplit(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    return f"{parts.hostname or ''}{port}"


class PoliteClient:
    """Records name any address they like, so only `hosts` (names or URLs) are ever asked."""

    def __init__(self, hosts: Iterable[str], delay: float, *, always_list: bool = False) -> None:
        """`always_list` lets listings pass where robots.txt forbids them."""
        self._always_list = always_list
        self._hosts = set()
        for name in hosts:
            try:
                self._hosts.add(_host(name if "://" in name else f"//{name}"))
            except ValueError:
                raise InputError(f"'{name}' is not a host's name or address") from None
        self._delay = delay
        self._last_request: dict[str, float] = {}
        self._robots: dict[str, tuple[Protego, float]] = {}
        self.last_url = ""  # Where the last request led, after its redirects.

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

    def _robots_text(self, url: str) -> str:
        """A missing robots.txt allows all; one that fails allows nothing (RFC 9309, 2.3.1)."""
        text = b""
        try:
            for chunk in download(url, sys.maxsize, self._take_turn):
                text += chunk
                if len(text) > _ROBOTS_BYTES:
                    text = text.rpartition(b"\n")[0]
                    break
        except DownloadError as error:
            if error.status not in _UNAVAILABLE:
                raise DownloadError(url, error.reason) from None
        return text.decode("utf-8-sig", "replace")

    def _rules(self, url: str) -> Protego:
        site = "{0.scheme}://{0.netloc}".format(urlsplit(url))
        if site not in self._robots or time.monotonic() > self._robots[site][1]:
            rules = Protego.parse(self._robots_text(f"{site}/robots.txt"))
            self._robots[site] = rules, time.monotonic() + _ROBOTS_LIFETIME_SECONDS
        return self._robots[site][0]

    def _ask_leave(self, url: str, *, is_listing: bool) -> None:
        self._permitted_host(url)
        rules = self._rules(url)
        if not rules.can_fetch(url, AGENT) and not (is_listing and self._always_list):
            raise Refused(url, f"robots.txt forbids it{_LISTING_REMEDY if is_listing else ''}")
        if not (delay := rules.crawl_delay(AGENT) or 0.0) <= MAX_WAIT_SECONDS:
            raise Refused(url, f"robots.txt asks for {delay:,.0f} s between requests")
        self._take_turn(url, delay)
        self.last_url = url

    def get(self, url: str, max_bytes: int, *, is_listing: bool = False) -> Iterator[bytes]:
        """Yield the body in pieces. A listing is a request of OAI-PMH, and not a document."""
        return download(url, max_bytes, partial(self._ask_leave, is_listing=is_listing))
