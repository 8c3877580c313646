"""Merge one store into another. Nothing is deleted, and nothing older replaces something newer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pricedawn.jobs.admin.copy_identity import NEVER, SameSite, find_same_sites
from pricedawn.jobs.offers.spells import Recorded, joined_copies
from pricedawn.model.host import HostRecord
from pricedawn.model.offer import FiledSpells, Offer
from pricedawn.model.site import SiteRecord
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL, Table
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.alerts import ALERT_PARTS, OUTBOXES
from pricedawn.store.tables.api_keys import API_KEYS
from pricedawn.store.tables.control import FORMAT, HISTORY_UPGRADE, HOSTS, SITES, SWITCHES, HistoryUpgrade
from pricedawn.store.tables.fleet import FLEET, TICKETS
from pricedawn.store.tables.machine import CREW
from pricedawn.store.tables.mail import MAIL
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS, PRICES
from pricedawn.store.tables.versions import VERSIONS

# Each installation has its own. An alert that waited in both would be sent twice, and a revoked key would return.
_NOT_COPIED = (FORMAT, HISTORY_UPGRADE, SWITCHES, FLEET, TICKETS, CREW, VERSIONS, OUTBOXES, ALERT_PARTS, API_KEYS)
# An item's age is the first of these that it has. One with none is as old as its site's last crawl.
_DATE_FIELDS = ("seen_at", "decided_at", "fetched_at", "asked_at", "tried_on", "read_on", "sent_at", "expires_at")
_ITEMS_AT_ONCE = 2000
_THREADS = 16

_TableItem = tuple[Table[Any], Any]


@runtime_checkable
class _ScansTogether(Protocol):
    def scan_together(self, tables: Sequence[Table[Any]]) -> Iterator[_TableItem]: ...


class _Partition(NamedTuple):
    """One of the destination's, whose items are read and written together."""

    table: Table[Any]
    key: str
    source_is_newer: bool


@dataclass
class Copied:
    read: int = 0
    written: Counter[str] = field(default_factory=Counter)  # by table
    merged_sites: set[str] = field(default_factory=set)  # keys of sites whose older history grew


def copy_store(
    source: Store, destination: Store, now: datetime, on_progress: Callable[[Copied], None] = lambda _: None
) -> Copied:
    """Copy the source's items. Nothing may crawl into the destination meanwhile. It is safe to run again."""
    same_sites = find_same_sites(source, destination)
    copied = Copied()
    tables = [table for table in all_tables() if table not in (*_NOT_COPIED, SITES, FILED_SPELLS)]
    # Filed spells have a pass of their own, after the others: the source may be moving spells there meanwhile.
    items = chain(_scan(source, tables), _scan(source, [FILED_SPELLS]))
    with ThreadPoolExecutor(_THREADS) as pool:
        while some_items := list(islice(items, _ITEMS_AT_ONCE)):
            partitions = _by_partition(some_items, same_sites, now)
            for written in pool.map(partial(_merge_partition, destination), partitions, partitions.values()):
                copied.written += written
            copied.read += len(some_items)
            on_progress(copied)
    # The sites go last, since they say which side is newer, and a second attempt must decide as the first did.
    for record in source.query(SITES, CONTROL):
        same_site = same_sites.get(record.key)
        if same_site and same_site.source_is_newer and _merge_site(destination, record, same_site.key):
            copied.written[SITES.name] += 1
    if copied.written[PRICES.name]:
        destination.put(HISTORY_UPGRADE, [HistoryUpgrade()])
    if any(copied.written[table.name] for table in (PRICES, FILED_SPELLS, OFFERS)):
        copied.merged_sites = {site.key for site in same_sites.values() if site.read_by_both}
    return copied


def _scan(store: Store, tables: Sequence[Table[Any]]) -> Iterator[_TableItem]:
    if isinstance(store, _ScansTogether):
        return store.scan_together(tables)
    return ((table, item) for table in tables for item in store.scan(table))


