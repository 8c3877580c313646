"""Build the day's `Market`, through which every price is converted to our currency."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pricedawn.compare.market import Market
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.sites import Site
from pricedawn.model.rate import Rate
from pricedawn.text.names import name_key


def load_market(context: Context) -> Market:
    """Return the market with today's exchange rates."""
    return market_of(context, load_rates(context))


def market_of(context: Context, rates: Mapping[str, Rate]) -> Market:
    """Return the market with rates that are already loaded."""
    shop = context.settings.shop
    pricing = context.settings.pricing
    ignored_sellers = [shop.name, *pricing.ignore_sellers]
    return Market(
        now=context.clock.now(),
        currency=shop.currency,
        vat=shop.vat,
        rates={currency: rate.value for currency, rate in rates.items()},
        ignored_sellers=frozenset(name_key(seller) for seller in ignored_sellers),
        counted_kinds=frozenset(pricing.count),
        our_shipping=context.settings.compared_shipping,
    )


def usual_currency(context: Context, site: Site, seen: Iterable[str | None] = ()) -> str:
    """Return the currency of a site's offers that name none.

    It is the site's setting, else what the crawl found most, else the most common of those `seen`, else ours.
    """
    currency = site.settings.currency or site.record.currency
    if not currency:
        counts = Counter(seen)
        currency = max(counts, key=lambda code: counts[code], default=None)
    return currency or context.settings.shop.currency


def currencies_without_rate(context: Context, currencies: Iterable[str]) -> list[str]:
    """List those currencies that neither the settings nor the rates service can convert to ours."""
    market = load_market(context)
    return sorted(currency for currency in set(currencies) if market.rate_of(currency) is None)
