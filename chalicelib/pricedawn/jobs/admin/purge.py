"""Erase what is stored about a site that is no longer in the settings. Nothing else ever deletes history."""

from itertools import islice
from typing import Any

from pricedawn.jobs.context import Context
from pricedawn.jobs.history.market_upkeep import erase_rival
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.sites import removed_sites
from pricedawn.language.errors import UserError
from pricedawn.model.price_spells import by_day
from pricedawn.model.site import SiteRecord
from pricedawn.store import file_names
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL, Table
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.control import SITES
from pricedawn.store.tables.matches import MATCHING
from pricedawn.store.tables.offers import ALIASES, FILED_SPELLS, OFFERS, PRICES, history_of
from pricedawn.store.tables.watch import SITE_DAYS

_ITEMS_PER_DELETE = 1000


def find_removed(context: Context, name: str) -> list[SiteRecord]:
    """Find the removed sites with this name or address. There are several if a name was used more than once."""
    removed = removed_sites(context)
    found = [record for record in removed if name in (record.name, record.url)]
    if found:
        return found
    if name in context.settings.sites:
        raise UserError(f'"{name}" is still under [sites] in the settings. Remove its line first.')
    if not removed:
        raise UserError(f'No removed site is called "{name}". Every stored site is still in the settings.')
    names = ", ".join(record.name for record in removed)
    raise UserError(f'No removed site is called "{name}". The removed sites are: {names}.')


def purge(context: Context, site: SiteRecord) -> int:
    """Erase a site's items and files, and say how many price points went. It is safe to repeat.

    The host's pace stays, since the shop asked for it. The next matching takes its offers out of the graph's products.
    """
    store = context.store
    ids = {alias.external_id for alias in store.query(ALIASES, site.key) if alias.external_id}
    points = 0
    for offer in store.query(OFFERS, site.key):
        ids.add(offer.external_id)
        points += len(by_day(offer_history(store, offer)))
    for external_id in ids:
        for history in (PRICES, FILED_SPELLS):
            _delete_partition(store, history, history_of(site.key, external_id))
    for table in all_tables():
        _delete_partition(store, table, site.key)
    for name in [*context.files.names(file_names.HISTORY), *context.files.names(file_names.STATE)]:
        if site.key in name:
            context.files.delete(name)
    context.files.delete(file_names.MORNING_RESULT)
    erase_rival(context.files, site.key)
    store.delete(MATCHING, CONTROL, [site.key])
    store.delete(SITE_DAYS, CONTROL, [site.key])
    store.delete(SITES, CONTROL, [site.key])
    return points


def _delete_partition(store: Store, table: Table[Any], partition: str) -> None:
    sorts = (table.key(item)[1] for item in store.query(table, partition))
    while batch := list(islice(sorts, _ITEMS_PER_DELETE)):
        store.delete(table, partition, batch)
