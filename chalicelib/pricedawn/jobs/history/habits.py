"""Ask the market's history about habits, for a period and some products."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from pricedawn.compare.discounts import LOOK_BACK, discounts_of
from pricedawn.compare.habits import market_habits
from pricedawn.compare.own_change_outcomes import WEEK, outcomes_of
from pricedawn.compare.recommended_prices import against_recommended
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.selection import Selection
from pricedawn.jobs.sites import load_sites
from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.model.habits import MarketHabits
from pricedawn.model.period import Period
from pricedawn.model.price_findings import AgainstRecommended, Discount, Outcome
from pricedawn.settings.product_filter import ProductFilter

MOST_PRODUCTS = 12_000
"""Habits are read from no more than these, so that a year of a large catalogue fits in one request on AWS."""


@seldom_collecting(200_000)
def habits_in(context: Context, selection: Selection) -> MarketHabits:
    """Give the chosen rival's habits, or each one's. Whom it follows is always sought among all."""
    period = selection.history.known_part(selection.period)
    if not period:
        return MarketHabits(rivals=(), we_follow=())
    since = period.first - WEEK
    skus = sorted(product.sku for product in selection.history.catalog() if selection.only.picks(product))
    one_in = math.ceil(len(skus) / MOST_PRODUCTS)
    if one_in > 1:
        selection = replace(selection, only=ProductFilter(sku=tuple(skus[::one_in])))
    products = selection.products(since=since, every_rival=True)
    mornings = _mornings(selection, since - WEEK, period.last)
    habits = market_habits(products, period, mornings=mornings, read_seldom=sites_read_seldom(context))
    habits = replace(habits, one_in=max(one_in, 1))
    if not selection.rival:
        return habits
    return replace(
        habits,
        rivals=tuple(rival for rival in habits.rivals if rival.site == selection.rival),
        we_follow=tuple(each for each in habits.we_follow if each.leader == selection.rival),
    )


def outcomes_in(selection: Selection) -> Iterator[Outcome]:
    period = selection.period
    wider = replace(selection, period=Period(period.first - WEEK, period.last + WEEK))
    mornings = _mornings(selection, wider.period.first, wider.period.last)
    for history in wider.products(with_verdicts=True, with_units_sold=True):
        yield from outcomes_of(history, period, mornings)


def discounts_in(context: Context, selection: Selection) -> Iterator[Discount]:
    period = selection.history.known_part(selection.period)
    if not period:
        return
    since = period.first - LOOK_BACK
    mornings = _mornings(selection, since, period.last)
    read_seldom = sites_read_seldom(context)
    for history in selection.products(since=since):
        for discount in discounts_of(history, period, mornings=mornings, read_seldom=read_seldom):
            if selection.rival in (None, discount.site):
                yield discount


def against_recommended_in(selection: Selection) -> Iterator[AgainstRecommended]:
    period = selection.history.known_part(selection.period)
    if not period:
        return
    for history in selection.products():
        for row in against_recommended(history, period):
            if selection.rival in (None, row.site):
                yield row


def sites_read_seldom(context: Context) -> set[str]:
    """Give the keys of the sites whose schedule leaves nights out."""
    return {site.key for site in load_sites(context) if site.settings.schedule.nights_off}


def _mornings(selection: Selection, first: date, last: date) -> list[date]:
    return sorted({morning.day for morning in selection.history.mornings(first, last)})
