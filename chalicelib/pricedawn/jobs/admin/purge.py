"""Erase what is stored about a site that is no longer in the settings. Nothing else ever deletes history."""

from itertools import islice
from typing import Any

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import removed_sites
from pricedawn.language.errors import UserError
from pricedawn.model.site import SiteRecord
from pricedawn.store import file_names
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL, Table
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.control import SITES
from pricedawn.store.tables.matches import MATCHING
from pricedawn.store.tables.offers import ALIASES, OFFERS, PRICES, history_of


def find_removed(context: Context, name: str) -> list[SiteRecord]:
    """Several, if the name was used for one removed site after another."""
    removed = removed_sites(context)
    if found := [record for record in removed if name in (record.name, record.url)]:
        return found
    if name in context.settings.sites:
        raise UserError(f'"{name}" is still under [sites] in the settings. Remove its line first.')
    names = ", ".join(record.name for record in removed)
    hint = f"The removed sites are: {names}" if names else "Every stored site is still in the settings"
    raise UserError(f'No removed site is called "{name}". {hint}.')


def purge(context: Context, site: SiteRecord) -> int:
    """How many price points went. It is safe to repeat. The host's pace stays, since the shop asked for it."""
    store = context.store
    ids = {alias.external_id for alias in store.query(ALIASES, site.key) if alias.external_id}
    ids |= {offer.external_id for offer in store.query(OFFERS, site.key)}
    points = sum(_empty(store, PRICES, history_of(site.key, each)) for each in ids)
    for table in all_tables():
        _empty(store, table, site.key)
    for name in (name for folder in (file_names.HISTORY, file_names.STATE) for name in context.files.names(folder)):
        if site.key in name:
            context.files.delete(name)
    store.delete(MATCHING, CONTROL, [site.key])
    store.delete(SITES, CONTROL, [site.key])
    return points


def _empty(store: Store, table: Table[Any], partition: str) -> int:
    sorts, count = (table.key(item)[1] for item in store.query(table, partition)), 0
    while batch := list(islice(sorts, 1000)):
        store.delete(table, partition, batch)
        count += len(batch)
    return count
