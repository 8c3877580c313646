"""Say which of a site's pages stand behind a comparison or an opportunity, and so are read every night."""

from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, field

from pricedawn.discover.cards import card_could_confirm
from pricedawn.jobs.offers.page_reads import sole_offer_id, with_last_read
from pricedawn.jobs.sites import Site
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Offer, PageRead
from pricedawn.model.opportunity import WatchedPage
from pricedawn.model.other_prices import PriceKind
from pricedawn.model.page import Page
from pricedawn.store.protocol import Store
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES
from pricedawn.store.tables.supply import WATCHED_PAGES


def identical_offers(store: Store, site: str) -> list[tuple[str, Offer]]:
    """List the site's offers that are identical to a product of ours, each after that product's SKU."""
    matches = [match for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL]
    offers = store.get_many(OFFERS, site, {match.offer_id for match in matches})
    return [(match.sku, offers[match.offer_id]) for match in matches if match.offer_id in offers]


def compared_pairs(store: Store, site: str) -> list[tuple[str, str]]:
    """List the SKU and the offer's id of each identical match at the site, and of each equivalent listing."""
    identical = [match for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL]
    equivalents = store.query(EQUIVALENTS, site)
    return [(match.sku, match.offer_id) for match in identical] + [(each.sku, each.offer_id) for each in equivalents]


def watched_pages(store: Store, site: str) -> set[str]:
    """Give the keys of the pages that a comparison or an opportunity rests on."""
    return {offer.page for offer in _compared_offers(store, site)} | _opportunity_pages(store, site)


@dataclass
class NightlyPages:
    """The pages to read every night, with the little that a plan needs of their offers, so that those are read once."""

    keys: set[str] = field(default_factory=set)
    reads: dict[tuple[str, str], PageRead] = field(default_factory=dict)  # by page key and offer id
    for_cards: set[tuple[str, str]] = field(default_factory=set)  # likewise: the offers that a card could confirm

    def up_to_date(self, row: Page) -> Page:
        return with_last_read(row, self.reads.get((row.key, sole_offer_id(row) or "")))

    def card_could_confirm(self, row: Page) -> bool:
        return (row.key, sole_offer_id(row)) in self.for_cards


def nightly_pages(store: Store, site: Site) -> set[str]:
    """Give the keys of the pages to read every night."""
    return find_nightly_pages(store, site, counted=()).keys


def find_nightly_pages(store: Store, site: Site, counted: Collection[PriceKind]) -> NightlyPages:
    """Find the pages to read every night. In our own shop that is every page with a price."""
    nightly = NightlyPages()
    offers: Iterable[Offer]
    if site.settings.role == "own":
        offers = (offer for offer in store.query(OFFERS, site.key) if not offer.withdrawn)
    else:
        nightly.keys = _opportunity_pages(store, site.key)
        offers = [*_compared_offers(store, site.key), *_offers_on(store, site.key, nightly.keys)]
    for offer in offers:
        nightly.keys.add(offer.page)
        if offer.page_read:
            nightly.reads[offer.page, offer.external_id] = offer.page_read
        if card_could_confirm(offer, counted):
            nightly.for_cards.add((offer.page, offer.external_id))
    return nightly


def _offers_on(store: Store, site: str, keys: Set[str]) -> list[Offer]:
    ids = {offer_id for page in store.get_many(PAGES, site, keys).values() for offer_id in page.offer_ids}
    return [offer for offer in store.get_many(OFFERS, site, ids).values() if offer.page in keys]


def _compared_offers(store: Store, site: str) -> list[Offer]:
    offer_ids = {offer_id for _, offer_id in compared_pairs(store, site)}
    return list(store.get_many(OFFERS, site, offer_ids).values())


def watch_for_opportunities(store: Store, site: str, pages: Set[str]) -> None:
    """Store the keys of the pages that opportunities rest on, in place of the last ones."""
    known = _opportunity_pages(store, site)
    store.put(WATCHED_PAGES, [WatchedPage(site, key) for key in pages - known])
    store.delete(WATCHED_PAGES, site, known - pages)


def _opportunity_pages(store: Store, site: str) -> set[str]:
    return {page.key for page in store.query(WATCHED_PAGES, site)}
