"""What moved since the last report. A rival that falls silent, or is heard again unchanged, has not moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pricedawn.compare.verdict import REMEMBERED_FOR, TIE, position
from pricedawn.model.comparison import OFF_SALE, SILENT, Comparison, Quote, Standing, Verdict
from pricedawn.model.morning import Change, ChangeKind, OwnPrices
from pricedawn.model.trail import WINDOW


class Heard(NamedTuple):
    """The last that a report knew of an offer."""

    day: date
    price: Decimal | None  # in our money; None while it was off sale
    asked: Decimal | None  # in its own


@dataclass(frozen=True)
class Snapshot:
    """What one report leaves for the next."""

    day: date
    offers: dict[str, dict[str, Heard]] = field(default_factory=dict)  # by SKU, then by site and offer
    own_prices: OwnPrices = field(default_factory=dict)
    read_sites: frozenset[str] = frozenset()  # keys of those read in full, whose new offers are new to the market


def take_snapshot(
    comparisons: Sequence[Comparison], before: Snapshot | None, today: date, read_sites: frozenset[str]
) -> Snapshot:
    offers, own_prices = {}, {}
    before = before or Snapshot(today)
    for item in comparisons:
        sku = item.product.sku
        if heard := dict(_heard(item, before.offers.get(sku, {}), today)):
            offers[sku] = heard
        if prices := _own_prices(before.own_prices.get(sku, ()), item.product.price, today):
            own_prices[sku] = prices
    return Snapshot(today, offers, own_prices, read_sites)


def find_changes(comparisons: Sequence[Comparison], before: Snapshot | None) -> dict[ChangeKind, list[Change]]:
    changes: dict[ChangeKind, list[Change]] = {kind: [] for kind in ChangeKind}
    for item in comparisons:
        if before and (prices := before.own_prices.get(item.product.sku)):
            heard = before.offers.get(item.product.sku, {})
            for change in (*_turn(item, prices[-1][1], heard, before), *_moves(item, heard)):
                changes[change.kind].append(change)
    return changes


def _heard(item: Comparison, before: Mapping[str, Heard], today: date) -> Iterator[tuple[str, Heard]]:
    for quote in item.quotes:
        key = _key(quote)
        if quote.standing is Standing.COUNTS:
            yield key, Heard(today, quote.price, quote.offer.price)
        elif quote.standing in OFF_SALE:
            yield key, Heard(today, None, None)
        elif quote.standing in SILENT and key in before and today - before[key].day <= REMEMBERED_FOR:
            yield key, before[key]


def _own_prices(
    known: tuple[tuple[date, Decimal], ...], price: Decimal | None, today: date
) -> tuple[tuple[date, Decimal], ...]:
    if price and (not known or known[-1][1] != price):
        known = (*known, (today, price))
    while len(known) > 1 and known[1][0] <= today - WINDOW:
        known = known[1:]
    return known


def _turn(item: Comparison, ours_then: Decimal, heard: Mapping[str, Heard], before: Snapshot) -> Iterator[Change]:
    """Then and now are compared on the offers that both reports know."""
    best, ours = item.best, item.product.price
    if item.verdict not in (Verdict.WIN, Verdict.LOSE) or not (best and best.price and ours):
        return
    ours_was = ours_then if ours_then != ours else None
    then = [(then.price, quote) for quote in item.quotes if (then := heard.get(_key(quote))) and then.price]
    then = [pair for pair in then if pair[1].standing in (Standing.COUNTS, *OFF_SALE, *SILENT)]
    lowest, leader = min(then, key=lambda pair: pair[0]) if then else (None, None)
    if lowest and position(ours_then, lowest) is item.verdict:
        return
    if item.verdict is Verdict.LOSE:
        for quote in item.quotes:
            beats_us = quote.standing is Standing.COUNTS and position(ours, quote.price or ours) is Verdict.LOSE
            listed_since = quote.offer.first_seen > before.day and quote.offer.site in before.read_sites
            if beats_us and (_key(quote) in heard or listed_since):
                yield Change(ChangeKind.NEW_LOSS, item, quote, _was(quote, heard), ours_was)
                return
    elif lowest and leader and (leader.standing not in SILENT or position(ours, lowest) is Verdict.WIN):
        moved = _was(leader, heard)
        yield Change(ChangeKind.NEW_WIN, item, leader if moved else best, moved, ours_was)


def _moves(item: Comparison, heard: Mapping[str, Heard]) -> Iterator[Change]:
    for quote in item.quotes:
        if not (was := _was(quote, heard)):
            continue
        if quote.standing is Standing.OUT_OF_STOCK:
            yield Change(ChangeKind.RIVAL_OUT, item, quote, was)
        elif quote.standing is Standing.COUNTS and quote.price and quote.price <= was * (1 - TIE):
            yield Change(ChangeKind.RIVAL_CUT, item, quote, was)


def _was(quote: Quote, heard: Mapping[str, Heard]) -> Decimal | None:
    """Its earlier price at today's exchange rate, if the shop itself has changed something."""
    then = heard.get(_key(quote))
    if not then or not then.price or not then.asked:
        return None
    if quote.standing in OFF_SALE:
        return then.price
    if quote.standing is not Standing.COUNTS or not (quote.price and quote.offer.price):
        return None
    return None if then.asked == quote.offer.price else then.asked * quote.price / quote.offer.price


def _key(quote: Quote) -> str:
    """With its currency, so that a change of currency is no cut."""
    return f"{quote.offer.site}#{quote.offer.external_id}#{quote.currency}"
