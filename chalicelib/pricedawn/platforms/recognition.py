"""Tell a shop's platform from its robots.txt, its headers and its home page."""

import re
from collections.abc import Mapping
from html import unescape

from pricedawn.model.address import host_of
from pricedawn.model.platform import Platform, Recognition
from pricedawn.text.currencies import currency_code
from pricedawn.text.urls import clean_url

_IN_ROBOTS = {
    Platform.SHOPIFY: re.compile(r"we use shopify|^#\s*shopify storefront|\bpreview_theme_id\b", re.I | re.M),
    Platform.WOOCOMMERCE: re.compile(r"/woocommerce_uploads/|/wc-logs/"),
}
_IN_HEADERS = {
    Platform.SHOPIFY: re.compile(r"^(x-shopid|x-shopify-[\w-]+|(x-)?powered-by: shopify)\b", re.M),
    Platform.VTEX: re.compile(r"^(x-vtex-[\w-]+|(server|(x-)?powered(-by)?): vtex)\b", re.M),
    Platform.JUMPSELLER: re.compile(r"^(x-)?jumpseller-", re.M),
}
# What a page loads, not what it mentions. A shop may borrow a picture from another's host, so the most marks win.
_IN_PAGE = {
    Platform.WOOCOMMERCE: re.compile(rb"/plugins/woocommerce/|woocommerce-(?:no-js|page)|content=.WooCommerce"),
    Platform.SHOPIFY: re.compile(rb"/cdn/shop/|Shopify\.(?:shop|theme) ?="),
    Platform.VTEX: re.compile(rb"\.vtexassets\.com|\.vteximg\.com\.br"),
    Platform.JUMPSELLER: re.compile(rb"//(?:assets|images|cdn|files)\w{0,3}\.jumpseller\.com"),
}
_SHOPIFY_FILES = b"//cdn.shopify.com"  # the only mark of a headless shop, but others show their suppliers' pictures
_MAY_BE_BORROWED = 4
_API_HEADER = re.compile(r"<([^<>]{1,300})>;\s*rel=\"https://api\.w\.org/\"")
_API_LINK = re.compile(rb"<link rel=[\"']https://api\.w\.org/[\"'] href=[\"']([^\"'<>]{1,300})")
_VTEX_CURRENCY = re.compile(
    rb"\"culture\":\{.{0,400}?\"currency\":\"([A-Z]{3})\"|name=\"currency\" content=\"([A-Z]{3})"
)


def platform_in_robots(text: str) -> Platform | None:
    return next((platform for platform, mark in _IN_ROBOTS.items() if mark.search(text)), None)


def recognise(url: str, headers: Mapping[str, str], body: bytes, robots: str = "") -> Recognition:
    lines = "\n".join(f"{name}: {value}" for name, value in headers.items()).lower()
    marks = {platform: len(mark.findall(body)) for platform, mark in _IN_PAGE.items()}
    if not any(marks.values()) and body.count(_SHOPIFY_FILES) > _MAY_BE_BORROWED:
        marks[Platform.SHOPIFY] = 1
    platform = (
        next((platform for platform, mark in _IN_HEADERS.items() if mark.search(lines)), None)
        or (max(marks, key=marks.__getitem__) if any(marks.values()) else None)
        or platform_in_robots(robots)
        or Platform.SITEMAP
    )
    stated = _VTEX_CURRENCY.search(body) if platform is Platform.VTEX else None
    currency = currency_code((stated[1] or stated[2]).decode()) if stated else None
    return Recognition(platform=platform, home=url, api_root=_api_root(url, headers, body), currency=currency)


def _api_root(url: str, headers: Mapping[str, str], body: bytes) -> str | None:
    if header := _API_HEADER.search(headers.get("Link", "")):
        root = clean_url(header[1], url)
    else:
        link = _API_LINK.search(body)
        root = clean_url(unescape(link[1].decode(errors="replace")), url) if link else None
    return root if root and host_of(root) == host_of(url) else None
