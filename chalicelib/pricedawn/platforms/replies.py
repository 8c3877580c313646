"""What a platform's reply holds, and the step that follows it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pricedawn.model.address import digest
from pricedawn.model.platform import ListedProduct, Step
from pricedawn.text.shop_json import at, first_records, text_at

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


def records_at(value: Any, *path: str) -> list[dict[str, Any]]:
    return first_records(at(value, *path), MAX_VARIANTS)


def count_of(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else None
