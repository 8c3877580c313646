"""The last step: a listing's text made plain and short, and its addresses whole."""

import re
from dataclasses import replace
from functools import lru_cache
from html import unescape

from pricedawn.model.address import host_of
from pricedawn.model.money import Money
from pricedawn.model.offer import Listing
from pricedawn.text.urls import clean_url

# In bytes of UTF-8, so that a stored offer stays small.
MAX_TITLE, MAX_NAME, MAX_CODE, MAX_URL = 200, 50, 50, 250
MAX_DESCRIPTION = 2000  # characters
_TAG = re.compile(r"<(style|script)\b[^<]*|</?[a-zA-Z!][^<>]*>")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\ufeff\ud800-\udfff]")
_LONG_ENTITY = re.compile(r"&#\d{9,}")
_PLACEHOLDERS = frozenset({"", "-", "0", "n/a", "na", "n/d", "none", "null", "undefined", "false", "unknown", "sku"})


def tidied(listings: list[Listing], page_url: str) -> tuple[Listing, ...]:
    # Variants repeat their long texts and addresses, so each is cleaned once.
    describe = lru_cache(lambda text: plain_text(text, MAX_DESCRIPTION) or None)
    address = lru_cache(lambda text: _address(text, page_url))
    found = []
    for listing in listings:
        url = address(listing.url)
        price = listing.price if listing.price and Money(listing.price, listing.currency).rounded() else None
        found.append(
            replace(
                listing,
                url=url if url and host_of(url) == host_of(page_url) else page_url,
                title=_short(listing.title, MAX_TITLE),
                brand=_short(listing.brand, MAX_NAME),
                model=_short(listing.model, MAX_NAME),
                seller=_short(listing.seller, MAX_NAME),
                mpn=_code(listing.mpn),
                sku=_code(listing.sku),
                variant_id=_code(listing.variant_id),
                description=describe(listing.description),
                image_url=address(listing.image_url),
                price=price,
                was_price=listing.was_price if price and listing.was_price and listing.was_price > price else None,
                price_source=listing.price_source if price else None,
                doubts=tuple(dict.fromkeys(listing.doubts)) if price else (),
            )
        )
    return tuple(dict.fromkeys(found))


def plain_text(text: str | None, limit: int) -> str:
    text = (text or "")[: limit * 5]
    if "&" in text:
        text = unescape(_LONG_ENTITY.sub("", unescape(_LONG_ENTITY.sub("", text))))
    text = " ".join(_TAG.sub(" ", text).split())[:limit]
    return text if text.isprintable() else " ".join(_UNPRINTABLE.sub(" ", text).split())


def _short(text: str | None, limit: int) -> str | None:
    if not text:
        return None
    text = plain_text(text, limit).encode()[:limit].decode(errors="ignore")
    return None if text.lower() in _PLACEHOLDERS or text.startswith(("http://", "https://")) else text


def _code(text: str | None) -> str | None:
    """A code that is cut short may be another product's, so a long one is dropped."""
    code = _short(text, MAX_CODE * 2)
    return code if code and len(code.encode()) <= MAX_CODE else None


def _address(text: str | None, page_url: str) -> str | None:
    url = clean_url(text.replace("&amp;", "&"), page_url) if text and text.isprintable() else None
    return url if url and len(url) <= MAX_URL else None
