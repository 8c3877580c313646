"""List what changed in a product's history: every move of ours, and of each rival's offer.

A silence is no change. An offer that comes back from one is compared with the last that was known of it.
The morning's report lists fewer kinds, and only cuts that matter: see `compare/changes.py`.
"""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from pricedawn.compare.changes import ended_promotions, price_before_move, started_promotions
from pricedawn.model.comparison import OFF_SALE, Standing
from pricedawn.model.market_history import (
    MarketChange,
    MarketChangeKind,
    OfferHistory,
    OwnStep,
    ProductHistory,
    RivalStep,
)
from pricedawn.model.period import DAY
from pricedawn.model.product import Product

Kind = MarketChangeKind


def changes_of(history: ProductHistory, first: date, last: date) -> list[MarketChange]:
    """List a product's changes on these days, both included: ours, and then each offer's. Each run is in order.

    A new product's offers were not read nightly before it joined. So their changes count from the day after, and are
    not judged against a price that was stale by then: that would date an old move to the night that found it.
    """
    changes = own_changes(history, first, last)
    joined_on = date.min
    if history.is_new:
        if not history.own:
            return changes
        joined_on = history.joined_on or history.own[0].day
        first = max(first, joined_on + DAY)
    for offer in history.offers:
        changes += offer_changes(history.product, offer, first, last, joined_on=joined_on)
    return changes


def own_changes(history: ProductHistory, first: date, last: date) -> list[MarketChange]:
    changes = []
    previous: OwnStep | None = None
    priced: OwnStep | None = None  # the last step with a price
    for step in history.own:
        if first <= step.day <= last and (previous or history.is_new):
            before = priced.price if priced else None
            for kind, was_price in _own_moves(previous, priced, step):
                after = None if kind in (Kind.DROPPED, Kind.OUT_OF_STOCK) else step.price
                changes.append(MarketChange(step.day, step.at, kind, history.product, None, before, after, was_price))
        previous = step
        if step.price:
            priced = step
    return changes


def _own_moves(
    previous: OwnStep | None, priced: OwnStep | None, step: OwnStep
) -> Iterator[tuple[MarketChangeKind, Decimal | None]]:
    """Yield each kind of change that this step makes, with the "was" price that belongs to it."""
    if not step.listed:
        yield Kind.DROPPED, None
        return
    if previous is None or not previous.listed:
        yield Kind.NEW, None
        return
    if step.price and priced and priced.price and step.price != priced.price:
        yield (Kind.CUT if step.price < priced.price else Kind.RISE), None
    if previous.at is None:
        return  # only its price is known
    if step.price and priced:
        if step.was_price and not priced.was_price:
            yield Kind.SALE_STARTED, step.was_price
        if priced.was_price and not step.was_price:
            yield Kind.SALE_ENDED, priced.was_price
    if step.out_of_stock != previous.out_of_stock:
        yield (Kind.OUT_OF_STOCK if step.out_of_stock else Kind.BACK_IN_STOCK), None


def offer_changes(
    product: Product, offer: OfferHistory, first: date, last: date, *, joined_on: date = date.min
) -> list[MarketChange]:
    changes: list[MarketChange] = []
    known: RivalStep | None = None  # the last step that was no silence
    last_price = None
    is_new = offer.is_new
    for step in offer.steps:
        if step.standing is Standing.STALE and step.day <= joined_on:
            known = last_price = None
            is_new = False
        on_sale = step.standing is Standing.COUNTS
        if not on_sale and step.standing not in OFF_SALE:
            continue
        if first <= step.day <= last:
            if on_sale and known and known.price:
                _add_moves(changes, product, offer, known, step)
            elif kind := _change_of_stock(known, step, is_new=is_new):
                changes.append(MarketChange(step.day, step.at, kind, product, offer, last_price, step.price))
        known = step
        last_price = step.price or last_price
    return changes


def _change_of_stock(known: RivalStep | None, step: RivalStep, *, is_new: bool) -> MarketChangeKind | None:
    """Say how an offer came onto the shelf or left it. One that is now sold only second-hand has run out."""
    was_gone = is_new if known is None else known.standing is Standing.GONE
    if step.standing is Standing.GONE:
        return Kind.DROPPED if known and not was_gone else None
    if was_gone:
        return Kind.NEW
    if known is None:
        return None
    if step.standing is Standing.COUNTS:
        return Kind.BACK_IN_STOCK
    return Kind.OUT_OF_STOCK if known.standing is Standing.COUNTS else None


def _add_moves(
    changes: list[MarketChange], product: Product, offer: OfferHistory, then: RivalStep, now: RivalStep
) -> None:
    """Add what moved between two steps on sale. Prices in different currencies are not compared."""
    asked_then = then.asked
    asked_now = now.asked
    if then.currency != now.currency or not (asked_then and asked_now and then.price and now.price):
        return
    day, at, after = now.day, now.at, now.price
    before = then.price
    if now.stated:
        before = (price_before_move(asked_then, asked_now, after) or after).quantize(after)
    if asked_now != asked_then:
        kind = Kind.CUT if asked_now < asked_then else Kind.RISE
        changes.append(MarketChange(day, at, kind, product, offer, before, after))
    # A step with no time is from before "was" prices were kept, so only its price can show that it had no sale.
    if now.was_price and not then.was_price and (then.at or now.was_price == before):
        changes.append(MarketChange(day, at, Kind.SALE_STARTED, product, offer, before, after, now.was_price))
    if then.was_price and not now.was_price:
        changes.append(MarketChange(day, at, Kind.SALE_ENDED, product, offer, before, after, then.was_price))
    if now.promotions or then.promotions:
        for new in started_promotions(then.promotions, now.promotions, shelf_moved_by=after / before):
            changes.append(MarketChange(day, at, Kind.PROMOTION_STARTED, product, offer, before, after, None, new))
        for old in ended_promotions(then.promotions, now.promotions):
            changes.append(MarketChange(day, at, Kind.PROMOTION_ENDED, product, offer, before, after, None, old))
