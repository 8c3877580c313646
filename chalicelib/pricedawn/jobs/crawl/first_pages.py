"""The order of never-read pages. A large rival takes a week to read, and the first morning should not wait for it."""

from collections.abc import Sequence

from pricedawn.discover.due import Frontier
from pricedawn.discover.shapes import Shapes, shape_of
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.match import MatchKind
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS

WORTH_ORDERING = 30  # pages: fewer are all read within minutes


def most_promising_first(visit: Visit, frontier: Frontier, keys: Sequence[str]) -> Sequence[str]:
    """Those that resemble a product with no price from this site yet come first, and barren shapes last."""
    if len(keys) < WORTH_ORDERING:
        return keys
    shapes = Shapes()
    for page in frontier.pages.values():
        if page.read_on:
            shapes.note(page.url, bool(page.offer_ids))
    entries, barren = [frontier.listed[key] for key in keys], shapes.barren
    places = load_resemblance(visit.context, _priced_skus(visit)).order(entries)
    if barren:
        places.sort(key=lambda place: shape_of(entries[place].url) in barren)
    return [keys[place] for place in places]


def _priced_skus(visit: Visit) -> set[str]:
    store, site = visit.context.store, visit.site.key
    matches = [match for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL]
    offers = store.get_many(OFFERS, site, (match.offer_id for match in matches))
    return {match.sku for match in matches if (offer := offers.get(match.offer_id)) and not offer.withdrawn}
