"""List the pasted URLs that were removed lately, and bring one back."""

from pricedawn.compare.still_holds import barcode_changed
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import decide_unless_answered
from pricedawn.jobs.sites import load_sites
from pricedawn.model.page import GivenPage
from pricedawn.model.pasted import RemovedUrl
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import GIVEN_PAGES
from pricedawn.store.tables.web import PASTED_URLS, REMOVED_URLS


def removed_urls(context: Context) -> list[RemovedUrl]:
    """List those that can still be brought back, the latest first."""
    now = context.clock.now()
    removed = [item for site in load_sites(context) for item in context.store.query(REMOVED_URLS, site.key)]
    return sorted((item for item in removed if item.kept_until > now), key=lambda item: item.removed_at, reverse=True)


def restore_url(context: Context, site_key: str, url: str, sku: str) -> bool:
    """Put a removed URL back as it was, and say whether there was one. An answer given meanwhile stays."""
    store = context.store
    for removed in removed_urls(context):
        pasted = removed.pasted
        if (pasted.site, pasted.url, pasted.sku) != (site_key, url, sku):
            continue
        store.put(GIVEN_PAGES, [GivenPage(site_key, url)])
        store.put(PASTED_URLS, [pasted])
        for offer in store.get_many(OFFERS, site_key, removed.confirmed).values():
            if not barcode_changed(removed.confirmed[offer.external_id], offer.gtin):
                decide_unless_answered(context, offer, sku, same=True)
        _, key = REMOVED_URLS.key(removed)
        store.delete(REMOVED_URLS, site_key, [key])
        return True
    return False
