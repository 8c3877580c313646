"""Post to a webhook. Its address is a secret: no error and no log of ours or of a library shows any part of it."""

import base64
import hmac
import logging
from collections.abc import Mapping
from contextlib import closing
from contextvars import ContextVar
from datetime import datetime

import requests

from pricedawn.fetch.errors import FetchFailed, PrivateAddress
from pricedawn.fetch.guard import AddressGuard
from pricedawn.fetch.limits import Limits
from pricedawn.fetch.transport import Response, Transport
from pricedawn.language.problem import Problem
from pricedawn.model.address import is_web_address

_LIMITS = Limits(1024, 20, cut=True)  # the answer's body is never used
_GONE = 410
_REFUSES_THE_MESSAGE = (400, 413, 422)
_LOGGERS_THAT_QUOTE_ADDRESSES = ("urllib3.connectionpool", "urllib3.connection", "urllib3.response")

_is_posting = ContextVar("is_posting", default=False)
for _name in _LOGGERS_THAT_QUOTE_ADDRESSES:
    logging.getLogger(_name).addFilter(lambda _: not _is_posting.get())


class WebhookFailed(Exception):
    def __init__(self, problem: Problem, *, status: int | None = None, retry_after: str | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.retry_after = retry_after  # the header
        self.is_gone = status == _GONE
        self.is_about_the_message = status in _REFUSES_THE_MESSAGE


def signing_key(secret: str) -> bytes | None:
    """Read a key as Standard Webhooks writes it: "whsec_" and then base64. None if it is no such thing."""
    text = secret.strip().removeprefix("whsec_").rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True) or None
    except ValueError:
        return None


def signature_headers(body: bytes, *, message_id: str, now: datetime, key: bytes) -> dict[str, str]:
    """Sign one attempt by Standard Webhooks."""
    timestamp = str(int(now.timestamp()))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def post_json(url: str, body: bytes, *, headers: Mapping[str, str], guard: AddressGuard) -> None:
    """Raise WebhookFailed unless the answer is a 2xx. No redirect is followed."""
    try:
        response = _send(url, body, headers=headers, guard=guard)
    except PrivateAddress:
        failure = WebhookFailed(Problem.of("alert.private_address"))
    except FetchFailed as error:
        failure = WebhookFailed(Problem.of("alert.no_answer", cause=error.problem))
    except ValueError:
        failure = WebhookFailed(Problem.of("alert.bad_address"))
    else:
        if response.ok:
            return
        failure = _refusal(response)
    # Raised out here, so that no traceback shows the library's error, which quotes the address.
    raise failure


def _send(url: str, body: bytes, *, headers: Mapping[str, str], guard: AddressGuard) -> Response:
    if not is_web_address(url):
        raise ValueError
    request = requests.Request("POST", url, headers={"Content-Type": "application/json", **headers}, data=body)
    token = _is_posting.set(True)
    try:
        with closing(Transport(guard)) as transport:
            return transport.send(request.prepare(), _LIMITS)
    finally:
        _is_posting.reset(token)


def _refusal(response: Response) -> WebhookFailed:
    status = response.status
    if response.is_redirect:
        return WebhookFailed(Problem.of("alert.redirect", status=status))
    retry_after = response.headers.get("Retry-After")
    return WebhookFailed(Problem.of("alert.status", status=status), status=status, retry_after=retry_after)
