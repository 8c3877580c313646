"""Tell a site that broke from a site that changed. Pure rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

from pricedawn.model.offer import Availability, Doubt, Listing, Offer, PriceSource, Withdrawal

JUMP = Decimal("1.15")  # up or down: prices that lose their VAT move by more
HOLD_FOR = timedelta(days=3)  # what lasts that long is the shop's new normal
MIN_OFFERS = 5
SHARE = 0.6


class Alarm(StrEnum):
    OFFERS_VANISHED = "offers_vanished"
    PRICES_JUMPED = "prices_jumped"
    BARCODES_VANISHED = "barcodes_vanished"


@dataclass(frozen=True, slots=True)
class Sign:
    """Counts of known offers, in one night."""

    checked: int = 0
    struck: int = 0
    recovered: int = 0

    def __add__(self, other: "Sign") -> "Sign":
        return Sign(self.checked + other.checked, self.struck + other.struck, self.recovered + other.recovered)


Signs = Mapping[Alarm, Sign]
STEADY, STRUCK, RECOVERED = Sign(1), Sign(1, struck=1), Sign(1, recovered=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hold:
    """While it lasts, none of the site's prices decides a verdict."""

    alarm: Alarm
    struck: int
    checked: int
    until: date  # the first day on which they count again, at the latest


def hold_after(hold: Hold | None, signs: Signs, day: date) -> Hold | None:
    for alarm in Alarm:
        sign = signs.get(alarm, Sign())
        if sign.struck >= MIN_OFFERS and sign.struck > SHARE * sign.checked:
            return Hold(alarm=alarm, struck=sign.struck, checked=sign.checked, until=day + HOLD_FOR)
    if hold and (sign := signs.get(hold.alarm, Sign())).recovered * 2 > min(hold.struck, sign.checked):
        return None
    return hold


def held(offer: Offer, hold: Hold | None) -> Offer:
    """A held site's word that an offer is gone is as doubtful as its prices."""
    if not hold:
        return offer
    doubts = (*offer.doubts, Doubt.SITE_HELD)
    return replace(offer, doubts=doubts, withdrawn=offer.withdrawn and Withdrawal.VANISHED)


def price_before(offer: Listing, old: Offer) -> Decimal | None:
    """The level that a price last jumped from. Its return there is no jump, be it after a fault or a sale."""
    return (None if _returned(offer, old) else old.price) if _jumped(offer, old) else old.price_before


def signs_of(offer: Offer, old: Offer) -> dict[Alarm, Sign]:
    """What a known offer's first sighting of the day says about its site."""
    signs = {Alarm.OFFERS_VANISHED: _sign(_tells(old), _tells(offer))}
    if _comparable(offer, old):
        odd = STEADY if _is_sale(offer, old) else STRUCK
        signs[Alarm.PRICES_JUMPED] = (RECOVERED if _returned(offer, old) else odd) if _jumped(offer, old) else STEADY
    # Some platforms' lists have no barcodes, although their pages do.
    same_way = (offer.price_source is PriceSource.API) == (old.price_source is PriceSource.API)
    if old.gtin and same_way and (old.barcode_shown or offer.barcode_shown):
        signs[Alarm.BARCODES_VANISHED] = _sign(old.barcode_shown, offer.barcode_shown)
    return signs


def _sign(had: bool, has: bool) -> Sign:
    return STEADY if had == has else STRUCK if had else RECOVERED


def _tells(offer: Offer) -> bool:
    return not offer.withdrawn and (offer.price is not None or offer.availability is Availability.OUT_OF_STOCK)


def _comparable(offer: Listing, old: Offer) -> bool:
    return bool(offer.price and old.price) and offer.currency == old.currency and not (offer.doubts or old.doubts)


def _jumped(offer: Listing, old: Offer) -> bool:
    return _comparable(offer, old) and not _near(offer.price, old.price)


def _returned(offer: Listing, old: Offer) -> bool:
    return _near(offer.price, old.price_before)


def _is_sale(offer: Offer, old: Offer) -> bool:
    """A cut that the page backs, or the end of one."""
    if offer.price and old.price and offer.price > old.price:
        return _near(offer.price, old.was_price)
    # A visible price can't vouch for itself when it has only now become our source.
    shown = offer.shown and (offer.price_source is not PriceSource.VISIBLE or old.price_source is PriceSource.VISIBLE)
    return shown or bool(offer.was_price and old.price and offer.was_price * JUMP >= old.price)


def _near(one: Decimal | None, other: Decimal | None) -> bool:
    return one is not None and other is not None and one <= other * JUMP and other <= one * JUMP
