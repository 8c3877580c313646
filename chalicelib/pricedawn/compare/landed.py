"""Turn a supplier's offer into a supply: what one unit costs in our warehouse, and whether to trust that cost."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_FLOOR, Decimal
from functools import partial

from pricedawn.compare.market import IMPLAUSIBLE_FACTOR, Market
from pricedawn.compare.still_holds import is_vouched_for
from pricedawn.model.margin import with_vat
from pricedawn.model.money import Money, smallest_coin
from pricedawn.model.offer import Availability, Offer, StoredSpell, Withdrawal
from pricedawn.model.order_terms import OrderTerms
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.supply import LandedCost, LandingTerms, Obstacle, Packing, PastCost, Purchase, Supply
from pricedawn.model.trail import PriceRun
from pricedawn.text.cases import case_in

NEWS_FOR = timedelta(days=14)
"""How long a supplier's change is reported, so that a weekly email tells of it even if one week's is missed."""

_WIDEST_MARKUP = 20  # wholesale is far under retail, but a slip of the decimal point is further
_WIDEST_MARKUP_OF_A_CASE = 10


@dataclass(frozen=True, kw_only=True)
class Supplier:
    name: str
    currency: str  # its usual one
    mixes_currencies: bool = False  # a price list says each row's; on a site, another one is a misreading
    terms: LandingTerms = field(default_factory=LandingTerms)
    nights_off: timedelta = timedelta()
    packings: Mapping[str, Packing] = field(default_factory=dict)  # by offer id
    cleared: Mapping[str, ClearedDoubt] = field(default_factory=dict)  # by offer id

    def currency_of(self, offer: Offer) -> str:
        return offer.currency or self.currency


def landed_cost(
    price: Decimal | None, currency: str, *, units: int | None, terms: LandingTerms, market: Market
) -> LandedCost | None:
    """Work out one unit's cost from the price of `units`. Each step is rounded, so the arithmetic shown adds up."""
    rate = market.rate_of(currency)
    converted = market.convert(price, currency)
    if not (price and rate and converted and units):
        return None
    vat = market.vat if terms.prices_include_vat else Decimal(0)
    goods = converted / units
    if terms.prices_include_vat:
        goods = market.without_vat(goods)
    goods = market.rounded(goods)
    if not goods:
        return None
    freight, duty = _freight_and_duty(goods, terms, market)
    return LandedCost(
        price=price, currency=currency, units=units, rate=rate, vat=vat, goods=goods, freight=freight, duty=duty
    )


def price_that_lands_at(total: Decimal, *, like: LandedCost, terms: LandingTerms, market: Market) -> Decimal | None:
    """Undo `landed_cost`: give the price, in the currency, case and VAT of `like`, that lands at no more than `total`.

    Give None if freight and duty alone cost that much.
    """
    coin = smallest_coin(market.currency)
    estimate = (total / (1 + terms.duty_share) - terms.freight_amount) / (1 + terms.freight_share)
    goods = market.rounded(estimate) + coin
    while goods > 0 and goods + sum(_freight_and_duty(goods, terms, market)) > total:  # each of them is rounded
        goods -= coin
    price = Money(with_vat(goods, like.vat) * like.units / like.rate, like.currency).rounded(ROUND_FLOOR)
    return price if price > 0 else None


def _freight_and_duty(goods: Decimal, terms: LandingTerms, market: Market) -> tuple[Decimal, Decimal]:
    freight = market.rounded(goods * terms.freight_share + terms.freight_amount)
    return freight, market.rounded((goods + freight) * terms.duty_share)


def make_supply(
    supplier: Supplier,
    offer: Offer,
    *,
    units: int | None,
    market: Market,
    shelf_price: Decimal | None,
    our_cost: Decimal | None = None,
    runs: Sequence[PriceRun] = (),
) -> Supply:
    """Judge one offer as a source of a product.

    `units` is how many the price buys, or None if that is unclear. The cost must be plausible beside `shelf_price`
    and `our_cost`. `runs` are the offer's recent prices.
    """
    currency = supplier.currency_of(offer)
    packing = supplier.packings.get(offer.external_id)
    cost_at = partial(landed_cost, currency=currency, units=units, terms=supplier.terms, market=market)
    cost = cost_at(offer.price)
    vouched = is_vouched_for(supplier.cleared.get(offer.external_id), offer)
    obstacle = _obstacle_of_offer(supplier, offer, market, vouched=vouched)
    if not obstacle and not cost:
        obstacle = Obstacle.NO_PRICE if units else Obstacle.UNCLEAR_CASE
    if cost and obstacle in (None, Obstacle.STALE) and not vouched:
        net_price = market.without_vat(shelf_price) if shelf_price else None
        if net_price and _case_looks_misread(offer, cost, packing=packing, net_price=net_price):
            obstacle = Obstacle.UNCLEAR_CASE
        elif not _is_plausible(cost, net_price, our_cost):
            obstacle = Obstacle.IMPLAUSIBLE
    price_before, since = _last_change(offer, runs, not_before=market.now.date() - NEWS_FOR)
    order_terms = packing.order_terms if packing else OrderTerms()
    units_per_case = (packing and packing.units_per_case) or units or 1
    volume_costs = {}
    for volume in order_terms.volume_prices:
        start = volume.start.in_units(units_priced=units or 1, units_per_case=units_per_case)
        volume_cost = cost_at(volume.price)
        if volume_cost:
            volume_costs[start] = volume_cost
    history = []
    for day, price in _price_steps(offer, runs):
        past = cost if price == offer.price else cost_at(price)
        if past:
            history.append(PastCost(day, price, past.total))
    return Supply(
        supplier=supplier.name,
        offer=offer,
        currency=currency,
        units=units or 1,
        cost=cost,
        obstacle=obstacle,
        was=cost_at(price_before),
        since=since,
        units_per_case=units_per_case,
        order_terms=order_terms,
        volume_costs=tuple(sorted(volume_costs.items())),
        history=tuple(history),
        category=packing.category if packing else None,
    )


