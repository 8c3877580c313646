"""Tie the market's listings into products, by barcodes and by people's answers. Text never ties anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from pricedawn.match.item import Item
from pricedawn.match.market import MarketItems, ShopItems
from pricedawn.match.product_ids import choose_ids, id_from_barcode, retired_products
from pricedawn.match.shared_barcodes import BarcodeSplitter, ShopItem, placeholder_barcodes
from pricedawn.model.graph import MarketProduct
from pricedawn.model.gtin import Gtin, is_global


@dataclass(frozen=True, kw_only=True)
class ProductGraph:
    """What must be stored of the graph. All else follows from the offers' barcodes."""

    products: Sequence[MarketProduct]
    detached: Mapping[str, Mapping[str, Gtin]]  # by site and item key: a barcode on what is not its product


def tie_products(market: MarketItems, stored: Sequence[MarketProduct], splitter: BarcodeSplitter) -> ProductGraph:
    """Set `product` on every item that belongs to one, and take placeholder barcodes off their items.

    `stored` are the products of the last night, whose ids go on.
    """
    return _GraphBuilder(market, splitter).build(stored)


@dataclass(slots=True)
class _OurProduct:
    """One of our products while listings are being tied to it. SKUs that share a barcode are one product."""

    items: list[Item]
    barcodes: list[Gtin] = field(default_factory=list)
    offers: list[ShopItem] = field(default_factory=list)

    def without_id(self) -> MarketProduct:
        other_offers = [(offer.site or "", offer.item.key) for offer in self.offers if self._lacks_barcode(offer)]
        return MarketProduct(
            id="",
            skus=tuple(sorted(item.key for item in self.items)),
            barcodes=tuple(self.barcodes),
            other_offers=tuple(sorted(other_offers)),
        )

    def _lacks_barcode(self, offer: ShopItem) -> bool:
        return offer.item.gtin not in self.barcodes


