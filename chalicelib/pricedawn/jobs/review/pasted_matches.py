"""Turn pasted URLs into people's decisions, once the crawl has read their pages."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from pricedawn.fetch.limits import MAX_REDIRECTS
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import decide
from pricedawn.jobs.sites import Site
from pricedawn.model.gtin import is_global
from pricedawn.model.offer import Offer
from pricedawn.model.page import Page, page_key
from pricedawn.model.pasted import PastedUrl
from pricedawn.model.product import Product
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
    """It is safe to repeat, and never overrules what a person decided after pasting."""
    try:
        if pasted := list(context.store.query(PASTED_URLS, site.key)):
            link_pasted(context, site, pasted, {product.sku: product for product in products})
    except StoreUnavailable:
        raise
    except Exception as error:  # the site is matched all the same
        log.warning("%s: its pasted URLs could not be linked: %r", site.name, error)


def link_pasted(context: Context, site: Site, pasted: Iterable[PastedUrl], products: Mapping[str, Product]) -> None:
    waiting = [item for item in pasted if not item.linked and item.sku in products]
    found = landings(context, site, [item.url for item in waiting])
    for item in waiting:
        if (landing := found.get(item.url)) and (
            now := _link(context, site, item, products[item.sku], landing)
        ) != item:
            context.store.put(PASTED_URLS, [now])


def landings(context: Context, site: Site, urls: Sequence[str]) -> dict[str, Landing]:
    """By URL, for those that were tried."""
    store = context.store
    rows = store.get_many(PAGES, site.key, {page_key(url) for url in urls})
    pages = {url: rows[page_key(url)] for url in urls if page_key(url) in rows}
    for _ in range(MAX_REDIRECTS):
        if not (onward := {url: page.redirects_to for url, page in pages.items() if page.redirects_to}):
            break
        rows = store.get_many(PAGES, site.key, set(onward.values()))
        pages |= {url: rows[key] for url, key in onward.items() if key in rows}
    offers = store.get_many(OFFERS, site.key, {offer_id for page in pages.values() for offer_id in page.offer_ids})
    live = {offer_id: offer for offer_id, offer in offers.items() if not offer.withdrawn}
    return {url: Landing(page, [live[each] for each in page.offer_ids if each in live]) for url, page in pages.items()}


def _link(context: Context, site: Site, pasted: PastedUrl, product: Product, landing: Landing) -> PastedUrl:
    ids = tuple(offer.external_id for offer in landing.offers)
    found = context.store.get_many(DECISIONS, site.key, [pair_key(offer_id, product.sku) for offer_id in ids])
    decided = {decision.offer_id: decision for decision in found.values()}
    if not (meant := _meant(pasted.url, product, landing)):
        chosen = any(decision.same for decision in decided.values())
        return pasted if chosen and pasted.candidates else replace(pasted, candidates=ids[:_MOST_CANDIDATES])
    for offer in meant:
        earlier = decided.get(offer.external_id)
        if not earlier or (not earlier.same and earlier.decided_at < pasted.pasted_at):
            decide(context, site, offer.external_id, product.sku, True)
    return replace(pasted, linked=tuple(offer.external_id for offer in meant), candidates=())


def _meant(url: str, product: Product, landing: Landing) -> list[Offer]:
    """The offers that the editor surely meant. None when a person must look."""
    ours = product.gtin if product.gtin and is_global(product.gtin) else None
    if by_barcode := [offer for offer in landing.offers if ours and offer.gtin == ours]:
        return by_barcode
    if _last_step(url) != _last_step(landing.page.url):  # shops redirect a product that is over to another one
        return []
    fitting = landing.offers if len(landing.offers) == 1 else _selected_by(url, landing.offers)
    if len(fitting) != 1 or (ours and fitting[0].gtin and is_global(fitting[0].gtin)):
        return []
    return fitting


def _selected_by(url: str, offers: list[Offer]) -> list[Offer]:
    page, _, query = url.partition("?")
    if not query:  # it selects a variant only where each has a page of its own
        return [offer for offer in offers if page_key(offer.url.partition("?")[0]) == page_key(page)]
    values = {value for name, value in parse_qsl(query) if "variant" in name.lower() or "sku" in name.lower()}
    named = [offer for offer in offers if values & {offer.variant_id, offer.sku}]
    return named or [offer for offer in offers if page_key(offer.url) == page_key(url)]


def _last_step(url: str) -> str:
    return urlsplit(url).path.rstrip("/").rpartition("/")[2].lower()
