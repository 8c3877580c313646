"""The last step: a listing's text made plain and short, and its addresses whole."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import Any

from pricedawn.extract.names import same_page
from pricedawn.formats.html.document import unescaped
from pricedawn.model.address import host_of
from pricedawn.model.frozen import replace
from pricedawn.model.money import Money
from pricedawn.model.offer import Listing
from pricedawn.text.urls import clean_url

# In bytes of UTF-8, so that a stored offer stays small.
MAX_TITLE, MAX_NAME, MAX_CODE, MAX_URL = 200, 40, 50, 220
MAX_TOGETHER = 620
MAX_DESCRIPTION = 2000  # characters
_TEXTS = ("url", "title", "brand", "model", "mpn", "sku", "variant_id", "image_url", "seller")
_TAG = re.compile(r"<(style|script)\b[^<]*|</?[a-zA-Z!][^<>]*>")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\ufeff\ud800-\udfff]")
_PLACEHOLDERS = frozenset({"", "-", "0", "n/a", "na", "n/d", "none", "null", "undefined", "false", "unknown", "sku"})


def tidied(listings: list[Listing], page_url: str) -> tuple[Listing, ...]:
    # Variants repeat their long texts and addresses, so each is cleaned once.
    texts = {listing.description for listing in listings}
    descriptions = {text: _plain_text(text, MAX_DESCRIPTION) or None for text in texts}
    links = {link for listing in listings for link in (listing.url, listing.image_url)}
    addresses = {link: _address(link, page_url) for link in links}
    found, host = [], host_of(page_url)
    for listing in listings:
        url = addresses[listing.url]
        if url and (host_of(url) != host or (len(listings) == 1 and not same_page(url, page_url))):
            url = None
        price, was_price = _rounded(listing.price, listing.currency), _rounded(listing.was_price, listing.currency)
        found.append(
            replace(
                listing,
                url=url or page_url,
                title=_title(listing.title),
                brand=_short(listing.brand, MAX_NAME),
                model=_short(listing.model, MAX_NAME),
                seller=_short(listing.seller, MAX_NAME),
                mpn=_code(listing.mpn),
                sku=_code(listing.sku),
                variant_id=_code(listing.variant_id),
                description=descriptions[listing.description],
                image_url=addresses[listing.image_url],
                price=price,
                was_price=was_price if price and was_price and was_price > price else None,
                price_source=listing.price_source if price else None,
                doubts=tuple(dict.fromkeys(listing.doubts)) if price else (),
            )
        )
    return tuple(map(_within_budget, _told_apart(list(dict.fromkeys(found)))))


def _told_apart(listings: list[Listing]) -> list[Listing]:
    """Where the page names all variants alike, each takes its code into its title."""
    codes: defaultdict[str | None, set[str | None]] = defaultdict(set)
    for listing in listings:
        codes[listing.title].add(listing.sku or listing.variant_id)
    return [
        replace(listing, title=_title(f"{listing.title} ({code})"))
        if listing.title and len(codes[listing.title]) > 1 and (code := listing.sku or listing.variant_id)
        else listing
        for listing in listings
    ]


def _within_budget(listing: Listing) -> Listing:
    """When every field is long at once, those that matter least give way."""
    for spare in ("image_url", "model", "mpn"):
        if sum(len((getattr(listing, name) or "").encode()) for name in _TEXTS) <= MAX_TOGETHER:
            break
        emptied: dict[str, Any] = {spare: None}
        listing = replace(listing, **emptied)
    return listing


def _title(text: str | None) -> str | None:
    """A long title loses its middle, since its end names the size or the variant."""
    title = (_short(text, MAX_TITLE * 5) or "").encode()
    if len(title) > MAX_TITLE:
        title = title[: MAX_TITLE - 65] + " … ".encode() + title[-60:]
    return title.decode(errors="ignore") or None


def _plain_text(text: str | None, limit: int) -> str:
    text = unescaped(unescaped((text or "")[: limit * 3]))  # templates often escape twice
    text = " ".join(_TAG.sub(" ", text).split())[:limit]
    return text if text.isprintable() else " ".join(_UNPRINTABLE.sub(" ", text).split())


def _short(text: str | None, limit: int) -> str | None:
    if not text:
        return None
    text = _plain_text(text, limit).encode()[:limit].decode(errors="ignore")
    return None if text.lower() in _PLACEHOLDERS or text.startswith(("http://", "https://")) else text


def _code(text: str | None) -> str | None:
    """A code that is cut short may be another product's, so a long one is dropped."""
    code = _short(text, MAX_CODE * 2)
    return code if code and len(code.encode()) <= MAX_CODE else None


def _address(text: str | None, page_url: str) -> str | None:
    url = clean_url(text.replace("&amp;", "&"), page_url) if text and text.isprintable() else None
    return url if url and len(url) <= MAX_URL else None


def _rounded(amount: Decimal | None, currency: str | None) -> Decimal | None:
    """What the till would charge: tax sums and floats leave prices such as 198.99996."""
    return (amount and Money(amount, currency).rounded()) or None
