"""Read the graph of the market's products, as the last matching left it, without loading the market."""

from collections import defaultdict

from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.summary import matched_sites
from pricedawn.jobs.offers.merging import current_id
from pricedawn.match.product_ids import barcode_in_id, barcode_name, id_from_barcode, sku_name
from pricedawn.model.graph import MarketProduct
from pricedawn.model.gtin import Gtin, is_global
from pricedawn.model.offer import Offer
from pricedawn.store.protocol import Store
from pricedawn.store.tables.graph import DETACHED_OFFERS, MARKET, MARKET_PRODUCTS, PRODUCT_NAMES
from pricedawn.store.tables.offers import OFFERS


def product_ids_by_sku(store: Store) -> dict[str, str]:
    """Give the id of each of our products."""
    return {sku: product.id for product in store.query(MARKET_PRODUCTS, MARKET) for sku in product.skus}


def product_with_id(store: Store, product_id: str) -> MarketProduct | None:
    """Find a product by any id that it has had. After a merge, its own id is another."""
    product = store.get(MARKET_PRODUCTS, MARKET, product_id)
    if not product:
        barcode = barcode_in_id(product_id)
        return product_with_barcode(store, barcode) if barcode else None
    visited = set()
    while product and product.merged_into and product.id not in visited:
        visited.add(product.id)
        product = store.get(MARKET_PRODUCTS, MARKET, product.merged_into)
    return product


def product_with_sku(store: Store, sku: str) -> MarketProduct | None:
    product = _last_to_have(store, sku_name(sku))
    if product and sku in product.skus:
        return product
    return None


def product_with_barcode(store: Store, barcode: Gtin) -> MarketProduct | None:
    """Find a barcode's product, whether or not we sell it. An in-store code has none."""
    if not is_global(barcode):
        return None
    product = _last_to_have(store, barcode_name(barcode))
    if product and barcode in product.barcodes:
        return product
    return MarketProduct(id=id_from_barcode(barcode), barcodes=(barcode,))


def offers_of_product(context: Context, product: MarketProduct) -> list[Offer]:
    """List every rival's and supplier's offer that barcodes or people tie to the product, withdrawn ones too."""
    store = context.store
    with_its_barcodes: dict[str, set[str]] = defaultdict(set)
    for barcode in product.barcodes:
        for site, offer_id in store.offers_with_gtin(barcode):
            with_its_barcodes[site].add(offer_id)
    offers: list[Offer] = []
    for site_key in (site.key for site in matched_sites(context)):
        ids = with_its_barcodes[site_key]
        detached = store.get_many(DETACHED_OFFERS, site_key, ids)
        ids -= {offer_id for offer_id, offer in detached.items() if offer.gtin in product.barcodes}
        ids |= {current_id(store, site, offer_id) for site, offer_id in product.other_offers if site == site_key}
        found = store.get_many(OFFERS, site_key, ids)
        offers += [found[offer_id] for offer_id in sorted(found)]
    return offers


def _last_to_have(store: Store, name: str) -> MarketProduct | None:
    entry = store.get(PRODUCT_NAMES, MARKET, name)
    if not entry:
        return None
    return store.get(MARKET_PRODUCTS, MARKET, entry.product_id)
