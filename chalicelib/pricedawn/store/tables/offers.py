"""Offers and their history. Nothing here expires."""

from pricedawn.model.offer import Alias, Description, DuplicateSearch, Merge, Offer, PricePoint
from pricedawn.store.table import Table


def history_of(site: str, external_id: str) -> str:
    """Give the partition of an offer's price points."""
    return f"{site}#{external_id}"


OFFERS = Table("offer", Offer, lambda offer: (offer.site, offer.external_id), gtin=lambda offer: offer.gtin)
DESCRIPTIONS = Table("description", Description, lambda item: (item.site, item.external_id))
ALIASES = Table("alias", Alias, lambda alias: (alias.site, alias.name))
MERGES = Table("merge", Merge, lambda merge: (merge.site, merge.external_id))
DUPLICATE_SEARCHES = Table("duplicate_search", DuplicateSearch, lambda search: (search.site, "search"))
PRICES = Table("price", PricePoint, lambda point: (history_of(point.site, point.external_id), str(point.day)))
