"""Keep the morning's list of what rivals sell and we don't: what matching found, with demand and prices."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.demand.coverage import cover
from pricedawn.jobs.buying.demand import load_demand
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.market import usual_currency
from pricedawn.jobs.sites import load_sites
from pricedawn.model.missing_products import MissingProduct, MissingProducts, RivalListing
from pricedawn.model.offer import Availability
from pricedawn.model.product import Product
from pricedawn.store import file_names
from pricedawn.store.tables.offers import OFFERS

MOST_LISTED = 1000
MOST_SEARCHED = 500  # kept beside those
log = logging.getLogger(__name__)


def load_missing(context: Context) -> MissingProducts | None:
    return KeptFile(context.files, file_names.MISSING_PRODUCTS, MissingProducts).read()


def keep_missing(context: Context, catalog: Sequence[Product]) -> None:
    """Write the list. If that fails the last one stays, with its date, and the report goes on."""
    try:
        found = KeptFile(context.files, file_names.MISSING_CANDIDATES, MissingProducts).read()
        if found and catalog:
            products = _with_offers(context, _most_listed_or_searched(_with_demand(context, found.products, catalog)))
            kept = replace(found, day=context.today, products=tuple(sorted(products, key=most_listed_first)))
            KeptFile(context.files, file_names.MISSING_PRODUCTS, MissingProducts).write(kept)
    except Exception as error:
        log.warning("What rivals sell and we don't could not be listed: %r", error)


def most_listed_first(product: MissingProduct) -> tuple[float, float, str]:
    return -len(product.listings), -(product.demand or 0), product.title


def most_searched_first(product: MissingProduct) -> tuple[float, float, str]:
    return -(product.demand or 0), -len(product.listings), product.title


def _with_demand(
    context: Context, products: Sequence[MissingProduct], catalog: Sequence[Product]
) -> Sequence[MissingProduct]:
    keywords = load_demand(context).keywords
    if not keywords:
        return products
    titles: dict[int | str, tuple[str | None, str | None]] = {}
    titles |= {ours.sku: (ours.title, ours.brand) for ours in catalog}  # they share the searches for a brand
    titles |= {number: (product.title, product.brand) for number, product in enumerate(products)}
    demands = cover(keywords, titles).items
    scored = []
    for number, product in enumerate(products):
        demand = demands.get(number)
        searches = tuple(keyword.text for keyword in demand.keywords) if demand else ()
        scored.append(replace(product, demand=demand.score if demand else 0.0, searches=searches))
    return scored


def _most_listed_or_searched(products: Sequence[MissingProduct]) -> list[MissingProduct]:
    ranked = sorted(products, key=most_listed_first)
    searched = sorted((product for product in ranked[MOST_LISTED:] if product.demand), key=most_searched_first)
    return ranked[:MOST_LISTED] + searched[:MOST_SEARCHED]


def _with_offers(context: Context, products: Sequence[MissingProduct]) -> list[MissingProduct]:
    """Fill in each listing from its offer. One that was withdrawn since matching, or whose site is gone, leaves."""
    wanted = defaultdict(set)
    for product in products:
        for listing in product.listings:
            wanted[listing.site].add(listing.offer_id)
    filled = {}
    for site in load_sites(context):
        hold = hold_on(site.record, context.today)
        for offer_id, offer in context.store.get_many(OFFERS, site.key, wanted[site.key]).items():
            if offer.withdrawn:
                continue
            is_sure = not with_site_doubt(offer, hold).doubts and offer.availability is not Availability.OUT_OF_STOCK
            filled[site.key, offer_id] = RivalListing(
                site=site.key,
                offer_id=offer_id,
                site_name=site.name,
                url=offer.url,
                price=offer.price if is_sure else None,
                currency=offer.currency or usual_currency(context, site),
                seen_on=context.settings.calendar.day_of(offer.seen_at),
            )
    listed = []
    for product in products:
        keys = [(listing.site, listing.offer_id) for listing in product.listings]
        if listings := tuple(filled[key] for key in keys if key in filled):
            listed.append(replace(product, listings=listings))
    return listed
