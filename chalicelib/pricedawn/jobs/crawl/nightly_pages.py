"""Say which of a site's pages stand behind a comparison or an opportunity, and so are read every night."""

from collections.abc import Iterable, Set

from pricedawn.jobs.offers.page_reads import with_last_read
from pricedawn.jobs.sites import Site
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Offer
from pricedawn.model.opportunity import WatchedPage
from pricedawn.model.page import Page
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
    return {offer.page for offer in _compared_offers(store, site)} | _opportunity_pages(store, site)


def nightly_pages(store: Store, site: Site) -> set[str]:
    """Give the keys of the pages to read every night. In our own shop that is every page with a price."""
    return nightly_pages_brought_up_to_date(store, site, {})


def nightly_pages_brought_up_to_date(store: Store, site: Site, rows: dict[str, Page]) -> set[str]:
    """Give the keys of the pages to read every night, and add to their `rows` the readings that their offers hold."""
    offers: Iterable[Offer]
    if site.settings.role == "own":
        nightly = set()
        offers = (offer for offer in store.query(OFFERS, site.key) if not offer.withdrawn)
    else:
        nightly = _opportunity_pages(store, site.key)
        ids = {offer_id for key in nightly & rows.keys() for offer_id in rows[key].offer_ids}
        on_those_pages = [offer for offer in store.get_many(OFFERS, site.key, ids).values() if offer.page in nightly]
        offers = [*_compared_offers(store, site.key), *on_those_pages]
    for offer in offers:
        nightly.add(offer.page)
        if offer.page in rows:
            rows[offer.page] = with_last_read(rows[offer.page], offer)
    return nightly


def _compared_offers(store: Store, site: str) -> list[Offer]:
    equivalent_ids = {equivalent.offer_id for equivalent in store.query(EQUIVALENTS, site)}
    identical = [offer for _, offer in identical_offers(store, site)]
    return [*identical, *store.get_many(OFFERS, site, equivalent_ids).values()]


def watch_for_opportunities(store: Store, site: str, pages: Set[str]) -> None:
    """Store the keys of the pages that opportunities rest on, in place of the last ones."""
    known = _opportunity_pages(store, site)
    store.put(WATCHED_PAGES, [WatchedPage(site, key) for key in pages - known])
    store.delete(WATCHED_PAGES, site, known - pages)


def _opportunity_pages(store: Store, site: str) -> set[str]:
    return {page.key for page in store.query(WATCHED_PAGES, site)}
