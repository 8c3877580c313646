"""Add to the morning's advice how far along a rival's sale is."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from pricedawn.compare.history_steps import rival_step
from pricedawn.compare.quotes import Rival
from pricedawn.compare.running_sales import OfferOfProduct, running_sales
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.market_history import open_history
from pricedawn.model.comparison import Advice, Comparison, Standing
from pricedawn.model.habits import RunningSale
from pricedawn.model.period import DAY, Period

LEARNT_FROM_DAYS = 90
log = logging.getLogger(__name__)


def with_running_sales(
    context: Context, comparisons: list[Comparison], rivals: Mapping[str, Rival]
) -> list[Comparison]:
    """Note the sale behind each advice that has one. No price changes. `rivals` are by site key."""
    try:
        running = _running_sales(context, comparisons, rivals)
    except Exception:  # the report's notice about its history says what is wrong
        log.debug("The lengths of rivals' sales could not be read.", exc_info=True)
        return comparisons
    noted = []
    for comparison in comparisons:
        advice = comparison.advice
        if advice and (sale := running.get(_offer_followed(comparison, advice))):
            noted.append(replace(comparison, advice=replace(advice, sale=sale)))
        else:
            noted.append(comparison)
    return noted


def _running_sales(
    context: Context, comparisons: list[Comparison], rivals: Mapping[str, Rival]
) -> dict[OfferOfProduct, RunningSale]:
    today = context.today
    todays_steps = {}
    for comparison in comparisons:
        advice = comparison.advice
        if not advice or advice.follow != "lowest" or advice.against.standing is not Standing.COUNTS:
            continue
        rival = rivals[advice.against.offer.site]
        if not rival.nights_off:
            todays_steps[_offer_followed(comparison, advice)] = rival_step(advice.against, today, None, rival=rival)
    if not todays_steps:
        return {}
    history = open_history(context)
    past = Period.ending(today - DAY, days=LEARNT_FROM_DAYS)
    if not history.last_day or history.last_day < past.last:
        return {}  # after a missed morning we can't tell which day of a sale it is
    sites = {site for _, site, _ in todays_steps}
    return running_sales(history.products(past.first, past.last, sites=sites, with_verdicts=False), past, todays_steps)


def _offer_followed(comparison: Comparison, advice: Advice) -> OfferOfProduct:
    offer = advice.against.offer
    return comparison.product.sku, offer.site, offer.external_id
