"""Check a price from WooCommerce's APIs against the record's `price_html`, which is what visitors see."""

import re
from decimal import Decimal
from html import unescape

from pricedawn.model.offer import Listing
from pricedawn.text.prices import MOST_TAX, parse_price

_AMOUNT_CLASS = "woocommerce-Price-amount"
_AFTER_AMOUNT_TAG = re.compile(_AMOUNT_CLASS + r"[^<>]{0,100}>(.{1,400})", re.S)
_AFTER_NOTE_TAG = re.compile(r"woocommerce-price-suffix[^<>]{0,100}>(.{1,600})", re.S)
_TAG = re.compile(r"<[^<>]*>?")
_TAX = r"(?:i\.?v\.?a|igv|itbis|vat|gst|btw|mwst|ust|tva|tax|impuesto|imposto)"
_WITHOUT = (
    r"(?:\+|ex[ck]?l?|exclu\w+|plus|before|without|not including|sin|sem|m[aá]s|antes de|n(?:o|ão) inclu\w+|zzgl|hors)"
)
_NOT_INCLUDED = r"(?:n(?:o|ão|ot|on) inclu|e[sx]clu|aparte|extra)"
_PLUS_TAX = re.compile(
    rf"[\s(*]*(?:(?:precios?|valor(?:es)?|prices?)\s)?"
    rf"(?:{_WITHOUT}[\s.\d%]*(?:el\s)?{_TAX}|{_TAX}\w{{0,2}}[\s.\d%]*{_NOT_INCLUDED}|(?:nett?o?|ht)\b)",
    re.IGNORECASE,
)
_ROUNDING_SHARE = Decimal("0.01")


def differs_from_shown(listing: Listing, price_html: str) -> bool:
    """Say whether visitors see another price, as with a discount plugin or a tax that is added for display."""
    if not listing.price:
        return False
    shown = _shown_amount(price_html, listing.currency)
    if shown is None or shown == round(listing.price):
        return False
    return abs(shown - listing.price) > listing.price * _ROUNDING_SHARE


def lacks_tax(listing: Listing, price_html: str) -> bool:
    """Say whether the shop's note after the price is "+ VAT", or gives the higher amount with tax."""
    found = _AFTER_NOTE_TAG.search(price_html)
    if not found:
        return False
    note_html = found[1].partition("</small")[0]
    note = _text_of(note_html)
    if _AMOUNT_CLASS not in note_html:
        return bool(_PLUS_TAX.match(note))
    noted = parse_price(note, listing.currency)
    if not noted or not listing.price:
        return False
    return listing.price < noted.amount < listing.price * MOST_TAX


def _shown_amount(price_html: str, currency: str | None) -> Decimal | None:
    """Give the first amount that is not struck out. None if there is none, or it can be read in two ways."""
    current_html = price_html.partition("<ins")[2] or price_html.rpartition("</del>")[2]
    found = _AFTER_AMOUNT_TAG.search(current_html)
    if not found:
        return None
    amount_html = found[1].partition(_AMOUNT_CLASS)[0].partition("</bdi>")[0]
    shown = parse_price(_text_of(amount_html), currency)
    if not shown or shown.ambiguous:
        return None
    return shown.amount


def _text_of(html: str) -> str:
    return unescape(_TAG.sub("", html))
