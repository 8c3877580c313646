"""A probe's result, for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from pricedawn.cli.output import print_table, say
from pricedawn.model.probe import Probe

_PLATFORMS = {"shopify": "Shopify", "woocommerce": "WooCommerce", "jumpseller": "Jumpseller", "vtex": "VTEX"}
_SOURCES = {
    "sitemap": "its sitemap and pages",
    "shopify": "its product list",
    "woocommerce_rest": "its REST API",
    "woocommerce_store": "its Store API",
    "vtex": "its catalogue search",
}
_OUTCOMES = {
    "needs_javascript": "This shop needs JavaScript to show its prices, and we run none",
    "no_offers": "No page that we tried showed an offer. If it has product pages, set `include` or `price_selector`",
    "forbidden": "This shop does not want our bot, and we stay out",
    "blocked": "This shop refuses us",
    "bot_check": "This shop refuses us",
    "rate_limited": "This shop asked us to slow down",
    "unreachable": "This shop can't be reached",
    "moved": "This shop has moved. Probe its new address",
    "no_sitemap": "We found no pages. Give the shop's home page, or name its `sitemap` in the settings",
    "unfinished": "Time ran out",
}


def print_probe(record: Mapping[str, Any]) -> None:
    probe = Probe(**record)
    for label, text in _facts(probe):
        say(f"{label:<12}{text}")
    if probe.samples:
        say("")
        print_table(("Offer", "Price", "Stock", "Barcode", "Source"), map(_row, probe.samples))
    say("")
    if probe.outcome != "ok":
        sentence = _OUTCOMES.get(probe.outcome, "We did not look at this shop")
        say(f"{sentence} ({probe.detail})." if probe.detail else f"{sentence}.")
    elif probe.site:
        say(f"The settings have this shop already, as {probe.site}.")
    else:
        say(f"Paste this under [sites] in pricedawn.toml:\n\n{probe.settings_line}")


def _facts(probe: Probe) -> Iterator[tuple[str, str]]:
    yield "Shop", probe.url
    if probe.robots_allows is not None:
        yield "robots.txt", "allows us" if probe.robots_allows else "forbids us"
    if probe.platform and probe.robots_allows:
        way = f"; we would read {_SOURCES[probe.source]}" if probe.source else ""
        yield "Platform", _PLATFORMS.get(probe.platform, "none that we know") + way
    if probe.list_problem:
        yield "Closed", probe.list_problem
    if probe.pages:
        yield (
            "Products" if probe.list_requests else "Pages",
            f"{'' if probe.pages_exact else 'at least '}{probe.pages:,}",
        )
    if probe.barcode_share is not None:
        yield "Barcodes", f"on {probe.barcode_share:.0%} of the sampled offers"
    if probe.rates_needed:
        yield "Currency", f"{', '.join(probe.rates_needed)}, which needs a rate from [rates] or [rates_service]"
    if probe.full_pass_nights and probe.outcome == "ok":
        nights = "1 night" if probe.full_pass_nights == 1 else f"{probe.full_pass_nights:,} nights"
        yield "Full pass", f"{nights}: about {probe.full_pass_requests:,} requests, {probe.delay:g} s apart"
    if probe.list_requests:
        yield "Each night", f"every price in about {probe.list_requests:,} requests"


def _row(offer: Mapping[str, Any]) -> tuple[str, ...]:
    source = ", ".join(filter(None, (offer["price_source"], *offer["doubts"])))
    price = f"{offer['price']} {offer['currency'] or ''}" if offer["price"] else "none"
    return offer["title"], price, offer["availability"].replace("_", " "), offer["gtin"], source
