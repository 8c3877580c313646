"""Work out the day's opportunities from the morning's comparisons, the suppliers and demand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from pricedawn.compare.landed import Fees
from pricedawn.compare.opportunities import Buyer, best_first, for_our_product, new_product
from pricedawn.demand.coverage import Coverage, cover
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.buying.demand import refresh_demand
from pricedawn.jobs.buying.product_suppliers import Sourcing
from pricedawn.jobs.buying.supplier_offers import SupplierOffers
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.nightly_pages import watch_for_opportunities
from pricedawn.jobs.matching.suppliers import MatchedSuppliers
from pricedawn.jobs.morning.rivals import market_of
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.sites import load_sites
from pricedawn.model.comparison import Comparison, Quote
from pricedawn.model.demand import Demand
from pricedawn.model.opportunity import Opportunities, Opportunity, OpportunityKind
from pricedawn.model.supply import Supply

_Key = str | tuple[str, str]  # our SKU, or a supplier's key and an external id


def find_opportunities(
    context: Context, comparisons: Sequence[Comparison], suppliers: MatchedSuppliers
) -> Opportunities | None:
    """None for a shop with neither suppliers nor sources of demand. It also notes which pages to read nightly."""
    demand = refresh_demand(context)
    if not suppliers.stocks and not demand.sources:
        _watch(context, {})
        return None
    return _Finder(context, comparisons, suppliers, demand).find()


class _Finder:
    def __init__(
        self, context: Context, comparisons: Sequence[Comparison], suppliers: MatchedSuppliers, demand: Demand
    ) -> None:
        self._context, self._suppliers, self._demand, self._rates = context, suppliers, demand, load_rates(context)
        market, wanted = market_of(context, self._rates), context.settings.opportunities
        least = context.settings.pricing.min_margin if wanted.min_margin is None else wanted.min_margin
        sourcing = Sourcing(context, comparisons, suppliers.stocks, market)
        self._ours, self._others = list(sourcing.ours()), list(sourcing.others())
        self._buyer = Buyer(market, Fees(wanted.fee_share, wanted.fee_amount), least)
        self._coverage = _coverage(demand, comparisons, suppliers.stocks, dict(self._same_products()))
        self._pages: dict[str, set[str]] = defaultdict(set)
        self._currencies: set[str] = set()

    def find(self) -> Opportunities:
        context, shop, rates = self._context, self._context.settings.shop, self._rates
        rows = best_first([*self._for_our_products(), *self._new_products(), *self._keywords()])
        _watch(context, self._pages)
        foreign = sorted(self._currencies - {shop.currency})
        return Opportunities(
            shop=shop.name,
            day=context.today,
            currency=shop.currency,
            vat=shop.vat,
            rows=tuple(rows),
            rates=tuple(rates[code] for code in foreign if code in rates),
            missing_rates=tuple(code for code in foreign if code not in rates),
            demand_sources=self._demand.sources,
            unread_suppliers=tuple(
                it for it in site_statuses(context) if it.role == "supplier" and not it.read_in_full
            ),
            unmatched_sites=(*self._suppliers.unfinished, *self._suppliers.failed),
        )

    def _same_products(self) -> Iterator[tuple[_Key, _Key]]:
        for supplies, _ in self._others:
            yield from ((_key(each), _key(supplies[0])) for each in supplies)
        for comparison, supplies in self._ours:
            yield from ((_key(each), comparison.product.sku) for each in supplies)

    def _for_our_products(self) -> Iterator[Opportunity]:
        settings = self._context.settings
        for comparison, supplies in self._ours:
            product = comparison.product
            policy = settings.pricing.policy_for(settings.shop.currency, product.brand, product.category)
            self._rests_on(supplies, [comparison.best] if comparison.best else [])
            for row in for_our_product(comparison, supplies, policy.min_margin, self._buyer):
                yield self._with_demand(row, [product.sku])

    def _new_products(self) -> Iterator[Opportunity]:
        for supplies, quotes in self._others:
            keys = list(map(_key, supplies))
            if row := new_product(supplies, quotes, any(key in self._coverage.items for key in keys), self._buyer):
                self._rests_on(supplies, quotes)
                yield self._with_demand(row, keys)

    def _keywords(self) -> Iterator[Opportunity]:
        for it in self._coverage.uncovered:
            yield Opportunity(kind=OpportunityKind.UNCOVERED_KEYWORD, title=it.text, demand=it.score, keywords=(it,))

    def _with_demand(self, row: Opportunity, keys: Iterable[_Key]) -> Opportunity:
        lifts = (lift for key in keys if (lift := self._coverage.items.get(key)))
        if best := max(lifts, key=lambda lift: lift.score, default=None):
            return replace(row, demand=best.score, keywords=best.keywords)
        return replace(row, demand=0.0 if self._demand.keywords else None)

    def _rests_on(self, supplies: Sequence[Supply], quotes: Sequence[Quote]) -> None:
        sources: list[Supply | Quote] = [*supplies, *quotes]
        for each in sources:
            self._pages[each.offer.site].add(each.offer.page)
            self._currencies.add(each.currency)


def _key(supply: Supply) -> _Key:
    return supply.offer.site, supply.offer.external_id


def _coverage(
    demand: Demand, comparisons: Sequence[Comparison], stocks: Sequence[SupplierOffers], same_as: Mapping[_Key, _Key]
) -> Coverage[_Key]:
    titles: dict[_Key, tuple[str | None, str | None]] = {}
    if demand.keywords:
        offers = (offer for stock in stocks for offer in stock.offers.values() if not offer.withdrawn)
        titles.update((it.product.sku, (it.product.title, it.product.brand)) for it in comparisons)
        titles.update(((offer.site, offer.external_id), (offer.title, offer.brand)) for offer in offers)
    return cover(demand.keywords, titles, same_as)


def _watch(context: Context, pages: Mapping[str, set[str]]) -> None:
    for site in load_sites(context):
        if not site.settings.price_list:
            watch_for_opportunities(context.store, site.key, pages.get(site.key, set()))
