"""Ask the addresses that the merchant put in the settings: their own files, and services. Never a rival."""

import re
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urljoin

from pricedawn.fetch.errors import FetchFailed, TimedOut, TooLarge, TooManyRedirects
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import MAX_REDIRECTS, Limits
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.address import origin_of

_USER_PART_OR_QUERY = re.compile(r"(?<=://)[^/?#]*@|[?#].*")


class Unreachable(UserError):
    """No whole answer came."""


@dataclass(frozen=True, slots=True)
class ServiceAnswer:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def without_secrets(url: str) -> str:
    """Make an address fit for a message. A feed's password or token is in its user part or its query."""
    return _USER_PART_OR_QUERY.sub("", url)


@dataclass(frozen=True, kw_only=True)
class ServiceRequest:
    """A GET, or a POST of `form` or of `json`."""

    url: str
    user_agent: str
    headers: Mapping[str, str] = field(repr=False)  # for the server of `url` alone
    form: Mapping[str, str] | None = field(repr=False)  # it holds secrets, so it follows no redirect
    json: Mapping[str, object] | None = field(default=None, repr=False)  # it follows no redirect either
    limits: Limits  # its seconds are for all the redirects together
    allow_private_redirects: bool
    allow_private_server: bool = True  # the server of `url` may be on the merchant's own network
    follow_redirects: bool = True


def ask_service(request: ServiceRequest) -> ServiceAnswer:
    """Send the request, and give the answer whatever its status. Raise `Unreachable` if there is no whole one."""
    address = without_secrets(request.url)
    try:
        return _follow_redirects(request)
    except TooLarge:
        problem = Problem.of("service.too_large", address=address, megabytes=request.limits.body_bytes // 10**6)
    except FetchFailed as error:
        problem = Problem.of("service.no_answer", address=address, cause=error.problem)
    except ValueError:
        problem = Problem.of("service.bad_request", address=address)
    # Raised out here, so that no traceback shows the library's error, which quotes the whole address.
    raise Unreachable(problem)


def _follow_redirects(request: ServiceRequest) -> ServiceAnswer:
    import requests  # slow to import, and most commands ask no service

    from pricedawn.fetch.transport import Transport

    url = request.url
    deadline = time.monotonic() + request.limits.seconds
    method = "POST" if request.form or request.json else "GET"
    for _ in range(MAX_REDIRECTS + 1):
        at_named_server = origin_of(url) == origin_of(request.url)
        headers = {"User-Agent": request.user_agent}
        if at_named_server:
            headers.update(request.headers)
        prepared = requests.Request(method, url, headers=headers, data=request.form, json=request.json).prepare()
        allow_private = request.allow_private_server if at_named_server else request.allow_private_redirects
        guard = AddressGuard(allow_private=allow_private)
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            raise TimedOut
        limits = Limits(request.limits.body_bytes, seconds_left)
        with closing(Transport(guard)) as transport:
            response = transport.send(prepared, limits)
        may_follow = method == "GET" and request.follow_redirects
        if not may_follow or not response.is_redirect or "Location" not in response.headers:
            return ServiceAnswer(response.status, response.headers, response.body)
        url = urljoin(url, response.headers["Location"])
    raise TooManyRedirects
