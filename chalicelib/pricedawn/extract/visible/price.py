"""The price that a visitor would read: every amount near the heading is weighed, and the best one stands."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.extract.visible.amounts import Amount
from pricedawn.extract.visible.controls import Controls
from pricedawn.extract.visible.elements import Mark
from pricedawn.extract.visible.roles import AmountRole
from pricedawn.extract.visible.screen import Screen
from pricedawn.extract.words import Cue
from pricedawn.model.offer import Doubt

PLAUSIBLE = 0.0  # the score below which an amount is no price at all
LIKELY = 2.0
STRONG = 4.5
CLEAR_LEAD = 1.5  # over any other amount
NEIGHBOURS = 7  # lines between a price and the one that it replaces

_NEAR_WEIGHTS = {
    Mark.PRICE: 2.0,
    Mark.CURRENT: 0.5,
    Mark.LARGE: 1.0,
    Mark.OTHER_AMOUNT: -3.0,
    Mark.CONDITIONAL: -3.0,
}
_FAR_WEIGHTS = {Mark.ELSEWHERE: -4.0, Mark.OPTION: -2.5, Mark.HIDDEN: -3.0}
_NOT_OURS = (Mark.ELSEWHERE | Mark.HIDDEN).value
_CUE_WEIGHTS = {
    Cue.PRICE: 1.0,
    Cue.CURRENT: 1.0,
    Cue.OTHER_AMOUNT: -6.0,
    Cue.PER_MEASURE: -4.0,
    Cue.CONDITIONAL: -4.0,
    Cue.NET: -1.0,
}


@dataclass(frozen=True, slots=True)
class Candidate:
    amount: Decimal
    currency: str | None
    score: float
    line: int
    former: bool  # a price from before a sale
    struck: bool
    labelled: bool
    net: bool  # of tax
    on_terms: bool
    own: bool  # neither hidden nor another product's
    doubts: tuple[Doubt, ...]


def weigh(screen: Screen, amounts: list[Amount], roles: list[AmountRole], controls: Controls) -> list[Candidate]:
    """The best first."""
    scores = [_score(screen, amount, role, controls) for amount, role in zip(amounts, roles, strict=True)]
    live = [
        amount
        for amount, role, score in zip(amounts, roles, scores, strict=True)
        if score > PLAUSIBLE and not role.near & Mark.STRUCK.value and not _doubts(role)
    ]
    candidates = []
    for amount, role, score in zip(amounts, roles, scores, strict=True):
        value, struck = amount.price.amount, bool(role.near & Mark.STRUCK.value)
        undercut = any(value / 20 < other.price.amount < value and _adjoin(amount, other) for other in live)
        named_former = Cue.FORMER in role.cues or bool(role.near & Mark.FORMER.value)
        if named_former and not undercut and not struck:
            score -= 0.5
        if any(other.price.amount == value and other.line != amount.line for other in live):
            score += 0.75
        former = struck or (named_former and undercut)
        candidates.append(
            Candidate(
                amount=value,
                currency=amount.price.currency,
                score=score,
                line=amount.line,
                former=former,
                struck=struck,
                labelled=struck or Cue.PRICE in role.cues,
                net=Cue.NET in role.cues,
                on_terms=role.on_terms,
                own=not role.in_card and not role.far & _NOT_OURS and amount.line <= controls.end,
                doubts=_doubts(role),
            )
        )
    return sorted(candidates, key=lambda candidate: -candidate.score)


def replaced_by(best: Candidate, candidates: list[Candidate]) -> list[Candidate]:
    """The former prices that stand beside a price."""
    return [
        other
        for other in candidates
        if other.former and other.amount > best.amount and abs(other.line - best.line) <= NEIGHBOURS
    ]


def is_qualified(role: AmountRole) -> bool:
    """Whether an amount's words or place say that it may not be this product's whole price for everyone."""
    return bool(_doubts(role) or role.cues & {Cue.NET, Cue.OTHER_AMOUNT} or role.far & _NOT_OURS)


def _adjoin(one: Amount, other: Amount) -> bool:
    if abs(one.line - other.line) > NEIGHBOURS:
        return False
    return min(one.element.depth, other.element.depth) - one.element.meeting(other.element).depth <= 4


def _doubts(role: AmountRole) -> tuple[Doubt, ...]:
    if role.cues & {Cue.CONDITIONAL, Cue.PER_MEASURE} or role.near & Mark.CONDITIONAL.value:
        return (Doubt.CONDITIONAL,)
    return (Doubt.RANGE,) if role.in_range or role.cues & {Cue.FROM, Cue.UPWARDS} else ()


def _score(screen: Screen, amount: Amount, role: AmountRole, controls: Controls) -> float:
    score = _closeness(screen, amount, controls)
    score += sum(weight for mark, weight in _NEAR_WEIGHTS.items() if role.near & mark.value)
    score += sum(weight for mark, weight in _FAR_WEIGHTS.items() if role.far & mark.value)
    score += sum(_CUE_WEIGHTS.get(cue, 0) for cue in role.cues)
    score -= 8 * role.in_card + 2 * role.in_link + 2.5 * role.in_sentence + 1.5 * (not amount.signed)
    score += 0.5 * (amount.end - amount.start >= len(screen.lines[amount.line]))  # it has its line to itself
    return score - 5 * (amount.line > controls.end)


def _closeness(screen: Screen, amount: Amount, controls: Controls) -> float:
    """Up to four points for following the heading closely, and one for leading to the buy button."""
    to_button = min((line - amount.line for line in controls.buy_lines if line >= amount.line), default=1000)
    button = 1 / (1 + to_button / 20)
    if screen.top is None:
        return 2 * button
    lines = amount.line - screen.top
    return button - 1 + 5 / (1 + (lines if lines >= 0 else 4 - 3 * lines) / 25)
