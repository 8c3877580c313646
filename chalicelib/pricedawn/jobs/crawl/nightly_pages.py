"""Say which of a site's pages stand behind a comparison or an opportunity, and so are read every night."""

from collections.abc import Set

from pricedawn.jobs.sites import Site
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Offer
from pricedawn.model.opportunity import WatchedPage
from pricedawn.store.protocol import Store
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.supply import WATCHED_PAGES


def identical_offers(store: Store, site: str) -> list[tuple[str, Offer]]:
    """List the site's offers that are identical to a product of ours, each after that product's SKU."""
    matches = [match for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL]
    offers = store.get_many(OFFERS, site, {match.offer_id for match in matches})
    return [(match.sku, offers[match.offer_id]) for match in matches if match.offer_id in offers]


def watched_pages(store: Store, site: str) -> set[str]:
    """Give the keys of the pages that a comparison or an opportunity rests on."""
    compared = {offer.page for _, offer in identical_offers(store, site)}
    equivalent_ids = {equivalent.offer_id for equivalent in store.query(EQUIVALENTS, site)}
    compared.update(offer.page for offer in store.get_many(OFFERS, site, equivalent_ids).values())
    return compared | _opportunity_pages(store, site)


def nightly_pages(store: Store, site: Site) -> set[str]:
    """Give the keys of the pages to read every night. In our own shop that is every page with a price."""
    if site.settings.role == "own":
        return {offer.page for offer in store.query(OFFERS, site.key) if not offer.withdrawn}
    return watched_pages(store, site.key)


def watch_for_opportunities(store: Store, site: str, pages: Set[str]) -> None:
    """Store the keys of the pages that opportunities rest on, in place of the last ones."""
    known = _opportunity_pages(store, site)
    store.put(WATCHED_PAGES, [WatchedPage(site, key) for key in pages - known])
    store.delete(WATCHED_PAGES, site, known - pages)


def _opportunity_pages(store: Store, site: str) -> set[str]:
    return {page.key for page in store.query(WATCHED_PAGES, site)}
