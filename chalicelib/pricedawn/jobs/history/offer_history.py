"""The one reader of an offer's history."""

from collections.abc import Iterator
from datetime import date

from pricedawn.model.offer import Offer, PricePoint, StoredSpell
from pricedawn.model.price_spells import PriceSpell, by_day, from_day, in_order, spell_of, stored_form
from pricedawn.store.protocol import Store
from pricedawn.store.tables.offers import FILED_SPELLS, PRICES, history_of


def offer_history(store: Store, offer: Offer, since: date | None = None) -> list[PriceSpell]:
    """Give a stored offer's spells, the oldest first. Pass the offer as the store has it: it holds its latest spells.

    With `since`, earlier days are left out, and a spell that began before it starts on that day, with no time. The
    store is then asked only if the offer says that something from that day on is filed there.
    """
    stored = list(offer.spells)
    holds_all_days = since and offer.spells and (offer.filed_through or date.min) < since
    if not holds_all_days:
        stored += filed_spells(store, offer.site, offer.external_id, since)
    spells = in_order(stored)
    return from_day(spells, since) if since else spells


def daily_prices(store: Store, offer: Offer) -> Iterator[PricePoint]:
    """Give a point for each day on which the offer was seen, with its last state of that day."""
    for day, spells in by_day(offer_history(store, offer)).items():
        yield spells[-1].point(offer.site, offer.external_id, day)


def filed_spells(store: Store, site: str, external_id: str, since: date | None = None) -> list[StoredSpell]:
    """Give the spells that are stored apart from an offer, in no order."""
    partition = history_of(site, external_id)
    start = str(since or "")
    # Format 1's rows are read first, since the upgrade files them before it deletes them.
    spells = [stored_form(spell_of(point)) for point in store.query(PRICES, partition, start=start)]
    for filed in store.query(FILED_SPELLS, partition, start=start):
        spells += filed.spells
    return spells
