"""Decide which of the rivals' moves are news to a watchlist: large enough, sure, and not a price that flaps."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from pricedawn.compare.changes import Snapshot, offer_key, price_before_move
from pricedawn.compare.silence import REMEMBERED_FOR
from pricedawn.model.alert import MoveKind
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.comparison import Comparison, Quote, Standing

SETTLES_AFTER = timedelta(hours=36)
"""A price that comes back within this time flaps, until it has stood still as long. It spans two nights' reads."""

_RESTLESS_MOVES = 3  # after so many recent moves, only a new low or a new high is news


class Price(NamedTuple):
    """What an offer asks, without shipping. Both amounts are None while it is out of stock."""

    asked: Decimal | None = None  # in its own currency, so that an exchange rate never moves it
    converted: Decimal | None = None  # in our money


class PastPrice(NamedTuple):
    price: Price
    left_at: datetime


class Followed(NamedTuple):
    """What is remembered of one offer."""

    told: Price  # what the readers believe
    latest: Price  # it follows only the moves that reach the threshold, so that small ones add up
    seen_at: datetime
    past: tuple[PastPrice, ...] = ()  # those that it has left lately, the oldest first


FollowedOffers = dict[str, dict[str, Followed]]
"""By SKU, then by `offer_key`."""


@dataclass(frozen=True, slots=True)
class Threshold:
    """The least move that is news. It must reach both."""

    share: Decimal
    amount: Decimal  # in our money

    def tells_apart(self, then: Price, now: Price) -> bool:
        if then.asked is None or now.asked is None:
            return then.asked != now.asked
        before = _at_todays_rate(then, now)
        if then.asked == now.asked or before is None or now.converted is None:
            return False
        return abs(now.asked - then.asked) >= then.asked * self.share and abs(now.converted - before) >= self.amount


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    kind: MoveKind
    comparison: Comparison
    quote: Quote
    before: Decimal | None  # in our money
    after: Decimal | None


@dataclass(frozen=True)
class News:
    moves: list[Move] = field(default_factory=list)
    followed: FollowedOffers = field(default_factory=dict)  # to compare the next check with


def find_news(
    comparisons: Iterable[Comparison],
    before: Mapping[str, Mapping[str, Followed]],
    *,
    threshold: Threshold,
    muted_sites: Collection[str],
    now: datetime,
) -> News:
    """List the rivals' moves, apart from those of the sites named in `muted_sites`.

    An offer that is seen for the first time has not moved. One without a sure price keeps its last one for a while.
    """
    news = News()
    for comparison in comparisons:
        sku = comparison.product.sku
        known = {key: old for key, old in before.get(sku, {}).items() if _is_remembered(old, now)}
        for quote in comparison.quotes:
            price = _sure_price(quote)
            if price is None or quote.site_name in muted_sites:
                continue
            key = offer_key(quote)
            seen_at = quote.offer.seen_at
            old = known.get(key) or Followed(told=price, latest=price, seen_at=seen_at)
            known[key], moved_from = after_sighting(old, price, seen_at, threshold)
            if moved_from is not None:
                news.moves.append(_move(comparison, quote, then=moved_from, now=price))
        if known:
            news.followed[sku] = known
    return news


def after_sighting(
    old: Followed, price: Price, seen_at: datetime, threshold: Threshold
) -> tuple[Followed, Price | None]:
    """Give what to remember of an offer now. If its price is news, also give the price from which it came."""
    if seen_at < old.seen_at:  # another run has seen it since
        return old, None
    past = tuple(each for each in old.past if seen_at - each.left_at < SETTLES_AFTER)
    if not threshold.tells_apart(old.latest, price):
        steady = old._replace(seen_at=seen_at, past=past)
        has_settled_elsewhere = not past and threshold.tells_apart(old.told, price)
        if has_settled_elsewhere:
            return steady._replace(told=price, latest=price), old.told
        return steady, None
    moved = Followed(told=old.told, latest=price, seen_at=seen_at, past=(*past, PastPrice(old.latest, seen_at)))
    if _flaps(price, [each.price for each in past], threshold):
        return moved, None
    return moved._replace(told=price), old.latest


def followed_as_reported(snapshot: Snapshot, *, seen_at: datetime, promotions_count: bool) -> FollowedOffers:
    """Start from a morning's report. It knows only shelf prices, so an offer whose promotion may count is left out."""
    followed: FollowedOffers = {}
    for sku, offers in snapshot.offers.items():
        for key, reported in offers.items():
            if reported.day == snapshot.day and not (promotions_count and reported.promotions):
                price = Price(reported.asked, reported.shelf_price or reported.price)
                followed.setdefault(sku, {})[key] = Followed(told=price, latest=price, seen_at=seen_at)
    return followed


def _is_remembered(followed: Followed, now: datetime) -> bool:
    return now - followed.seen_at <= REMEMBERED_FOR and not is_in_the_future(followed.seen_at, now)


def _sure_price(quote: Quote) -> Price | None:
    """Give None unless the price counts, or the offer is out of stock beyond doubt."""
    if quote.standing is Standing.OUT_OF_STOCK and not quote.doubts:
        return Price()
    if quote.standing is not Standing.COUNTS or not quote.deal:
        return None
    promotion = quote.deal.promotion
    return Price(promotion.price if promotion else quote.offer.price, quote.deal.price)


def _flaps(price: Price, recent: list[Price], threshold: Threshold) -> bool:
    """Tell whether the offer has gone back to a recent price, or wanders between recent ones."""
    if any(not threshold.tells_apart(each, price) for each in recent):
        return True
    amounts = [each.asked for each in recent if each.asked]
    if price.asked is None or len(amounts) < _RESTLESS_MOVES:
        return False
    return min(amounts) <= price.asked <= max(amounts)


def _move(comparison: Comparison, quote: Quote, *, then: Price, now: Price) -> Move:
    if then.asked is None:
        kind = MoveKind.BACK_IN_STOCK
    elif now.asked is None:
        kind = MoveKind.OUT_OF_STOCK
    elif now.asked < then.asked:
        kind = MoveKind.CUT
    else:
        kind = MoveKind.RISE
    return Move(kind=kind, comparison=comparison, quote=quote, before=_at_todays_rate(then, now), after=now.converted)


def _at_todays_rate(then: Price, now: Price) -> Decimal | None:
    if then.asked and now.asked and now.converted:
        return price_before_move(then.asked, now.asked, now.converted)
    return then.converted
