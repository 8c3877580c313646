"""Work out the day's opportunities from the morning's comparisons, the suppliers and demand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from pricedawn.compare.landed import NEWS_FOR
from pricedawn.compare.market import Market
from pricedawn.compare.opportunities import SellingTerms, best_first, for_new_product, for_our_product, market_quote
from pricedawn.compare.side_by_side import most_to_gain_first
from pricedawn.compare.supplier_links import is_firm
from pricedawn.demand.coverage import Coverage, cover
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.buying.demand import record_demand
from pricedawn.jobs.buying.product_suppliers import NewProduct, OfferKey, ProductSuppliers, key_of
from pricedawn.jobs.buying.supplied_products import new_supplied_product, our_supplied_products, supplier_names
from pricedawn.jobs.buying.supplier_offers import SupplierOffers, load_supplier_offers
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.nightly_pages import watch_for_opportunities
from pricedawn.jobs.matching.summary import matching_summary
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.pricing.market import market_of
from pricedawn.jobs.sites import load_sites
from pricedawn.model.address import digest
from pricedawn.model.comparison import Comparison, Quote
from pricedawn.model.demand import Demand
from pricedawn.model.opportunity import Opportunities, Opportunity, OpportunityKind
from pricedawn.model.pairing import Pairing, PairSide
from pricedawn.model.product import Product
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.model.supply import Supply
from pricedawn.store.tables.graph import SUPPLIER_PLACEMENTS
from pricedawn.store.tables.supply import PACKINGS, PAIRING_ANSWERS
from pricedawn.store.versions import version_of

_MOST_QUESTIONS = 500  # so that the review has an end
_ItemKey = str | OfferKey  # our SKU, or a supplier's offer


def find_opportunities(context: Context, comparisons: Sequence[Comparison]) -> Opportunities | None:
    """Find what to buy, and have the pages behind it read nightly.

    Return None for a shop with neither suppliers nor sources of demand.
    """
    demand = record_demand(context)
    inputs = digest_of_buying(context, demand)
    suppliers = load_supplier_offers(context)
    if not suppliers and not demand.sources:
        _read_nightly(context, {})
        return None
    found = _OpportunityFinder(context, comparisons=comparisons, suppliers=suppliers, demand=demand).find()
    return replace(found, inputs=inputs)


def digest_of_buying(context: Context, demand: Demand) -> str:
    """Digest what opportunities rest on and comparisons don't. Take it before reading the store."""
    return digest(demand, version_of(context.store, (PACKINGS, SUPPLIER_PLACEMENTS, PAIRING_ANSWERS)))


