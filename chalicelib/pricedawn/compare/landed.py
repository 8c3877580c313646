"""From a supplier's price to our cost, and from a shelf price to what is left of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from pricedawn.compare.quotes import FAR, FRESH_FOR, Market
from pricedawn.model.money import Money
from pricedawn.model.offer import Availability, Offer, Withdrawal
from pricedawn.model.opportunity import Sale
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.supply import LandedCost, Obstacle, Packing, Supply, Terms
from pricedawn.model.trail import Run
from pricedawn.text.cases import case_in

NEWS_FOR = timedelta(days=14)
"""So that a weekly email tells of every change, even if one week's is missed."""

_WIDEST_MARKUP = 20  # wholesale is far under retail, but a slip of the decimal point is further
_WIDEST_MARKUP_OF_A_CASE = 10


@dataclass(frozen=True, kw_only=True)
class Supplier:
    name: str
    currency: str  # its usual one
    mixes_currencies: bool = False  # a price list says each row's; on a site, another one is a misreading
    terms: Terms = field(default_factory=Terms)
    nights_off: timedelta = timedelta()
    packings: Mapping[str, Packing] = field(default_factory=dict)
    cleared: Mapping[str, ClearedDoubt] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Fees:
    share: Decimal = Decimal(0)  # of the price with VAT
    amount: Decimal = Decimal(0)


def landed_cost(price: Decimal | None, currency: str, units: int, terms: Terms, market: Market) -> LandedCost | None:
    """Each step is rounded, so that the arithmetic shown adds up."""
    rate = Decimal(1) if currency == market.currency else market.rates.get(currency)
    if not price or not rate:
        return None
    vat = market.vat if terms.prices_include_vat else Decimal(0)
    goods = Money(price * rate / units / (1 + vat), market.currency).rounded()
    freight = Money(goods * terms.freight_share + terms.freight_amount, market.currency).rounded()
    duty = Money((goods + freight) * terms.duty_share, market.currency).rounded()
    cost = LandedCost(
        price=price, currency=currency, units=units, rate=rate, vat=vat, goods=goods, freight=freight, duty=duty
    )
    return cost if goods else None


def sale(price: Decimal, cost: Decimal, fees: Fees, market: Market) -> Sale:
    charged = Money(price * fees.share + fees.amount, market.currency).rounded()
    return Sale(price=price, net=price / (1 + market.vat), cost=cost, fees=charged)


def supply(
    supplier: Supplier,
    offer: Offer,
    units: int | None,
    market: Market,
    *,
    shelf_price: Decimal | None,
    our_cost: Decimal | None = None,
    runs: Sequence[Run] = (),
) -> Supply:
    """`units` is None when the case is unclear. The cost is held against `shelf_price` and `our_cost`."""
    currency = offer.currency or supplier.currency
    cost = landed_cost(offer.price, currency, units, supplier.terms, market) if units else None
    obstacle = _obstacle(supplier, offer, currency, market)
    if not obstacle and not cost:
        obstacle = Obstacle.NO_PRICE if units else Obstacle.UNCLEAR_CASE
    if cost and obstacle in (None, Obstacle.STALE) and not _vouched(supplier, offer):
        packing = supplier.packings.get(offer.external_id)
        inferred = cost.units > 1 and not (packing and packing.case_price)
        net = shelf_price and shelf_price / (1 + market.vat)
        obstacle = _part_of_a_pack(offer, packing, cost, net) or _implausible(cost, inferred, net, our_cost) or obstacle
    before, since = _last_change(offer, runs, market.now.date() - NEWS_FOR)
    was = landed_cost(before, currency, units, supplier.terms, market) if units else None
    return Supply(
        supplier=supplier.name,
        offer=offer,
        currency=currency,
        units=units or 1,
        cost=cost,
        obstacle=obstacle,
        was=was,
        since=since,
    )


def _obstacle(supplier: Supplier, offer: Offer, currency: str, market: Market) -> Obstacle | None:
    if offer.withdrawn is Withdrawal.GONE:
        return Obstacle.OUT_OF_STOCK
    if offer.withdrawn or market.now - offer.seen_at > FRESH_FOR + supplier.nights_off:
        return Obstacle.STALE
    if offer.availability is Availability.OUT_OF_STOCK:
        return Obstacle.OUT_OF_STOCK
    unusual = currency != supplier.currency and not supplier.mixes_currencies
    if (offer.doubts or unusual) and not _vouched(supplier, offer):
        return Obstacle.DOUBTED
    return None if currency == market.currency or currency in market.rates else Obstacle.NO_RATE


def _vouched(supplier: Supplier, offer: Offer) -> bool:
    cleared = supplier.cleared.get(offer.external_id)
    return cleared is not None and (cleared.price, cleared.currency) == (offer.price, offer.currency)


def _part_of_a_pack(offer: Offer, packing: Packing | None, cost: LandedCost, net: Decimal | None) -> Obstacle | None:
    """The "unit price" of a six-pack may be one can's, and is suspect when six of it are under the shelf price."""
    case = case_in(offer.title or "") if packing and packing.units_priced == 1 else None
    return Obstacle.UNCLEAR_CASE if case and net and cost.goods * case.units <= net else None


def _implausible(cost: LandedCost, inferred: bool, net: Decimal | None, our_cost: Decimal | None) -> Obstacle | None:
    # A whole case for less than one unit in a shop is a price by the unit, or a shop that sells the whole case.
    if inferred and net and (cost.goods * cost.units <= net or cost.goods * _WIDEST_MARKUP_OF_A_CASE < net):
        return Obstacle.UNCLEAR_CASE
    if our_cost:
        return None if our_cost / FAR <= cost.total <= our_cost * FAR else Obstacle.IMPLAUSIBLE
    return None if not net or net / _WIDEST_MARKUP <= cost.total <= net * FAR else Obstacle.IMPLAUSIBLE


def _last_change(offer: Offer, runs: Sequence[Run], not_before: date) -> tuple[Decimal | None, date | None]:
    """The price before a recent change and the day of that change, or for what ran out the day that it did."""
    if offer.withdrawn:
        return None, runs[-1].last + timedelta(days=1) if runs else None
    out, since = offer.availability is Availability.OUT_OF_STOCK, None
    for run in reversed(runs):
        if out and not run.out_of_stock:
            return None, since
        if not out and (run.doubted or not run.price):
            continue
        if not out and (run.price, run.currency) != (offer.price, offer.currency):
            recent = since and since >= not_before and run.currency == offer.currency
            return (run.price, since) if recent else (None, None)
        since = run.first
    return None, None
