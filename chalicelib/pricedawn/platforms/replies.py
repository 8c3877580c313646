"""What a platform's reply holds. Its shape is the shop's to change, so a missing or odd value is simply unknown."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricedawn.model.address import digest
from pricedawn.model.offer import Availability
from pricedawn.model.platform import ListedProduct, Step
from pricedawn.text.prices import MAX_AMOUNT

MAX_VARIANTS = 2048  # Shopify's own limit


class NotAList(Exception):
    """The reply is not what the platform sends."""


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # after redirects, so that the next step needs none
    headers: Mapping[str, str]
    body: bytes
    ok: bool = True

    def json(self) -> Any:
        """Numbers stay text, so that no price passes through a float."""
        try:
            return json.loads(self.body.decode("utf-8-sig", "replace"), parse_int=str, parse_float=str, strict=False)
        except (ValueError, RecursionError):
            raise NotAList("the reply is not JSON") from None


@dataclass(frozen=True, slots=True, kw_only=True)
class ListPage:
    products: tuple[ListedProduct, ...] = ()
    steps: tuple[Step, ...] = ()
    counted: int = 0  # towards the announced number, those whose variations are still to come included
    announced: int | None = None
    paged: bool = False


def entries(value: Any, id_field: str) -> list[dict[str, Any]]:
    """The records of a page. With one that has no id, we could not tell what the page leaves out."""
    if not isinstance(value, list) or not all(text_at(each, id_field) for each in value):
        raise NotAList("the reply is no list of products")
    return value


def following(step: Step, reply: Reply, ids: list[Any], **query: object) -> Step:
    """The step for the next page."""
    if (mark := digest(*ids)) == step.previous:
        raise NotAList("it gives the same page again")
    asked = urlsplit(step.url)._replace(scheme=urlsplit(reply.url).scheme, netloc=urlsplit(reply.url).netloc)
    return replace(step, url=with_query(asked.geturl(), **query), previous=mark)


def with_query(url: str, **values: object) -> str:
    parts = urlsplit(url)
    query = {**dict(parse_qsl(parts.query)), **values}
    return parts._replace(query=urlencode(query, safe="/:,", errors="replace")).geturl()


def query_value(url: str, name: str) -> str:
    return dict(parse_qsl(urlsplit(url).query)).get(name, "")


def at(value: Any, *path: str | int) -> Any:
    for key in path:
        if isinstance(key, int):
            value = value[key] if isinstance(value, list) and len(value) > key else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str | int) -> str | None:
    found = at(value, *path)
    return found.strip() or None if isinstance(found, str) else None


def records_at(value: Any, *path: str) -> list[dict[str, Any]]:
    found = at(value, *path)
    return [each for each in found[:MAX_VARIANTS] if isinstance(each, dict)] if isinstance(found, list) else []


def amount_at(value: Any, *path: str, decimals: int = 0) -> Decimal | None:
    """A positive number as a program wrote it. `decimals` is for one in minor units."""
    try:
        amount = Decimal((text_at(value, *path) or "")[:40]).scaleb(-decimals)
        return amount if 0 < amount < MAX_AMOUNT else None
    except ArithmeticError:
        return None


def count_of(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else None


def stocked(available: Any) -> Availability:
    if not isinstance(available, bool):
        return Availability.UNKNOWN
    return Availability.IN_STOCK if available else Availability.OUT_OF_STOCK


def variant_title(product: str | None, option: str | None) -> str | None:
    """The product's name, and whatever tells this variant from its siblings."""
    if not product or not option:
        return product or option
    if product.casefold() in option.casefold():
        return option
    return product if f" {option.casefold()} " in f" {product.casefold()} " else f"{product} - {option}"
