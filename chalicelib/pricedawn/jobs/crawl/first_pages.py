"""Order the never-read pages. A large rival takes a week to read, and the first morning should not wait for it."""

from collections.abc import Sequence

from pricedawn.discover.due import Frontier
from pricedawn.discover.shapes import Shapes, shape_of
from pricedawn.jobs.crawl.nightly_pages import identical_offers
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.jobs.crawl.visit import Visit

WORTH_ORDERING = 30  # pages: fewer are all read within minutes


def most_promising_first(visit: Visit, frontier: Frontier, keys: Sequence[str]) -> Sequence[str]:
    """Order the pages' keys. Those that resemble a product with no price from this site yet come first.

    Addresses of a barren shape, one whose pages have held no product, come last.
    """
    if len(keys) < WORTH_ORDERING:
        return keys
    entries = [frontier.listed[key] for key in keys]
    resemblance = load_resemblance(visit.context, without_skus=_priced_skus(visit))
    places = resemblance.order(entries)
    barren = _shapes_so_far(frontier).barren
    if barren:
        places.sort(key=lambda place: shape_of(entries[place].url) in barren)
    return [keys[place] for place in places]


def _shapes_so_far(frontier: Frontier) -> Shapes:
    shapes = Shapes()
    for page in frontier.pages.values():
        if page.read_on:
            shapes.note(page.url, bool(page.offer_ids))
    return shapes


def _priced_skus(visit: Visit) -> set[str]:
    """Give our products that already have a price from this site."""
    matched = identical_offers(visit.context.store, visit.site.key)
    return {sku for sku, offer in matched if not offer.withdrawn}
