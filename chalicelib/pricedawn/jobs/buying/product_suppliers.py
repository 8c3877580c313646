"""Gather each product's suppliers and rivals from the store, for the rules to judge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pricedawn.compare.cases import unit_barcode, units_bought
from pricedawn.compare.grouping import same_products
from pricedawn.compare.landed import supply
from pricedawn.compare.opportunities import shelf_price
from pricedawn.compare.quotes import Market, quote
from pricedawn.jobs.buying.supplier_offers import SupplierOffers
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import THREADS, SiteTrails, advance, backfill, load_trails, save_trails
from pricedawn.jobs.matching.suppliers import CATALOG, SupplierMatch, in_a_case, load_supplier_matches
from pricedawn.jobs.morning.rivals import BACKFILL_FOR, read_offers, rival_of
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.gtin import Gtin, is_global
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.supply import Supply
from pricedawn.store.tables.matches import DECISIONS, MATCHES


class _Source(NamedTuple):
    """One case can be a source of two products: of its units, and of the pack."""

    site: str
    offer_id: str
    units: int | None


@dataclass(frozen=True)
class Sourcing:
    context: Context
    comparisons: Sequence[Comparison]  # one for each of our products
    stocks: Sequence[SupplierOffers]
    market: Market

    def ours(self) -> Iterator[tuple[Comparison, list[Supply]]]:
        """Each product that we sell and a supplier lists."""
        sources: dict[str, list[tuple[SupplierOffers, Offer]]] = defaultdict(list)
        trails = {}
        for stock in self.stocks:
            pairs = self._catalog_pairs[stock.site.key]
            for offer_id, sku in pairs:
                sources[sku].append((stock, stock.offers[offer_id]))
            trails[stock.site.key] = self._trails(stock, [stock.offers[key] for key in {key for key, _ in pairs}])
        for comparison in (each for each in self.comparisons if each.product.sku in sources):
            product = comparison.product
            supplies = [
                supply(
                    stock.supplier,
                    offer,
                    units_bought(offer.title, stock.supplier.packings.get(offer.external_id), product.title),
                    self.market,
                    shelf_price=product.price or comparison.best_price,
                    our_cost=product.cost,
                    runs=trails[offer.site].trails[offer.external_id].runs,
                )
                for stock, offer in sources[product.sku]
            ]
            yield comparison, supplies

    def others(self) -> Iterator[tuple[list[Supply], list[Quote]]]:
        """Each product that a supplier lists and we don't sell."""
        quotes: dict[_Source, list[Quote]] = defaultdict(list)
        sold = {(site, key) for site, pairs in self._catalog_pairs.items() for key, _ in pairs}
        for site in load_sites(self.context):
            if site.settings.role == "competitor" and self.stocks:
                for source, made, we_sell_it in self._quotes(site, sold):
                    quotes[source].append(made)
                    if we_sell_it:
                        sold.add(source[:2])
        matched = {source[:2] for source in quotes}
        for stock in self.stocks:
            for key, offer in stock.offers.items():
                if not offer.withdrawn and (offer.site, key) not in matched:
                    quotes[
                        _Source(offer.site, key, units_bought(offer.title, stock.supplier.packings.get(key), None))
                    ] = []
        barcodes = {source: self._barcode(source) for source in quotes}
        our_barcodes = {product.gtin for product in self._products.values()} - {None}
        # A pack and its unit often carry one barcode, and are two products all the same.
        labels = {source: code and f"{code}{self._is_a_pack(source)}" for source, code in barcodes.items()}
        for group in same_products(labels, {source: map(_key, some) for source, some in quotes.items()}):
            if not any(source[:2] in sold or barcodes[source] in our_barcodes for source in group):
                found = list({_key(made): made for source in group for made in quotes[source]}.values())
                yield [self._supply(source, found) for source in group], found

    @cached_property
    def _products(self) -> dict[str, Product]:
        return {each.product.sku: each.product for each in self.comparisons}

    @cached_property
    def _rival_offers_we_sell(self) -> set[tuple[str, str]]:
        return {_key(it) for each in self.comparisons for it in each.quotes if it.standing is not Standing.SIMILAR}

    @cached_property
    def _stocks(self) -> dict[str, SupplierOffers]:
        return {stock.site.key: stock for stock in self.stocks}

    @cached_property
    def _catalog_pairs(self) -> dict[str, list[tuple[str, str]]]:
        """By supplier, its offer ids with our SKUs."""
        return {site: sorted(set(self._pairs_of(stock))) for site, stock in self._stocks.items()}

    def _pairs_of(self, stock: SupplierOffers) -> Iterator[tuple[str, str]]:
        store, site = self.context.store, stock.site.key
        refused = {(made.offer_id, made.sku) for made in store.query(DECISIONS, site) if not made.same}
        cases = load_supplier_matches(self.context.files, site, CATALOG)
        found = [twin[:3] for twin in cases if twin.offer_id in stock.offers and in_a_case(stock, twin.offer_id)]
        found += [
            (it.offer_id, it.sku, it.method) for it in store.query(MATCHES, site) if it.kind is MatchKind.IDENTICAL
        ]
        for key, sku, method in found:
            offer, product = stock.offers.get(key), self._products.get(sku)
            if not offer or not product or (key, sku) in refused:
                continue
            if method is MatchMethod.PERSON or not _contradict(offer.gtin, product.gtin):
                yield key, sku

    def _trails(self, stock: SupplierOffers, offers: list[Offer]) -> SiteTrails:
        context = self.context
        trails, behind = advance(context, load_trails(context.files, stock.site.key).trails, offers)
        backfill(context, trails, behind, context.clock.now() + BACKFILL_FOR)
        if trails:  # an empty catalogue must not erase them
            save_trails(context.files, stock.site.key, SiteTrails(trails))
        return SiteTrails(trails)

    def _quotes(self, site: Site, sold: set[tuple[str, str]]) -> Iterator[tuple[_Source, Quote, bool]]:
        """With whether the rival's offer is one of our products."""
        context = self.context
        twins: list[tuple[SupplierOffers, SupplierMatch]] = [
            (stock, twin)
            for key, stock in self._stocks.items()
            for twin in load_supplier_matches(context.files, key, site.key)
            if (key, twin.offer_id) not in sold and (own := stock.offers.get(twin.offer_id)) and not own.withdrawn
        ]
        if not twins:
            return
        with ThreadPoolExecutor(THREADS) as pool:
            offers = read_offers(context, site, {twin.other for _, twin in twins}, pool)
        rival = rival_of(context, site, SiteTrails())
        for stock, twin in twins:
            own, theirs = stock.offers[twin.offer_id], offers.get(twin.other)
            if not theirs or _contradict(own.gtin, theirs.gtin) or _contradict(twin.other_gtin, theirs.gtin):
                continue
            product = Product(sku="", title=own.title or "", brand=own.brand or theirs.brand)
            match = Match(
                sku="", site=site.key, offer_id=twin.other, kind=MatchKind.IDENTICAL, method=twin.method, score=1
            )
            made = quote(product, match, theirs, (), rival, self.market)
            units = units_bought(own.title, stock.supplier.packings.get(twin.offer_id), theirs.title)
            if made.standing is not Standing.GONE:
                yield _Source(own.site, twin.offer_id, units), made, _key(made) in self._rival_offers_we_sell

    def _is_a_pack(self, source: _Source) -> bool:
        stock = self._stocks[source.site]
        whole = source.units == 1 and in_a_case(stock, source.offer_id)
        return source.units is None or (whole and source.offer_id not in stock.supplier.packings)

    def _barcode(self, source: _Source) -> Gtin | None:
        gtin = self._stocks[source.site].offers[source.offer_id].gtin
        gtin = unit_barcode(gtin) if source.units != 1 else gtin
        return gtin if gtin and is_global(gtin) else None

    def _supply(self, source: _Source, quotes: Sequence[Quote]) -> Supply:
        stock = self._stocks[source.site]
        offer = stock.offers[source.offer_id]
        return supply(stock.supplier, offer, source.units, self.market, shelf_price=shelf_price(quotes))


def _key(made: Quote) -> tuple[str, str]:
    return made.offer.site, made.offer.external_id


def _contradict(first: Gtin | None, second: Gtin | None) -> bool:
    """Two barcodes that differ void a match, even before matching has run again."""
    return len({unit_barcode(gtin) for gtin in (first, second) if gtin and is_global(gtin)}) > 1