class _OpportunityFinder:
    def __init__(
        self,
        context: Context,
        *,
        comparisons: Sequence[Comparison],
        suppliers: Sequence[SupplierOffers],
        demand: Demand,
    ) -> None:
        self._context = context
        self._suppliers = suppliers
        self._demand = demand
        self._rates = load_rates(context)
        market = market_of(context, self._rates)
        self._terms = _selling_terms(context, market)
        product_suppliers = ProductSuppliers(
            context=context,
            comparisons=comparisons,
            suppliers={supplier.site.key: supplier for supplier in suppliers},
            market=market,
        )
        self._product_suppliers = product_suppliers
        self._names = supplier_names(product_suppliers)
        self._our_products = list(product_suppliers.of_our_products())
        self._new_products = list(product_suppliers.of_new_products())
        self._coverage = self._match_keywords(comparisons)
        self._pages_used: dict[str, set[str]] = defaultdict(set)  # by site key
        self._currencies_used: set[str] = set()

    def find(self) -> Opportunities:
        context = self._context
        shop = context.settings.shop
        rows = best_first([*self._rows_for_our_products(), *self._rows_for_new_products(), *self._rows_for_keywords()])
        _read_nightly(context, self._pages_used)
        foreign_currencies = sorted(self._currencies_used - {shop.currency})
        unread = [
            status for status in site_statuses(context) if status.role == "supplier" and status.coverage.is_trouble
        ]
        return Opportunities(
            shop=shop.name,
            day=context.today,
            currency=shop.currency,
            vat=shop.vat,
            rows=tuple(rows),
            rates=tuple(self._rates[currency] for currency in foreign_currencies if currency in self._rates),
            missing_rates=tuple(currency for currency in foreign_currencies if currency not in self._rates),
            demand_sources=self._demand.sources,
            unread_suppliers=tuple(unread),
            unmatched_sites=matching_summary(context).unfinished_sites if self._suppliers else (),
            products=most_to_gain_first(self._supplied_products(rows)),
            questions=self._questions(),
            holds_until=self._first_to_turn_stale(),
        )

    def _match_keywords(self, comparisons: Sequence[Comparison]) -> Coverage[_ItemKey]:
        """Find which products, ours or a supplier's, answer each keyword that people search for."""
        titles_and_brands: dict[_ItemKey, tuple[str | None, str | None]] = {}
        if self._demand.keywords:
            for comparison in comparisons:
                product = comparison.product
                titles_and_brands[product.sku] = (product.title, product.brand)
            for supplier in self._suppliers:
                for offer in supplier.offers.values():
                    if not offer.withdrawn:
                        titles_and_brands[key_of(offer)] = (offer.title, offer.brand)
        return cover(self._demand.keywords, titles_and_brands, self._product_of_each_offer())

    def _product_of_each_offer(self) -> dict[_ItemKey, _ItemKey]:
        """Map each supplier's offer to what stands for its product: our SKU, or else the product's first offer."""
        products: dict[_ItemKey, _ItemKey] = {}
        for product in self._new_products:
            for supply in product.supplies:
                products[key_of(supply.offer)] = key_of(product.supplies[0].offer)
        for comparison, supplies in self._our_products:
            for supply in supplies:
                products[key_of(supply.offer)] = comparison.product.sku
        return products

    def _rows_for_our_products(self) -> Iterator[Opportunity]:
        settings = self._context.settings
        for comparison, supplies in self._our_products:
            product = comparison.product
            policy = settings.pricing.policy_of(product, settings.shop.currency)
            self._note_used(supplies)
            if comparison.best:
                self._note_used([comparison.best])
            for row in for_our_product(
                comparison, supplies, min_margin=policy.min_margin, terms=self._terms, names=self._names
            ):
                pairing = self._pairing_with_ours(_supply_of(row, supplies), product)
                yield self._with_demand(replace(row, pairing=pairing), [product.sku])

    def _pairing_with_ours(self, supply: Supply, product: Product) -> Pairing:
        settings = self._context.settings
        match = self._product_suppliers.match_with_ours(supply.offer, product.sku)
        title = supply.offer.title or ""
        threshold = settings.matching.threshold
        return Pairing(
            supplied=_side_of(supply),
            other=PairSide.of_product(product, shop=settings.shop.name, currency=settings.shop.currency),
            method=match.method,
            unsure=match.method.rests_on_text and not is_firm(match.score, title, product.title, threshold=threshold),
        )

    def _rows_for_new_products(self) -> Iterator[Opportunity]:
        for product in self._new_products:
            keys = [key_of(supply.offer) for supply in product.supplies]
            row = self._row_to_add(product, searched_for=any(key in self._coverage.items for key in keys))
            if row:
                self._note_used(product.supplies)
                self._note_used(product.quotes)
                yield self._with_demand(row, keys)

    def _row_to_add(self, product: NewProduct, *, searched_for: bool) -> Opportunity | None:
        row = for_new_product(product.supplies, product.quotes, searched_for=searched_for, terms=self._terms)
        if not row:
            return None
        quote = market_quote(product.quotes)
        pairing = None
        if quote:
            supply = _supply_of(row, product.supplies)
            rival = PairSide.of_offer(quote.offer, site_name=quote.site_name, currency=quote.currency)
            pairing = Pairing(supplied=_side_of(supply), other=rival, method=product.method_between(supply, quote))
        return replace(row, product_id=product.id, pairing=pairing)

    def _supplied_products(self, rows: Sequence[Opportunity]) -> Iterator[SuppliedProduct]:
        """Yield our products, and those of the rows to add, each with its suppliers side by side."""
        by_sku = {comparison.product.sku: supplies for comparison, supplies in self._our_products}
        yield from our_supplied_products(self._product_suppliers, by_sku, self._names)
        by_id = {product.id: product.supplies for product in self._new_products}
        yield from (new_supplied_product(row, by_id[row.product_id]) for row in rows if row.product_id)

    def _questions(self) -> tuple[Pairing, ...]:
        """Give the doubtful pairs that a yes would make worth adding, those with the widest margin first."""
        rows = (self._row_to_add(product, searched_for=False) for product in self._product_suppliers.in_doubt())
        ranked = best_first([row for row in rows if row and row.settled])
        pairings = {row.pairing.key: row.pairing for row in ranked if row.pairing}
        return tuple(pairings.values())[:_MOST_QUESTIONS]

    def _first_to_turn_stale(self) -> datetime | None:
        """Say when time alone will change a row: a price turns stale, or a stock-out stops being news."""
        market = self._terms.market
        nights_off = {site.key: site.settings.schedule.nights_off for site in load_sites(self._context)}
        offers = [offer for supplier in self._suppliers for offer in supplier.offers.values()]
        offers += [quote.offer for product in self._new_products for quote in product.quotes]
        moments = [market.staleness_turns_at(offer, nights_off[offer.site]) for offer in offers]
        moments += [offer.seen_at + NEWS_FOR for offer in offers if offer.withdrawn]
        return min((moment for moment in moments if moment and moment >= market.now), default=None)

    def _rows_for_keywords(self) -> Iterator[Opportunity]:
        """Yield the searches that neither we nor any supplier can answer."""
        kind = OpportunityKind.UNCOVERED_KEYWORD
        for keyword in self._coverage.uncovered:
            yield Opportunity(kind=kind, title=keyword.text, demand=keyword.score, keywords=(keyword,))

    def _with_demand(self, row: Opportunity, keys: Iterable[_ItemKey]) -> Opportunity:
        """Give a row the highest demand among its items. It stays unknown if there are no keywords at all."""
        demands = [self._coverage.items[key] for key in keys if key in self._coverage.items]
        if demands:
            highest = max(demands, key=lambda demand: demand.score)
            return replace(row, demand=highest.score, keywords=highest.keywords)
        if self._demand.keywords:
            return replace(row, demand=0.0)
        return row

    def _note_used(self, prices: Iterable[Supply | Quote]) -> None:
        """Note the pages and the currencies of the prices that the rows rest on."""
        for price in prices:
            self._pages_used[price.offer.site].add(price.offer.page)
            self._currencies_used.add(price.currency)


def _supply_of(row: Opportunity, supplies: Iterable[Supply]) -> Supply:
    return next(supply for supply in supplies if key_of(supply.offer) == (row.supplier_site, row.offer_id))


def _side_of(supply: Supply) -> PairSide:
    return PairSide.of_offer(supply.offer, site_name=supply.supplier, currency=supply.currency, units=supply.units)


def _selling_terms(context: Context, market: Market) -> SellingTerms:
    settings = context.settings.opportunities
    min_margin = settings.min_margin
    if min_margin is None:
        min_margin = context.settings.pricing.min_margin
    return SellingTerms(
        market=market, fee_share=settings.fee_share, fee_amount=settings.fee_amount, min_margin=min_margin
    )


def _read_nightly(context: Context, pages_by_site: Mapping[str, set[str]]) -> None:
    for site in load_sites(context):
        if not site.settings.price_list:
            watch_for_opportunities(context.store, site.key, pages_by_site.get(site.key, set()))
