"""One request and its answer, within limits. It follows no redirect and keeps no cookie."""

import os
import socket
import ssl
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import requests
import urllib3
from requests.structures import CaseInsensitiveDict

from pricedawn.fetch.connection import RequestBounds, current_call, guarded_adapter
from pricedawn.fetch.errors import FetchFailed, StaleConnection
from pricedawn.fetch.guard import AddressGuard, is_public
from pricedawn.fetch.limits import CONNECT_SECONDS, HEAD_BYTES, MIB, Limits
from pricedawn.model.page import Validators
from pricedawn.text.urls import clean_url

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_VALIDATOR_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes  # only its start, when it is spooled
    file: IO[bytes] | None  # the whole body, when it is spooled; the caller closes it
    whole: bool
    seconds: float
    public: bool

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS

    @property
    def validators(self) -> Validators | None:
        values = [self.headers.get(name, "") for name in ("ETag", "Last-Modified")]
        usable = [
            value if 0 < len(value) <= _MAX_VALIDATOR_LENGTH and value.isprintable() else None for value in values
        ]
        return Validators(*usable) if any(usable) else None

    def target(self) -> str:
        """Where a redirect leads."""
        location = self.headers.get("Location", "").encode("latin-1", "replace").decode(errors="replace")
        if not location or not (url := clean_url(location, self.url)):
            raise FetchFailed("bad_redirect", "a redirect to no web address")
        return url


def conditional_headers(validators: Validators | None) -> dict[str, str]:
    if not validators:
        return {}
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in headers.items() if value}


class Transport:
    """For one thread. A Session is left out on purpose: it would read a redirect's body with no limit, and would
    take proxies and passwords from the environment, round the address guard."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._adapter = guarded_adapter()
        self._verify: bool | str = os.environ.get("REQUESTS_CA_BUNDLE") or True

    def get(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        request = requests.PreparedRequest()
        request.method, request.url = "GET", url
        request.headers = CaseInsensitiveDict({"Accept-Encoding": "gzip", **headers})
        started = time.monotonic()
        call = RequestBounds(self._guard, started + limits.seconds)
        current_call.set(call)
        answer = None
        try:
            answer = self._adapter.send(request, True, (CONNECT_SECONDS, limits.seconds), self._verify)
            ok = 200 <= answer.status_code < 300
            body, file, whole = _read(answer.raw, limits) if ok else (_read_start(answer.raw), None, False)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _explain(error, reused=not call.connected and answer is None) from error
        finally:
            if answer is not None:
                answer.close()
        public = is_public(call.peer) if call.peer else True
        return Response(url, answer.status_code, answer.headers, body, file, whole, time.monotonic() - started, public)

    def close(self) -> None:
        self._adapter.close()


def _read(raw: urllib3.HTTPResponse, limits: Limits) -> tuple[bytes, IO[bytes] | None, bool]:
    if not limits.spool:
        body = b"".join(_chunks(raw, limits))
        return body[: limits.body_bytes], None, len(body) <= limits.body_bytes
    file: IO[bytes] = tempfile.SpooledTemporaryFile(HEAD_BYTES)  # noqa: SIM115
    try:
        for chunk in _chunks(raw, limits):
            file.write(chunk)
    except BaseException:
        file.close()
        raise
    whole = file.tell() <= limits.body_bytes
    file.seek(0)
    start = file.read(HEAD_BYTES)
    file.seek(0)
    return start, file, whole


def _chunks(raw: urllib3.HTTPResponse, limits: Limits) -> Iterator[bytes]:
    """The unpacked body, up to the chunk that passes the limit."""
    size, packed = 0, "Content-Encoding" in raw.headers
    step = MIB // 4 if packed or limits.spool or limits.cut else 2 * MIB  # most pages then come in one piece
    while size <= limits.body_bytes and (chunk := raw.read(step, decode_content=packed)):
        size += len(chunk)
        yield chunk
    if size > limits.body_bytes and not limits.cut:
        raise FetchFailed("too_large", f"larger than {limits.body_bytes / MIB:g} MiB")


def _read_start(raw: urllib3.HTTPResponse) -> bytes:
    try:
        return raw.read(HEAD_BYTES, decode_content=True)
    except (OSError, urllib3.exceptions.HTTPError):
        return b""  # a 429 with a broken body is still a 429


def _explain(error: BaseException, reused: bool) -> FetchFailed:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, TimeoutError):
        return FetchFailed("timeout", "timed out")
    if reused and isinstance(error, ConnectionError | ssl.SSLEOFError):
        return StaleConnection("network", "the connection was closed")
    if isinstance(error, socket.gaierror):
        return FetchFailed("network", "the name does not resolve")
    return FetchFailed("network", (getattr(error, "strerror", None) or str(error) or type(error).__name__)[:150])
