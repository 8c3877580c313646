"""What happened in the week after each of our own changes of price. It says what came next, and not why."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from pricedawn.compare.followers import ANSWER_DAYS
from pricedawn.compare.market_changes import offer_changes, own_changes
from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import MarketChange, MarketChangeKind, ProductHistory, step_on
from pricedawn.model.period import DAY, Period
from pricedawn.model.price_findings import Outcome, RivalMove

WEEK = timedelta(days=ANSWER_DAYS)
_MOVES = (MarketChangeKind.CUT, MarketChangeKind.RISE)


def outcomes_of(history: ProductHistory, period: Period, mornings: Sequence[date]) -> Iterator[Outcome]:
    """Yield the outcome of each change in the period. Steps and `mornings` should reach a week beyond both its ends."""
    if not mornings:
        return
    ours = [change for change in own_changes(history, period.first, mornings[-1]) if change.kind in _MOVES]
    if not ours:
        return
    theirs = [
        change
        for offer in history.offers
        for change in offer_changes(history.product, offer, ours[0].day, ours[-1].day + WEEK)
        if change.kind in _MOVES
    ]
    theirs.sort(key=lambda change: change.day)
    their_days = [change.day for change in theirs]
    for change, following in zip(ours, [*ours[1:], None], strict=True):
        if change.day > period.last:
            break
        through = min(change.day + WEEK, mornings[-1])
        if following:
            through = min(through, max(change.day, following.day - DAY))
        # A move that was seen on the day of ours was read in the night before it, and so is no answer.
        later_moves = theirs[bisect_right(their_days, change.day) : bisect_right(their_days, through)]
        was_replaced = bool(following and following.day == change.day)
        yield _outcome(history, change, later_moves, through=through, mornings=mornings, was_replaced=was_replaced)


def _outcome(
    history: ProductHistory,
    change: MarketChange,
    later_moves: Sequence[MarketChange],
    *,
    through: date,
    mornings: Sequence[date],
    was_replaced: bool,
) -> Outcome:
    day = change.day
    start = bisect_left(mornings, day)
    end = bisect_right(mornings, through)
    morning_before = mornings[start - 1] if start else None
    first_morning = mornings[start] if start < end and not was_replaced else None
    units_before = units_later = None
    if sales := history.sales:
        units_before = sales.on(day - DAY)
        if bisect_right(sales.days, through.toordinal()) > bisect_right(sales.days, day.toordinal()):
            units_later = sales.on(through)
    return Outcome(
        product=history.product,
        day=day,
        is_cut=change.kind is MarketChangeKind.CUT,
        before=change.before,
        after=change.after,
        through=through,
        verdict_before=_verdict_on(history, morning_before),
        verdict_after=_verdict_on(history, first_morning),
        verdict_later=_verdict_on(history, mornings[end - 1]) if end - start > 1 else None,
        rival_moves=_first_of_each_rival(later_moves, change),
        units_before=units_before,
        units_later=units_later,
    )


def _verdict_on(history: ProductHistory, morning: date | None) -> Verdict:
    step = step_on(history.verdicts, morning) if morning else None
    return step.verdict if step and step.verdict else Verdict.UNKNOWN


def _first_of_each_rival(moves: Sequence[MarketChange], ours: MarketChange) -> tuple[RivalMove, ...]:
    first: dict[str, RivalMove] = {}
    for move in moves:
        if move.offer and move.offer.site not in first:
            days_later = (move.day - ours.day).days
            site = move.offer.site
            first[site] = RivalMove(site, days_later, move.before, move.after, same_way=move.kind is ours.kind)
    return tuple(first.values())
