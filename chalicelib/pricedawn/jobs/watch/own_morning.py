"""A morning as one watchlist's readers may see it.

It is built anew, field by field, so that whatever is later added to the main report stays out until it is let in here.
Totals and orders are worked out from what the readers see: the main report's rest on other products, and on costs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pricedawn.compare.blind_spots import blind_spots
from pricedawn.compare.changes import Snapshot, find_changes
from pricedawn.compare.index import price_indices
from pricedawn.compare.margin_effect import margin_effect
from pricedawn.compare.morning_summary import (
    count_unknowns,
    count_verdicts,
    price_actions,
    reach_of,
    still_to_do,
    without_advice_for,
)
from pricedawn.compare.priority import most_pressing_first, stakes_of, weight_of
from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Comparison
from pricedawn.model.match import MatchingSummary
from pricedawn.model.morning import Morning
from pricedawn.model.product import Catalog
from pricedawn.model.status import SiteStatus
from pricedawn.report.wording import Wording
from pricedawn.settings.watch import Watchlist


def own_morning(
    watchlist: Watchlist,
    seen: Sequence[Comparison],
    *,
    whole: Morning,
    previous: Snapshot | None,
    terms: str,
    words: Wording,
) -> Morning:
    """Sum up `seen`, the watchlist's view of the comparisons, in the catalogue's order. `whole` is the main report."""
    products = tuple(comparison.product for comparison in seen)
    skus = {product.sku for product in products}
    weight = weight_of(products)
    stakes = stakes_of(seen, weight)
    ranked = most_pressing_first(seen, stakes)
    answered = whole.answered & skus if watchlist.shows_advice else frozenset()
    todo = still_to_do(ranked, answered)
    own_prices = {sku: whole.own_prices[sku] for sku in skus if sku in whole.own_prices}
    overall, indices = price_indices(ranked, own_prices, whole.day)
    rivals = [_without_causes(rival) for rival in whole.rivals if watchlist.follows(rival.name)]
    currencies = {quote.currency for comparison in seen for quote in comparison.quotes}
    return Morning(
        shop=f"{whole.shop} · {watchlist.name}",
        day=whole.day,
        made_at=whole.made_at,
        vat=whole.vat,
        catalog=Catalog(products=products, updated_at=whole.catalog.updated_at, old=whole.catalog.old),
        comparisons=ranked,
        counts=count_verdicts(ranked),
        unknowns=count_unknowns(ranked),
        todo=todo,
        actions=price_actions(todo),
        margin=margin_effect(without_advice_for(answered, ranked), whole.vat),
        answered=answered,
        weight=weight,
        stakes=stakes,
        since=whole.since,
        changes=find_changes(ranked, previous, terms=terms),
        has_new_terms=whole.has_new_terms,
        own_prices=own_prices,
        overall=overall,
        indices=indices,
        sites=rivals,
        rivals=rivals,
        reach=reach_of(rivals, rivals),
        matching=MatchingSummary(unfinished_sites=tuple(filter(watchlist.follows, whole.matching.unfinished_sites))),
        blind_spots=blind_spots(ranked, rivals, whole.day),
        rates=[rate for rate in whole.rates if rate.currency in currencies],
        notices=tuple(_notices(watchlist, whole, words)),
        is_for_watchlist=True,
        shows_costs=watchlist.show_costs,
        shows_advice=watchlist.shows_advice,
    )


def _without_causes(site: SiteStatus) -> SiteStatus:
    """Keep a rival's state and counts. A cause may quote a page or a file's row, and so name any product."""
    cause = Problem.of("watch.cause_in_main_report") if site.coverage.cause else None
    return replace(site, detail=None, coverage=replace(site.coverage, cause=cause))


def _notices(watchlist: Watchlist, whole: Morning, words: Wording) -> Iterator[str]:
    """Pass on the warnings that bear on every figure, without the main report's details."""
    if whole.vat_gap:
        yield words("watchlist.vat_gap")
    if whole.catalog.fallback:
        yield words("watchlist.fallback")
    if watchlist.site:
        yield words("watchlist.only_rivals", sites=", ".join(watchlist.site))
