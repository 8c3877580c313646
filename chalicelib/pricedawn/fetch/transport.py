"""Make one request and read its answer, within limits. No redirect is followed, and no cookie is kept."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import requests
import urllib3
from requests.structures import CaseInsensitiveDict

from pricedawn.fetch.connection import GuardedAdapter, RequestInFlight, request_in_flight
from pricedawn.fetch.errors import FetchFailed, OldCopy, TooLarge
from pricedawn.fetch.guard import AddressGuard, is_public
from pricedawn.fetch.limits import CONNECT_SECONDS, HEAD_BYTES, MIB, Limits
from pricedawn.fetch.network_errors import as_failure
from pricedawn.fetch.unpacking import ACCEPTED_ENCODINGS, BrokenPacking, unpacked_pieces
from pricedawn.language.problem import Problem
from pricedawn.model.page import Validators
from pricedawn.text.urls import clean_url

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_AGE_SECONDS = 24 * 3600
_MAX_VALIDATOR_LENGTH = 200
_CHUNK_BYTES = MIB // 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes  # only its start, when it is spooled or the status is not 2xx
    file: IO[bytes] | None  # the whole body, when it is spooled; the caller closes it
    whole: bool  # False when the body was cut
    seconds: float
    public: bool  # it came from a public address

    @property
    def ok(self) -> bool:
        return _is_success(self.status)

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS

    @property
    def validators(self) -> Validators | None:
        """What to send next time, so that the server can answer "not modified"."""
        etag = self._validator("ETag")
        last_modified = self._validator("Last-Modified")
        if etag or last_modified:
            return Validators(etag, last_modified)
        return None

    @property
    def age_seconds(self) -> int:
        """For how long a cache says that it has kept this answer."""
        age = re.match(r"[0-9]{1,12}", self.headers.get("Age", "").strip())
        return int(age[0]) if age else 0

    def check_age(self) -> None:
        """Raise if a cache has kept this answer for over a day."""
        if self.age_seconds > _MAX_AGE_SECONDS:
            raise OldCopy(self.age_seconds)

    def _validator(self, header: str) -> str | None:
        value = self.headers.get(header)
        if value and len(value) <= _MAX_VALIDATOR_LENGTH and value.isprintable():
            return value
        return None

    def target(self) -> str:
        """Give the address that a redirect leads to."""
        # Python reads every header as Latin-1, and servers write this one in UTF-8.
        location = self.headers.get("Location", "").encode("latin-1", "replace").decode(errors="replace")
        url = location and clean_url(location, self.url)
        if not url:
            raise FetchFailed("bad_redirect", Problem.of("fetch.bad_redirect"))
        return url


def conditional_headers(validators: Validators | None) -> dict[str, str]:
    """Give the headers that ask for a body only if it has changed."""
    if not validators:
        return {}
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in headers.items() if value}


class Transport:
    """Sends requests, for one thread.

    A `requests.Session` is left out on purpose. It would read a redirect's body with no limit, and would take
    proxies and passwords from the environment, round the address guard.
    """

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._adapter = GuardedAdapter()
        self._verify: bool | str = os.environ.get("REQUESTS_CA_BUNDLE") or True

    def get(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        """Ask for the address exactly as it is written. `requests` would escape it anew, after robots.txt judged it."""
        request = requests.PreparedRequest()
        request.method = "GET"
        request.url = url
        request.headers = CaseInsensitiveDict(headers)
        return self.send(request, limits)

    def send(self, request: requests.PreparedRequest, limits: Limits) -> Response:
        """Send the request and read the answer. Raise `FetchFailed` if no whole answer comes within the limits."""
        request.headers.setdefault("Accept-Encoding", ACCEPTED_ENCODINGS)
        started = time.monotonic()
        flight = RequestInFlight(self._guard, deadline=started + limits.seconds)
        request_in_flight.set(flight)
        timeout = (CONNECT_SECONDS, limits.seconds)
        answer = None
        try:
            answer = self._adapter.send(request, stream=True, timeout=timeout, verify=self._verify)
            body = _read_body(answer, limits)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            on_idle_connection = answer is None and not flight.opened_connection
            raise as_failure(error, on_idle_connection) from error
        finally:
            if answer is not None:
                answer.close()
        return Response(
            url=request.url or "",
            status=answer.status_code,
            headers=answer.headers,
            body=body.content,
            file=body.file,
            whole=body.whole,
            seconds=time.monotonic() - started,
            public=flight.peer is None or is_public(flight.peer),
        )

    def close(self) -> None:
        self._adapter.close()


@dataclass(slots=True)
class _Body:
    content: bytes
    whole: bool
    file: IO[bytes] | None = None


def _is_success(status: int) -> bool:
    return 200 <= status < 300


def _read_body(answer: requests.Response, limits: Limits) -> _Body:
    if not _is_success(answer.status_code):
        return _Body(_read_start(answer.raw), whole=False)
    if limits.spool:
        return _spool(answer.raw, limits)
    content = b"".join(_chunks(answer.raw, limits))
    return _Body(content[: limits.body_bytes], whole=len(content) <= limits.body_bytes)


def _read_start(raw: urllib3.HTTPResponse) -> bytes:
    start = b""
    with suppress(OSError, BrokenPacking, urllib3.exceptions.HTTPError):  # a 429 with a broken body is still a 429
        for piece in unpacked_pieces(raw, HEAD_BYTES):
            start += piece
            if len(start) >= HEAD_BYTES:
                break
    return start[:HEAD_BYTES]


def _spool(raw: urllib3.HTTPResponse, limits: Limits) -> _Body:
    """Write the body to a temporary file, and keep only its start in memory."""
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
    return _Body(start, whole, file)


def _chunks(raw: urllib3.HTTPResponse, limits: Limits) -> Iterator[bytes]:
    """Yield the unpacked body, up to the chunk that passes the limit."""
    size = 0
    for chunk in unpacked_pieces(raw, _CHUNK_BYTES):
        size += len(chunk)
        if size > limits.body_bytes and not limits.cut:
            raise TooLarge(limits.body_bytes)
        yield chunk
        if size > limits.body_bytes:
            return
