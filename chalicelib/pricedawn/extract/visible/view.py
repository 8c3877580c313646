"""All that a visitor sees of the product."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.extract.names import alike, words_of
from pricedawn.extract.visible.amounts import Amount, find_amounts
from pricedawn.extract.visible.cards import find_cards, follows_link_to_a_like_product
from pricedawn.extract.visible.controls import Controls, find_controls
from pricedawn.extract.visible.elements import Element
from pricedawn.extract.visible.heading import Heading
from pricedawn.extract.visible.price import (
    CLEAR_LEAD,
    LIKELY,
    NEARBY_LINES,
    PLAUSIBLE,
    STRONG,
    PriceCandidate,
    former_prices_beside,
    is_qualified,
    rank_candidates,
)
from pricedawn.extract.visible.roles import AmountRole, is_struck, role_of, roles_of
from pricedawn.extract.visible.screen import Screen, ScreenReach, Span
from pricedawn.formats.html.described import agree
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.lazy import lazy
from pricedawn.model.offer import Doubt
from pricedawn.text.prices import MOST_TAX

GLANCE = ScreenReach(tags_before=30, tags_after=250)  # enough to check a price that the markup has given
SEARCH = ScreenReach(tags_before=500, tags_after=1000)
_MAX_WORDS_ON_BADGE = 3
_LINES_BESIDE_BEST = 10
_LINES_UNDER_LESSER_HEADING = 3 * NEARBY_LINES


@dataclass(frozen=True, slots=True)
class ShownPrice:
    """The price that the page shows for its product."""

    price: Decimal
    was_price: Decimal | None
    currency: str | None
    doubts: tuple[Doubt, ...]


class ProductView:
    """The page around one heading. Each part is worked out when it is first asked for."""

    def __init__(self, screen: Screen, heading: Heading | None, *, url: str, currency: str | None) -> None:
        self.heading = heading
        self.screen = screen
        self.url = url
        self.currency = currency

    @classmethod
    def around(
        cls, document: Document, heading: Heading | None, *, currency: str | None, reach: ScreenReach
    ) -> "ProductView":
        return cls(Screen.around(document, heading, reach), heading, url=document.url, currency=currency)

    def without(self, spans: list[Span]) -> "ProductView":
        """Return the view as it would be if the page lacked these words."""
        return ProductView(self.screen.without(spans), self.heading, url=self.url, currency=self.currency)

    @lazy
    def amounts(self) -> list[Amount]:
        return find_amounts(self.screen, self.currency)

    @lazy
    def cards(self) -> set[Element]:
        return find_cards(self.screen, self.amounts, self.url)

    @lazy
    def roles(self) -> list[AmountRole]:
        return roles_of(self.screen, self.amounts, cards=self.cards, page_url=self.url)

    @lazy
    def controls(self) -> Controls:
        return find_controls(self.screen, self.cards, amounts=self.amounts, page_url=self.url)

    @lazy
    def candidates(self) -> list[PriceCandidate]:
        """Every amount with its score, the best first."""
        if not self.amounts:
            return []
        return rank_candidates(self.screen, self.amounts, roles=self.roles, controls=self.controls)

    @lazy
    def current(self) -> list[PriceCandidate]:
        """The plausible prices of today, the best first. One without tax gives way to the same with tax."""
        found = [candidate for candidate in self.candidates if candidate.score > PLAUSIBLE and not candidate.former]
        if not found or found[0].gross:
            return found
        net = found[0]
        for other in found:
            is_told_apart = other.gross or (net.net and not other.net)
            if is_told_apart and net.amount < other.amount <= net.amount * MOST_TAX and other.is_near(net):
                return [other, *found]
        return found

    @lazy
    def shown(self) -> ShownPrice | None:
        """The best price, if it is likely enough. It is doubted when it is weak, or when another comes close."""
        if not self.current or self.current[0].score < LIKELY:
            return None
        best = self.current[0]
        others = [other for other in self.current if other.amount != best.amount and other.currency == best.currency]
        doubts = best.doubts
        if not self._is_strong(best):
            doubts += (Doubt.WEAK_VISIBLE,)
        elif not doubts and others and best.score - others[0].score < CLEAR_LEAD:
            doubts += (Doubt.SEVERAL_PRICES,)
        return ShownPrice(
            price=best.amount, was_price=self.was_price(best.amount), currency=best.currency, doubts=doubts
        )

    @property
    def is_clear(self) -> bool:
        """Whether one amount is plainly meant as a price for all."""
        return bool(self.current) and self._is_strong(self.current[0]) and not self.current[0].doubts

    def _is_strong(self, candidate: PriceCandidate) -> bool:
        """Whether an amount scores high, and stands under the product's name.

        A name in an `h2` or lower may be one of several on the page, so the amount must then follow it closely.
        """
        if self.heading is None or candidate.score < STRONG or self._has_heading_of_its_own(candidate):
            return False
        if follows_link_to_a_like_product(self.screen, candidate.line, self.url):
            return False
        note_line = self.controls.overruled_note
        if note_line is not None and not any(other.own and other.line < note_line for other in self.current):
            return False  # the price and the button after a "sold out" may be a substitute's
        lines_after_heading = candidate.line - (self.screen.top or 0)
        return self.heading.is_main or 0 <= lines_after_heading < _LINES_UNDER_LESSER_HEADING

    def _has_heading_of_its_own(self, candidate: PriceCandidate) -> bool:
        """Whether another name, in a heading of the same rank as the product's, comes before the amount."""
        screen = self.screen
        if screen.top is None:
            return False
        heading = screen.element(screen.top)
        if heading.node.tag not in ("h1", "h2"):
            return False
        name = words_of(screen.lines[screen.top])
        for line in range(screen.top + 1, candidate.line):
            element = screen.element(line)
            if element is heading or element.node.tag != heading.node.tag or element.holds(candidate.element):
                continue
            other_name = words_of(screen.lines[line])
            if len(other_name) > 2 and not alike(name, other_name):
                return True
        return False

    @property
    def has_labelled_price(self) -> bool:
        """Whether the page calls an amount near its heading a price, or has marked one down."""
        return bool(self.current) and any(other.labelled and other.score > STRONG / 2 for other in self.candidates)

    def shows(self, price: Decimal | None) -> bool:
        """Whether the amount stands on the page as a price that anyone pays today."""
        return any(Doubt.CONDITIONAL not in place.doubts for place in self._current_places(price))

    def shows_beside_best(self, price: Decimal | None) -> bool:
        """Whether the amount is still shown as a price of today, close to the best one."""
        best = self.current[0]
        return any(abs(place.line - best.line) < _LINES_BESIDE_BEST for place in self._current_places(price))

    def shows_nearly_as_well(self, price: Decimal | None) -> bool:
        """Whether the amount is shown as this product's, with a score not far under the best one's."""
        best = self.current[0]
        least_score = best.score - 2 * CLEAR_LEAD
        return any(
            place.own and not place.net and place.currency == best.currency and place.score > least_score
            for place in self._current_places(price)
        )

    def _current_places(self, price: Decimal | None) -> list[PriceCandidate]:
        return [candidate for candidate in self.current if agree(candidate.amount, price)]

    def leads_with(self, prices: Collection[Decimal]) -> ShownPrice | None:
        """Return the first amount after the heading, if it is one of these, unqualified, with no other price close by.

        Most pages are so, and this spares scoring their amounts.
        """
        heading_line = self.screen.top or 0
        first = next((amount for amount in self.amounts if amount.line >= heading_line and not is_struck(amount)), None)
        if first is None:
            return None
        price = first.price.amount
        if not any(agree(price, other) for other in prices):
            return None
        former_prices = []
        for other in self.amounts:
            amount = other.price.amount
            if amount == price or abs(other.line - first.line) > NEARBY_LINES:
                continue
            if amount > price and is_struck(other):
                former_prices.append(amount)
            elif price / 5 < amount < price * 2:  # close enough to be the product's price too
                return None
        role = role_of(self.screen, self.amounts, self.amounts.index(first), cards=set(), page_url=self.url)
        if is_qualified(role):
            return None
        was_price = min(former_prices, default=None)
        return ShownPrice(price=price, was_price=was_price, currency=first.price.currency, doubts=())

    def places_of(self, price: Decimal | None) -> list[PriceCandidate]:
        """Return where the amount stands as this product's, and not as a former price."""
        return [place for place in self.candidates if agree(place.amount, price) and place.own and not place.former]

    def prices_beside(self, place: PriceCandidate, lines: int = NEARBY_LINES) -> list[PriceCandidate]:
        """Return the other undoubted prices that stand close to one, in the same currency."""
        nearby = [other for other in self.current if other.is_near(place, lines) and other.currency == place.currency]
        return [other for other in nearby if not other.doubts and not agree(other.amount, place.amount)]

    def shows_discount_near(self, place: PriceCandidate) -> bool:
        """Whether a badge such as "-20%" stands close to a price."""
        lines = self.screen.lines[max(0, place.line - NEARBY_LINES) : place.line + NEARBY_LINES]
        return any("%" in line and len(line.split()) <= _MAX_WORDS_ON_BADGE for line in lines)

    def was_price(self, price: Decimal | None) -> Decimal | None:
        """Return the lowest former price that stands beside the amount."""
        places = self._current_places(price)
        if not places:
            return None
        return min((former.amount for former in former_prices_beside(places[0], self.candidates)), default=None)


def best_view(document: Document, headings: list[Heading], *, currency: str | None, reach: ScreenReach) -> ProductView:
    """Return the view from whichever copy of the heading has the best price beside it."""
    first_heading = headings[0] if headings else None
    best = ProductView.around(document, first_heading, currency=currency, reach=reach)
    for heading in headings[1:]:
        if not best.amounts or (reach == SEARCH and _best_score(best) < STRONG):
            view = ProductView.around(document, heading, currency=currency, reach=reach)
            best = max(best, view, key=_best_score)
    return best


def _best_score(view: ProductView) -> float:
    return view.current[0].score if view.current else PLAUSIBLE
