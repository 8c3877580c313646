"""Find what moved since the last report. A rival that falls silent, or returns unchanged, has not moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pricedawn.compare.silence import REMEMBERED_FOR
from pricedawn.model.comparison import OFF_SALE, SILENT, Comparison, Quote, Standing, Verdict
from pricedawn.model.morning import Change, ChangeKind, OwnPrices
from pricedawn.model.offer import Offer
from pricedawn.model.other_prices import OtherPrice
from pricedawn.model.trail import TRAIL_LENGTH

LEAST_CUT = Decimal("0.01")  # of a rival's price, for a report to list it

_PriceSteps = tuple[tuple[date, Decimal], ...]  # each price of ours, with the day on which it began
_STILL_FOLLOWED = SILENT | OFF_SALE | {Standing.COUNTS}  # not ignored, and not merely similar


class ReportedPrice(NamedTuple):
    """The last that a report knew of an offer."""

    day: date
    price: Decimal | None  # the figure that was compared; None while it was off sale
    asked: Decimal | None  # in the offer's own currency
    promotions: tuple[OtherPrice, ...] | None = None  # None where they are not known
    shelf_price: Decimal | None = None  # in our money, where it is not `price`


@dataclass(frozen=True)
class Snapshot:
    """What one report leaves for the next."""

    day: date
    offers: dict[str, dict[str, ReportedPrice]] = field(default_factory=dict)  # by SKU, then by `offer_key`
    own_prices: OwnPrices = field(default_factory=dict)
    read_sites: frozenset[str] = frozenset()  # keys of those read in full, whose new offers are new to the market
    terms: str = ""  # which other prices counted, and which shipping was added


def take_snapshot(
    comparisons: Sequence[Comparison],
    before: Snapshot | None,
    today: date,
    read_sites: frozenset[str],
    *,
    terms: str = "",
) -> Snapshot:
    """Note today's prices, ours and theirs, for the next report to compare with."""
    before = before or Snapshot(today)
    offers = {}
    own_prices = {}
    for comparison in comparisons:
        sku = comparison.product.sku
        reported = _prices_to_remember(comparison, before.offers.get(sku, {}), today)
        if reported:
            offers[sku] = reported
        steps = _with_todays_price(before.own_prices.get(sku, ()), comparison.product.price, today)
        if steps:
            own_prices[sku] = steps
    return Snapshot(day=today, offers=offers, own_prices=own_prices, read_sites=read_sites, terms=terms)


def find_changes(
    comparisons: Sequence[Comparison], before: Snapshot | None, *, terms: str = ""
) -> dict[ChangeKind, list[Change]]:
    """List new losses and wins, rivals' cuts and promotions, and rivals that ran out.

    Verdicts are compared only if both reports had the same `terms`.
    """
    changes: dict[ChangeKind, list[Change]] = {kind: [] for kind in ChangeKind}
    if before is None:
        return changes
    for comparison in comparisons:
        sku = comparison.product.sku
        if not before.own_prices.get(sku):
            continue
        new_verdict = _change_of_verdict(comparison, before)
        if new_verdict and before.terms == terms:
            changes[new_verdict.kind].append(new_verdict)
        reported = before.offers.get(sku, {})
        for move in (*_moves_of_rivals(comparison, reported), *_changed_promotions(comparison, reported)):
            changes[move.kind].append(move)
    return changes


def _prices_to_remember(
    comparison: Comparison, before: Mapping[str, ReportedPrice], today: date
) -> dict[str, ReportedPrice]:
    """Return each offer's price of today. A silent offer keeps its last one for a while."""
    prices = {}
    for quote in comparison.quotes:
        key = offer_key(quote)
        if quote.standing is Standing.COUNTS:
            shelf_price = quote.shelf_price if quote.shelf_price != quote.price else None
            prices[key] = ReportedPrice(today, quote.price, quote.offer.price, _promotions_of(quote), shelf_price)
        elif quote.standing in OFF_SALE:
            prices[key] = ReportedPrice(today, None, None)
        elif quote.standing in SILENT and key in before and today - before[key].day <= REMEMBERED_FOR:
            prices[key] = before[key]
    return prices


def _with_todays_price(steps: _PriceSteps, price: Decimal | None, today: date) -> _PriceSteps:
    """Add our price if it changed, and drop those that ended before the days that trends show."""
    last_price = steps[-1][1] if steps else None
    if price and price != last_price:
        steps = (*steps, (today, price))
    while len(steps) > 1:
        oldest_ended, _ = steps[1]
        if oldest_ended > today - TRAIL_LENGTH:
            break
        steps = steps[1:]
    return steps


def _change_of_verdict(comparison: Comparison, before: Snapshot) -> Change | None:
    """Return a new win or a new loss. Then and now are compared on the offers that both reports know."""
    ours = comparison.our_figure
    if comparison.verdict not in (Verdict.WIN, Verdict.LOSE) or not (comparison.best and ours):
        return None
    reported = before.offers.get(comparison.product.sku, {})
    _, ours_then = before.own_prices[comparison.product.sku][-1]
    our_old_price = ours_then if ours_then != comparison.product.price else None
    lowest_then, cheapest_then = _cheapest_then(comparison, reported)
    if lowest_then and Verdict.of(comparison.delivered(ours_then), lowest_then) is comparison.verdict:
        return None

    if comparison.verdict is Verdict.LOSE:
        winner = _known_offer_that_beats(ours, comparison, before)
        if not winner:
            return None
        return Change(ChangeKind.NEW_LOSS, comparison, winner, _price_before_move(winner, reported), our_old_price)

    if not (lowest_then and cheapest_then):
        return None
    if cheapest_then.standing in SILENT and Verdict.of(ours, lowest_then) is not Verdict.WIN:
        return None  # we win only because it fell silent
    their_old_price = _price_before_move(cheapest_then, reported)
    shown = cheapest_then if their_old_price else comparison.best
    return Change(ChangeKind.NEW_WIN, comparison, shown, their_old_price, our_old_price)


