"""Tell a site that broke from a site that changed. Pure rules."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.model.health import Alarm, HealthCount, HealthCounts, Hold
from pricedawn.model.offer import Availability, Doubt, Listing, Offer, PriceSource, Withdrawal
from pricedawn.model.site import SiteRecord

JUMP = Decimal("1.15")  # up or down: prices that lose their VAT move by more
HOLD_FOR = timedelta(days=3)  # what lasts that long is the shop's new normal
MIN_OFFERS = 5
SHARE = 0.6
STEADY, SUSPICIOUS, RECOVERED = HealthCount(1), HealthCount(1, struck=1), HealthCount(1, recovered=1)


def hold_after(hold: Hold | None, signs: HealthCounts, day: date) -> Hold | None:
    for alarm in Alarm:
        sign = signs.get(alarm, HealthCount())
        if sign.struck >= MIN_OFFERS and sign.struck > SHARE * sign.checked:
            return Hold(alarm=alarm, struck=sign.struck, checked=sign.checked, until=day + HOLD_FOR)
    if hold and (sign := signs.get(hold.alarm, HealthCount())).recovered * 2 > min(hold.struck, sign.checked):
        return None
    return hold


def with_site_doubt(offer: Offer, hold: Hold | None) -> Offer:
    """A held site's word that an offer is gone is as doubtful as its prices."""
    if not hold:
        return offer
    doubts = (*offer.doubts, Doubt.SITE_HELD)
    return replace(offer, doubts=doubts, withdrawn=offer.withdrawn and Withdrawal.VANISHED)


def price_before(offer: Listing, old: Offer) -> Decimal | None:
    """The level that a price last jumped from. Its return there is no jump, be it after a fault or a sale."""
    return (None if _returned(offer, old) else old.price) if _jumped(offer, old) else old.price_before


def health_counts_of(offer: Offer, old: Offer) -> dict[Alarm, HealthCount]:
    """What a known offer's first sighting of the day says about its site."""
    signs = {Alarm.OFFERS_VANISHED: _sign(_tells(old), _tells(offer))}
    if _comparable(offer, old):
        odd = STEADY if _is_sale(offer, old) else SUSPICIOUS
        signs[Alarm.PRICES_JUMPED] = (RECOVERED if _returned(offer, old) else odd) if _jumped(offer, old) else STEADY
    # Some platforms' lists have no barcodes, although their pages do.
    same_way = (offer.price_source is PriceSource.API) == (old.price_source is PriceSource.API)
    if old.gtin and same_way and (old.barcode_shown or offer.barcode_shown):
        signs[Alarm.BARCODES_VANISHED] = _sign(old.barcode_shown, offer.barcode_shown)
    return signs


def _sign(had: bool, has: bool) -> HealthCount:
    return STEADY if had == has else SUSPICIOUS if had else RECOVERED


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


def hold_on(record: SiteRecord, day: date) -> Hold | None:
    """The hold that the site is under on that day, if any."""
    hold = record.night and hold_after(record.earlier_hold, record.night.signs, record.night.day)
    return hold if hold and day < hold.until else None
