"""Schema.org products as listings: one for each variant, seller and condition."""

import re
from collections.abc import Iterator

from pricedawn.extract.markup.offer_prices import offer_pricing
from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.described import MAX_LISTINGS, Described, filled
from pricedawn.formats.html.schema_values import availability_of, condition_of
from pricedawn.model.frozen import replace
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.variants import variant_title

PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "productcollection"}
OFFER_TYPES = {"offer", "aggregateoffer"}
# These are products only when they have offers.
_SELLABLE_TYPES = {"book", "vehicle", "car", "videogame", "softwareapplication", "drug", "dietarysupplement", "course"}
_BARCODES = ("gtin13", "gtin", "gtin14", "gtin12", "gtin8", "ean", "upc", "isbn")
_VARIANT_IN_URL = re.compile(r"[?&](?:variant|variant_id|variation_id)=(\d+)")
_OPTIONS = ("color", "size", "material", "pattern")


def described_products(things: list[Thing], source: PriceSource, currency: str | None) -> list[Described]:
    """Describe the outermost products of the markup. Those that they recommend or list are left out."""
    products = []
    for product, outer_offer in _outermost_products(things):
        listings = _product_listings(product, outer_offer, source=source, currency=currency)
        products.append(Described(product.text("name"), product.text("url", "@id"), listings))
    # A theme may close the product's element before its offer, or mark up nothing but the offer.
    loose_offers = [thing for thing in things if "offer" in thing.types and "itemoffered" not in thing]
    if len(loose_offers) == 1 and len(products) < 2 and not any(product.priced for product in products):
        listing = _offer_listing(loose_offers[0], source, currency)
        if listing.price:
            products.append(Described(None, None, (listing,)))
    return products


def _outermost_products(things: list[Thing]) -> Iterator[tuple[Thing, Thing | None]]:
    """Give each product once, with the offer around it where the markup starts from the offer."""
    seen = set()
    for root in things[:MAX_LISTINGS]:
        for thing in (root, *root.things("mainentity"), *root.things("object")):
            outer_offer = None
            products = [thing]
            if thing.types & OFFER_TYPES:
                outer_offer = thing
                products = thing.things("itemoffered")
            for product in products:
                if _is_product(product) and product.identity not in seen:
                    seen.add(product.identity)
                    yield product, outer_offer


def _is_product(thing: Thing) -> bool:
    types = thing.types
    return bool(types & PRODUCT_TYPES or (types & _SELLABLE_TYPES and "offers" in thing))


def _product_listings(
    product: Thing, outer_offer: Thing | None, *, source: PriceSource, currency: str | None
) -> tuple[Listing, ...]:
    """List the offers of the product's variants, or its own offers if those give no price."""
    parent = _unpriced_listing(product)
    listings: list[Listing] = []
    variants = product.things("hasvariant") or [model for model in product.things("model") if "offers" in model]
    for variant in variants:
        if len(listings) < MAX_LISTINGS and "offers" in variant:
            offers = variant.things("offers") or [variant]
            listings += _offer_listings(_variant_listing(variant, parent), offers, source=source, currency=currency)
    variants_are_priced = any(listing.price for listing in listings)
    if not listings or ("offers" in product and not variants_are_priced):
        offers = product.things("offers") or product.things("offer") or product.things("offerdetails")
        listings = _offer_listings(parent, offers or [outer_offer or product], source=source, currency=currency)
    return tuple(dict.fromkeys(listings))[:MAX_LISTINGS]


def _variant_listing(variant: Thing, parent: Listing) -> Listing:
    """Describe a variant, with its options in its title and what it shares with its parent."""
    listing = _unpriced_listing(variant)
    options = filter(None, map(variant.text, _OPTIONS))
    title = variant_title(parent.title, listing.title, *options)
    return filled(replace(listing, title=title), parent, same_variant=False)


def _offer_listings(
    product: Listing, offers: list[Thing], *, source: PriceSource, currency: str | None
) -> list[Listing]:
    """Make a listing of each offer, and fill its gaps from the product."""
    single_offers: list[Thing] = []
    for offer in offers[:MAX_LISTINGS]:
        single_offers += offer.things("offers") or [offer]  # an aggregate offer holds others
    listings = [_offer_listing(offer, source, currency) for offer in single_offers[:MAX_LISTINGS]]
    listings = _without_repeats(listings, currency)
    # Offers with codes or names of their own are variants, and the parent's codes belong to one of them at most.
    are_variants = len({(listing.sku, listing.gtin, listing.variant_id, listing.title) for listing in listings}) > 1
    completed = []
    for listing in listings:
        if are_variants:
            title = variant_title(product.title, listing.title)
            is_parent = listing.sku is not None and listing.sku == product.sku
        else:
            title = product.title or listing.title
            is_parent = True
        completed.append(filled(replace(listing, title=title), product, same_variant=is_parent))
    return completed


def _without_repeats(listings: list[Listing], usual_currency: str | None) -> list[Listing]:
    """Drop empty offers, and those that repeat another for members or in a second currency. One always stays."""
    listings = [listing for listing in listings if listing.price or listing.sku or listing.gtin] or listings[:1]
    listings = [listing for listing in listings if Doubt.CONDITIONAL not in listing.doubts] or listings
    currency = listings[0].currency
    if any(listing.currency == usual_currency for listing in listings):
        currency = usual_currency
    return [listing for listing in listings if not currency or listing.currency in (None, currency)]


def _offer_listing(offer: Thing, source: PriceSource, currency: str | None) -> Listing:
    pricing = offer_pricing(offer, currency)
    listing = _unpriced_listing(offer)
    items = offer.things("itemoffered")
    if items:
        listing = filled(listing, _unpriced_listing(items[0]))
    return replace(
        listing,
        seller=offer.text("seller", "offeredby"),
        price=pricing.price,
        was_price=pricing.was_price,
        currency=pricing.currency,
        price_source=source if pricing.price else None,
        doubts=pricing.doubts,
    )


def _unpriced_listing(thing: Thing) -> Listing:
    """Read what a product or an offer says of itself, but for its price."""
    url = thing.text("url") or ""
    variant = _VARIANT_IN_URL.search(url)
    return Listing(
        url=url,
        variant_id=variant[1] if variant else None,
        title=thing.text("name"),
        brand=thing.text("brand", "manufacturer"),
        model=thing.text("model"),
        mpn=thing.text("mpn"),
        sku=thing.text("sku"),
        gtin=_barcode(thing),
        description=thing.text("description"),
        image_url=_image_url(thing),
        availability=availability_of(thing.text("availability")),
        condition=condition_of(thing.text("itemcondition")),
    )


def _barcode(thing: Thing) -> Gtin | None:
    codes = [code for name in _BARCODES for code in thing.texts(name)]
    # A platform's own product number has a right check digit one time in ten, so only a full EAN or UPC counts.
    codes += [code for code in thing.texts("productid") if len(code.rpartition(":")[2]) in (12, 13)]
    return next(filter(None, map(parse_gtin, codes)), None)


def _image_url(thing: Thing) -> str | None:
    images = thing.things("image")
    if images:
        return images[0].text("contenturl", "url")
    return thing.text("image")
