"""Gather each product's suppliers and rivals from the store, for `compare.opportunities` to judge."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pricedawn.compare.cases import unit_barcode, units_bought
from pricedawn.compare.grouping import same_products
from pricedawn.compare.landed import make_supply
from pricedawn.compare.market import Market
from pricedawn.compare.opportunities import shelf_price
from pricedawn.compare.quotes import make_quote
from pricedawn.compare.still_holds import decision_in_force, match_holds
from pricedawn.jobs.buying.supplier_offers import SupplierOffers
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import (
    STORE_THREADS,
    SiteTrails,
    advance_trails,
    backfill_trails,
    load_trails,
    save_trails,
)
from pricedawn.jobs.matching.suppliers import CATALOG, SupplierMatch, in_a_case, load_supplier_matches
from pricedawn.jobs.morning.rivals import BACKFILL_FOR, read_offers, rival_of
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.gtin import Gtin, is_global
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.supply import Supply
from pricedawn.store.tables.matches import DECISIONS, MATCHES

OfferKey = tuple[str, str]
"""A site's key, and the id of one of its offers."""


class _SupplierUnit(NamedTuple):
    """A supplier's offer as a source of one product. A case can be a source of two: of its units, and of the pack."""

    site: str
    offer_id: str
    units: int | None  # how many of the product the price buys; None if that is unclear

    @property
    def offer_key(self) -> OfferKey:
        return self.site, self.offer_id


def key_of(offer: Offer) -> OfferKey:
    return offer.site, offer.external_id


