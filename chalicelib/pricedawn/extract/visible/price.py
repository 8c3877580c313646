"""The price that a visitor would read: every amount near the heading gets a score, and the best one stands."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.controls import Controls
from pricedawn.extract.visible.elements import Element, Mark
from pricedawn.extract.visible.options import penalties_of_unchosen
from pricedawn.extract.visible.roles import AmountRole
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue
from pricedawn.model.offer import Doubt

# Scores.
PLAUSIBLE = 0.0  # under this, an amount is no price at all
LIKELY = 2.0  # from here it is taken, with a doubt
STRONG = 4.5  # from here, without one
CLEAR_LEAD = 1.5  # over any other amount

NEARBY_LINES = 7  # at most, between a price and the one that it replaces
_NEARBY_LEVELS = 4  # at most, from them up to an element that holds both

_POINTS_BY_INNER_MARK = {
    Mark.PRICE: 2.0,
    Mark.CURRENT: 0.5,
    Mark.LARGE: 1.0,
    Mark.OTHER_AMOUNT: -3.0,
    Mark.CONDITIONAL: -3.0,
}
_POINTS_BY_OUTER_MARK = {Mark.ELSEWHERE: -4.0, Mark.OPTION: -2.5, Mark.HIDDEN: -3.0}
_POINTS_BY_CUE = {
    Cue.PRICE: 1.0,
    Cue.CURRENT: 1.0,
    Cue.OTHER_AMOUNT: -6.0,
    Cue.PER_MEASURE: -4.0,
    Cue.CONDITIONAL: -4.0,
    Cue.NET: -1.0,
}
_CARD_PENALTY = 8
_LINK_PENALTY = 2
_SENTENCE_PENALTY = 2.5
_NO_SIGN_PENALTY = 1.5
_AMONG_OTHER_PRODUCTS_PENALTY = 5
_CALLED_FORMER_PENALTY = 0.5
_OWN_LINE_BONUS = 0.5
_REPEAT_BONUS = 0.75
_NOT_THE_PRODUCTS = (Mark.ELSEWHERE | Mark.HIDDEN).value


@dataclass(frozen=True, slots=True, kw_only=True)
class PriceCandidate:
    """An amount on the screen, with how likely it is to be the product's price."""

    amount: Decimal
    currency: str | None
    score: float
    line: int
    element: Element
    former: bool  # a price from before a sale
    struck: bool
    called_regular: bool
    may_be_former: bool  # by its label or its class, whatever stands beside it
    labelled: bool  # called a price, or struck through as only a price is
    net: bool  # without tax
    labelled_net: bool  # by the words before it
    gross: bool  # said to be with tax
    for_everyone: bool  # said to need no card or membership
    labelled_conditional: bool  # by its own label, and not by a badge that merely follows it
    own: bool  # neither hidden nor another product's
    doubts: tuple[Doubt, ...]

    def is_near(self, other: "PriceCandidate", lines: int = NEARBY_LINES) -> bool:
        return abs(self.line - other.line) <= lines


def rank_candidates(
    screen: Screen, amounts: list[Amount], *, roles: list[AmountRole], controls: Controls
) -> list[PriceCandidate]:
    """Score every amount, and return them with the best first."""
    scored = []
    payable = []  # those that may be today's price for anyone
    for amount, role in zip(amounts, roles, strict=True):
        score = _score(amount, role, screen=screen, controls=controls)
        scored.append((amount, role, score))
        if score > PLAUSIBLE and not role.inner_marks & Mark.STRUCK.value and not _doubts(role):
            payable.append(amount)

    penalties = penalties_of_unchosen(screen, amounts, payable=payable)
    candidates = []
    for amount, role, score in scored:
        score -= penalties.get(amount.start, 0)
        value = amount.price.amount
        struck = bool(role.inner_marks & Mark.STRUCK.value)
        # "Regular price" is a former one only when a lower price stands beside it.
        former = struck or (role.is_called_former and _has_lower_neighbour(amount, payable))
        if role.is_called_former and not former:
            score -= _CALLED_FORMER_PENALTY
        if any(other.price.amount == value and other.line != amount.line for other in payable):
            score += _REPEAT_BONUS
        candidates.append(
            PriceCandidate(
                amount=value,
                currency=amount.price.currency,
                score=score,
                line=amount.line,
                element=amount.element,
                former=former,
                struck=struck,
                may_be_former=_may_be_former(role),
                called_regular=Cue.REGULAR in role.cues,
                labelled=struck or Cue.PRICE in role.cues,
                net=Cue.NET in role.cues,
                labelled_net=role.labelled_net,
                gross=Cue.GROSS in role.cues,
                for_everyone=Cue.FOR_EVERYONE in role.cues,
                labelled_conditional=role.labelled_conditional,
                own=not role.in_card and not role.outer_marks & _NOT_THE_PRODUCTS and amount.line <= controls.end,
                doubts=_doubts(role),
            )
        )
    return sorted(candidates, key=lambda candidate: -candidate.score)


