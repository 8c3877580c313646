"""Gather each product's suppliers and rivals from the graph and the matches, for `compare.opportunities` to judge."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pricedawn.compare.cases import units_bought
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
from pricedawn.jobs.morning.rivals import BACKFILL_FOR, read_offers, rival_of
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.graph import RivalLink, SupplierPlacement
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.supply import Supply
from pricedawn.store.tables.graph import SUPPLIER_PLACEMENTS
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
        quotes: dict[_SupplierUnit, list[Quote]] = defaultdict(list)
        product_of: dict[_SupplierUnit, str | None] = {}
        for unit, link, quote in self._rivals_quotes():
            quotes[unit].append(quote)
            product_of.setdefault(unit, link.product)
        with_rivals = {unit.offer_key for unit in quotes}
        for key, offer in self._offers_not_ours.items():
            if key not in with_rivals:
                unit = _SupplierUnit(offer.site, offer.external_id, self._units_bought(offer, sold_as=None))
                product_of[unit] = self._placements[key].product_id if key in self._placements else None

        groups: dict[object, list[_SupplierUnit]] = defaultdict(list)
        for unit, product in product_of.items():
            # A pack and its unit often carry one barcode, and are two products all the same.
            groups[product or unit, self._is_a_pack(unit)].append(unit)
        for group in groups.values():
            distinct = {key_of(quote.offer): quote for unit in group for quote in quotes[unit]}
            if self._rival_offers_we_sell.isdisjoint(distinct):
                group_quotes = list(distinct.values())
                yield [self._supply_of_new(unit, group_quotes) for unit in group], group_quotes

    @cached_property
    def _placements(self) -> dict[OfferKey, SupplierPlacement]:
        return {
            (site, placement.external_id): placement
            for site in self.suppliers
            for placement in self.context.store.query(SUPPLIER_PLACEMENTS, site)
        }

    @cached_property
    def _offers_not_ours(self) -> dict[OfferKey, Offer]:
        """The suppliers' live offers, less those that are products of ours or may be."""
        ours = {(site, offer_id) for site, pairs in self._catalog_pairs.items() for offer_id, _ in pairs}
        ours |= {key for key, placement in self._placements.items() if placement.may_be_ours}
        our_products = {placement.product_id for key, placement in self._placements.items() if key in ours} - {None}
        ours |= {key for key, placement in self._placements.items() if placement.product_id in our_products}
        our_barcodes = {product.gtin for product in self._products.values() if product.gtin}
        return {
            key_of(offer): offer
            for supplier in self.suppliers.values()
            for offer in supplier.offers.values()
            if not offer.withdrawn and key_of(offer) not in ours and offer.gtin not in our_barcodes
        }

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
        for match in self.context.store.query(MATCHES, supplier.site.key):
            if match.kind is not MatchKind.IDENTICAL:
                continue
            offer = supplier.offers.get(match.offer_id)
            product = self._products.get(match.sku)
            if offer and product and match_holds(match, our_gtin=product.gtin, offer_gtin=offer.gtin, by_the_unit=True):
                pairs.add((match.offer_id, match.sku))
        for decision in self.context.store.query(DECISIONS, supplier.site.key):
            offer = supplier.offers.get(decision.offer_id)
            if offer and not decision.same and decision_in_force(decision, offer.gtin):
                pairs.discard((decision.offer_id, decision.sku))
        return pairs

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
            market=self.market.for_product(product),
            shelf_price=product.price or (comparison.best.shelf_price if comparison.best else None),
            our_cost=product.cost,
            runs=trails.trails[offer.external_id].runs,
        )

    def _supply_of_new(self, unit: _SupplierUnit, quotes: Sequence[Quote]) -> Supply:
        supplier = self.suppliers[unit.site]
        offer = supplier.offers[unit.offer_id]
        price = shelf_price(quotes)
        return make_supply(supplier.supplier, offer, units=unit.units, market=self.market, shelf_price=price)

    def _rivals_quotes(self) -> Iterator[tuple[_SupplierUnit, RivalLink, Quote]]:
        """Yield the rivals' quotes for the suppliers' offers that we don't sell."""
        links_by_site: dict[str, list[tuple[Offer, RivalLink]]] = defaultdict(list)
        for key, placement in self._placements.items():
            if key in self._offers_not_ours:
                for link in placement.rivals:
                    links_by_site[link.site].append((self._offers_not_ours[key], link))
        for site in load_sites(self.context):
            if site.settings.role == "competitor" and site.key in links_by_site:
                yield from self._quotes_of_rival(site, links_by_site[site.key])

    def _quotes_of_rival(
        self, site: Site, links: Sequence[tuple[Offer, RivalLink]]
    ) -> Iterator[tuple[_SupplierUnit, RivalLink, Quote]]:
        with ThreadPoolExecutor(STORE_THREADS) as pool:
            rival_offers = read_offers(self.context, site, {link.offer_id for _, link in links}, pool=pool)
        rival = rival_of(self.context, site, self.market, last_rates={})
        for offer, link in links:
            theirs = rival_offers.get(link.offer_id)
            match = Match(
                sku="",
                site=site.key,
                offer_id=link.offer_id,
                kind=MatchKind.IDENTICAL,
                method=link.method,
                score=1,
                offer_gtin=link.offer_gtin,
            )
            if not theirs or not match_holds(match, our_gtin=offer.gtin, offer_gtin=theirs.gtin, by_the_unit=True):
                continue
            product = Product(sku="", title=offer.title or "", brand=offer.brand or theirs.brand)
            quote = make_quote(product, match, theirs, rival=rival)
            if quote.standing is not Standing.GONE:
                units = self._units_bought(offer, sold_as=theirs.title)
                yield _SupplierUnit(offer.site, offer.external_id, units), link, quote

    def _units_bought(self, offer: Offer, *, sold_as: str | None) -> int | None:
        packing = self.suppliers[offer.site].supplier.packings.get(offer.external_id)
        return units_bought(offer.title, packing, sold_as)

    def _is_a_pack(self, unit: _SupplierUnit) -> bool:
        """Tell whether the product is the whole pack, or may be, and not one of the things in it."""
        if unit.units is None:
            return True
        supplier = self.suppliers[unit.site]
        sold_whole = unit.units == 1 and supplier.in_a_case(unit.offer_id)
        packing = supplier.supplier.packings.get(unit.offer_id)
        return sold_whole and not (packing and packing.units_priced)