def purchase_of(supply: Supply, wanted: int) -> Purchase | None:
    """Give the smallest order that holds `wanted` units, and the landed cost at that quantity. None with no cost."""
    if not supply.cost:
        return None
    cases = max(math.ceil(wanted / supply.units_per_case), supply.least_cases)
    units = cases * supply.units_per_case
    for start, cost in reversed(supply.volume_costs):
        if start <= units:
            return Purchase(units=units, units_per_case=supply.units_per_case, cost=cost, volume_from=start)
    return Purchase(units=units, units_per_case=supply.units_per_case, cost=supply.cost)


def _obstacle_of_offer(supplier: Supplier, offer: Offer, market: Market, *, vouched: bool) -> Obstacle | None:
    """Give the reason why the offer can't be bought at a known price, if there is one."""
    if offer.withdrawn is Withdrawal.GONE:
        return Obstacle.OUT_OF_STOCK
    if offer.withdrawn or market.is_stale(offer, supplier.nights_off):
        return Obstacle.STALE
    if offer.availability is Availability.OUT_OF_STOCK:
        return Obstacle.OUT_OF_STOCK
    currency = supplier.currency_of(offer)
    unusual_currency = currency != supplier.currency and not supplier.mixes_currencies
    if (offer.doubts or unusual_currency) and not vouched:
        return Obstacle.DOUBTED
    if market.rate_of(currency) is None:
        return Obstacle.NO_RATE
    return None


def _case_looks_misread(offer: Offer, cost: LandedCost, *, packing: Packing | None, net_price: Decimal) -> bool:
    """Tell whether the price probably buys another number of units than we took it to."""
    if packing and packing.units_priced == 1:
        # The "unit price" of a six-pack may be one can's. It is suspect when six of it are under the shelf price.
        case = case_in(offer.title or "")
        if case and cost.goods * case.units <= net_price:
            return True
    if cost.units == 1 or (packing and packing.case_price):
        return False
    # A whole case for less than one unit in a shop is a price by the unit, or a shop that sells the whole case.
    return cost.goods * cost.units <= net_price or cost.goods * _WIDEST_MARKUP_OF_A_CASE < net_price


def _is_plausible(cost: LandedCost, net_price: Decimal | None, our_cost: Decimal | None) -> bool:
    """Hold the cost against what we pay today, or else against the shelf price without VAT."""
    if our_cost:
        return our_cost / IMPLAUSIBLE_FACTOR <= cost.total <= our_cost * IMPLAUSIBLE_FACTOR
    if net_price:
        return net_price / _WIDEST_MARKUP <= cost.total <= net_price * IMPLAUSIBLE_FACTOR
    return True


def _price_steps(offer: Offer, runs: Sequence[PriceRun]) -> list[tuple[date, Decimal]]:
    """Give each recent price that we trust, with its first day. With no runs, the offer's own few spells tell."""
    seen: list[tuple[date, PriceRun | StoredSpell]] = [(run.first, run) for run in runs]
    seen = seen or [(spell.first_day, spell) for spell in offer.spells]
    steps: list[tuple[date, Decimal]] = []
    for day, state in seen:
        is_sure = not state.doubted and state.currency == offer.currency
        if state.price and is_sure and (not steps or steps[-1][1] != state.price):
            steps.append((day, state.price))
    return steps


def _last_change(offer: Offer, runs: Sequence[PriceRun], *, not_before: date) -> tuple[Decimal | None, date | None]:
    """Return the price before a recent change, and the day of the change. For what ran out, only the day it did."""
    if offer.withdrawn or offer.availability is Availability.OUT_OF_STOCK:
        return None, _day_it_ran_out(offer, runs)
    since = None
    for run in reversed(runs):
        if run.doubted or not run.price:
            continue
        if run.currency != offer.currency:
            break
        if run.price != offer.price:
            if since and since >= not_before:
                return run.price, since
            break
        since = run.first
    return None, None


def _day_it_ran_out(offer: Offer, runs: Sequence[PriceRun]) -> date | None:
    """Return the first day on which the offer was gone or out of stock, if its recent history shows that."""
    if offer.withdrawn and runs:
        return runs[-1].last + timedelta(days=1)
    since = None
    for run in reversed(runs):
        if not run.out_of_stock:
            return since
        since = run.first
    return None
