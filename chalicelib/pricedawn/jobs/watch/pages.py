"""Find the pages that watchlists' comparisons rest on."""

from collections.abc import Sequence
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.nightly_pages import compared_pairs
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.jobs.watch.due import is_crawled_rival
from pricedawn.model.product import Catalog
from pricedawn.settings.watch import Watchlist
from pricedawn.store.tables.offers import OFFERS

PagesSeenAt = dict[str, datetime]
"""When each page's offers were last seen, by the page's key."""


def pages_by_site(
    context: Context, catalog: Catalog, watchlists: Sequence[Watchlist]
) -> list[tuple[Site, dict[str, PagesSeenAt]]]:
    """Give each rival that has watched pages, with those pages by the key of their watchlist."""
    skus = {
        watchlist.key: {product.sku for product in catalog.products if watchlist.may_pick(product)}
        for watchlist in watchlists
    }
    found = []
    for site in filter(is_crawled_rival, load_sites(context)):
        skus_here = {each.key: skus[each.key] for each in watchlists if skus[each.key] and each.follows(site.name)}
        pages = _pages_of(context, site, skus_here) if skus_here else {}
        if pages:
            found.append((site, pages))
    return found


def _pages_of(context: Context, site: Site, skus_by_watchlist: dict[str, set[str]]) -> dict[str, PagesSeenAt]:
    any_watched = set().union(*skus_by_watchlist.values())
    pairs = [(sku, offer_id) for sku, offer_id in compared_pairs(context.store, site.key) if sku in any_watched]
    offers = context.store.get_many(OFFERS, site.key, {offer_id for _, offer_id in pairs})
    pages: dict[str, PagesSeenAt] = {}
    for sku, offer_id in pairs:
        offer = offers.get(offer_id)
        if not offer or offer.withdrawn:
            continue
        for watchlist, skus in skus_by_watchlist.items():
            if sku in skus:
                seen_at = pages.setdefault(watchlist, {})
                seen_at[offer.page] = min(offer.seen_at, seen_at.get(offer.page, offer.seen_at))
    return pages
