"""All that a visitor sees of the product."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.extract.visible.amounts import Amount, find_amounts
from pricedawn.extract.visible.cards import find_cards
from pricedawn.extract.visible.controls import Controls, find_controls
from pricedawn.extract.visible.elements import Element, Mark, marks_of
from pricedawn.extract.visible.heading import Heading
from pricedawn.extract.visible.price import (
    CLEAR_LEAD,
    LIKELY,
    NEIGHBOURS,
    PLAUSIBLE,
    STRONG,
    Candidate,
    is_qualified,
    replaced_by,
    weigh,
)
from pricedawn.extract.visible.roles import AmountRole, role_of, roles_of
from pricedawn.extract.visible.screen import Screen
from pricedawn.formats.html.described import agree
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lazy import lazy
from pricedawn.model.offer import Doubt
from pricedawn.text.prices import MOST_TAX

# Tags before and after the heading. A glance is enough to check a price that the markup has given.
GLANCE, SEARCH = (30, 250), (500, 1000)


@dataclass(frozen=True, slots=True)
class Shown:
    price: Decimal
    was_price: Decimal | None
    currency: str | None
    doubts: tuple[Doubt, ...]


class View:
    """Each part is worked out when it is first asked for."""

    def __init__(self, document: Document, heading: Heading | None, currency: str | None, reach: tuple[int, int]):
        self.heading = heading
        self.screen = Screen.around(document, heading, *reach)
        self._url, self._currency = document.url, currency

    @lazy
    def amounts(self) -> list[Amount]:
        return find_amounts(self.screen, self._currency)

    @lazy
    def cards(self) -> set[Element]:
        return find_cards(self.screen, self.amounts, self._url)

    @lazy
    def roles(self) -> list[AmountRole]:
        return roles_of(self.screen, self.amounts, self.cards, self._url)

    @lazy
    def controls(self) -> Controls:
        return find_controls(self.screen, self.cards)

    @lazy
    def candidates(self) -> list[Candidate]:
        return weigh(self.screen, self.amounts, self.roles, self.controls) if self.amounts else []

    @lazy
    def current(self) -> list[Candidate]:
        """The plausible prices of today, the best first. One without tax gives way to the same with tax."""
        found = [candidate for candidate in self.candidates if candidate.score > PLAUSIBLE and not candidate.former]
        for net in found[:1]:
            gross = (other for other in found if not other.net and net.amount < other.amount <= net.amount * MOST_TAX)
            found[:0] = [other for other in gross if net.net and abs(other.line - net.line) <= NEIGHBOURS][:1]
        return found

    @lazy
    def shown(self) -> Shown | None:
        if not self.current or self.current[0].score < LIKELY:
            return None
        best = self.current[0]
        rivals = [other for other in self.current if other.amount != best.amount and other.currency == best.currency]
        doubts = best.doubts
        if not self._is_strong(best):
            doubts += (Doubt.WEAK_VISIBLE,)
        elif not doubts and rivals and best.score - rivals[0].score < CLEAR_LEAD:
            doubts += (Doubt.SEVERAL_PRICES,)
        return Shown(best.amount, self.was_price(best.amount), best.currency, doubts)

    @property
    def is_clear(self) -> bool:
        """Whether one amount is plainly meant as a price for all."""
        return bool(self.current) and self._is_strong(self.current[0]) and not self.current[0].doubts

    def _is_strong(self, candidate: Candidate) -> bool:
        """A lesser heading may be one of many, and speaks only for what closely follows it."""
        if self.heading is None or candidate.score < STRONG:
            return False
        return self.heading.is_main or 0 <= candidate.line - (self.screen.top or 0) < 3 * NEIGHBOURS

    @property
    def has_labelled_price(self) -> bool:
        """Whether the page calls an amount near its heading a price, or has marked one down."""
        return any(other.labelled and other.score > STRONG / 2 for other in self.candidates) and bool(self.current)

    def shows_beside(self, price: Decimal | None) -> bool:
        """Whether the amount is still shown as a price of today, close to the best one."""
        return any(agree(other.amount, price) and abs(other.line - self.current[0].line) < 10 for other in self.current)

    def rivals_best(self, price: Decimal | None) -> bool:
        """Whether the amount is shown nearly as well as the best one."""
        best = self.current[0]
        close = (other for other in self.current if other.own and other.score > best.score - 2 * CLEAR_LEAD)
        return any(agree(other.amount, price) and other.currency == best.currency and not other.net for other in close)

    def shows(self, price: Decimal | None) -> bool:
        """Whether the amount stands on the page as a price that anyone pays today."""
        return any(
            agree(candidate.amount, price) and Doubt.CONDITIONAL not in candidate.doubts for candidate in self.current
        )

    def leads_with(self, prices: Collection[Decimal]) -> Shown | None:
        """The first amount after the heading, if it is one of these, with no strings and no rival close by.

        Most pages are so, and need no weighing.
        """
        struck = Mark.STRUCK.value
        later = (amount for amount in self.amounts if amount.line >= (self.screen.top or 0))
        first = next((amount for amount in later if not marks_of(amount.element.lineage(3)) & struck), None)
        if first is None or not any(agree(first.price.amount, price) for price in prices):
            return None
        price = first.price.amount
        close = [amount for amount in self.amounts if abs(amount.line - first.line) <= NEIGHBOURS]
        others = (
            other for other in close if other.price.amount != price and price / 5 < other.price.amount < price * 2
        )
        if any(other.price.amount < price or not marks_of(other.element.lineage(3)) & struck for other in others):
            return None
        if is_qualified(role_of(self.screen, self.amounts, self.amounts.index(first), set(), self._url)):
            return None
        former = (
            other for other in close if other.price.amount > price and marks_of(other.element.lineage(3)) & struck
        )
        return Shown(price, min((other.price.amount for other in former), default=None), first.price.currency, ())

    def places_of(self, price: Decimal | None) -> list[Candidate]:
        """Where the amount stands as this product's, and is not struck through."""
        return [place for place in self.candidates if agree(place.amount, price) and place.own and not place.former]

    def beside(self, place: Candidate, lines: int = NEIGHBOURS) -> list[Candidate]:
        """The other prices for all that stand close to one."""
        return [
            other
            for other in self.current
            if abs(other.line - place.line) <= lines and other.currency == place.currency and not other.doubts
            if not agree(other.amount, place.amount)
        ]

    def is_only_net(self, price: Decimal | None) -> bool:
        """Whether the page says that tax comes on top of the amount. Between two amounts, it may mean either."""
        places = self.places_of(price)
        near = (other for place in places for other in self.candidates if abs(other.line - place.line) <= NEIGHBOURS)
        return any(place.net for place in places) and not any(
            places[0].amount / MOST_TAX <= other.amount < places[0].amount and other.net and not other.former
            for other in near
        )

    def was_price(self, price: Decimal | None) -> Decimal | None:
        place = next((candidate for candidate in self.current if agree(candidate.amount, price)), None)
        return min((other.amount for other in replaced_by(place, self.candidates)), default=None) if place else None


def look(document: Document, headings: list[Heading], currency: str | None, reach: tuple[int, int]) -> View:
    """The view from whichever copy of the heading has the best price beside it."""
    best = View(document, headings[0] if headings else None, currency, reach)
    for heading in headings[1:]:
        if not best.amounts or (reach == SEARCH and _strength(best) < STRONG):
            best = max(best, View(document, heading, currency, reach), key=_strength)
    return best


def _strength(view: View) -> float:
    return view.current[0].score if view.current else PLAUSIBLE
