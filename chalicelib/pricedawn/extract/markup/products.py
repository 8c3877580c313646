"""Schema.org products as listings: one for each variant, seller and condition."""

import re
from collections.abc import Iterator

from pricedawn.extract.markup.offer_prices import offer_pricing
from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.described import MAX_LISTINGS, Described, filled
from pricedawn.formats.html.schema_values import availability_of, condition_of
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.variants import variant_title

_PRODUCTS = {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "productcollection"}
_SOLD_WORKS = {"book", "vehicle", "car", "videogame", "softwareapplication", "drug", "dietarysupplement", "course"}
_BARCODES = ("gtin13", "gtin", "gtin14", "gtin12", "gtin8", "ean", "upc", "isbn")
_VARIANT_IN_URL = re.compile(r"[?&](?:variant|variant_id|variation_id)=(\d+)")
_OPTIONS = ("color", "size", "material", "pattern")


def described_products(things: list[Thing], source: PriceSource, currency: str | None) -> list[Described]:
    """The products that stand at the top of the page. Those that they recommend or list are left out."""
    products = [
        Described(product.text("name"), product.text("url", "@id"), _listings(product, offer, source, currency))
        for product, offer in _top_products(things)
    ]
    # A theme may close the product's element before its offer, or mark up nothing but the offer.
    strays = [thing for thing in things if "offer" in thing.types and "itemoffered" not in thing]
    if len(strays) == 1 and len(products) < 2 and not any(product.priced for product in products):
        stray = Described(None, None, (_offer(strays[0], source, currency),))
        products += [stray] if stray.priced else []
    return products


def _top_products(things: list[Thing]) -> Iterator[tuple[Thing, Thing | None]]:
    seen = set()
    for root in things[:MAX_LISTINGS]:
        for thing in (root, *root.things("mainentity"), *root.things("object")):
            offer = thing if thing.types & {"offer", "aggregateoffer"} else None
            for product in offer.things("itemoffered") if offer else (thing,):
                sold = product.types & _PRODUCTS or (product.types & _SOLD_WORKS and "offers" in product)
                if sold and product.identity not in seen:
                    seen.add(product.identity)
                    yield product, offer


def _listings(product: Thing, offer: Thing | None, source: PriceSource, currency: str | None) -> tuple[Listing, ...]:
    parent = _facts(product)
    listings: list[Listing] = []
    for variant in product.things("hasvariant") or [model for model in product.things("model") if "offers" in model]:
        if len(listings) < MAX_LISTINGS and "offers" in variant:
            own = _facts(variant)
            title = variant_title(parent.title, own.title, *filter(None, map(variant.text, _OPTIONS)))
            own = filled(replace(own, title=title), parent, same_variant=False)
            listings += _offered(own, variant.things("offers") or [variant], source, currency)
    if not listings or ("offers" in product and not any(listing.price for listing in listings)):
        offers = (
            product.things("offers") or product.things("offer") or product.things("offerdetails") or [offer or product]
        )
        listings = _offered(parent, offers, source, currency)
    return tuple(dict.fromkeys(listings))[:MAX_LISTINGS]


def _offered(product: Listing, offers: list[Thing], source: PriceSource, currency: str | None) -> list[Listing]:
    offers = [inner for offer in offers[:MAX_LISTINGS] for inner in offer.things("offers") or (offer,)]
    listings = [_offer(offer, source, currency) for offer in offers[:MAX_LISTINGS]]
    listings = [listing for listing in listings if listing.price or listing.sku or listing.gtin] or listings[:1]
    # Prices for members or in other currencies repeat an offer that is already there.
    listings = [listing for listing in listings if Doubt.CONDITIONAL not in listing.doubts] or listings
    main_currency = currency if any(listing.currency == currency for listing in listings) else listings[0].currency
    listings = [listing for listing in listings if not main_currency or listing.currency in (None, main_currency)]
    # Offers with codes or names of their own are variants, and the parent's codes belong to one of them at most.
    variants = len({(listing.sku, listing.gtin, listing.variant_id, listing.title) for listing in listings}) > 1
    found = []
    for listing in listings:
        title = variant_title(product.title, listing.title) if variants else product.title or listing.title
        is_parent = not variants or (listing.sku is not None and listing.sku == product.sku)
        found.append(filled(replace(listing, title=title), product, same_variant=is_parent))
    return found


def _offer(offer: Thing, source: PriceSource, currency: str | None) -> Listing:
    pricing = offer_pricing(offer, currency)
    facts = _facts(offer)
    for item in offer.things("itemoffered")[:1]:
        facts = filled(facts, _facts(item))
    return replace(
        facts,
        seller=offer.text("seller", "offeredby"),
        price=pricing.price,
        was_price=pricing.was_price,
        currency=pricing.currency,
        price_source=source if pricing.price else None,
        doubts=pricing.doubts,
    )


def _facts(thing: Thing) -> Listing:
    codes = [code for name in _BARCODES for code in thing.texts(name)]
    # A platform's own product number has a right check digit one time in ten, so only a full EAN or UPC counts.
    codes += [code for code in thing.texts("productid") if len(code.rpartition(":")[2]) in (12, 13)]
    images = [image.text("contenturl", "url") for image in thing.things("image")[:1]]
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
        gtin=next(filter(None, map(parse_gtin, codes)), None),
        description=thing.text("description"),
        image_url=images[0] if images else thing.text("image"),
        availability=availability_of(thing.text("availability")),
        condition=condition_of(thing.text("itemcondition")),
    )
