"""The last step: a listing's text made plain and short, and its addresses whole."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import Any

from pricedawn.extract.names import same_page
from pricedawn.formats.html.document import unescaped
from pricedawn.model.address import host_of, is_web_address
from pricedawn.model.frozen import replace
from pricedawn.model.money import Money
from pricedawn.model.offer import Listing
from pricedawn.model.other_prices import OtherPrice, is_believable_saving
from pricedawn.text.promotions.terms import with_promotions
from pricedawn.text.promotions.titles import promotion_in_title
from pricedawn.text.urls import clean_url

# In bytes of UTF-8, so that a stored offer stays small.
MAX_TITLE = 200
MAX_NAME = 40
MAX_CODE = 50
MAX_URL = 220
MAX_LABEL = 80
MAX_TOGETHER = 620
MAX_DESCRIPTION = 2000  # characters
MAX_OTHER_PRICES = 5
MAX_NOTES = 2
_TITLE_END = 60  # bytes kept from the end of a long title
_TEXT_FIELDS = ("url", "title", "brand", "model", "mpn", "sku", "variant_id", "image_url", "seller")
_TAG = re.compile(r"<(style|script)\b[^<]*|</?[a-zA-Z!][^<>]*>")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\ufeff\ud800-\udfff]")
_PLACEHOLDERS = frozenset({"", "-", "0", "n/a", "na", "n/d", "none", "null", "undefined", "false", "unknown", "sku"})


def tidied(listings: list[Listing], page_url: str) -> tuple[Listing, ...]:
    """Make a page's listings fit to store, and drop those that repeat another."""
    # Variants repeat their long texts and addresses, so each is cleaned once.
    raw_descriptions = {listing.description for listing in listings}
    descriptions = {text: _plain_text(text, MAX_DESCRIPTION) or None for text in raw_descriptions}
    links = {link for listing in listings for link in (listing.url, listing.image_url)}
    addresses = {link: _whole_address(link, page_url) for link in links}
    host = host_of(page_url)
    tidy = []
    for listing in listings:
        url = addresses[listing.url]
        # Only a variant may have an address other than the page's, and only at the same shop.
        if not url or host_of(url) != host or (len(listings) == 1 and not same_page(url, page_url)):
            url = page_url
        listing = replace(
            listing,
            url=url,
            title=_title(listing.title),
            brand=_short_text(listing.brand, MAX_NAME),
            model=_short_text(listing.model, MAX_NAME),
            seller=_short_text(listing.seller, MAX_NAME),
            mpn=_code(listing.mpn),
            sku=_code(listing.sku),
            variant_id=_code(listing.variant_id),
            description=descriptions[listing.description],
            image_url=addresses[listing.image_url],
        )
        listing = _with_title_promotion(_with_rounded_prices(listing))
        tidy.append(_with_tidy_promotions(listing))
    distinct = list(dict.fromkeys(tidy))
    return tuple(_within_size_limit(listing) for listing in _with_distinct_titles(distinct))


def _with_rounded_prices(listing: Listing) -> Listing:
    """Round the prices. A former price stays only if it is higher, and a source or a doubt only with a price."""
    price = _rounded(listing.price, listing.currency)
    if not price:
        return replace(listing, price=None, was_price=None, price_source=None, doubts=())
    was_price = _rounded(listing.was_price, listing.currency)
    if was_price and was_price <= price:
        was_price = None
    return replace(listing, price=price, was_price=was_price, doubts=tuple(dict.fromkeys(listing.doubts)))


def _with_title_promotion(listing: Listing) -> Listing:
    promotion = promotion_in_title(listing.title or "", listing.currency)
    if promotion is None or not listing.price:
        return listing
    return with_promotions(listing, [promotion])


def _with_tidy_promotions(listing: Listing) -> Listing:
    """Keep the lowest few of the other prices that are under the price, rounded, and a few short notes."""
    if not listing.other_prices and not listing.promotion_notes:
        return listing
    price = listing.price or Decimal(0)
    distinct: dict[tuple[object, ...], OtherPrice] = {}
    for other in listing.other_prices:
        amount = _rounded(other.price, listing.currency)
        if amount and is_believable_saving(amount, shelf_price=price):
            tidy = replace(other, price=amount, label=_short_text(other.label, MAX_LABEL) or "")
            distinct.setdefault((other.kind, other.min_quantity, amount), tidy)
    other_prices = sorted(distinct.values(), key=lambda other: other.price)[:MAX_OTHER_PRICES]
    notes = dict.fromkeys(_short_text(note, MAX_LABEL) for note in listing.promotion_notes)
    kept_notes = [note for note in notes if note][:MAX_NOTES]
    return replace(listing, other_prices=tuple(other_prices), promotion_notes=tuple(kept_notes))


def _with_distinct_titles(listings: list[Listing]) -> list[Listing]:
    """Add its code to the title of each variant that the page names like another."""
    codes_by_title: defaultdict[str | None, set[str | None]] = defaultdict(set)
    for listing in listings:
        codes_by_title[listing.title].add(listing.sku or listing.variant_id)
    titled = []
    for listing in listings:
        code = listing.sku or listing.variant_id
        if code and listing.title and len(codes_by_title[listing.title]) > 1:
            listing = replace(listing, title=_title(f"{listing.title} ({code})"))
        titled.append(listing)
    return titled


def _within_size_limit(listing: Listing) -> Listing:
    """Empty the fields that matter least, when all are long at once."""
    for spare_field in ("image_url", "model", "mpn"):
        size = sum(len((getattr(listing, name) or "").encode()) for name in _TEXT_FIELDS)
        if size <= MAX_TOGETHER:
            break
        emptied: dict[str, Any] = {spare_field: None}
        listing = replace(listing, **emptied)
    return listing


def _title(text: str | None) -> str | None:
    """Make a title plain. A long one loses its middle, since its end names the size or the variant."""
    title = (_short_text(text, MAX_TITLE * 5) or "").encode()
    if len(title) > MAX_TITLE:
        end = " … ".encode() + title[-_TITLE_END:]
        title = title[: MAX_TITLE - len(end)] + end
    return title.decode(errors="ignore") or None


def _plain_text(text: str | None, limit: int) -> str:
    """Remove tags, entities, control characters and spare spaces, and cut the text to `limit` characters."""
    text = (text or "")[: limit * 3]
    text = unescaped(unescaped(text))  # templates often escape twice
    text = " ".join(_TAG.sub(" ", text).split())[:limit]
    if text.isprintable():
        return text
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _short_text(text: str | None, limit: int) -> str | None:
    """Make a text plain and cut it to `limit` bytes. A placeholder such as "N/A", or an address, is dropped."""
    if not text:
        return None
    text = _plain_text(text, limit).encode()[:limit].decode(errors="ignore")
    if text.lower() in _PLACEHOLDERS or is_web_address(text):
        return None
    return text


def _code(text: str | None) -> str | None:
    """Make a code plain. A long one is dropped, since cut short it may be another product's."""
    code = _short_text(text, MAX_CODE * 2)
    if not code or len(code.encode()) > MAX_CODE:
        return None
    return code


def _whole_address(link: str | None, page_url: str) -> str | None:
    """Make a link absolute. One that is no web address, or is too long, is dropped."""
    if not link or not link.isprintable():
        return None
    url = clean_url(link.replace("&amp;", "&"), page_url)
    if not url or len(url) > MAX_URL:
        return None
    return url


def _rounded(amount: Decimal | None, currency: str | None) -> Decimal | None:
    """Round to what the till would charge: tax sums and floats leave prices such as 198.99996."""
    if not amount:
        return None
    return Money(amount, currency).rounded() or None