class _GraphBuilder:
    def __init__(self, market: MarketItems, splitter: BarcodeSplitter) -> None:
        self._market = market
        self._splitter = splitter
        self._refusals = {
            (sku, shop.site, key) for shop in market.shops for (sku, key), same in shop.decisions.items() if not same
        }
        self._our_products: list[_OurProduct] = []
        self._not_ours: dict[Gtin, list[ShopItem]] = {}  # the products that we don't sell
        self._detached: dict[str, dict[str, Gtin]] = {shop.site: {} for shop in self._market.shops}

    def build(self, stored: Sequence[MarketProduct]) -> ProductGraph:
        self._remove_placeholders()
        self._tie_by_barcodes()
        self._our_products += [_OurProduct([item]) for item in self._market.ours if not item.barcode]
        self._tie_by_answers()
        products = self._with_ids(stored)
        self._mark_items(products)
        return ProductGraph(products=[*products, *retired_products(products, stored)], detached=self._detached)

    def _remove_placeholders(self) -> None:
        _take_placeholders_off(self._market.ours)
        for shop in self._market.shops:
            self._detached[shop.site].update(_take_placeholders_off(shop.items))

    def _tie_by_barcodes(self) -> None:
        for barcode, listings in self._listings_by_gtin().items():
            if not is_global(barcode):
                continue
            owner, *borrowers = self._splitter.split(listings)
            if _includes_ours(owner):
                self._add_our_product(owner, [barcode])
            else:
                self._not_ours[barcode] = owner
            for number, group in enumerate(borrowers, start=1):
                self._add_borrower(group, barcode, number)

    def _listings_by_gtin(self) -> dict[Gtin, list[ShopItem]]:
        """Gather the listings of each GTIN, ours first, so that ours lead their groups."""
        listings: dict[Gtin, list[ShopItem]] = defaultdict(list)
        for item in self._market.ours:
            if item.gtin:
                listings[item.gtin].append(ShopItem(None, item))
        for shop in self._market.shops:
            for item in shop.items:
                if item.gtin:
                    listings[item.gtin].append(ShopItem(shop.site, item, shop.is_supplier))
        return listings

    def _add_our_product(self, listings: list[ShopItem], barcodes: list[Gtin]) -> None:
        product = _OurProduct([listing.item for listing in listings if listing.site is None], barcodes)
        for offer in listings[len(product.items) :]:
            if all(self._refusals_of(product, offer)):
                self._detach(offer)
            else:
                product.offers.append(offer)
        self._our_products.append(product)

    def _add_borrower(self, listings: list[ShopItem], barcode: Gtin, number: int) -> None:
        """Make a product of the testers, or the multipacks, that carry another product's barcode."""
        for listing in listings:
            self._detach(listing)
        if _includes_ours(listings):
            self._add_our_product(listings, [])
            return
        for listing in listings:
            listing.item.product = f"{id_from_barcode(barcode)}-{number}"  # for tonight only

    def _detach(self, listing: ShopItem) -> None:
        if listing.site and listing.item.gtin:
            self._detached[listing.site][listing.item.key] = listing.item.gtin

    def _tie_by_answers(self) -> None:
        """Tie each confirmed offer to our product. One that is already ours stays: a yes never merges two of ours."""
        confirmed = [answer for shop in self._market.shops for answer in _confirmed_offers(shop)]
        if not confirmed:
            return
        by_sku = {item.key: product for product in self._our_products for item in product.items}
        tied = {(offer.site, offer.item.key) for product in self._our_products for offer in product.offers}
        disputed = _barcodes_of_several_products([(by_sku[sku], offer) for sku, offer in confirmed if sku in by_sku])
        for sku, offer in confirmed:
            if sku in by_sku and (offer.site, offer.item.key) not in tied:
                joined = self._join(by_sku[sku], offer, disputed)
                tied.update((listing.site, listing.item.key) for listing in joined)

    def _join(self, product: _OurProduct, offer: ShopItem, disputed: Set[Gtin]) -> list[ShopItem]:
        """Add a confirmed offer to our product, and give all the offers that came with it.

        Its barcode comes too, unless it is `disputed` or a person said no to another offer with that barcode.
        """
        joined = [offer]
        barcode = offer.item.barcode
        if barcode and offer in self._not_ours.get(barcode, ()):
            if barcode in disputed or any(any(self._refusals_of(product, other)) for other in self._not_ours[barcode]):
                self._not_ours[barcode].remove(offer)
                self._detach(offer)
            else:
                joined = self._not_ours.pop(barcode)
                product.barcodes.append(barcode)
        product.offers += joined
        return joined

    def _refusals_of(self, product: _OurProduct, offer: ShopItem) -> list[bool]:
        """Tell, for each of the product's SKUs, whether a person said that the offer is not it."""
        return [(item.key, offer.site, offer.item.key) in self._refusals for item in product.items]

    def _with_ids(self, stored: Sequence[MarketProduct]) -> list[MarketProduct]:
        """Give our products in their order, and then one for each stored barcode that is no longer ours."""
        products = [product.without_id() for product in self._our_products]
        our_barcodes = {barcode for product in products for barcode in product.barcodes}
        former_barcodes = {barcode for product in stored for barcode in product.barcodes} - our_barcodes
        products += [MarketProduct(id="", barcodes=(barcode,)) for barcode in sorted(former_barcodes)]
        ids = choose_ids(products, stored)
        return [replace(product, id=product_id) for product, product_id in zip(products, ids, strict=True)]

    def _mark_items(self, products: Sequence[MarketProduct]) -> None:
        id_by_barcode = {barcode: product.id for product in products for barcode in product.barcodes}
        for barcode, listings in self._not_ours.items():
            product_id = id_by_barcode.get(barcode) or id_from_barcode(barcode)
            for listing in listings:
                listing.item.product = product_id
        for ours, product in zip(self._our_products, products, strict=False):
            for item in ours.items:
                item.product = product.id
            for offer in ours.offers:
                offer.item.product = product.id


def _barcodes_of_several_products(confirmed: Sequence[tuple[_OurProduct, ShopItem]]) -> set[Gtin]:
    """Find the barcodes whose offers people gave to different products of ours. Some shop has such a one wrong."""
    owners: dict[tuple[Gtin, str | None, str], set[str]] = defaultdict(set)
    for product, offer in confirmed:
        if offer.item.barcode:
            owners[offer.item.barcode, offer.site, offer.item.key].add(product.items[0].key)
    answers: dict[Gtin, set[frozenset[str]]] = defaultdict(set)
    for (barcode, _, _), skus in owners.items():
        answers[barcode].add(frozenset(skus))
    return {barcode for barcode, different in answers.items() if len(different) > 1}


def _includes_ours(listings: Sequence[ShopItem]) -> bool:
    return listings[0].site is None


def _take_placeholders_off(items: Sequence[Item]) -> dict[str, Gtin]:
    """Clear one shop's placeholder barcodes, and give them by item key."""
    placeholders = placeholder_barcodes(items)
    taken_off = {}
    for item in items:
        if item.gtin and item.gtin in placeholders:
            taken_off[item.key] = item.gtin
            item.gtin = None
    return taken_off


def _confirmed_offers(shop: ShopItems) -> list[tuple[str, ShopItem]]:
    """List the shop's offers to which a person said yes, each with our SKU."""
    pairs = sorted(pair for pair, same in shop.decisions.items() if same)
    keys = {key for _, key in pairs}
    items = {item.key: item for item in shop.items if item.key in keys}
    return [(sku, ShopItem(shop.site, items[key], shop.is_supplier)) for sku, key in pairs if key in items]
