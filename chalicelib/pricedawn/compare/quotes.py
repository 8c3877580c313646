"""Whether a rival's offer counts, and what it asks in our money."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

from pricedawn.model.comparison import Quote, Spell, Standing
from pricedawn.model.gtin import is_global
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.money import Money
from pricedawn.model.offer import Availability, Doubt, Offer, Withdrawal
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.product import Product
from pricedawn.model.trail import Run
from pricedawn.text.names import name_key

FRESH_FOR = timedelta(hours=48)
FAR = 5


@dataclass(frozen=True, kw_only=True)
class Market:
    """What holds for every rival."""

    now: datetime
    currency: str
    vat: Decimal = Decimal(0)
    rates: Mapping[str, Decimal] = field(default_factory=dict)
    ignored_sellers: frozenset[str] = frozenset()  # name keys


@dataclass(frozen=True, kw_only=True)
class Rival:
    name: str
    currency: str  # its usual one
    prices_include_vat: bool = True
    nights_off: timedelta = timedelta()  # that its schedule leaves out, for which its prices stay fresh
    last_rates: Mapping[str, Decimal] = field(default_factory=dict)  # for its past prices, when today has no rate
    ignored_skus: frozenset[str] = frozenset()
    ignored_brands: frozenset[str] = frozenset()  # name keys
    cleared: Mapping[str, ClearedDoubt] = field(default_factory=dict)


def still_holds(match: Match, product: Product, offer: Offer) -> bool:
    """A barcode that changed on either side voids a match, even before matching has run again."""
    if match.offer_gtin and offer.gtin and match.offer_gtin != offer.gtin:
        return False
    barcodes = {gtin for gtin in (product.gtin, offer.gtin) if gtin and is_global(gtin)}
    return len(barcodes) < 2 or match.kind is not MatchKind.IDENTICAL or match.method is MatchMethod.PERSON


def quote(product: Product, match: Match, offer: Offer, runs: Iterable[Run], rival: Rival, market: Market) -> Quote:
    currency = offer.currency or rival.currency
    price = _in_our_money(offer.price, currency, market.rates.get(currency), rival, market)
    doubts = tuple(dict.fromkeys((*offer.doubts, *_doubts(product, price, currency, rival))))
    cleared = bool(doubts) and _vouched(rival, offer.external_id, offer.price, offer.currency)
    doubts = () if cleared else doubts
    standing = _set_aside(product, match, offer, rival, market) or _standing(offer, price, doubts, rival, market)
    return Quote(
        site_name=rival.name,
        offer=offer,
        match=match,
        standing=standing,
        price=price,
        currency=currency,
        doubts=doubts,
        cleared=cleared,
        nights_off=rival.nights_off,
        spells=tuple(_spells(product, offer, runs, rival, market)),
    )


def _set_aside(product: Product, match: Match, offer: Offer, rival: Rival, market: Market) -> Standing | None:
    if match.kind is not MatchKind.IDENTICAL:
        return Standing.SIMILAR
    if product.sku in rival.ignored_skus or name_key(product.brand) in rival.ignored_brands:
        return Standing.IGNORED_RIVAL
    if name_key(offer.seller) in market.ignored_sellers:
        return Standing.IGNORED_SELLER
    if offer.withdrawn is Withdrawal.GONE:
        return Standing.GONE
    return Standing.SECOND_HAND if offer.condition.second_hand else None


def _standing(offer: Offer, price: Decimal | None, doubts: tuple[Doubt, ...], rival: Rival, market: Market) -> Standing:
    if offer.withdrawn:
        return Standing.VANISHED
    if market.now - offer.seen_at > FRESH_FOR + rival.nights_off:
        return Standing.STALE
    if offer.availability is Availability.OUT_OF_STOCK:
        return Standing.OUT_OF_STOCK
    if doubts:
        return Standing.DOUBTED
    if not offer.price or price == 0:
        return Standing.NO_PRICE
    return Standing.NO_RATE if price is None else Standing.COUNTS


def _doubts(product: Product, price: Decimal | None, currency: str, rival: Rival) -> Iterator[Doubt]:
    if currency != rival.currency:
        yield Doubt.UNUSUAL_CURRENCY
    if price and product.price and (price > product.price * FAR or price * FAR < product.price):
        yield Doubt.FAR_FROM_OURS


def _vouched(rival: Rival, external_id: str, price: Decimal | None, currency: str | None) -> bool:
    cleared = rival.cleared.get(external_id)
    return cleared is not None and (cleared.price, cleared.currency) == (price, currency)


def _in_our_money(
    amount: Decimal | None, currency: str, rate: Decimal | None, rival: Rival, market: Market
) -> Decimal | None:
    rate = Decimal(1) if currency == market.currency else rate
    if not amount or rate is None:
        return None
    tax = 1 if rival.prices_include_vat else 1 + market.vat
    return Money(amount * rate * tax, market.currency).rounded()


def _spells(product: Product, offer: Offer, runs: Iterable[Run], rival: Rival, market: Market) -> Iterator[Spell]:
    for run in runs:
        currency = run.currency or rival.currency
        rate = market.rates.get(currency) or rival.last_rates.get(currency)
        if run.out_of_stock or not (price := _in_our_money(run.price, currency, rate, rival, market)):
            continue
        doubted = run.doubted or any(_doubts(product, price, currency, rival))
        if not doubted or _vouched(rival, offer.external_id, run.price, run.currency):
            yield Spell(run.first, run.last, price)
