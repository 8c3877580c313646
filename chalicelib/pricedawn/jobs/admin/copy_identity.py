"""Two stores that met a site apart may have given it, and its offers, different keys. This pairs them up."""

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


@dataclass(frozen=True)
class SameSite:
    """A site of the source, as the destination knows it."""

    key: str
    source_is_newer: bool  # it read the site more lately
    shared: bool = False  # both have read it
    offer_ids: dict[str, str] = field(default_factory=dict)  # only those that differ

    def adopt(self, item: Any) -> Any:
        """The item under the destination's keys."""
        changes: dict[str, Any] = {"site": self.key}
        for name in ("external_id", "offer_id"):
            if (known := getattr(item, name, None)) in self.offer_ids:
                changes[name] = self.offer_ids[known]
        if ids := getattr(item, "offer_ids", None):
            changes["offer_ids"] = tuple(self.offer_ids.get(each, each) for each in ids)
        if displaced := getattr(item, "displaced", None):
            changes["displaced"] = self.adopt(displaced)
        return replace(item, **changes)


def find_same_sites(source: Store, destination: Store) -> dict[str, SameSite]:
    """By the source's site key."""
    ours, theirs = list(source.query(SITES, CONTROL)), list(destination.query(SITES, CONTROL))
    by_key, our_keys = {record.key: record for record in theirs}, {record.key for record in ours}
    by_address = {Scope.of(record.url): record for record in theirs if record.key not in our_keys}
    return {
        record.key: _twin(source, destination, record, by_key.get(record.key) or by_address.get(Scope.of(record.url)))
        for record in ours
    }


def _twin(source: Store, destination: Store, ours: SiteRecord, theirs: SiteRecord | None) -> SameSite:
    if not theirs or not theirs.last_read_at:
        return SameSite((theirs or ours).key, source_is_newer=True)
    newer = (ours.last_read_at or NEVER) > theirs.last_read_at
    return SameSite(theirs.key, newer, shared=True, offer_ids=_offer_twins(source, destination, ours.key, theirs.key))


def _offer_twins(source: Store, destination: Store, our_site: str, their_site: str) -> dict[str, str]:
    """Offers that an alias leads to in both stores, under ids that the other store has never heard of."""
    theirs = {alias.name: alias.external_id for alias in destination.query(ALIASES, their_site)}
    pairs = [
        (alias.name, alias.external_id, other)
        for alias in source.query(ALIASES, our_site)
        if alias.external_id and (other := theirs.get(alias.name)) and other != alias.external_id
    ]
    ids = {each for _, *both in pairs for each in both}
    here, there = source.get_many(OFFERS, our_site, ids), destination.get_many(OFFERS, their_site, ids)
    only_here, only_there, twins = here.keys() - there.keys(), there.keys() - here.keys(), {}
    for name, ours, other in pairs:
        if ours in only_here and other in only_there and _is_same(name, here[ours], there[other]):
            twins[ours] = other
            only_here.remove(ours)
            only_there.remove(other)
    return twins


def _is_same(alias: str, ours: Offer, theirs: Offer) -> bool:
    """Shops give old addresses and SKUs to other products, which must not inherit a history."""
    if ours.gtin and theirs.gtin:
        return ours.gtin == theirs.gtin
    return (
        alias.startswith("variant:")
        or ours.title == theirs.title
        or (ours.url == theirs.url and _one_sku(ours, theirs))
    )


def _one_sku(ours: Offer, theirs: Offer) -> bool:
    return bool(ours.sku) and ours.sku == theirs.sku
