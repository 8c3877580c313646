"""Requests to the addresses that the merchant put in the settings: their own files, and services. Never to a rival."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pricedawn.jobs.context import Context
from pricedawn.model.errors import UserError

_SILENCE_SECONDS = 20


class Unreachable(UserError):
    """No whole answer came."""


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def without_secrets(url: str) -> str:
    """An address that is fit for a message: a feed's password or token is in its user part or its query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def ask(
    context: Context,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    max_bytes: int = 5_000_000,
    max_seconds: float = 30,
) -> Answer:
    """A GET, or a POST of `form`. A form holds secrets, so it follows no redirect."""
    import requests
    from urllib3.exceptions import HTTPError

    deadline, body = time.monotonic() + max_seconds, bytearray()
    try:
        with requests.request(
            "POST" if form else "GET",
            url,
            headers={"User-Agent": context.settings.bot.user_agent, **(headers or {})},
            data=form,
            allow_redirects=not form,
            stream=True,
            timeout=_SILENCE_SECONDS,
        ) as reply:
            while chunk := reply.raw.read1(1 << 16, decode_content=True):
                body += chunk
                if len(body) > max_bytes or time.monotonic() > deadline:
                    limits = f"{max_bytes // 10**6} MB or {max_seconds:g} seconds"
                    raise Unreachable(f"{without_secrets(url)}: the answer went past {limits}.")
            return Answer(reply.status_code, reply.headers, bytes(body))
    except (requests.RequestException, HTTPError) as error:
        # The library's own message quotes the whole address, and at times a header.
        raise Unreachable(f"{without_secrets(url)}: no whole answer ({type(error).__name__}).") from None
