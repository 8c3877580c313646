"""Which of a site's pages stand behind a comparison or an opportunity, and so are read every night."""

from collections.abc import Set

from pricedawn.jobs.sites import Site
from pricedawn.model.match import MatchKind
from pricedawn.model.opportunity import WatchedPage
from pricedawn.store.protocol import Store
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.supply import WATCHED_PAGES


def watched_pages(store: Store, site: str) -> set[str]:
    ids = {match.offer_id for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL}
    compared = {offer.page for offer in store.get_many(OFFERS, site, ids).values()}
    return compared | {page.key for page in store.query(WATCHED_PAGES, site)}


def nightly_pages(store: Store, site: Site) -> set[str]:
    """Our own shop's prices are one side of every comparison."""
    if site.settings.role == "own":
        return {offer.page for offer in store.query(OFFERS, site.key) if not offer.withdrawn}
    return watched_pages(store, site.key)


def watch_for_opportunities(store: Store, site: str, pages: Set[str]) -> None:
    """These take the place of the last ones."""
    known = {page.key for page in store.query(WATCHED_PAGES, site)}
    store.put(WATCHED_PAGES, [WatchedPage(site, key) for key in pages - known])
    store.delete(WATCHED_PAGES, site, known - pages)
