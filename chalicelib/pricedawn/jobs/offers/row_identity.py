"""Which stored offer a row of a price list is.

A list is read whole and has no addresses, so its rows are compared with all of its offers, and need no aliases.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from pricedawn.jobs.offers.duplicates import recency
from pricedawn.jobs.offers.successors import is_successor
from pricedawn.model.address import digest
from pricedawn.model.offer import Listing, Offer

_Row = TypeVar("_Row", bound=Listing)


def identify_rows(rows: Sequence[_Row], stored: Mapping[str, Offer], now: datetime) -> dict[str, _Row]:
    """Give the rows by external id. A row keeps its id by its key, or else by its barcode, or else by its title."""
    identified: dict[str, _Row] = {}
    waiting = list(rows)
    for field in ("variant_id", "gtin", "title"):
        free_offers = [offer for external_id, offer in stored.items() if external_id not in identified]
        free_offers.sort(key=lambda offer: recency(offer, now))  # of several with one value, the latest wins
        offers_by_value = {_value_of(offer, field): offer for offer in free_offers if getattr(offer, field)}
        rows_with_value = Counter(_value_of(row, field) for row in waiting)
        still_waiting = []
        for row in waiting:
            value = _value_of(row, field)
            offer = offers_by_value.get(value)
            if offer and rows_with_value[value] == 1 and not _is_another_product(row, offer, field):
                identified[offer.external_id] = row
            else:
                still_waiting.append(row)
        waiting = still_waiting

    for row in waiting:
        new_id = digest(row.variant_id, row.gtin, row.title)
        while new_id in stored or new_id in identified:
            new_id = digest(new_id)
        identified[new_id] = row
    return identified


def _value_of(listing: Listing, field: str) -> tuple[str | None, str]:
    """Give a field's value with the size of the case: another size has another price, and so another history."""
    return getattr(listing, field), _units_in_key(listing)


def _units_in_key(listing: Listing) -> str:
    """Give the "12" of a key such as "A-100 x12"."""
    _, separator, units = (listing.variant_id or "").rpartition(" x")
    if separator and units.isdecimal():
        return units
    return ""


def _is_another_product(row: Listing, offer: Offer, field: str) -> bool:
    """Whether the list gave an old code or title to a new product."""
    if is_successor(row, offer):
        return True
    other_barcode = bool(row.gtin and offer.gtin and row.gtin != offer.gtin)
    return other_barcode and (field == "title" or row.title != offer.title)
