"""A probe's result, for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from pricedawn.cli.output import print_table, say
from pricedawn.model.probe import FROM_CATEGORIES, FROM_SITEMAP, OK, Probe
from pricedawn.platforms.registry import description_of, list_api

_OUTCOMES = {
    "needs_javascript": "This shop needs JavaScript to show its prices, and we run none",
    "no_offers": "No page that we tried showed an offer. If it has product pages, set `include` or `price_selector`",
    "forbidden": "This shop does not want our bot, and we stay out",
    "blocked": "This shop refuses us",
    "bot_check": "This shop refuses us",
    "rate_limited": "This shop asked us to slow down",
    "unreachable": "This shop can't be reached",
    "moved": "This shop has moved. Probe its new address",
    "no_sitemap": "We found no sitemap or category page. Give the shop's home page, or set its `sitemap`",
    "unfinished": "Time ran out",
}
_CARD_CHECKS = {
    True: "those that we checked agree with their pages",
    False: "one differs from its page, so they may save no requests",
    None: "no page could be compared with its card",
}


def print_probe(record: Mapping[str, Any]) -> None:
    """Print what the probe found, some of its offers, and what to do next."""
    fields = dict(record)
    site_name = fields.pop("site")
    probe = Probe(**fields, site_name=site_name)
    for label, text in (*_shop_facts(probe), *_cost_facts(probe)):
        say(f"{label:<12}{text}")
    if probe.samples:
        say("")
        print_table(("Offer", "Price", "Stock", "Barcode", "Source"), [_offer_row(offer) for offer in probe.samples])
    say("")
    say(_conclusion(probe))


def _shop_facts(probe: Probe) -> Iterator[tuple[str, str]]:
    """Give a label and a text for each thing that we learned about the shop."""
    yield "Shop", probe.url
    if probe.robots_allows is not None:
        yield "robots.txt", "allows us" if probe.robots_allows else "forbids us"
    if probe.platform and probe.robots_allows:
        yield "Platform", _platform_and_source(probe)
    if probe.list_problem:
        yield "Distrusted" if probe.list_agrees is False else "Closed", str(probe.list_problem)
    if probe.list_requests:
        yield "List", _agreement(probe)
    if probe.pages:
        count = f"{probe.pages:,}"
        if not probe.pages_exact:
            count = f"at least {count}"
        yield "Products" if probe.list_requests else "Pages", count
    yield from _sample_facts(probe)


def _sample_facts(probe: Probe) -> Iterator[tuple[str, str]]:
    """Give a label and a text for what the sampled pages and offers showed."""
    if probe.pages_tried:
        yield "Prices", _priced_pages(probe)
    if probe.cards_a_page:
        yield "Cards", f"up to {probe.cards_a_page} on a category page; {_CARD_CHECKS[probe.cards_agree]}"
    if probe.unseen_variants:
        yield "Variants", _variants(probe)
    if probe.barcode_share is not None:
        yield "Barcodes", f"on {probe.barcode_share:.0%} of the sampled offers"
    if probe.rates_needed:
        yield "Currency", f"{', '.join(probe.rates_needed)}, which needs a rate from [rates] or [rates_service]"


def _agreement(probe: Probe) -> str:
    if probe.list_agrees:
        return f"agrees with its own pages ({probe.pages_compared} compared)"
    return "not checked: no page gave a price to compare with it"


def _variants(probe: Probe) -> str:
    text = f"those pages offer about {probe.unseen_variants:,} more, without their prices"
    if probe.variant_requests:
        return f"{text}; we ask for them where a product resembles yours, at a request each"
    return f"{text}; they stay unseen"


def _priced_pages(probe: Probe) -> str:
    text = f"from {probe.priced_pages} of the {probe.pages_tried} pages that we tried"
    if probe.unidentified_pages:
        text += f"; {probe.unidentified_pages} more had a price, but no code, nor a title and a sign of being for sale"
    return text


def _cost_facts(probe: Probe) -> Iterator[tuple[str, str]]:
    """Give a label and a text for what reading the shop would take, at first and then each night."""
    if probe.full_pass_nights and probe.outcome == OK:
        nights = "1 night" if probe.full_pass_nights == 1 else f"{probe.full_pass_nights:,} nights"
        about = "at least" if probe.source == FROM_CATEGORIES else "about"
        yield "Full pass", f"{nights}: {about} {probe.full_pass_requests:,} requests, {probe.delay:g} s apart"
    if probe.list_requests:
        yield "Each night", f"every price in about {probe.list_requests:,} requests"
    elif probe.nightly_requests and probe.outcome == OK:
        yield "Each night", _cost_by_pages(probe)


def _cost_by_pages(probe: Probe) -> str:
    products = "every product" if probe.pages_exact else "every product that we saw"
    cost = f"about {probe.nightly_requests:,} requests if {products} is compared"
    if probe.cards_agree:
        return f"{cost}, and one more for each price that moves"
    return f"one request for each compared product: {cost}"


def _platform_and_source(probe: Probe) -> str:
    platform = description_of(probe.platform).display_name
    if not probe.source:
        return platform
    if probe.source == FROM_CATEGORIES:
        return f"{platform}; it has no sitemap, so we would read its category pages and their products"
    if probe.source == FROM_SITEMAP:
        return f"{platform}; we would read its sitemap and pages"
    return f"{platform}; we would read its {list_api(probe.source).display_name}"


def _offer_row(offer: Mapping[str, Any]) -> tuple[str, ...]:
    price = "none"
    if offer["price"]:
        price = f"{offer['price']} {offer['currency'] or ''}"
    stock = offer["availability"].replace("_", " ")
    source = ", ".join(word for word in (offer["price_source"], *offer["doubts"]) if word)
    return offer["title"], price, stock, offer["gtin"], source


def _conclusion(probe: Probe) -> str:
    if probe.outcome == OK and probe.site_name:
        return f"The settings have this shop already, as {probe.site_name}."
    if probe.outcome == OK:
        return f"Paste this under [sites] in pricedawn.toml:\n\n{probe.settings_line}"
    sentence = _OUTCOMES.get(probe.outcome, "We did not look at this shop")
    if probe.detail:
        return f"{sentence} ({probe.detail})."
    return f"{sentence}."
