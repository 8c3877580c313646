"""Products out of the listings of the merchant's own shop."""

from collections import Counter
from collections.abc import Sequence

from pricedawn.model.offer import Availability, Listing
from pricedawn.model.product import Catalog, CatalogProblem, Product


def catalog_of_listings(listings: Sequence[Listing], source: str, currency: str) -> Catalog:
    uses = Counter(listing.sku for listing in listings)
    products: dict[str, Product] = {}
    problems = []
    for listing in listings:
        key = listing.sku if listing.sku and uses[listing.sku] == 1 else _spare_key(listing)
        if fault := _fault(listing, currency):
            problems.append(CatalogProblem(file=source, message=f"{listing.url}: {fault}."))
        if listing.title:
            products.setdefault(key, _product(listing, key, priced=not fault))
    return Catalog(products=tuple(products.values()), problems=tuple(problems))


def _spare_key(listing: Listing) -> str:
    return f"id:{listing.variant_id}" if listing.variant_id else listing.gtin or listing.url


def _fault(listing: Listing, currency: str) -> str | None:
    if not listing.title:
        return "no title was found, so it is left out"
    if not listing.price:
        return "no recent price was read"
    if listing.doubts:
        return f"its price is in doubt ({', '.join(listing.doubts)})"
    return None if listing.currency in (None, currency) else f"its price is in {listing.currency}, not {currency}"


def _product(listing: Listing, key: str, *, priced: bool) -> Product:
    return Product(
        sku=key,
        title=listing.title or "",
        brand=listing.brand,
        mpn=listing.mpn or listing.model,
        gtin=listing.gtin,
        description=listing.description,
        price=listing.price if priced else None,
        stock=0 if listing.availability is Availability.OUT_OF_STOCK else None,
        url=listing.url,
        image_url=listing.image_url,
    )
