"""What the readers of all platforms' lists share: a reply, what it holds, and the step that follows it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.platform import ListedProduct, Step
from pricedawn.platforms.queries import api_url
from pricedawn.text.currencies import currency_code
from pricedawn.text.shop_json import at, first_records, text_at

MAX_VARIANTS = 2048  # of one product; no platform that we know allows more
CURRENCY_STEP = "currency"  # the kind of a step that asks only for the shop's currency
PRODUCTS_STEP = "products"
_MAX_DIGITS = 9
_MOST_TIMES_THE_PRICE = 10  # for a former price, which is a cut of 90%


class NotAList(Exception):
    """The reply is not what the platform sends, or can't be trusted."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


@dataclass(frozen=True, slots=True)
class Reply:
    """A shop's answer to one request of its API."""

    url: str  # after redirects, so that the next step needs none
    headers: Mapping[str, str]
    body: bytes
    ok: bool = True

    def json(self) -> Any:
        """Parse the body, or raise NotAList. Numbers stay text, so that no price passes through a float."""
        text = self.body.decode("utf-8-sig", "replace")  # JSON is UTF-8 by RFC 8259, whatever a header says
        try:
            return json.loads(text, parse_int=str, parse_float=str, strict=False)
        except (ValueError, RecursionError):
            raise NotAList(Problem.of("list.not_json")) from None

    def json_if_any(self) -> Any:
        """Parse the body of a reply that we can do without. None if the request failed or the body is not JSON."""
        if not self.ok:
            return None
        try:
            return self.json()
        except NotAList:
            return None


@dataclass(frozen=True, slots=True, kw_only=True)
class ListPage:
    """What one reply of a list gave."""

    products: tuple[ListedProduct, ...] = ()
    steps: tuple[Step, ...] = ()  # the requests that it leads to
    counted: int = 0  # products towards the announced number, with those whose variations are still to come
    announced: int | None = None  # products in the whole list, by the shop's own count
    paged: bool = False  # the list takes more than one reply


def records_with_ids(value: Any, id_field: str) -> list[dict[str, Any]]:
    """Give the records of a page, or raise NotAList. If one had no id, we could not tell what the page leaves out."""
    if not isinstance(value, list) or not all(text_at(record, id_field) for record in value):
        raise NotAList(Problem.of("list.not_products"))
    return value


def records_at(value: Any, *path: str) -> list[dict[str, Any]]:
    """Give the objects in the JSON list at this path, up to the number of variants that a product may have."""
    return first_records(at(value, *path), MAX_VARIANTS)


def list_currency(stated: str | None, step: Step) -> str:
    """Give the currency that the shop states, or else the one that we knew. Raise NotAList if there is neither."""
    currency = currency_code(stated) or step.currency
    if not currency:
        raise NotAList(Problem.of("list.no_currency"))
    return currency


def next_page_step(step: Step, reply: Reply, ids: list[str], **query: object) -> Step:
    """Make the step for the next page, at the host that answered. Raise NotAList if these ids repeat the last page."""
    page_digest = digest(*ids)
    if page_digest == step.previous:
        raise NotAList(Problem.of("list.same_page"))
    answered = urlsplit(reply.url)
    url = urlsplit(step.url)._replace(scheme=answered.scheme, netloc=answered.netloc).geturl()
    return replace(step, url=api_url(url, **query), previous=page_digest)


def believable_was_price(was_price: Decimal | None, price: Decimal | None) -> Decimal | None:
    """Give a former price, unless it is so far above the price that no shopper ever paid it."""
    if was_price and price and was_price > price * _MOST_TIMES_THE_PRICE:
        return None
    return was_price


def whole_number(text: str | None) -> int | None:
    """Read a count or an id that is written in plain digits. None for anything else."""
    if text and text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS:
        return int(text)
    return None
