"""Who sold under the recommended price, and for how long. Each shop is free to: this is information."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from pricedawn.compare.price_runs import known_runs, our_offer
from pricedawn.model.comparison import Verdict
from pricedawn.model.market_history import OfferHistory, OwnStep, ProductHistory
from pricedawn.model.period import Period
from pricedawn.model.price_findings import AgainstRecommended
from pricedawn.model.product import Product

_Recommended = tuple[int, int, Decimal]  # the first and the last day of a recommended price, and that price


def against_recommended(history: ProductHistory, period: Period) -> list[AgainstRecommended]:
    """Give a row for each shop that had a price while the product had a recommended one. Of its offers, the lowest."""
    recommended = list(_recommended_prices(history.own, period))
    if not recommended:
        return []
    by_site: dict[str, AgainstRecommended] = {}
    for offer in (*history.offers, our_offer(history)):
        row = _row_of(history.product, offer, recommended, period)
        if row and (offer.site not in by_site or row.gap < by_site[offer.site].gap):
            by_site[offer.site] = row
    return list(by_site.values())


def _recommended_prices(own: Sequence[OwnStep], period: Period) -> Iterator[_Recommended]:
    """Yield each recommended price that held in the period."""
    changes = [step for index, step in enumerate(own) if index == 0 or step.rrp != own[index - 1].rrp]
    ends = [step.day.toordinal() - 1 for step in changes[1:]] + [period.last.toordinal()]
    for step, last in zip(changes, ends, strict=False):
        first = max(step.day, period.first).toordinal()
        if step.rrp and first <= last:
            yield first, last, step.rrp


def _row_of(
    product: Product, offer: OfferHistory, recommended: Sequence[_Recommended], period: Period
) -> AgainstRecommended | None:
    seen = []
    days_under = 0
    last_day_under = None
    for run in known_runs(offer.steps, period.last):
        for first, last, rrp in recommended:
            end = min(run.last, last)
            days = end - max(run.first, first) + 1
            if days <= 0:
                continue
            seen.append((run.price / rrp, run.price, rrp))
            if Verdict.of(run.price, rrp) is Verdict.WIN:  # under it by more than the width of a tie
                days_under += days
                last_day_under = end
    if not seen:
        return None
    _, price, rrp = min(seen)
    return AgainstRecommended(
        product=product,
        site=offer.site,
        url=offer.url,
        price=price,
        recommended=rrp,
        days_under=days_under,
        under_at_the_end=last_day_under == period.last.toordinal(),
    )
