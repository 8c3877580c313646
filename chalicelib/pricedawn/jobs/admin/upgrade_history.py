"""Turn format 1's row for each offer and day into spells, a little at a time. Readers understand both meanwhile."""

from collections.abc import Iterator
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.spells import to_file
from pricedawn.model.offer import Offer
from pricedawn.model.price_spells import run_together, spell_of, stored_form
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import HISTORY_UPGRADE, SITES, HistoryUpgrade
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS, PRICES, history_of

_OFFERS_BETWEEN_SAVES = 100


def upgrade_history(context: Context, deadline: datetime) -> bool:
    """Go on from where the last call stopped. Give False if the deadline came first."""
    store = context.store
    progress = store.get(HISTORY_UPGRADE, CONTROL, "upgrade")
    if not progress:
        return True
    for count, offer in enumerate(_offers_from(store, progress), start=1):
        is_late = context.clock.now() >= deadline
        if is_late or count % _OFFERS_BETWEEN_SAVES == 0:
            store.put(HISTORY_UPGRADE, [HistoryUpgrade(site=offer.site, external_id=offer.external_id)])
        if is_late:
            return False
        _file_daily_rows(store, offer)
    store.delete(HISTORY_UPGRADE, CONTROL, ["upgrade"])
    return True


def _offers_from(store: Store, progress: HistoryUpgrade) -> Iterator[Offer]:
    for site in store.query(SITES, CONTROL, start=progress.site):
        yield from store.query(OFFERS, site.key, start=progress.external_id if site.key == progress.site else "")


def _file_daily_rows(store: Store, offer: Offer) -> None:
    """File the rows, and then delete them. The offer is left alone, so a crawl may be writing it."""
    partition = history_of(offer.site, offer.external_id)
    points = list(store.query(PRICES, partition))
    if points:
        spells = run_together(map(spell_of, points))
        store.put(FILED_SPELLS, to_file(offer, [stored_form(spell) for spell in spells]))
        store.delete(PRICES, partition, [str(point.day) for point in points])