def former_prices_beside(price: PriceCandidate, candidates: list[PriceCandidate]) -> list[PriceCandidate]:
    """Return the higher, former prices that stand close to a price."""
    return [other for other in candidates if other.former and other.amount > price.amount and other.is_near(price)]


def is_qualified(role: AmountRole) -> bool:
    """Whether an amount's words or place say that it may not be this product's whole price for everyone."""
    return bool(_doubts(role) or role.cues & {Cue.NET, Cue.OTHER_AMOUNT} or role.outer_marks & _NOT_THE_PRODUCTS)


def _may_be_former(role: AmountRole) -> bool:
    """Whether it is called a former price, or has a label that we don't know, as "de" in "de R$ 60 por R$ 48"."""
    if not role.cues.isdisjoint((Cue.REGULAR, Cue.FOR_EVERYONE)):
        return False
    label = role.text_before.rstrip().rpartition("\n")[2]
    has_unknown_label = any(map(str.isalpha, label)) and role.cues.isdisjoint((Cue.PRICE, Cue.CURRENT, Cue.GROSS))
    return role.is_called_former or has_unknown_label


def _has_lower_neighbour(amount: Amount, others: list[Amount]) -> bool:
    """Whether a lower amount, which could be this one after a discount, stands close by in the text and the tree."""
    value = amount.price.amount
    for other in others:
        if not value / 20 < other.price.amount < value or abs(amount.line - other.line) > NEARBY_LINES:
            continue
        shallower_depth = min(amount.element.depth, other.element.depth)
        if shallower_depth - amount.element.meeting(other.element).depth <= _NEARBY_LEVELS:
            return True
    return False


def _doubts(role: AmountRole) -> tuple[Doubt, ...]:
    if role.cues & {Cue.CONDITIONAL, Cue.PER_MEASURE} or role.inner_marks & Mark.CONDITIONAL.value:
        return (Doubt.CONDITIONAL,)
    if role.in_range or role.cues & {Cue.FROM, Cue.UPWARDS}:
        return (Doubt.RANGE,)
    return ()


def _score(amount: Amount, role: AmountRole, *, screen: Screen, controls: Controls) -> float:
    """Add up the points of an amount's place, elements and words."""
    points = sum(worth for mark, worth in _POINTS_BY_INNER_MARK.items() if role.inner_marks & mark.value)
    points += sum(worth for mark, worth in _POINTS_BY_OUTER_MARK.items() if role.outer_marks & mark.value)
    points += sum(_POINTS_BY_CUE.get(cue, 0) for cue in role.cues)
    if role.in_card:
        points -= _CARD_PENALTY
    if role.in_link:
        points -= _LINK_PENALTY
    if role.in_sentence:
        points -= _SENTENCE_PENALTY
    if not amount.signed:
        points -= _NO_SIGN_PENALTY
    if amount.end - amount.start >= len(screen.lines[amount.line]):
        points += _OWN_LINE_BONUS
    if amount.line > controls.end:
        points -= _AMONG_OTHER_PRODUCTS_PENALTY
    return points + _points_for_place(amount, screen, controls)


def _points_for_place(amount: Amount, screen: Screen, controls: Controls) -> float:
    """Give up to four points for following the heading closely, and one for leading to the buy button."""
    lines_to_button = min((line - amount.line for line in controls.buy_lines if line >= amount.line), default=1000)
    button_points = 1 / (1 + lines_to_button / 20)
    if screen.top is None:
        return 2 * button_points
    distance = amount.line - screen.top
    if distance < 0:  # a price seldom stands above its heading, so those lines count for more
        distance = 4 + 3 * abs(distance)
    heading_points = 5 / (1 + distance / 25) - 1
    return button_points + heading_points
