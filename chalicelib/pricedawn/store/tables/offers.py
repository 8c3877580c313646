"""Offers and their history. Nothing here expires."""

import msgspec

from pricedawn.model.address import digest
from pricedawn.model.offer import Alias, Description, DuplicateSearch, FiledSpells, Merge, Offer, PricePoint
from pricedawn.store.table import Table


def history_of(site: str, external_id: str) -> str:
    """Give the partition of the history that is stored apart from an offer."""
    return f"{site}#{external_id}"


def _key_of_filed(filed: FiledSpells) -> tuple[str, str]:
    """Name the item by its content, so that no write, from whichever store, replaces other spells."""
    content = digest(msgspec.json.encode(filed.spells).decode())
    return history_of(filed.site, filed.external_id), f"{filed.last_day}#{content}"


OFFERS = Table(
    "offer", Offer, lambda offer: (offer.site, offer.external_id), gtin=lambda offer: offer.gtin, versioned=True
)
DESCRIPTIONS = Table("description", Description, lambda item: (item.site, item.external_id))
ALIASES = Table("alias", Alias, lambda alias: (alias.site, alias.name))
MERGES = Table("merge", Merge, lambda merge: (merge.site, merge.external_id))
DUPLICATE_SEARCHES = Table("duplicate_search", DuplicateSearch, lambda search: (search.site, "search"))
FILED_SPELLS = Table("spells", FiledSpells, _key_of_filed)
# Format 1's row for each offer and day. It is still read, until jobs/admin/upgrade_history.py has filed it.
PRICES = Table("price", PricePoint, lambda point: (history_of(point.site, point.external_id), str(point.day)))