def _cheapest_then(
    comparison: Comparison, reported: Mapping[str, ReportedPrice]
) -> tuple[Decimal | None, Quote | None]:
    """Return the lowest price in the last report among today's offers, and the offer that had it."""
    earlier = []
    for quote in comparison.quotes:
        then = reported.get(offer_key(quote))
        if then and then.price and quote.standing in _STILL_FOLLOWED:
            earlier.append((then.price, quote))
    if not earlier:
        return None, None
    return min(earlier, key=lambda pair: pair[0])


def _known_offer_that_beats(ours: Decimal, comparison: Comparison, before: Snapshot) -> Quote | None:
    """Return the cheapest offer that beats us, leaving out those that are new only to us and not to the market."""
    reported = before.offers.get(comparison.product.sku, {})
    for quote in comparison.quotes:
        beats_us = quote.standing is Standing.COUNTS and Verdict.of(ours, quote.price or ours) is Verdict.LOSE
        read_in_full_on = before.day if quote.offer.site in before.read_sites else None
        newly_listed = is_newly_listed(quote.offer, read_in_full_on=read_in_full_on)
        if beats_us and (offer_key(quote) in reported or newly_listed):
            return quote
    return None


def is_newly_listed(offer: Offer, *, read_in_full_on: date | None) -> bool:
    """Tell whether an offer is new to its shop, and not only to us: it was not there when we had read the site."""
    return read_in_full_on is not None and offer.first_seen > read_in_full_on


def _moves_of_rivals(comparison: Comparison, reported: Mapping[str, ReportedPrice]) -> Iterator[Change]:
    """Yield the offers that ran out of stock, and those that cut their price."""
    for quote in comparison.quotes:
        old_price = _price_before_move(quote, reported)
        if not old_price:
            continue
        price = quote.shelf_price
        if quote.standing is Standing.OUT_OF_STOCK:
            yield Change(ChangeKind.RIVAL_OUT, comparison, quote, old_price)
        elif quote.standing is Standing.COUNTS and price and price <= old_price * (1 - LEAST_CUT):
            yield Change(ChangeKind.RIVAL_CUT, comparison, quote, old_price)


def _changed_promotions(comparison: Comparison, reported: Mapping[str, ReportedPrice]) -> Iterator[Change]:
    """Yield the promotions that started or ended on offers that were on sale then, and are now."""
    for quote in comparison.quotes:
        then = reported.get(offer_key(quote))
        asked = quote.offer.price
        if quote.standing is not Standing.COUNTS or not (asked and then and then.asked) or then.promotions is None:
            continue
        promotions = _promotions_of(quote)
        for new in started_promotions(then.promotions, promotions, shelf_moved_by=asked / then.asked):
            yield Change(ChangeKind.PROMOTION_STARTED, comparison, quote, promotion=new)
        for old in ended_promotions(then.promotions, promotions):
            yield Change(ChangeKind.PROMOTION_ENDED, comparison, quote, promotion=old)


def started_promotions(
    then: Sequence[OtherPrice], now: Sequence[OtherPrice], *, shelf_moved_by: Decimal
) -> Iterator[OtherPrice]:
    """Yield the promotions that are new, or deeper. `shelf_moved_by` is today's shelf price over the earlier one.

    One that only follows the shelf price, or stays while that rises, is the same promotion.
    """
    for promotion in now:
        like_it = [min(old.price, old.price * shelf_moved_by) for old in then if _alike(old, promotion)]
        if not like_it or promotion.price <= min(like_it) * (1 - LEAST_CUT):
            yield promotion


def ended_promotions(then: Sequence[OtherPrice], now: Sequence[OtherPrice]) -> Iterator[OtherPrice]:
    for old in then:
        if not any(_alike(old, promotion) for promotion in now):
            yield old


def _promotions_of(quote: Quote) -> tuple[OtherPrice, ...]:
    return tuple(deal.promotion for deal in quote.deals if deal.promotion)


def _alike(first: OtherPrice, second: OtherPrice) -> bool:
    """Tell whether two promotions ask the same of a shopper. Shops reword them, so labels are not compared."""
    return first.kind is second.kind and first.min_quantity == second.min_quantity


def _price_before_move(quote: Quote, reported: Mapping[str, ReportedPrice]) -> Decimal | None:
    """Return the offer's earlier shelf price at today's exchange rate, if the shop itself has changed something."""
    then = reported.get(offer_key(quote))
    if not then or not then.price or not then.asked:
        return None
    if quote.standing in OFF_SALE:
        return then.shelf_price or then.price
    if quote.standing is not Standing.COUNTS or not (quote.shelf_price and quote.offer.price):
        return None
    return price_before_move(then.asked, quote.offer.price, quote.shelf_price)


def price_before_move(asked_then: Decimal, asked_now: Decimal, shelf_price: Decimal) -> Decimal | None:
    """Convert what a shop asked before, as today's figure was converted into `shelf_price`. None if it is the same."""
    if asked_then == asked_now:
        return None
    return asked_then * shelf_price / asked_now


def offer_key(quote: Quote) -> str:
    """Name an offer together with its currency, so that a change of currency is no cut."""
    return f"{quote.offer.site}#{quote.offer.external_id}#{quote.currency}"
