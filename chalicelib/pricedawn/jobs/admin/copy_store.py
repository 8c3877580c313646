"""Merge one store into another. Nothing is deleted, and nothing older replaces something newer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pricedawn.jobs.admin.copy_identity import NEVER, SameSite, find_same_sites
from pricedawn.model.host import HostRecord
from pricedawn.model.offer import Offer
from pricedawn.model.site import SiteRecord
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL, Table
from pricedawn.store.tables import all_tables
from pricedawn.store.tables.control import FORMAT, HOSTS, SITES, SWITCHES
from pricedawn.store.tables.fleet import FLEET, TICKETS
from pricedawn.store.tables.machine import CREW
from pricedawn.store.tables.mail import MAIL
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS, PRICES

_STAYS_BEHIND = {table.name for table in (FORMAT, SWITCHES, FLEET, TICKETS, CREW)}  # each installation has its own
# An item's age is the first of these that it has. One with none is as old as its site's last crawl.
_DATES = ("seen_at", "decided_at", "fetched_at", "asked_at", "tried_on", "read_on", "sent_at", "expires_at")
_CHUNK, _THREADS = 2000, 16


@runtime_checkable
class _ScansTogether(Protocol):
    def scan_together(self, tables: Sequence[Table[Any]]) -> Iterator[tuple[Table[Any], Any]]: ...


class _Group(NamedTuple):
    table: Table[Any]
    partition: str
    site_is_newer: bool


@dataclass
class Copied:
    read: int = 0
    written: Counter[str] = field(default_factory=Counter)  # by table
    merged_sites: set[str] = field(default_factory=set)  # keys of sites whose older history grew


def copy_store(
    source: Store, destination: Store, now: datetime, on_progress: Callable[[Copied], None] = lambda _: None
) -> Copied:
    """Nothing may crawl into the destination meanwhile. A copy that is cut short can be run again."""
    twins, copied = find_same_sites(source, destination), Copied()
    items = _everything(source, [table for table in all_tables() if table.name not in {*_STAYS_BEHIND, SITES.name}])
    with ThreadPoolExecutor(_THREADS) as pool:
        while chunk := list(islice(items, _CHUNK)):
            groups = _grouped(chunk, twins, now)
            for written in pool.map(partial(_merge, destination), groups, groups.values()):
                copied.written += written
            copied.read += len(chunk)
            on_progress(copied)
    # Last, since these say which side is newer, and a second attempt must decide as the first did.
    for record in source.query(SITES, CONTROL):
        if twin := twins.get(record.key):
            copied.written += Counter({SITES.name: _merge_site(destination, record, twin)})
    if copied.written[PRICES.name]:
        copied.merged_sites = {twin.key for twin in twins.values() if twin.shared}
    return copied


def _everything(store: Store, tables: Sequence[Table[Any]]) -> Iterator[tuple[Table[Any], Any]]:
    if isinstance(store, _ScansTogether):
        return store.scan_together(tables)
    return ((table, item) for table in tables for item in store.scan(table))


def _grouped(chunk: list[tuple[Table[Any], Any]], twins: dict[str, SameSite], now: datetime) -> dict[_Group, list[Any]]:
    groups: dict[_Group, list[Any]] = defaultdict(list)
    for table, item in chunk:
        twin = twins.get(getattr(item, "site", ""))
        if _is_worth_copying(table, item, twin, now):
            item = twin.adopt(item) if twin else item
            groups[_Group(table, table.key(item)[0], bool(twin and twin.source_is_newer))].append(item)
    return groups


def _is_worth_copying(table: Table[Any], item: Any, twin: SameSite | None, now: datetime) -> bool:
    """A match that the newer side lacks is one that it has thrown out."""
    outdated = table is MATCHES and twin is not None and not twin.source_is_newer
    return not outdated and (table.expires(item) or now) >= now


def _merge(destination: Store, group: _Group, items: list[Any]) -> Counter[str]:
    table, partition, site_is_newer = group
    known = destination.get_many(table, partition, [table.key(item)[1] for item in items])
    pairs = ((item, known.get(table.key(item)[1])) for item in items)
    changed = [new for item, old in pairs if (new := _merged(table, item, old, site_is_newer)) != old]
    destination.put(table, changed)
    return Counter({table.name: len(changed)})


def _merged(table: Table[Any], item: Any, old: Any, site_is_newer: bool) -> Any:
    if table is HOSTS:
        return _merged_host(item, old or HostRecord(host=item.host))
    if table is MAIL:
        item = replace(item, claim=None)
    if old is None:
        return item
    newer = item if _is_newer(item, old, site_is_newer) else old
    return _merged_offer(newer, item, old) if table is OFFERS else newer


def _is_newer(item: Any, old: Any, site_is_newer: bool) -> bool:
    name = next((name for name in _DATES if hasattr(item, name)), None)
    ours, theirs = (getattr(each, name) if name else None for each in (item, old))
    if ours == theirs:
        return site_is_newer
    return theirs is None or (ours is not None and ours > theirs)


def _merged_offer(newer: Offer, *both: Offer) -> Offer:
    return replace(newer, first_seen=min(offer.first_seen for offer in both))


def _merged_host(item: HostRecord, old: HostRecord) -> HostRecord:
    """No lease is carried over, and no rest that the shop asked for is cut short."""
    pace = max(old.pace, item.pace, key=lambda pace: pace.answered_at or NEVER)
    rest = max(filter(None, (old.pace.paused_until, item.pace.paused_until)), default=None)
    learned = max(old.pace.learned_delay, item.pace.learned_delay)
    return replace(old, pace=replace(pace, paused_until=rest, learned_delay=learned))


def _merge_site(destination: Store, record: SiteRecord, twin: SameSite) -> bool:
    before = destination.get(SITES, CONTROL, twin.key)

    def merged(old: SiteRecord | None) -> SiteRecord:
        if not old:
            return record
        return replace(record, key=old.key, name=old.name, url=old.url, paused=old.paused or record.paused)

    return twin.source_is_newer and destination.update(SITES, CONTROL, twin.key, merged) != before
