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
from pricedawn.compare.supplier_links import as_answered
from pricedawn.jobs.buying.answers import pairing_answers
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
from pricedawn.model.address import digest
from pricedawn.model.comparison import Comparison, Quote, Standing
from pricedawn.model.graph import RivalLink, SupplierPlacement
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.pairing import PairingAnswer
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


class _LinkedQuote(NamedTuple):
    unit: _SupplierUnit
    link: RivalLink
    quote: Quote


@dataclass(frozen=True, kw_only=True)
class NewProduct:
    """A product that we don't sell, with who supplies it and which rivals sell it."""

    id: str
    supplies: list[Supply]
    quotes: list[Quote]
    methods: Mapping[tuple[OfferKey, OfferKey], MatchMethod]  # by a supplier's offer and a rival's

    def method_between(self, supply: Supply, quote: Quote) -> MatchMethod:
        """Say how the two were matched. If only another supplier's offer ties them, that counts as by text."""
        return self.methods.get((key_of(supply.offer), key_of(quote.offer)), MatchMethod.TEXT)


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

    def of_new_products(self) -> Iterator[NewProduct]:
        """Yield each product that a supplier lists and we don't sell."""
        linked: dict[_SupplierUnit, list[_LinkedQuote]] = defaultdict(list)
        product_of: dict[_SupplierUnit, str | None] = {}
        for found in self._rivals_quotes:
            if not found.link.doubtful:
                linked[found.unit].append(found)
                product_of.setdefault(found.unit, self._product_of(found))
        with_rivals = {unit.offer_key for unit in linked}
        for key, offer in self._offers_not_ours.items():
            if key not in with_rivals:
                unit = _SupplierUnit(offer.site, offer.external_id, self._units_bought(offer, sold_as=None))
                is_tied = key in self._placements and key not in self._offers_with_a_no
                product_of[unit] = self._placements[key].product_id if is_tied else None

        groups: dict[str, list[_SupplierUnit]] = defaultdict(list)
        for unit, market_product in product_of.items():
            # A pack and its unit often carry one barcode, and are two products all the same.
            groups[digest(market_product or unit, self._is_a_pack(unit))].append(unit)
        for product_id, group in groups.items():
            product = self._new_product(product_id, group, [found for unit in group for found in linked[unit]])
            if self._rival_offers_we_sell.isdisjoint(key_of(quote.offer) for quote in product.quotes):
                yield product

    def in_doubt(self) -> Iterator[NewProduct]:
        """Yield what each doubtful link would make, were it confirmed. An offer with a firm link needs no other."""
        with_rivals = {found.unit.offer_key for found in self._rivals_quotes if not found.link.doubtful}
        groups: dict[tuple[_SupplierUnit, str], list[_LinkedQuote]] = defaultdict(list)
        for found in self._rivals_quotes:
            if found.unit.offer_key not in with_rivals:
                groups[found.unit, found.link.product].append(found)
        for (unit, product_id), linked in groups.items():
            if self._rival_offers_we_sell.isdisjoint(key_of(found.quote.offer) for found in linked):
                yield self._new_product(product_id, [unit], linked)

    def match_with_ours(self, offer: Offer, sku: str) -> Match:
        return self._catalog_pairs[offer.site][offer.external_id, sku]

    def _new_product(
        self, product_id: str, units: Sequence[_SupplierUnit], linked: Sequence[_LinkedQuote]
    ) -> NewProduct:
        quotes = list({key_of(found.quote.offer): found.quote for found in linked}.values())
        return NewProduct(
            id=product_id,
            supplies=[self._supply_of_new(unit, quotes) for unit in units],
            quotes=quotes,
            methods={(found.unit.offer_key, key_of(found.quote.offer)): found.link.method for found in linked},
        )

    def _product_of(self, found: _LinkedQuote) -> str | None:
        """Give the id of the product that the link puts the offer in, or None if the offer has a rejected link.

        That one stands alone, or the rejected rival would return through another supplier.
        """
        return None if found.unit.offer_key in self._offers_with_a_no else found.link.product

    @cached_property
    def _answers(self) -> dict[OfferKey, list[PairingAnswer]]:
        """What people said of suppliers' offers beside rivals', by the supplier's offer."""
        answers = defaultdict(list)
        for answer in pairing_answers(self.context, self.suppliers).values():
            if not answer.pairing.is_with_ours:
                answers[answer.pairing.supplier, answer.pairing.supplied.id].append(answer)
        return dict(answers)

    @cached_property
    def _offers_with_a_no(self) -> set[OfferKey]:
        return {key for key, answers in self._answers.items() if not all(answer.same for answer in answers)}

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
    def _catalog_pairs(self) -> dict[str, dict[tuple[str, str], Match]]:
        """For each supplier, its matches with products of ours, by the offer's id and our SKU."""
        return {
            site: dict(sorted(self._pairs_that_hold(supplier).items())) for site, supplier in self.suppliers.items()
        }

    def _pairs_that_hold(self, supplier: SupplierOffers) -> dict[tuple[str, str], Match]:
        pairs = {}
        for match in self.context.store.query(MATCHES, supplier.site.key):
            if match.kind is not MatchKind.IDENTICAL:
                continue
            offer = supplier.offers.get(match.offer_id)
            product = self._products.get(match.sku)
            if offer and product and match_holds(match, our_gtin=product.gtin, offer_gtin=offer.gtin, by_the_unit=True):
                pairs[match.offer_id, match.sku] = match
        for decision in self.context.store.query(DECISIONS, supplier.site.key):
            offer = supplier.offers.get(decision.offer_id)
            if offer and not decision.same and decision_in_force(decision, offer.gtin):
                pairs.pop((decision.offer_id, decision.sku), None)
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

    @cached_property
    def _rivals_quotes(self) -> list[_LinkedQuote]:
        """The rivals' quotes for the suppliers' offers that we don't sell."""
        links_by_site: dict[str, list[tuple[Offer, RivalLink]]] = defaultdict(list)
        for key, placement in self._placements.items():
            offer = self._offers_not_ours.get(key)
            if offer:
                for link in as_answered(placement.rivals, offer, self._answers.get(key, ())):
                    links_by_site[link.site].append((offer, link))
        quotes: list[_LinkedQuote] = []
        for site in load_sites(self.context):
            if site.settings.role == "competitor" and site.key in links_by_site:
                quotes += self._quotes_of_rival(site, links_by_site[site.key])
        return quotes

    def _quotes_of_rival(self, site: Site, links: Sequence[tuple[Offer, RivalLink]]) -> Iterator[_LinkedQuote]:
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
                yield _LinkedQuote(_SupplierUnit(offer.site, offer.external_id, units), link, quote)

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
