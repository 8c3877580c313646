"""Turn what a morning knows into steps of the market's history. A step is added only where it says something new."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal

from msgspec.structs import replace

from pricedawn.compare.market import FRESH_FOR
from pricedawn.compare.quotes import Rival, past_quote
from pricedawn.model.comparison import OFF_SALE, Comparison, Quote, Standing, Verdict
from pricedawn.model.market_history import OwnStep, RivalStep, VerdictStep, step_on
from pricedawn.model.offer import Doubt
from pricedawn.model.other_prices import OtherPrice
from pricedawn.model.period import DAY
from pricedawn.model.price_spells import PriceSpell
from pricedawn.model.product import Product

RATE_DRIFT = Decimal("0.005")
"""A foreign price is converted again once the rate has moved it by this share. Otherwise each day would be a step."""


def own_step(product: Product, day: date, at: datetime) -> OwnStep:
    regular_price = product.shop_row.regular_price if product.shop_row else None
    is_discounted = bool(regular_price and product.price and regular_price > product.price)
    return OwnStep(
        day=day,
        at=at,
        price=product.price,
        cost=product.cost,
        was_price=regular_price if is_discounted else None,
        rrp=product.rrp,
        out_of_stock=product.stock is not None and product.stock <= 0,
    )


def add_own_step(steps: list[OwnStep], step: OwnStep) -> bool:
    """Add the step if it differs from the last in more than its dates. Say whether it did."""
    if steps and _undated(steps[-1]) == _undated(step):
        return False
    steps.append(step)
    return True


def _undated(step: OwnStep | RivalStep) -> OwnStep | RivalStep:
    return replace(step, day=date.min, at=None)


def verdict_step(comparison: Comparison, day: date) -> VerdictStep:
    """Note the verdict, with the two figures that `compare/index.py` uses for this product."""
    best = comparison.best
    if comparison.verdict is Verdict.UNKNOWN or not best:
        return VerdictStep(day, Verdict.UNKNOWN)
    ours = comparison.product.price if best.shipping_unknown else comparison.our_figure
    return VerdictStep(day, comparison.verdict, ours, best.price, best.offer.site)


def set_verdict(steps: list[VerdictStep], step: VerdictStep) -> bool:
    """Give the day its verdict, in place of that of an earlier report of the day. Say whether anything changed."""
    if steps and replace(steps[-1], day=step.day) == step:
        return False
    if steps and steps[-1].day == step.day:
        steps.pop()
        set_verdict(steps, step)
    else:
        steps.append(step)
    return True


def rival_step(quote: Quote, day: date, at: datetime | None, *, rival: Rival) -> RivalStep:
    """Note a quote. One that doesn't count leaves no figure, so that no reader can take it for a price."""
    offer = quote.offer
    price = quote.shelf_price
    if quote.standing is not Standing.COUNTS or not (price and offer.price):
        return RivalStep(day, quote.standing, at)
    was_price = None
    if offer.was_price and offer.was_price > offer.price:
        was_price = rival.market.rounded(offer.was_price * price / offer.price)
    is_foreign = quote.currency != rival.market.currency
    return RivalStep(
        day=day,
        standing=Standing.COUNTS,
        at=at,
        price=price,
        was_price=was_price,
        promotions=tuple(_promotions_in_our_money(quote)) if len(quote.deals) > 1 else (),
        with_terms=quote.price if quote.price != price else None,
        stated=offer.price if is_foreign or offer.price != price else None,
        currency=quote.currency if is_foreign else None,
    )


def _promotions_in_our_money(quote: Quote) -> Iterator[OtherPrice]:
    for deal in quote.deals:
        if stated := deal.promotion:
            yield OtherPrice(kind=stated.kind, price=deal.price, min_quantity=stated.min_quantity, label=stated.label)


def add_rival_steps(steps: list[RivalStep], more: Iterable[RivalStep]) -> bool:
    """Add each step that says something new. Say whether any did."""
    count = len(steps)
    for step in more:
        if not steps or not _say_the_same(steps[-1], step):
            steps.append(step)
    return len(steps) > count


