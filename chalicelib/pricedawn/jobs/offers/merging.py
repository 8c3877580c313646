"""Merge a site's duplicate offers, with all that hangs on them. Call it under the site's lease."""

from collections.abc import Callable
from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import load_trails, save_trails
from pricedawn.jobs.offers.duplicates import find_duplicates, histories_clash, joined
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import Merge, Offer, PricePoint
from pricedawn.store.protocol import Store
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, MERGES, OFFERS, PRICES, history_of
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.pages import PAGES
from pricedawn.store.tables.web import PASTED_URLS


def merge_duplicates(context: Context, site: str, checkpoint: Callable[[], None] = lambda: None) -> int:
    """How many offers were merged away. It may be cut short anywhere, and is then finished by the next call."""
    store, count = context.store, 0
    while merges := [each for each in store.query(MERGES, site) if not each.done] or _found(store, site, checkpoint):
        checkpoint()
        store.put(MERGES, merges)
        _redirect(context, site, {merge.external_id: merge.into for merge in merges})
        for merge in merges:
            checkpoint()
            _merge(store, merge)
        count += len(merges)
    return count


def current_id(store: Store, site: str, external_id: str) -> str:
    """Where an id went, for one that comes from an old link or export."""
    seen = {external_id}
    while not store.get(OFFERS, site, external_id) and (merge := store.get(MERGES, site, external_id)):
        if merge.into in seen:
            break
        seen.add(external_id := merge.into)
    return external_id


def _found(store: Store, site: str, checkpoint: Callable[[], None]) -> list[Merge]:
    """No offer is in two of them: the next round judges what this one has joined."""
    twins = list(find_duplicates(store.query(OFFERS, site)))
    aliases = store.get_many(ALIASES, site, {each.alias for each in twins})
    merges: list[Merge] = []
    taken: set[str] = set()
    for each in twins:
        kept, dropped = each.kept.external_id, each.dropped.external_id
        shared = each.alias in aliases and aliases[each.alias].external_id is None
        if shared or not taken.isdisjoint((kept, dropped)):
            continue
        checkpoint()
        if not histories_clash(_history(store, site, kept), _history(store, site, dropped)):
            merges.append(Merge(site=site, external_id=dropped, into=kept))
            taken |= {kept, dropped}
    return merges


def _redirect(context: Context, site: str, targets: dict[str, str]) -> None:
    store = context.store
    aliases = [(alias, targets.get(alias.external_id or "")) for alias in store.query(ALIASES, site)]
    store.put(ALIASES, [replace(alias, external_id=target) for alias, target in aliases if target])
    pages = [
        replace(page, offer_ids=_moved(page.offer_ids, targets))
        for page in store.query(PAGES, site)
        if not targets.keys().isdisjoint(page.offer_ids)
    ]
    store.put(PAGES, pages)
    pasted = [
        replace(item, linked=_moved(item.linked, targets), candidates=_moved(item.candidates, targets))
        for item in store.query(PASTED_URLS, site)
        if not targets.keys().isdisjoint((*item.linked, *item.candidates))
    ]
    store.put(PASTED_URLS, pasted)
    # The morning reads again whatever recent history it lacks.
    known = load_trails(context.files, site)
    if stale := known.trails.keys() & {*targets, *targets.values()}:
        known.trails = {each: trail for each, trail in known.trails.items() if each not in stale}
        save_trails(context.files, site, known)


def _moved(ids: tuple[str, ...], targets: dict[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(targets.get(each, each) for each in ids))


def _merge(store: Store, merge: Merge) -> None:
    """All is copied before anything is deleted."""
    site, old, new = merge.site, merge.external_id, merge.into
    offers, points = store.get_many(OFFERS, site, (old, new)), _history(store, site, old)
    if old in offers and new in offers:
        sound = {point.day for point in _history(store, site, new) if point.price and not point.doubted}
        held = {point.day for point in _history(store, site, new)}
        better = (each for each in points if each.day not in (sound if each.price and not each.doubted else held))
        store.put(PRICES, [replace(point, external_id=new) for point in better])
        _move_choices(store, site, old, new)
        _join(store, offers[new], offers[old])
        store.delete(OFFERS, site, [old])
    if new in offers:
        store.delete(PRICES, history_of(site, old), [str(point.day) for point in points])
        store.delete(DESCRIPTIONS, site, [old])
    store.put(MERGES, [replace(merge, done=True)])


def _join(store: Store, kept: Offer, dropped: Offer) -> None:
    offer = joined(kept, dropped)
    text = store.get(DESCRIPTIONS, kept.site, dropped.external_id)
    if text and offer.description_digest != kept.description_digest:
        store.put(DESCRIPTIONS, [replace(text, external_id=kept.external_id)])
    store.put(OFFERS, [offer])


def _move_choices(store: Store, site: str, old: str, new: str) -> None:
    """Of two decisions on one pair the later stands, and a decision outranks the matcher."""
    decisions = {each.sku: each for each in store.query(DECISIONS, site, prefix=pair_key(new, ""))}
    moved = list(store.query(DECISIONS, site, prefix=pair_key(old, "")))
    for each in moved:
        if each.sku not in decisions or each.decided_at > decisions[each.sku].decided_at:
            displaced = each.displaced and replace(each.displaced, offer_id=new)
            decisions[each.sku] = replace(each, offer_id=new, displaced=displaced)
    old_matches = list(store.query(MATCHES, site, prefix=pair_key(old, "")))
    both = [*old_matches, *store.query(MATCHES, site, prefix=pair_key(new, ""))]
    both.sort(key=lambda match: (match.method is MatchMethod.PERSON, match.score))
    refused = {sku for sku, decision in decisions.items() if not decision.same}
    store.put(DECISIONS, decisions.values())
    store.put(MATCHES, [replace(match, offer_id=new) for match in both if match.sku not in refused])
    cleared = store.get_many(CLEARED_DOUBTS, site, (old, new))
    if old in cleared:
        latest = max(store.get_many(OFFERS, site, cleared).values(), key=lambda offer: offer.seen_at)
        store.put(CLEARED_DOUBTS, [replace(cleared[latest.external_id], external_id=new)])
    unwanted = [*(pair_key(old, match.sku) for match in old_matches), *(pair_key(new, sku) for sku in refused)]
    store.delete(MATCHES, site, unwanted)
    store.delete(DECISIONS, site, [pair_key(old, each.sku) for each in moved])
    store.delete(CLEARED_DOUBTS, site, [old])


def _history(store: Store, site: str, external_id: str) -> list[PricePoint]:
    return list(store.query(PRICES, history_of(site, external_id)))