def _by_partition(
    items: list[_TableItem], same_sites: dict[str, SameSite], now: datetime
) -> dict[_Partition, list[Any]]:
    """Give the items that are worth copying the destination's keys, and group them."""
    partitions: dict[_Partition, list[Any]] = defaultdict(list)
    for table, item in items:
        expires = table.expires(item)
        if expires and expires < now:
            continue
        site = same_sites.get(getattr(item, "site", ""))
        if table is MATCHES and site and not site.source_is_newer:
            continue  # a match that the newer side lacks is one that it has thrown out
        if site:
            item = site.with_destination_keys(item)
        partition = _Partition(table, table.key(item)[0], source_is_newer=bool(site and site.source_is_newer))
        partitions[partition].append(item)
    return partitions


def _merge_partition(destination: Store, partition: _Partition, items: list[Any]) -> Counter[str]:
    """Write the items that change the destination, and count them under their table's name."""
    table = partition.table
    sorts = [table.key(item)[1] for item in items]
    stored = destination.get_many(table, partition.key, sorts)
    changed = []
    filed: list[FiledSpells] = []
    for sort, item in zip(sorts, items, strict=True):
        if table is OFFERS and sort in stored:
            merged, its_filed = _merged_offer(item, stored[sort], source_is_newer=partition.source_is_newer)
            filed += its_filed
        else:
            merged = _merged(partition, item, stored.get(sort))
        if merged != stored.get(sort):
            changed.append(merged)
    destination.put(FILED_SPELLS, filed)
    destination.put(table, changed)
    return Counter({table.name: len(changed)})


def _merged_offer(item: Offer, stored: Offer, *, source_is_newer: bool) -> Recorded:
    """Give the later sighting, with the history of both."""
    newer, older = (item, stored) if _is_newer(item, stored, when_equal=source_is_newer) else (stored, item)
    return joined_copies(replace(newer, first_seen=min(item.first_seen, stored.first_seen)), older)


def _merged(partition: _Partition, item: Any, stored: Any) -> Any:
    """Give what the destination should hold, from the source's item and its own, if it has one."""
    if partition.table is HOSTS:
        return _merged_host(item, stored or HostRecord(host=item.host))
    if partition.table is MAIL:
        item = replace(item, claim=None)
    if stored is None:
        return item
    return item if _is_newer(item, stored, when_equal=partition.source_is_newer) else stored


def _is_newer(item: Any, stored: Any, *, when_equal: bool) -> bool:
    item_date = _date_of(item)
    stored_date = _date_of(stored)
    if item_date == stored_date:
        return when_equal
    return stored_date is None or (item_date is not None and item_date > stored_date)


def _date_of(item: Any) -> Any:
    for name in _DATE_FIELDS:
        if hasattr(item, name):
            return getattr(item, name)
    return None


def _merged_host(item: HostRecord, stored: HostRecord) -> HostRecord:
    """Keep the longer pause and the slower pace that the shop asked of either side. No lease is carried over."""
    latest = max(stored.pace, item.pace, key=lambda pace: pace.answered_at or NEVER)
    paused_until = max(filter(None, (stored.pace.paused_until, item.pace.paused_until)), default=None)
    learned_delay = max(stored.pace.learned_delay, item.pace.learned_delay)
    return replace(stored, pace=replace(latest, paused_until=paused_until, learned_delay=learned_delay))


def _merge_site(destination: Store, record: SiteRecord, key: str) -> bool:
    """Store the source's record under the destination's key, name and address. Say whether anything changed."""
    before = destination.get(SITES, CONTROL, key)

    def merged(stored: SiteRecord | None) -> SiteRecord:
        if not stored:
            return record
        return replace(record, key=stored.key, name=stored.name, url=stored.url, paused=stored.paused or record.paused)

    return destination.update(SITES, CONTROL, key, merged) != before
