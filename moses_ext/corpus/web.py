"""These functions download over HTTP within limits of size and time. They open no other scheme."""

import http.client
import string
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urljoin, urlsplit

import moses_ext
from moses_base.errors import MosesExtError
from moses_base.progress import log

AGENT = "moses-ext"
MAX_WAIT_SECONDS = 3600
CLIENT_ERRORS = range(400, 500)

_TIMEOUT_SECONDS = 60
_SLOWEST_BYTES_PER_SECOND = 1000
_REDIRECTS = 8
_ATTEMPTS = 5
_CHUNK_BYTES = 1 << 16
_ERROR_BODY_BYTES = 1 << 16
_BUSY = (429, 502, 503, 504)
_SUCCESS = (200, 203, 204)
_MOVED = (301, 302, 303, 307, 308)
_FAULTS = (OSError, http.client.HTTPException, ValueError)


class DownloadError(MosesExtError):
    """An address gave no usable answer. `body` is the start of what came with an error status."""

    def __init__(self, url: str, reason: str, status: int | None = None, body: bytes = b"") -> None:
        super().__init__(f"{_printable(url)}: {reason}")
        self.reason = reason
        self.status = status
        self.body = body


class Refused(DownloadError):
    """We chose not to fetch an address, or not all of it."""


def _printable(url: str) -> str:
    return quote(url, safe=string.punctuation, errors="replace")


def _retry_after(header: str | None, attempt: int) -> float:
    """Return the seconds to wait. The header gives them, or a date (RFC 9110, section 10.2.3)."""
    text = (header or "").strip()
    if text.isascii() and text.isdigit():
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return 2.0**attempt
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


def _request(url: str) -> http.client.HTTPResponse:
    """Make one request, whatever its status. This opener follows no redirect by itself."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.addheaders = [("User-Agent", f"{AGENT}/{moses_ext.__version__}")]
    response: http.client.HTTPResponse = opener.open(_printable(url), timeout=_TIMEOUT_SECONDS)
    return response


def _open(url: str, before: Callable[[str], None]) -> http.client.HTTPResponse:
    redirects = attempts = 0
    while True:
        if urlsplit(url).scheme not in ("http", "https"):
            raise Refused(url, "only http and https are fetched")
        before(url)
        response = _request(url)
        if response.status in _SUCCESS:
            return response
        with response:
            body = response.read(_ERROR_BODY_BYTES) if response.status in CLIENT_ERRORS else b""
        if response.status in _MOVED and "Location" in response.headers:
            if (redirects := redirects + 1) > _REDIRECTS:
                raise DownloadError(url, "it redirects without end", response.status)
            # Python reads a header as Latin-1, whatever its bytes are.
            location = quote(response.headers["Location"], string.punctuation, "latin-1")
            url = urljoin(url, location)
        elif response.status in _BUSY and (attempts := attempts + 1) < _ATTEMPTS:
            seconds = _retry_after(response.headers["Retry-After"], attempts)
            if seconds > MAX_WAIT_SECONDS:
                raise DownloadError(url, f"the server is busy for {seconds:,.0f} s; try again then")
            log.info("the server is busy; waiting %.0f s as it asks", seconds)
            time.sleep(seconds)
        else:
            reason = f"the server answers HTTP {response.status}"
            raise DownloadError(url, reason, response.status, body)


def download(
    url: str, max_bytes: int, before: Callable[[str], None] = lambda _url: None
) -> Iterator[bytes]:
    """Yield the body. `before` sees each address, redirects too, and may wait or refuse."""
    too_large = Refused(url, f"it is larger than {max_bytes:,} bytes")
    try:
        with _open(url, before) as response:
            if (response.length or 0) > max_bytes:
                raise too_large
            size, start = 0, time.monotonic()
            while chunk := response.read1(_CHUNK_BYTES):
                if (size := size + len(chunk)) > max_bytes:
                    raise too_large
                if time.monotonic() - start > _TIMEOUT_SECONDS + size / _SLOWEST_BYTES_PER_SECOND:
                    raise DownloadError(url, "the download is too slow; try again later")
                yield chunk
            if response.length:
                raise DownloadError(url, "the download broke off; try again")
    except _FAULTS as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        raise DownloadError(url, f"cannot be fetched ({cause!s:.200}); check the address") from None