def _say_the_same(then: RivalStep, now: RivalStep) -> bool:
    if (then.standing, then.stated, then.currency) != (now.standing, now.stated, now.currency):
        return False
    if not now.currency:
        return _undated(then) == _undated(now)
    if [each.kind for each in then.promotions] != [each.kind for each in now.promotions]:
        return False
    return all(abs(old - new) <= old * RATE_DRIFT for old, new in zip(_figures(then), _figures(now), strict=True))


def _figures(step: RivalStep) -> list[Decimal]:
    figures = [step.price, step.was_price, step.compared, *(each.price for each in step.promotions)]
    return [figure or Decimal(0) for figure in figures]


def past_steps(product: Product, quote: Quote, spells: Sequence[PriceSpell], *, rival: Rival) -> Iterator[RivalStep]:
    """Yield a step for each of an offer's spells, and a silence wherever a night that was due did not see it."""
    stale_on = date.max
    for spell in spells:
        if stale_on < spell.first_day:
            yield RivalStep(stale_on, Standing.STALE)
        then = past_quote(product, quote, spell, rival=rival)
        yield rival_step(then, spell.first_day, spell.began_at, rival=rival)
        stale_on = spell.last_day + DAY + rival.nights_off


def latest_steps(
    quote: Quote,
    spells: Sequence[PriceSpell],
    *,
    shops_spells: Iterable[PriceSpell],
    rival: Rival,
    since: date,
    today: date,
) -> list[RivalStep]:
    """Note the quote as it stands. An offer that left or fell silent is dated to then, but not before `since`.

    It left on the first day on which its shop was read without it, which the spells of the shop's other offers tell.
    """
    day = today
    steps = []
    if spells and quote.offer.withdrawn:
        unseen_from = min(max(spells[-1].last_day + DAY, since), today)
        if unseen_from < today:
            read_on = (max(spell.first_day, unseen_from) for spell in shops_spells if spell.last_day >= unseen_from)
            day = min(read_on, default=today)
        if unseen_from < day:
            steps.append(RivalStep(unseen_from, Standing.STALE))
    elif spells and quote.standing is Standing.STALE:
        last_due = spells[-1].last_day + rival.nights_off
        if since < today and last_due + FRESH_FOR < today:
            day = max(last_due + DAY, since)
    return [*steps, rival_step(quote, day, rival.market.now if day == today else None, rival=rival)]


def with_past_filled_in(kept: Sequence[RivalStep], past: Iterable[RivalStep]) -> list[RivalStep]:
    """Add past steps on the days of which nothing was known. What a morning saw stands, as it knew more."""
    missing = []
    for step in past:
        known = step_on(kept, step.day)
        if known is None or known.standing is Standing.STALE:
            missing.append(step)
    steps: list[RivalStep] = []
    add_rival_steps(steps, sorted([*kept, *missing], key=lambda step: step.day))
    return steps


def ends_in_wrong_price(steps: Sequence[RivalStep], quote: Quote) -> bool:
    """Tell whether the last step has a price that an editor has since marked as wrong."""
    return Doubt.MARKED_WRONG in quote.doubts and bool(steps) and steps[-1].asked == quote.offer.price


def without_wrong_price(steps: Sequence[RivalStep], quote: Quote) -> list[RivalStep]:
    """Put that price in doubt from the day on which it began."""
    sound = list(steps)
    first_wrong = None
    while ends_in_wrong_price(sound, quote):
        first_wrong = sound.pop()
    if first_wrong:
        add_rival_steps(sound, [RivalStep(first_wrong.day, Standing.DOUBTED, first_wrong.at)])
    return sound


def own_steps_to_carry(steps: Sequence[OwnStep]) -> list[OwnStep]:
    """Pick those that a later change is judged against: the last, and the last with a price."""
    priced = [step for step in steps[:-1] if step.price]
    if steps and not steps[-1].price:
        return [*priced[-1:], steps[-1]]
    return list(steps[-1:])


def rival_steps_to_carry(steps: Sequence[RivalStep]) -> list[RivalStep]:
    """Pick those that a later change is judged against: the last, the last that was no silence, and the last price."""
    carried: list[RivalStep] = []
    for step in reversed(steps):
        first_off_sale = step.standing in OFF_SALE and not any(each.standing in OFF_SALE for each in carried)
        if not carried or step.price or first_off_sale:
            carried.insert(0, step)
        if step.price:
            break
    return carried
