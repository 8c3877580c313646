"""What price to ask: the rule, then the largest step, then the ending, and the margin floor last."""

from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from pricedawn.compare.endings import ending_above, ending_below
from pricedawn.compare.verdict import TIE, position, unheard
from pricedawn.model.comparison import Advice, Comparison, Limit, Standing, Verdict
from pricedawn.model.money import Money, decimals_of
from pricedawn.model.policy import Policy
from pricedawn.text.names import name_key

DEAREST_ENDING = Decimal("0.1")
"""An ending that would take more than this share off a price was not meant for so cheap a product."""


def margin_floor(cost: Decimal, min_margin: Decimal, vat: Decimal, currency: str) -> Decimal:
    return Money(cost * (1 + vat) / (1 - min_margin), currency).rounded(ROUND_CEILING)


def advise(comparison: Comparison, policy: Policy, vat: Decimal, today: date) -> Advice | None:
    """None when there is nothing to say."""
    product, currency, best = comparison.product, comparison.currency, comparison.best_price
    followed = set(map(name_key, policy.against))
    rivals = [quote for quote in comparison.quotes if not followed or name_key(quote.site_name) in followed]
    if comparison.verdict is Verdict.UNKNOWN or policy.strategy == "hold" or not (product.price and best and rivals):
        return None
    ours, against = product.price, rivals[0]
    if against.standing is not Standing.COUNTS or not against.price:
        return None
    ceilings = [(spell.price, Limit.SILENT_RIVAL) for _, spell in unheard(rivals, today)]
    price, limits = _by_the_rule(comparison, ours, against.price, ceilings, policy)
    floor = margin_floor(product.cost, policy.min_margin, vat, currency) if product.cost else None
    if floor is not None and price < floor:
        price = _on_the_floor(ours, floor, against.price, policy)
        beaten = position(price, against.price) is Verdict.LOSE
        limits = [Limit.UNDER_FLOOR] if ours < floor else [] if beaten else [Limit.FLOOR]
        limits += [Limit.CANNOT_WIN] if beaten else []
    elif floor is None and price < ours:
        limits.append(Limit.NO_COST)
    if price == ours and (not limits or comparison.verdict is not Verdict.LOSE):
        return None
    return Advice(
        price=None if price == ours else price,
        against=against,
        outcome=position(price, best),
        floor=floor,
        limits=tuple(limits),
    )


def _by_the_rule(
    comparison: Comparison, ours: Decimal, theirs: Decimal, ceilings: list[tuple[Decimal, Limit]], policy: Policy
) -> tuple[Decimal, list[Limit]]:
    currency, row = comparison.currency, comparison.product.shop_row
    target, limits = _aim(theirs, policy, currency), []
    if target > ours:
        if not policy.raise_prices:
            return ours, []
        ceilings = [(_aim(price, policy, currency), limit) for price, limit in ceilings]
        if row and row.regular_price:  # shops refuse a sale price that is no lower
            ceilings.append((row.regular_price - Decimal(1).scaleb(-decimals_of(currency)), Limit.REGULAR_PRICE))
        if ceilings and (lowest := min(ceilings))[0] < target:
            target, limits = max(lowest[0], ours), [lowest[1]]
    if abs(target - ours) <= max(ours, target) * TIE and position(target, theirs) is position(ours, theirs):
        return ours, []  # not worth anyone's time
    step = Money(ours * (policy.max_step or 0), currency).rounded(ROUND_FLOOR)
    if policy.max_step and abs(target - ours) > step:
        target, limits = ours + step.copy_sign(target - ours), [Limit.STEP]
    price = _with_ending(target, policy)
    if policy.max_step and ours - price > step:
        above = ending_above(ours - step, policy.endings)
        price, limits = (above if above and above < ours else target), [Limit.STEP]
    return (price if target < ours else max(price, ours)), limits


def _aim(theirs: Decimal, policy: Policy, currency: str) -> Decimal:
    if policy.strategy == "match":
        return theirs
    cut = policy.undercut_amount or theirs * policy.undercut_share
    target = Money(theirs - cut, currency).rounded(ROUND_FLOOR)
    return target if target > 0 else theirs


def _with_ending(target: Decimal, policy: Policy) -> Decimal:
    below = ending_below(target, policy.endings)
    return below if below and target - below <= target * DEAREST_ENDING else target


def _on_the_floor(ours: Decimal, floor: Decimal, theirs: Decimal, policy: Policy) -> Decimal:
    """The floor, with an ending if that costs no verdict. A small cut that gains none is left out."""
    above = ending_above(floor, policy.endings)
    fits = above and position(above, theirs) is position(floor, theirs) and above - floor <= floor * DEAREST_ENDING
    price = above if above and fits else floor
    idle = floor <= ours and ours - price <= ours * TIE and position(price, theirs) is position(ours, theirs)
    return ours if idle else price
