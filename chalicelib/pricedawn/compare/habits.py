"""Add up each rival's habits over a period: how often it moves, how long its sales last, and whom it follows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from pricedawn.compare.followers import FollowerSearch
from pricedawn.compare.market_changes import offer_changes
from pricedawn.compare.price_runs import KnownRun, days_between, known_runs, our_offer
from pricedawn.compare.sale_lengths import Sale, sale_length, sales_in
from pricedawn.model.habits import US, Following, MarketHabits, RivalHabits
from pricedawn.model.market_history import MarketChangeKind, ProductHistory
from pricedawn.model.period import Period

MIN_MOVES = 10
"""With fewer, we don't say how often a rival moves."""


@dataclass(slots=True)
class _Counts:
    products: int = 0
    days: int = 0  # with a known price, added over its offers
    changes: list[MarketChangeKind] = field(default_factory=list)
    sales: list[Sale] = field(default_factory=list)


def market_habits(
    products: Iterable[ProductHistory], period: Period, *, mornings: Collection[date], read_seldom: Collection[str] = ()
) -> MarketHabits:
    """Go through the products once. Their steps should begin `ANSWER_DAYS` before the period.

    `read_seldom` has the keys of the rivals that are not read every night.
    """
    first = period.first.toordinal()
    last = period.last.toordinal()
    counts: dict[str, _Counts] = defaultdict(_Counts)
    search = FollowerSearch(period, mornings)
    for history in products:
        longest_seen: dict[str, tuple[int, list[KnownRun]]] = {}  # of each rival's offers of this product
        for offer in history.offers:
            runs = known_runs(offer.steps, period.last)
            days = days_between(runs, first, last)
            if not days:
                continue
            rival = counts[offer.site]
            rival.days += days
            changes = offer_changes(history.product, offer, period.first, period.last)
            rival.changes += [change.kind for change in changes]
            if offer.site not in read_seldom:
                rival.sales += [sale for sale in sales_in(runs) if sale.first >= first]
            if offer.site not in longest_seen:
                rival.products += 1
            if offer.site not in longest_seen or days > longest_seen[offer.site][0]:
                longest_seen[offer.site] = (days, runs)
        runs_by_shop = {site: runs for site, (_, runs) in longest_seen.items() if site not in read_seldom}
        search.add({US: known_runs(our_offer(history).steps, period.last), **runs_by_shop})

    followers = search.followers()
    rivals = [_habits(site, counts[site], followers, read_nightly=site not in read_seldom) for site in counts]
    rivals.sort(key=lambda rival: (-rival.cuts - rival.rises, rival.site))
    return MarketHabits(rivals=tuple(rivals), we_follow=tuple(each for each in followers if each.follower == US))


def _habits(site: str, counts: _Counts, followers: Sequence[Following], *, read_nightly: bool) -> RivalHabits:
    cuts = counts.changes.count(MarketChangeKind.CUT)
    rises = counts.changes.count(MarketChangeKind.RISE)
    moves = cuts + rises
    sales = Counter(counts.sales)
    return RivalHabits(
        site=site,
        products=counts.products,
        cuts=cuts,
        rises=rises,
        days_between_moves=max(1, round(counts.days / moves)) if moves >= MIN_MOVES else None,
        sales=sale_length(sales, announced=True),
        deep_cuts=sale_length(sales, announced=False),
        follows=tuple(each for each in followers if each.follower == site),
        read_nightly=read_nightly,
    )
