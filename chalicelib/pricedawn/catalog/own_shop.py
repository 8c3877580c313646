"""Products out of the listings of the merchant's own shop."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.language.problem import Problem
from pricedawn.model.offer import Availability, Doubt, Listing
from pricedawn.model.product import Catalog, CatalogProblem, Product

_DOUBTS = {
    Doubt.RANGE: Problem.of("own_shop.price_range"),
    Doubt.SOURCES_DISAGREE: Problem.of("own_shop.sources_disagree"),
    Doubt.WEAK_VISIBLE: Problem.of("own_shop.weak_visible_price"),
    Doubt.SEVERAL_PRICES: Problem.of("own_shop.several_prices"),
    Doubt.CONDITIONAL: Problem.of("own_shop.conditional_price"),
    Doubt.AMBIGUOUS_NUMBER: Problem.of("own_shop.ambiguous_number"),
    Doubt.SELECTOR_MISSED: Problem.of("own_shop.selector_missed"),
    Doubt.UNUSUAL_CURRENCY: Problem.of("own_shop.unusual_currency"),
    Doubt.SITE_HELD: Problem.of("own_shop.site_held"),
}


def catalog_of_listings(listings: Sequence[Listing], source: str, currency: str) -> Catalog:
    """Make a product of each listing that has a title. A price that we can't rely on is unknown, and listed."""
    sku_counts = Counter(listing.sku for listing in listings)
    products: dict[str, Product] = {}
    problems = []
    for listing in listings:
        product = _product(listing, _product_key(listing, sku_counts))
        fault = _fault(listing, currency)
        if fault:
            cause = Problem.of("own_shop.page", url=listing.url, cause=fault)
            problems.append(CatalogProblem(file=source, cause=cause))
            product = replace(product, price=None)
        if product.title:
            products.setdefault(product.sku, product)
    return Catalog(products=tuple(products.values()), problems=tuple(problems))


def _product_key(listing: Listing, sku_counts: Counter[str | None]) -> str:
    """Give the listing's SKU, or something else that is its alone if the SKU is missing or shared."""
    if listing.sku and sku_counts[listing.sku] == 1:
        return listing.sku
    if listing.variant_id:
        return f"id:{listing.variant_id}"
    return listing.gtin or listing.url


def _fault(listing: Listing, currency: str) -> Problem | None:
    if not listing.title:
        return Problem.of("own_shop.no_title")
    if not listing.price:
        return Problem.of("own_shop.no_recent_price")
    if listing.doubts:
        reasons = tuple(_DOUBTS[doubt] for doubt in listing.doubts if doubt in _DOUBTS)
        return Problem.of("own_shop.doubted_price", reasons=reasons)
    if listing.currency not in (None, currency):
        return Problem.of("own_shop.other_currency", named=listing.currency, currency=currency)
    return None


def _product(listing: Listing, key: str) -> Product:
    stock = None
    if listing.availability is Availability.OUT_OF_STOCK:
        stock = 0
    return Product(
        sku=key,
        title=listing.title or "",
        brand=listing.brand,
        mpn=listing.mpn or listing.model,
        gtin=listing.gtin,
        description=listing.description,
        price=listing.price,
        stock=stock,
        url=listing.url,
        image_url=listing.image_url,
        tags=listing.tags,
    )
