"""Add to an offer's history. The offer holds its latest spells, so a sighting costs no write of its own.

Older spells are filed apart. The caller stores what is filed before the offer that no longer holds it.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from pricedawn.model.clock import Calendar
from pricedawn.model.frozen import replace
from pricedawn.model.offer import FiledSpells, Offer, StoredSpell
from pricedawn.model.price_spells import PriceSpell, sighting_of, stored_form

MOST_HELD = 4  # with so few, an offer still fits one of DynamoDB's write units
_MOST_IN_AN_ITEM = 100


class Recorded(NamedTuple):
    offer: Offer
    filed: list[FiledSpells]


def with_history_of(offer: Offer, stored: Offer) -> Offer:
    """Give an offer the history of the stored one that it replaces."""
    first_seen = min(offer.first_seen, stored.first_seen)
    return replace(offer, first_seen=first_seen, spells=stored.spells, filed_through=stored.filed_through)


def with_sighting(offer: Offer, calendar: Calendar) -> Recorded:
    """Add the offer's own state, at the time at which it was seen."""
    return with_spells(offer, [sighting_of(offer, offer.seen_at, calendar.day_of(offer.seen_at))])


def with_spells(offer: Offer, spells: Iterable[PriceSpell]) -> Recorded:
    """Add spells. On their days they stand above all that the offer had."""
    held = list(offer.spells)
    for spell in spells:
        if not held and offer.first_seen < spell.first_day:  # its earlier days are in rows of format 1
            offer = filed_up_to(offer, spell.first_day)
        new = stored_form(spell)
        if held and _goes_on(held[-1], new):
            held[-1] = held[-1]._replace(last_day=new.last_day)
        else:
            held.append(new._replace(rank=_next_rank(held, spell)))
    filed = []
    if len(held) > MOST_HELD:
        filed = to_file(offer, held[:-1])
        held = held[-1:]
    return Recorded(with_filed(replace(offer, spells=tuple(held)), filed), filed)


def to_file(offer: Offer, spells: Sequence[StoredSpell]) -> list[FiledSpells]:
    """Make the items that keep these spells apart from the offer."""
    starts = range(0, len(spells), _MOST_IN_AN_ITEM)
    groups = (tuple(spells[start : start + _MOST_IN_AN_ITEM]) for start in starts)
    return [FiledSpells(offer.site, offer.external_id, group) for group in groups]


def with_filed(offer: Offer, filed: Iterable[FiledSpells]) -> Offer:
    """Note in the offer that its history has these items too."""
    return filed_up_to(offer, max((item.last_day for item in filed), default=None))


def filed_up_to(offer: Offer, day: date | None) -> Offer:
    """Note in the offer that the store may have spells of it apart, up to that day."""
    if day is None or (offer.filed_through and offer.filed_through >= day):
        return offer
    return replace(offer, filed_through=day)


def joined_copies(newer: Offer, older: Offer) -> Recorded:
    """Keep the history of one offer as two stores hold it. The newer has the last word on its last day."""
    if newer.seen_at == older.seen_at and newer.spells and not _not_among(newer.spells, older.spells):
        newer = replace(newer, spells=older.spells)  # an earlier copy has joined them there
    missing = _not_among(older.spells, newer.spells)
    filed = to_file(newer, missing)
    offer = filed_up_to(with_filed(newer, filed), older.filed_through)
    if not newer.spells:
        return Recorded(offer, filed)
    if not older.spells:  # its days are in rows of format 1
        return Recorded(filed_up_to(offer, newer.spells[-1].last_day), filed)
    last = newer.spells[-1]
    top_rank = max((spell.rank for spell in missing), default=0)
    if top_rank >= last.rank:
        again = last._replace(rank=top_rank + 1, first_day=last.last_day, began_at=newer.seen_at)
        offer = replace(offer, spells=(*newer.spells, again))
    return Recorded(offer, filed)


def _not_among(spells: Sequence[StoredSpell], others: Sequence[StoredSpell]) -> list[StoredSpell]:
    return [spell for spell in spells if not any(_covers(other, spell) for other in others)]


def _covers(one: StoredSpell, other: StoredSpell) -> bool:
    """Whether they are one spell, and the first has lasted at least as long."""
    return one.last_day >= other.last_day and one._replace(last_day=other.last_day) == other


def _goes_on(last: StoredSpell, new: StoredSpell) -> bool:
    """Whether the new spell has the last one's state, and starts on its last day or the next."""
    is_next = 0 <= (new.first_day - last.last_day).days <= 1
    return is_next and last == new._replace(
        rank=last.rank, first_day=last.first_day, last_day=last.last_day, began_at=last.began_at
    )


def _next_rank(held: Sequence[StoredSpell], spell: PriceSpell) -> int:
    """Count by the clock, so that two stores' ranks can be compared, but never backwards, whatever the clock does."""
    last_rank = held[-1].rank if held else 0
    seconds = int(spell.began_at.timestamp()) if spell.began_at else 0
    return max(last_rank + 1, seconds)