@dataclass(frozen=True, kw_only=True)
class ProductSuppliers:
    context: Context
    comparisons: Sequence[Comparison]  # one for each of our products
    suppliers: Mapping[str, SupplierOffers]  # by site key
    market: Market

    def of_our_products(self) -> Iterator[tuple[Comparison, list[Supply]]]:
        """Yield each product that we sell and a supplier lists, with its supplies."""
        offers_by_sku: dict[str, list[Offer]] = defaultdict(list)
        trails = {}
        for site, pairs in self._catalog_pairs.items():
            offers = self.suppliers[site].offers
            for offer_id, sku in pairs:
                offers_by_sku[sku].append(offers[offer_id])
            offer_ids = {offer_id for offer_id, _ in pairs}
            trails[site] = self._update_trails(site, [offers[offer_id] for offer_id in offer_ids])
        for comparison in self.comparisons:
            offers_of_product = offers_by_sku.get(comparison.product.sku)
            if offers_of_product:
                supplies = [self._supply_of_ours(comparison, offer, trails[offer.site]) for offer in offers_of_product]
                yield comparison, supplies

    def of_new_products(self) -> Iterator[tuple[list[Supply], list[Quote]]]:
        """Yield each product that a supplier lists and we don't sell, as its supplies and its rivals' quotes."""
        quotes, already_sold = self._rivals_of_supplier_offers()
        for unit in self._units_without_rivals({unit.offer_key for unit in quotes}):
            quotes[unit] = []
        barcodes = {unit: self._barcode(unit) for unit in quotes}
        # A pack and its unit often carry one barcode, and are two products all the same.
        labels = {unit: code and f"{code}{self._is_a_pack(unit)}" for unit, code in barcodes.items()}
        rival_offers = {unit: [key_of(quote.offer) for quote in quotes[unit]] for unit in quotes}
        our_barcodes = {product.gtin for product in self._products.values() if product.gtin}
        for group in same_products(labels, rival_offers):
            if any(unit.offer_key in already_sold or barcodes[unit] in our_barcodes for unit in group):
                continue
            distinct = {key_of(quote.offer): quote for unit in group for quote in quotes[unit]}
            group_quotes = list(distinct.values())
            yield [self._supply_of_new(unit, group_quotes) for unit in group], group_quotes

    @cached_property
    def _products(self) -> dict[str, Product]:
        return {comparison.product.sku: comparison.product for comparison in self.comparisons}

    @cached_property
    def _rival_offers_we_sell(self) -> set[OfferKey]:
        return {
            key_of(quote.offer)
            for comparison in self.comparisons
            for quote in comparison.quotes
            if quote.standing is not Standing.SIMILAR
        }

    @cached_property
    def _catalog_pairs(self) -> dict[str, list[tuple[str, str]]]:
        """For each supplier, the ids of its offers that are products of ours, each with our SKU."""
        return {site: sorted(self._pairs_that_hold(supplier)) for site, supplier in self.suppliers.items()}

    def _pairs_that_hold(self, supplier: SupplierOffers) -> set[tuple[str, str]]:
        pairs = set()
        for match in self._catalog_matches(supplier):
            offer = supplier.offers.get(match.offer_id)
            product = self._products.get(match.sku)
            if offer and product and match_holds(match, our_gtin=product.gtin, offer_gtin=offer.gtin, by_the_unit=True):
                pairs.add((match.offer_id, match.sku))
        for decision in self.context.store.query(DECISIONS, supplier.site.key):
            offer = supplier.offers.get(decision.offer_id)
            if offer and not decision.same and decision_in_force(decision, offer.gtin):
                pairs.discard((decision.offer_id, decision.sku))
        return pairs

    def _catalog_matches(self, supplier: SupplierOffers) -> Iterator[Match]:
        """Yield the supplier's offers that are identical to a product of ours, or are a case of one."""
        site = supplier.site.key
        for case in load_supplier_matches(self.context.files, site, CATALOG):
            if case.offer_id in supplier.offers and in_a_case(supplier, case.offer_id):
                yield Match(
                    sku=case.other,
                    site=site,
                    offer_id=case.offer_id,
                    kind=MatchKind.IDENTICAL,
                    method=case.method,
                    score=1,
                )
        for match in self.context.store.query(MATCHES, site):
            if match.kind is MatchKind.IDENTICAL:
                yield match

    def _update_trails(self, site: str, offers: list[Offer]) -> SiteTrails:
        """Bring the recent prices of a supplier's offers up to date, and save them."""
        context = self.context
        trails, lacking_days = advance_trails(context, load_trails(context.files, site).trails, offers)
        backfill_trails(context, trails, lacking_days, context.clock.now() + BACKFILL_FOR)
        if trails:  # an empty catalogue must not erase them
            save_trails(context.files, site, SiteTrails(trails))
        return SiteTrails(trails)

    def _supply_of_ours(self, comparison: Comparison, offer: Offer, trails: SiteTrails) -> Supply:
        product = comparison.product
        return make_supply(
            self.suppliers[offer.site].supplier,
            offer,
            units=self._units_bought(offer, sold_as=product.title),
            market=self.market,
            shelf_price=product.price or comparison.best_price,
            our_cost=product.cost,
            runs=trails.trails[offer.external_id].runs,
        )

    def _supply_of_new(self, unit: _SupplierUnit, quotes: Sequence[Quote]) -> Supply:
        supplier = self.suppliers[unit.site]
        offer = supplier.offers[unit.offer_id]
        price = shelf_price(quotes)
        return make_supply(supplier.supplier, offer, units=unit.units, market=self.market, shelf_price=price)

    def _rivals_of_supplier_offers(self) -> tuple[dict[_SupplierUnit, list[Quote]], set[OfferKey]]:
        """Return the rivals' quotes for suppliers' offers, and those of the offers that we already sell.

        We sell one if it matches our catalogue, or matches a rival's offer that does.
        """
        quotes: dict[_SupplierUnit, list[Quote]] = defaultdict(list)
        already_sold = {(site, offer_id) for site, pairs in self._catalog_pairs.items() for offer_id, _ in pairs}
        for site in load_sites(self.context):
            if site.settings.role != "competitor":
                continue
            for unit, quote in self._quotes_of_rival(site, leave_out=already_sold):
                quotes[unit].append(quote)
                if key_of(quote.offer) in self._rival_offers_we_sell:
                    already_sold.add(unit.offer_key)
        return quotes, already_sold

    def _quotes_of_rival(self, site: Site, *, leave_out: Set[OfferKey]) -> Iterator[tuple[_SupplierUnit, Quote]]:
        """Yield one rival's quotes for the suppliers' offers that it also sells."""
        matched = self._live_offers_matched_with(site, leave_out)
        if not matched:
            return
        with ThreadPoolExecutor(STORE_THREADS) as pool:
            rival_offers = read_offers(self.context, site, {found.other for _, found in matched}, pool=pool)
        rival = rival_of(self.context, site, self.market, last_rates={})
        for offer, found in matched:
            theirs = rival_offers.get(found.other)
            match = Match(
                sku="",
                site=site.key,
                offer_id=found.other,
                kind=MatchKind.IDENTICAL,
                method=found.method,
                score=1,
                offer_gtin=found.other_gtin,
            )
            if not theirs or not match_holds(match, our_gtin=offer.gtin, offer_gtin=theirs.gtin, by_the_unit=True):
                continue
            product = Product(sku="", title=offer.title or "", brand=offer.brand or theirs.brand)
            quote = make_quote(product, match, theirs, rival=rival)
            if quote.standing is not Standing.GONE:
                units = self._units_bought(offer, sold_as=theirs.title)
                yield _SupplierUnit(offer.site, offer.external_id, units), quote

    def _live_offers_matched_with(self, rival: Site, leave_out: Set[OfferKey]) -> list[tuple[Offer, SupplierMatch]]:
        matched = []
        for site, supplier in self.suppliers.items():
            for found in load_supplier_matches(self.context.files, site, rival.key):
                offer = supplier.offers.get(found.offer_id)
                if offer and not offer.withdrawn and key_of(offer) not in leave_out:
                    matched.append((offer, found))
        return matched

    def _units_without_rivals(self, with_rivals: Set[OfferKey]) -> Iterator[_SupplierUnit]:
        for supplier in self.suppliers.values():
            for offer in supplier.offers.values():
                if not offer.withdrawn and key_of(offer) not in with_rivals:
                    yield _SupplierUnit(offer.site, offer.external_id, self._units_bought(offer, sold_as=None))

    def _units_bought(self, offer: Offer, *, sold_as: str | None) -> int | None:
        packing = self.suppliers[offer.site].supplier.packings.get(offer.external_id)
        return units_bought(offer.title, packing, sold_as)

    def _is_a_pack(self, unit: _SupplierUnit) -> bool:
        """Tell whether the product is the whole pack, or may be, and not one of the things in it."""
        if unit.units is None:
            return True
        supplier = self.suppliers[unit.site]
        sold_whole = unit.units == 1 and in_a_case(supplier, unit.offer_id)
        return sold_whole and unit.offer_id not in supplier.supplier.packings

    def _barcode(self, unit: _SupplierUnit) -> Gtin | None:
        """Return the barcode of one unit, if it means the same in every shop."""
        gtin = self.suppliers[unit.site].offers[unit.offer_id].gtin
        if unit.units != 1:
            gtin = unit_barcode(gtin)
        return gtin if gtin and is_global(gtin) else None
