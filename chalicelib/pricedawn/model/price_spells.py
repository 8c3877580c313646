"""An offer's history, as the states that it went through."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, Listing, PricePoint, StoredSpell
from pricedawn.model.other_prices import OtherPrice
from pricedawn.model.period import DAY


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceSpell:
    """An offer's state over a run of days, on each of which it was seen.

    A day without a sighting ends a spell, so two in a row may have one state. A day with a change is in several
    spells, and the last of them gives that day's price.
    """

    first_day: date
    last_day: date
    began_at: datetime | None = None  # its first sighting; None if only the day is known
    price: Decimal | None = None
    was_price: Decimal | None = None  # not known for the days that format 1 stored, which have no time either
    currency: str | None = None
    availability: Availability = Availability.UNKNOWN
    doubted: bool = False
    other_prices: tuple[OtherPrice, ...] = ()

    @property
    def state(self) -> tuple[object, ...]:
        """All but its dates."""
        return (self.price, self.was_price, self.currency, self.availability, self.doubted, self.other_prices)

    @property
    def has_sure_price(self) -> bool:
        return bool(self.price) and not self.doubted

    def days(self) -> Iterator[date]:
        return (self.first_day + DAY * count for count in range((self.last_day - self.first_day).days + 1))

    def point(self, site: str, external_id: str, day: date) -> PricePoint:
        return PricePoint(
            site=site,
            external_id=external_id,
            day=day,
            price=self.price,
            currency=self.currency,
            availability=self.availability,
            doubted=self.doubted,
            other_prices=self.other_prices,
        )


def sighting_of(listing: Listing, seen_at: datetime, day: date) -> PriceSpell:
    return PriceSpell(
        first_day=day,
        last_day=day,
        began_at=seen_at,
        price=listing.price,
        was_price=listing.was_price,
        currency=listing.currency,
        availability=listing.availability,
        doubted=bool(listing.doubts),
        other_prices=listing.other_prices,
    )


def spell_of(point: PricePoint) -> PriceSpell:
    return PriceSpell(
        first_day=point.day,
        last_day=point.day,
        price=point.price,
        currency=point.currency,
        availability=point.availability,
        doubted=point.doubted,
        other_prices=point.other_prices,
    )


def run_together(spells: Iterable[PriceSpell]) -> list[PriceSpell]:
    """Make one spell of those in a row that have one state and no day between them."""
    joined: list[PriceSpell] = []
    for spell in spells:
        if joined and joined[-1].state == spell.state and spell.first_day - joined[-1].last_day <= DAY:
            joined[-1] = replace(joined[-1], last_day=max(joined[-1].last_day, spell.last_day))
        else:
            joined.append(spell)
    return joined


def stored_form(spell: PriceSpell) -> StoredSpell:
    """Give the spell with the lowest rank, which is that of days from a file or from format 1."""
    return StoredSpell(
        rank=0,
        first_day=spell.first_day,
        last_day=spell.last_day,
        began_at=spell.began_at,
        price=spell.price,
        was_price=spell.was_price,
        currency=spell.currency,
        availability=spell.availability,
        doubted=spell.doubted,
        other_prices=spell.other_prices,
    )


def in_order(stored: Iterable[StoredSpell]) -> list[PriceSpell]:
    """Make one history of stored spells, which may repeat or overlap each other after a kill, a copy or a wrong clock.

    Each is laid over those of a lower rank, from the moment at which it began to the end of its last day.
    """
    history: list[PriceSpell] = []
    for each in sorted(stored, key=lambda spell: (spell.rank, spell.first_day, spell.last_day)):
        fields = each._asdict()
        del fields["rank"]
        spell = PriceSpell(**fields)
        overlapped = []
        while history and history[-1].last_day >= spell.first_day:
            overlapped.append(history.pop())
        overlapped.reverse()
        history += _before(overlapped, spell)
        history.append(spell)
        history += from_day(overlapped, spell.last_day + DAY)
    return run_together(history)


def _before(spells: Iterable[PriceSpell], later: PriceSpell) -> Iterator[PriceSpell]:
    """Give what is left of the spells before a later one begins. One with no time takes its whole first day."""
    for spell in spells:
        if spell.first_day < later.first_day:
            last_day = later.first_day if later.began_at else later.first_day - DAY
            yield replace(spell, last_day=last_day)
        elif spell.first_day == later.first_day and _began_earlier(spell, later):
            yield replace(spell, last_day=later.first_day)


def _began_earlier(spell: PriceSpell, other: PriceSpell) -> bool:
    """Compare two spells that begin on one day. One with no time counts from the day's start."""
    if not other.began_at:
        return False
    return not spell.began_at or spell.began_at < other.began_at


def from_day(spells: Iterable[PriceSpell], day: date) -> list[PriceSpell]:
    """Leave out the days before this one. A spell that is cut loses its time."""
    left = []
    for spell in spells:
        if spell.first_day >= day:
            left.append(spell)
        elif spell.last_day >= day:
            left.append(replace(spell, first_day=day, began_at=None))
    return left


def by_day(spells: Iterable[PriceSpell]) -> dict[date, list[PriceSpell]]:
    """Give each day's spells, from a history that is in order. The last gives the day's price."""
    days = defaultdict(list)
    for spell in spells:
        for day in spell.days():
            days[day].append(spell)
    return dict(days)
