"""Requests to the addresses that the merchant put in the settings: their own files, and services. Never to a rival."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urljoin

from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import MAX_REDIRECTS, MIB
from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.model.address import origin_of


class Unreachable(UserError):
    """No whole answer came."""


@dataclass(frozen=True, slots=True)
class ServiceAnswer:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def without_secrets(url: str) -> str:
    """An address that is fit for a message: a feed's password or token is in its user part or its query."""
    return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", url)


def ask(
    context: Context,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    max_bytes: int = 5_000_000,
    max_seconds: float = 30,
) -> ServiceAnswer:
    """A GET, or a POST of `form`. A form holds secrets, so it follows no redirect.

    The merchant may name a server on their own network. Where it redirects to is held to the address guard.
    """
    import requests
    from urllib3.exceptions import HTTPError

    from pricedawn.fetch.connection import RequestBounds, current_call, guarded_adapter

    name, deadline = without_secrets(url), time.monotonic() + max_seconds
    identity = {"User-Agent": context.settings.bot.user_agent, "Accept-Encoding": "gzip"}
    verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    try:
        named = origin_of(url)
        for _ in range(MAX_REDIRECTS + 1):
            at_home = origin_of(url) == named
            current_call.set(
                RequestBounds(AddressGuard(at_home or context.settings.crawl.allow_private_addresses), deadline)
            )
            sent = {**identity, **(headers or {})} if at_home else identity
            request = requests.Request("POST" if form else "GET", url, sent, data=form).prepare()
            with closing(guarded_adapter()) as adapter, adapter.send(request, True, max_seconds, verify) as reply:
                if reply.is_redirect and not form:
                    url = urljoin(url, reply.headers["Location"])
                    continue
                body = bytearray()
                for chunk in reply.iter_content(MIB):
                    body += chunk
                    if len(body) > max_bytes:
                        raise Unreachable(f"{name}: the answer is larger than {max_bytes // 10**6} MB.")
                return ServiceAnswer(reply.status_code, reply.headers, bytes(body))
    except FetchFailed as error:
        raise Unreachable(f"{name}: {error}.") from None
    except (OSError, ValueError, HTTPError) as error:
        # The library's own message quotes the whole address, and at times a header.
        raise Unreachable(f"{name}: no whole answer ({type(error).__name__}).") from None
    raise Unreachable(f"{name}: too many redirects.")
