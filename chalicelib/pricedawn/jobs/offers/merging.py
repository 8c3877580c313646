"""Merge a site's duplicate offers, with their history, matches and decisions. Call it under the site's lease."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from itertools import islice

from pricedawn.jobs.context import Context
from pricedawn.jobs.history.offer_history import daily_prices, offer_history
from pricedawn.jobs.offers.duplicates import Duplicates, find_duplicates, histories_clash, joined, recency
from pricedawn.jobs.offers.shared_codes import PARTS, SharedCodes, fingerprint
from pricedawn.jobs.offers.spells import filed_up_to, with_history_of, with_spells
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import DuplicateSearch, Merge, Offer
from pricedawn.model.price_spells import PriceSpell, by_day, from_day
from pricedawn.store.protocol import Store
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import (
    ALIASES,
    DESCRIPTIONS,
    DUPLICATE_SEARCHES,
    FILED_SPELLS,
    MERGES,
    OFFERS,
    PRICES,
    history_of,
)
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.pages import PAGES
from pricedawn.store.tables.web import PASTED_URLS

_MERGES_AT_ONCE = 50_000
_OFFERS_BETWEEN_CHECKPOINTS = 1000


def merge_duplicates(context: Context, site: str, checkpoint: Callable[[], None] = lambda: None) -> int:
    """Merge until no duplicates are left, and say how many offers went.

    It may be cut short anywhere, as when `checkpoint` raises. The next call then finishes the work.
    """
    store = context.store
    merged = 0
    while True:
        unfinished = (merge for merge in store.query(MERGES, site) if not merge.done)
        merges = list(islice(unfinished, _MERGES_AT_ONCE))
        if not merges:
            if _plan_merges(store, site, checkpoint):
                continue
            return merged
        checkpoint()
        _redirect_references(store, site, {merge.external_id: merge.into for merge in merges})
        for merge in merges:
            checkpoint()
            _carry_out(store, merge, context.clock.now())
        merged += len(merges)


def current_id(store: Store, site: str, external_id: str) -> str:
    """Follow an id from an old link or export to the offer that it was merged into."""
    visited = {external_id}
    while not store.get(OFFERS, site, external_id):
        merge = store.get(MERGES, site, external_id)
        if not merge or merge.into in visited:
            break
        external_id = merge.into
        visited.add(external_id)
    return external_id


def _plan_merges(store: Store, site: str, checkpoint: Callable[[], None]) -> bool:
    """Store one round of merges, going on from where the last worker left it. Say whether the round has any."""
    codes = SharedCodes()
    for count, offer in enumerate(store.query(OFFERS, site), start=1):
        codes.add(offer)
        if count % _OFFERS_BETWEEN_CHECKPOINTS == 0:
            checkpoint()

    unfinished = next(store.query(DUPLICATE_SEARCHES, site), None)
    search = unfinished or DuplicateSearch(site=site)
    taken: set[str] = set()
    for part in range(search.next_part, PARTS):
        groups = codes.groups(part)
        if not groups:
            continue
        checkpoint()
        merges = _merges_of(store, site, _duplicates_in(store, site, groups), taken=taken)
        store.put(MERGES, merges)
        search = replace(search, next_part=part + 1, found_any=search.found_any or bool(merges))
        store.put(DUPLICATE_SEARCHES, [search])
    if search.next_part:
        store.delete(DUPLICATE_SEARCHES, site, [DUPLICATE_SEARCHES.key(search)[1]])
    return search.found_any


def _duplicates_in(store: Store, site: str, groups: dict[int, list[str]]) -> list[Duplicates]:
    """Judge each group of offers by the code that it shares."""
    offers = store.get_many(OFFERS, site, {external_id for ids in groups.values() for external_id in ids})
    pairs = []
    for number, ids in groups.items():
        group = [offers[external_id] for external_id in ids if external_id in offers]
        pairs += [pair for pair in find_duplicates(group) if fingerprint(pair.alias) == number]
    return pairs


def _merges_of(store: Store, site: str, pairs: list[Duplicates], *, taken: set[str]) -> list[Merge]:
    """Choose merges, and add their offers to `taken`. None is in two: the next round judges what this one joined."""
    aliases = store.get_many(ALIASES, site, {pair.alias for pair in pairs})
    merges: list[Merge] = []
    for pair in pairs:
        kept = pair.kept.external_id
        dropped = pair.dropped.external_id
        alias_is_shared = pair.alias in aliases and aliases[pair.alias].external_id is None
        if alias_is_shared or kept in taken or dropped in taken:
            continue
        if not histories_clash(daily_prices(store, pair.kept), daily_prices(store, pair.dropped)):
            merges.append(Merge(site=site, external_id=dropped, into=kept))
            taken |= {kept, dropped}
    return merges


def _redirect_references(store: Store, site: str, new_ids: dict[str, str]) -> None:
    """Make aliases, pages and pasted addresses name the offers that are kept."""
    aliases = [
        replace(alias, external_id=new_ids[alias.external_id])
        for alias in store.query(ALIASES, site)
        if alias.external_id in new_ids
    ]
    store.put(ALIASES, aliases)
    pages = [
        replace(page, offer_ids=_renamed(page.offer_ids, new_ids))
        for page in store.query(PAGES, site)
        if not new_ids.keys().isdisjoint(page.offer_ids)
    ]
    store.put(PAGES, pages)
    pasted_urls = [
        replace(pasted, linked=_renamed(pasted.linked, new_ids), candidates=_renamed(pasted.candidates, new_ids))
        for pasted in store.query(PASTED_URLS, site)
        if not new_ids.keys().isdisjoint((*pasted.linked, *pasted.candidates))
    ]
    store.put(PASTED_URLS, pasted_urls)


def _renamed(ids: tuple[str, ...], new_ids: dict[str, str]) -> tuple[str, ...]:
    """Replace the ids that were merged away, keeping the order and dropping repeats."""
    return tuple(dict.fromkeys(new_ids.get(external_id, external_id) for external_id in ids))


def _carry_out(store: Store, merge: Merge, now: datetime) -> None:
    """Move all that one offer has to the other. Each thing is copied before it is deleted."""
    site = merge.site
    offers = store.get_many(OFFERS, site, (merge.external_id, merge.into))
    dropped = offers.get(merge.external_id)
    kept = offers.get(merge.into)
    if kept and dropped:
        kept = _with_days_of(store, kept, dropped)
        _move_decisions_and_matches(store, merge)
        _move_equivalents(store, merge)
        _move_cleared_doubt(store, merge, now)
        _store_joined(store, kept, dropped, now)
        store.delete(OFFERS, site, [merge.external_id])
    if kept:
        partition = history_of(site, merge.external_id)
        store.delete(PRICES, partition, [PRICES.key(point)[1] for point in store.query(PRICES, partition)])
        filed = store.query(FILED_SPELLS, partition)
        store.delete(FILED_SPELLS, partition, [FILED_SPELLS.key(item)[1] for item in filed])
        store.delete(DESCRIPTIONS, site, [merge.external_id])
    store.put(MERGES, [replace(merge, done=True)])


def _with_days_of(store: Store, kept: Offer, dropped: Offer) -> Offer:
    """Give the kept offer each day of which the dropped one knows more. The caller stores the offer."""
    own_days = by_day(offer_history(store, kept))
    other_days = by_day(offer_history(store, dropped))
    gained = []
    for day, spells in other_days.items():
        if _knows_more(spells, own_days.get(day, [])):
            gained += [replace(spell, last_day=day) for spell in from_day(spells, day)]
    recorded = with_spells(kept, gained)
    store.put(FILED_SPELLS, recorded.filed)
    return filed_up_to(recorded.offer, max([*own_days, *other_days], default=None))


def _knows_more(day: list[PriceSpell], own_day: list[PriceSpell]) -> bool:
    """Whether a day fills a gap, has a sure price where our own has none, or ends as ours does after more changes."""
    if not own_day or (day[-1].has_sure_price and not own_day[-1].has_sure_price):
        return True
    return day[-1].state == own_day[-1].state and len(day) > len(own_day)


def _move_decisions_and_matches(store: Store, merge: Merge) -> None:
    """Move both to the kept offer. Of two decisions on one product the later stands, and it outranks the matcher."""
    site = merge.site
    old_id = merge.external_id
    new_id = merge.into
    decisions = {decision.sku: decision for decision in store.query(DECISIONS, site, prefix=pair_key(new_id, ""))}
    old_decisions = list(store.query(DECISIONS, site, prefix=pair_key(old_id, "")))
    for decision in old_decisions:
        if decision.sku not in decisions or decision.decided_at > decisions[decision.sku].decided_at:
            displaced = decision.displaced and replace(decision.displaced, offer_id=new_id)
            decisions[decision.sku] = replace(decision, offer_id=new_id, displaced=displaced)
    refused_skus = {sku for sku, decision in decisions.items() if not decision.same}

    old_matches = list(store.query(MATCHES, site, prefix=pair_key(old_id, "")))
    matches = [*old_matches, *store.query(MATCHES, site, prefix=pair_key(new_id, ""))]
    matches.sort(key=lambda match: (match.method is MatchMethod.PERSON, match.score))  # the last one written stays

    store.put(DECISIONS, decisions.values())
    store.put(MATCHES, [replace(match, offer_id=new_id) for match in matches if match.sku not in refused_skus])
    store.delete(MATCHES, site, [pair_key(new_id, sku) for sku in refused_skus])
    store.delete(MATCHES, site, [pair_key(old_id, match.sku) for match in old_matches])
    store.delete(DECISIONS, site, [pair_key(old_id, decision.sku) for decision in old_decisions])


def _move_equivalents(store: Store, merge: Merge) -> None:
    """Move editors' declarations of equivalence. If both offers have one for a product, the later stands."""
    old = list(store.query(EQUIVALENTS, merge.site, prefix=pair_key(merge.external_id, "")))
    if not old:
        return
    both = [*old, *store.query(EQUIVALENTS, merge.site, prefix=pair_key(merge.into, ""))]
    latest = {item.sku: item for item in sorted(both, key=lambda item: item.declared_at)}
    store.put(EQUIVALENTS, [replace(item, offer_id=merge.into) for item in latest.values()])
    store.delete(EQUIVALENTS, merge.site, [pair_key(merge.external_id, item.sku) for item in old])


def _move_cleared_doubt(store: Store, merge: Merge, now: datetime) -> None:
    """Move an editor's clearing of a doubt. If both offers have one, that of the offer seen last stands."""
    cleared = store.get_many(CLEARED_DOUBTS, merge.site, (merge.external_id, merge.into))
    if merge.external_id in cleared:
        latest = max(store.get_many(OFFERS, merge.site, cleared).values(), key=lambda offer: recency(offer, now))
        store.put(CLEARED_DOUBTS, [replace(cleared[latest.external_id], external_id=merge.into)])
        store.delete(CLEARED_DOUBTS, merge.site, [merge.external_id])


def _store_joined(store: Store, kept: Offer, dropped: Offer, now: datetime) -> None:
    offer = with_history_of(joined(kept, dropped, now), kept)
    description = store.get(DESCRIPTIONS, kept.site, dropped.external_id)
    if description and offer.description_digest != kept.description_digest:
        store.put(DESCRIPTIONS, [replace(description, external_id=kept.external_id)])
    store.put(OFFERS, [offer])
