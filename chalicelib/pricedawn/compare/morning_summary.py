"""What a morning's comparisons add up to: the counts, the day's work, and how much of the market was seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.model.comparison import Comparison, Gap, Limit, Standing, Verdict
from pricedawn.model.coverage import CoverageState
from pricedawn.model.morning import PriceActions, Reach
from pricedawn.model.status import SiteState, SiteStatus

_VERDICTS_IN_ORDER = (Verdict.LOSE, Verdict.TIE, Verdict.WIN, Verdict.UNKNOWN)


def count_verdicts(comparisons: Sequence[Comparison]) -> dict[Verdict, int]:
    counts = Counter(comparison.verdict for comparison in comparisons)
    return {verdict: counts[verdict] for verdict in _VERDICTS_IN_ORDER}


def count_unknowns(comparisons: Sequence[Comparison]) -> list[tuple[Gap | Standing, int]]:
    """Count the reasons for unknown verdicts, the commonest first."""
    return Counter(comparison.why_unknown for comparison in comparisons if comparison.why_unknown).most_common()


def needs_attention(comparison: Comparison) -> bool:
    """Tell whether the product belongs on the to-do list: it has a price to change, or it loses."""
    return bool(comparison.suggested_price) or comparison.verdict is Verdict.LOSE


def still_to_do(comparisons: Sequence[Comparison], answered: frozenset[str]) -> list[Comparison]:
    """Give the to-do list, less the SKUs that people have answered."""
    return [item for item in comparisons if needs_attention(item) and item.product.sku not in answered]


def without_advice_for(skus: frozenset[str], comparisons: Sequence[Comparison]) -> list[Comparison]:
    return [replace(item, advice=None) if item.product.sku in skus else item for item in comparisons]


def is_worth_doing(comparison: Comparison) -> bool:
    """Tell whether the product has a price to change, other than a cut that can't win."""
    suggested = comparison.suggested_price
    if not suggested:
        return False
    return suggested > (comparison.product.price or 0) or not _cannot_win(comparison)


def _cannot_win(comparison: Comparison) -> bool:
    return comparison.advice is not None and Limit.CANNOT_WIN in comparison.advice.limits


def price_actions(todo: Sequence[Comparison]) -> PriceActions:
    """Sort the to-do list by what is to be done, keeping its order. A product is in one of the report's lists."""
    actions = PriceActions(to_lower=[], to_raise=[], to_defend=[], stuck=[])
    for comparison in todo:
        suggested = comparison.suggested_price
        is_raise = (suggested or 0) > (comparison.product.price or 0)
        if is_raise:
            actions.to_raise.append(comparison)
        elif suggested:
            actions.to_lower.append(comparison)

        if is_raise and comparison.advice and Limit.UNDER_FLOOR in comparison.advice.limits:
            actions.under_floor.append(comparison)
        elif is_raise:
            actions.with_room.append(comparison)
        elif _cannot_win(comparison):
            actions.stuck.append(comparison)
        elif suggested:
            actions.to_defend.append(comparison)
        else:
            actions.left_alone.append(comparison)
    return actions


def reach_of(sites: Sequence[SiteStatus], rivals: Sequence[SiteStatus]) -> Reach:
    """Say how much of the market the night saw. `rivals` are those of the sites that are competitors."""
    if sites and all(site.state is SiteState.PAUSED for site in sites):
        return Reach.STOPPED
    states = {rival.coverage.state for rival in rivals} - {CoverageState.SET_ASIDE}
    if states and states.isdisjoint({CoverageState.READ, CoverageState.PARTLY_READ}):
        return Reach.FAILED
    if any(rival.coverage.is_trouble for rival in rivals):
        return Reach.PARTIAL
    return Reach.FULL
