"""An offer's history, as the states that it went through."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Availability, PricePoint
from pricedawn.model.other_prices import OtherPrice

_ONE_DAY = timedelta(days=1)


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
    was_price: Decimal | None = None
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
        return (self.first_day + _ONE_DAY * count for count in range((self.last_day - self.first_day).days + 1))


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
        if joined and joined[-1].state == spell.state and spell.first_day - joined[-1].last_day <= _ONE_DAY:
            joined[-1] = replace(joined[-1], last_day=max(joined[-1].last_day, spell.last_day))
        else:
            joined.append(spell)
    return joined
