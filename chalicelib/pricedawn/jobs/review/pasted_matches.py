"""Turn pasted URLs into people's decisions, once the crawl has read their pages."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from pricedawn.compare.still_holds import barcodes_conflict, decision_in_force
from pricedawn.fetch.limits import MAX_REDIRECTS
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import Site
from pricedawn.model.gtin import is_global
from pricedawn.model.offer import Offer
from pricedawn.model.page import Page, page_key
from pricedawn.model.pasted import PastedUrl
from pricedawn.model.product import Product
from pricedawn.model.review import Decision
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES
from pricedawn.store.tables.web import PASTED_URLS

_MOST_CANDIDATES = 60
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Landing:
    """Where a pasted URL led when the crawl last tried it."""

    page: Page
    offers: list[Offer]


def link_given_pages(context: Context, site: Site, products: Sequence[Product]) -> None:
    """Link all of a site's pasted URLs. It is safe to repeat, and never overrules a decision made after pasting."""
    try:
        pasted_urls = list(context.store.query(PASTED_URLS, site.key))
        if pasted_urls:
            link_pasted(context, site, pasted_urls, products={product.sku: product for product in products})
    except StoreUnavailable:
        raise
    except Exception as error:  # the site is matched all the same
        log.warning("%s: its pasted URLs could not be linked: %r", site.name, error)


def link_pasted(
    context: Context, site: Site, pasted_urls: Iterable[PastedUrl], *, products: Mapping[str, Product]
) -> None:
    """Link those of these URLs that are not linked yet, and whose pages the crawl has tried."""
    waiting = [pasted for pasted in pasted_urls if not pasted.linked and pasted.sku in products]
    landings = find_landings(context, site, [pasted.url for pasted in waiting])
    for pasted in waiting:
        if pasted.url not in landings:
            continue
        updated = _link(context, site, pasted, product=products[pasted.sku], landing=landings[pasted.url])
        if updated != pasted:
            context.store.put(PASTED_URLS, [updated])


def find_landings(context: Context, site: Site, urls: Sequence[str]) -> dict[str, Landing]:
    """Return, by URL, the page that it led to and that page's live offers. Untried URLs are left out."""
    pages = _pages_after_redirects(context, site, urls)
    offer_ids = {offer_id for page in pages.values() for offer_id in page.offer_ids}
    offers = context.store.get_many(OFFERS, site.key, offer_ids)
    live = {offer_id: offer for offer_id, offer in offers.items() if not offer.withdrawn}
    landings = {}
    for url, page in pages.items():
        landings[url] = Landing(page, [live[offer_id] for offer_id in page.offer_ids if offer_id in live])
    return landings


def _pages_after_redirects(context: Context, site: Site, urls: Sequence[str]) -> dict[str, Page]:
    """Follow the redirects that the crawl stored, as far as it has tried them."""
    pages: dict[str, Page] = {}
    next_keys = {url: page_key(url) for url in urls}
    for _ in range(1 + MAX_REDIRECTS):
        stored = context.store.get_many(PAGES, site.key, set(next_keys.values()))
        reached = {url: stored[key] for url, key in next_keys.items() if key in stored}
        pages.update(reached)
        next_keys = {url: page.redirects_to for url, page in reached.items() if page.redirects_to}
        if not next_keys:
            break
    return pages


def _link(context: Context, site: Site, pasted: PastedUrl, *, product: Product, landing: Landing) -> PastedUrl:
    """Confirm the offers that the URL surely means, or else note those that a person must choose from."""
    decisions = _decisions_in_force(context, site, landing.offers, sku=product.sku)
    meant = _offers_surely_meant(pasted.url, product, landing)
    if not meant:
        if pasted.candidates and any(decision.same for decision in decisions.values()):
            return pasted  # a person has chosen
        candidates = landing.offers[:_MOST_CANDIDATES]
        return replace(pasted, candidates=tuple(offer.external_id for offer in candidates))
    for offer in meant:
        earlier = decisions.get(offer.external_id)
        if not earlier or (not earlier.same and earlier.decided_at < pasted.pasted_at):
            decide(context, site, offer.external_id, product.sku, same=True)
    return replace(pasted, linked=tuple(offer.external_id for offer in meant), candidates=())


def _decisions_in_force(context: Context, site: Site, offers: Sequence[Offer], *, sku: str) -> dict[str, Decision]:
    """Return, by offer id, what people decided about these offers and one product."""
    stored = context.store.get_many(DECISIONS, site.key, [pair_key(offer.external_id, sku) for offer in offers])
    decisions = {}
    for offer in offers:
        decision = decision_in_force(stored.get(pair_key(offer.external_id, sku)), offer.gtin)
        if decision:
            decisions[offer.external_id] = decision
    return decisions


def _offers_surely_meant(url: str, product: Product, landing: Landing) -> list[Offer]:
    """Return the offers that the editor surely meant. The list is empty when a person must look."""
    if product.gtin and is_global(product.gtin):
        with_our_barcode = [offer for offer in landing.offers if offer.gtin == product.gtin]
        if with_our_barcode:
            return with_our_barcode
    if _last_part_of_path(url) != _last_part_of_path(landing.page.url):
        return []  # shops redirect a discontinued product to another one
    offers = landing.offers
    if len(offers) > 1:
        offers = variants_selected_by(url, offers)
    if len(offers) != 1 or barcodes_conflict(product.gtin, offers[0].gtin):
        return []
    return offers


def variants_selected_by(url: str, offers: list[Offer]) -> list[Offer]:
    """Return the offers that the URL singles out among the variants of a page."""
    page, _, query = url.partition("?")
    if not query:  # it selects a variant only where each has a page of its own
        return [offer for offer in offers if page_key(offer.url.partition("?")[0]) == page_key(page)]
    values = {value for name, value in parse_qsl(query) if "variant" in name.lower() or "sku" in name.lower()}
    named = [offer for offer in offers if offer.variant_id in values or offer.sku in values]
    return named or [offer for offer in offers if page_key(offer.url) == page_key(url)]


def _last_part_of_path(url: str) -> str:
    path = urlsplit(url).path.rstrip("/")
    return path.split("/")[-1].lower()
