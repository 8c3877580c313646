"""Tell a site that broke from a site that changed, and hold its prices in doubt while it looks broken."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.model.health import Alarm, HealthCount, HealthCounts, Hold
from pricedawn.model.offer import Availability, Doubt, Listing, Offer, PriceSource, Withdrawal
from pricedawn.model.site import SiteRecord

PRICE_JUMP_FACTOR = Decimal("1.15")  # up or down; prices that lose their VAT move by more
HOLD_LASTS = timedelta(days=3)  # a change that lasts this long is the shop's new normal
_CLOCK_SLACK = timedelta(days=1)  # a hold that ends later still was set by a wrong clock
MIN_SUSPICIOUS_OFFERS = 5
MAX_SUSPICIOUS_SHARE = 0.6

# What one offer adds to its site's count.
STEADY = HealthCount(checked=1)
SUSPICIOUS = HealthCount(checked=1, suspicious_offers=1)
RECOVERED = HealthCount(checked=1, recovered=1)


def hold_on(record: SiteRecord, day: date) -> Hold | None:
    """Give the hold that the site is under on that day, if any."""
    return _if_in_force(record.daytime_hold, day) or nights_hold_on(record, day)


def nights_hold_on(record: SiteRecord, day: date) -> Hold | None:
    """Give the hold that the site's latest night left, whatever was read by day since."""
    if not record.night:
        return None
    return _if_in_force(hold_after(record.earlier_hold, record.night.signs, record.night.day), day)


def _if_in_force(hold: Hold | None, day: date) -> Hold | None:
    if hold and day < hold.until <= day + HOLD_LASTS + _CLOCK_SLACK:
        return hold
    return None


def hold_after(earlier: Hold | None, counts: HealthCounts, day: date) -> Hold | None:
    """Decide the hold after a night: a new one if too many offers are suspicious, and none once most recover."""
    for alarm in Alarm:
        count = counts.get(alarm, HealthCount())
        suspicious = count.suspicious_offers
        if suspicious >= MIN_SUSPICIOUS_OFFERS and suspicious > MAX_SUSPICIOUS_SHARE * count.checked:
            return Hold(alarm=alarm, suspicious_offers=suspicious, checked=count.checked, until=day + HOLD_LASTS)
    if earlier and _most_recovered(earlier, counts.get(earlier.alarm, HealthCount())):
        return None
    return earlier


def without_price_jump(counts: HealthCounts, earlier: Hold | None) -> tuple[dict[Alarm, HealthCount], Hold | None]:
    """Give a night's counts and the earlier hold, once the site's pages have confirmed its list's new prices."""
    other_counts = dict(counts)
    other_counts.pop(Alarm.PRICES_JUMPED, None)
    if earlier and earlier.alarm is Alarm.PRICES_JUMPED:
        return other_counts, None
    return other_counts, earlier


def _most_recovered(hold: Hold, count: HealthCount) -> bool:
    could_recover = min(hold.suspicious_offers, count.checked)
    return count.recovered * 2 > could_recover


def with_site_doubt(offer: Offer, hold: Hold | None) -> Offer:
    """Mark the offer as doubted while its site is on hold. A withdrawal is doubted too: the site may be broken."""
    if not hold:
        return offer
    doubted = replace(offer, doubts=(*offer.doubts, Doubt.SITE_HELD))
    if offer.withdrawn:
        return replace(doubted, withdrawn=Withdrawal.VANISHED)
    return doubted


def price_before(listing: Listing, old: Offer) -> Decimal | None:
    """Give the price from which the offer last jumped. Going back to it, after a fault or a sale, is no new jump."""
    if not _price_jumped(listing, old):
        return old.price_before
    if _price_came_back(listing, old):
        return None
    return old.price


def health_counts_of(offer: Offer, old: Offer) -> dict[Alarm, HealthCount]:
    """Compare an offer with its last sighting, and give what it adds to each of its site's counts."""
    counts = {Alarm.OFFERS_VANISHED: _count_loss(had=_is_readable(old), has=_is_readable(offer))}
    if _prices_are_comparable(offer, old):
        counts[Alarm.PRICES_JUMPED] = _count_price(offer, old)
    # Some platforms' lists have no barcodes, although their pages do.
    read_the_same_way = (offer.price_source is PriceSource.API) == (old.price_source is PriceSource.API)
    if old.gtin and read_the_same_way and (old.barcode_shown or offer.barcode_shown):
        counts[Alarm.BARCODES_VANISHED] = _count_loss(had=old.barcode_shown, has=offer.barcode_shown)
    return counts


def _count_loss(*, had: bool, has: bool) -> HealthCount:
    if had == has:
        return STEADY
    if had:
        return SUSPICIOUS
    return RECOVERED


def _count_price(offer: Offer, old: Offer) -> HealthCount:
    if not _price_jumped(offer, old):
        return STEADY
    if _price_came_back(offer, old):
        return RECOVERED
    if _sale_explains_jump(offer, old):
        return STEADY
    return SUSPICIOUS


def _is_readable(offer: Offer) -> bool:
    """Whether the offer has a price, or says that it is out of stock."""
    return not offer.withdrawn and (offer.price is not None or offer.availability is Availability.OUT_OF_STOCK)


def _prices_are_comparable(listing: Listing, old: Offer) -> bool:
    if listing.doubts or old.doubts:
        return False
    return bool(listing.price and old.price) and listing.currency == old.currency


def _price_jumped(listing: Listing, old: Offer) -> bool:
    return _prices_are_comparable(listing, old) and not _are_near(listing.price, old.price)


def _price_came_back(listing: Listing, old: Offer) -> bool:
    return _are_near(listing.price, old.price_before)


def _sale_explains_jump(offer: Offer, old: Offer) -> bool:
    """Whether the jump is a cut that the page itself shows, or the end of such a cut."""
    if offer.price and old.price and offer.price > old.price:
        return _are_near(offer.price, old.was_price)
    # A visible price can't confirm itself when it has only now become our source.
    newly_visible = offer.price_source is PriceSource.VISIBLE and old.price_source is not PriceSource.VISIBLE
    if offer.shown and not newly_visible:
        return True
    return bool(offer.was_price and old.price and offer.was_price * PRICE_JUMP_FACTOR >= old.price)


def _are_near(one: Decimal | None, other: Decimal | None) -> bool:
    if one is None or other is None:
        return False
    return one <= other * PRICE_JUMP_FACTOR and other <= one * PRICE_JUMP_FACTOR
