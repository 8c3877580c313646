"""Pair the sites and offers of two stores, which may have given them different keys."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pricedawn.model.address import Scope
from pricedawn.model.offer import Offer
from pricedawn.model.site import SiteRecord
from pricedawn.store.protocol import Store
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.control import SITES
from pricedawn.store.tables.offers import ALIASES, OFFERS

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class SameSite:
    """A site of the source, as the destination knows it."""

    key: str
    source_is_newer: bool  # it read the site more lately
    read_by_both: bool = False
    offer_ids: dict[str, str] = field(default_factory=dict)  # the destination's by the source's, where they differ

    def with_destination_keys(self, item: Any) -> Any:
        """Give an item of any table with the destination's site key and offer ids."""
        changes: dict[str, Any] = {"site": self.key}
        for name in ("external_id", "offer_id"):
            source_id = getattr(item, name, None)
            if source_id in self.offer_ids:
                changes[name] = self.offer_ids[source_id]
        if getattr(item, "offer_ids", None):
            changes["offer_ids"] = tuple(self.offer_ids.get(source_id, source_id) for source_id in item.offer_ids)
        if getattr(item, "displaced", None):  # the match that a decision overruled
            changes["displaced"] = self.with_destination_keys(item.displaced)
        return replace(item, **changes)


def find_same_sites(source: Store, destination: Store) -> dict[str, SameSite]:
    """Find each of the source's sites in the destination, by its key or else its address. Give them by that key."""
    source_sites = {record.key: record for record in source.query(SITES, CONTROL)}
    by_key = {record.key: record for record in destination.query(SITES, CONTROL)}
    by_address = {Scope.of(record.url): record for record in by_key.values() if record.key not in source_sites}
    same_sites = {}
    for key, record in source_sites.items():
        other = by_key.get(key) or by_address.get(Scope.of(record.url))
        if not other or not other.last_read_at:
            same_sites[key] = SameSite(key=(other or record).key, source_is_newer=True)
            continue
        same_sites[key] = SameSite(
            key=other.key,
            source_is_newer=(record.last_read_at or NEVER) > other.last_read_at,
            read_by_both=True,
            offer_ids=_paired_offers(source, destination, source_site=record, destination_site=other),
        )
    return same_sites


def _paired_offers(
    source: Store, destination: Store, *, source_site: SiteRecord, destination_site: SiteRecord
) -> dict[str, str]:
    """Pair the offers that one alias leads to in the two stores, if neither store has the other's id."""
    destination_ids = {alias.name: alias.external_id for alias in destination.query(ALIASES, destination_site.key)}
    candidates = []
    ids: set[str] = set()
    for alias in source.query(ALIASES, source_site.key):
        destination_id = destination_ids.get(alias.name)
        if alias.external_id and destination_id and destination_id != alias.external_id:
            candidates.append((alias.name, alias.external_id, destination_id))
            ids |= {alias.external_id, destination_id}

    in_source = source.get_many(OFFERS, source_site.key, ids)
    in_destination = destination.get_many(OFFERS, destination_site.key, ids)
    only_in_source = in_source.keys() - in_destination.keys()
    only_in_destination = in_destination.keys() - in_source.keys()
    pairs = {}
    for name, source_id, destination_id in candidates:
        both_unpaired = source_id in only_in_source and destination_id in only_in_destination
        if both_unpaired and _are_the_same(name, in_source[source_id], in_destination[destination_id]):
            pairs[source_id] = destination_id
            only_in_source.remove(source_id)
            only_in_destination.remove(destination_id)
    return pairs


def _are_the_same(alias: str, one: Offer, other: Offer) -> bool:
    """Whether two offers with one alias are one product. Shops give old addresses and SKUs to other products."""
    if one.gtin and other.gtin:
        return one.gtin == other.gtin
    alias_kind = alias.partition(":")[0]
    if alias_kind == "variant" or one.title == other.title:
        return True
    return one.url == other.url and bool(one.sku) and one.sku == other.sku
