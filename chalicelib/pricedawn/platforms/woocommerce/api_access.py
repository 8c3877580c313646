"""Where a WooCommerce shop's APIs are, and how its key is sent."""

import base64
import re
from collections.abc import Mapping
from dataclasses import replace
from html import unescape

from pricedawn.model.address import host_of
from pricedawn.model.platform import Recognition
from pricedawn.platforms.description import ShopToList
from pricedawn.text.urls import clean_url

_ROOT_IN_HEADER = re.compile(r"<([^<>]{1,300})>;\s*rel=\"https://api\.w\.org/\"")
_ROOT_IN_PAGE = re.compile(rb"<link rel=[\"']https://api\.w\.org/[\"'] href=[\"']([^\"'<>]{1,300})")


def with_api_root(shop: Recognition, headers: Mapping[str, str], body: bytes) -> Recognition:
    """Add the address that WordPress announces for its APIs, if it is on the shop's own host."""
    announced = _announced_root(headers, body)
    if not announced:
        return shop
    root = clean_url(announced, shop.home)
    if not root or host_of(root) != host_of(shop.home):
        return shop
    return replace(shop, api_root=root)


def api_root(shop: ShopToList) -> str:
    """Give the announced address of the APIs, or else the usual one. It ends with a slash."""
    root = shop.recognition.api_root
    if not root:
        home = shop.site_url.partition("?")[0].rstrip("/")
        return f"{home}/wp-json/"
    return root.removesuffix("/") + "/"


def authorization(secret: str) -> str | None:
    """Make the Authorization header from a consumer key and its secret. None unless a colon parts the two."""
    if ":" not in secret:
        return None
    encoded = base64.b64encode(secret.encode(errors="replace")).decode()
    return f"Basic {encoded}"


def _announced_root(headers: Mapping[str, str], body: bytes) -> str | None:
    in_header = _ROOT_IN_HEADER.search(headers.get("Link", ""))
    if in_header:
        return in_header[1]
    in_page = _ROOT_IN_PAGE.search(body)
    if in_page:
        return unescape(in_page[1].decode(errors="replace"))
    return None
