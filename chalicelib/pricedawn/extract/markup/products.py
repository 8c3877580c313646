"""Schema.org products as listings: one for each variant, seller and condition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from pricedawn.extract.markup.offer_prices import offer_pricing
from pricedawn.extract.markup.regions import is_for_another_country
from pricedawn.extract.markup.shipping import offer_shipping
from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.described import MAX_LISTINGS, Described, filled
from pricedawn.formats.html.schema_values import availability_of, condition_of
from pricedawn.model.frozen import replace
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.currencies import currency_code
from pricedawn.text.tokens import fold, squash
from pricedawn.text.variants import variant_title

PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "productcollection"}
OFFER_TYPES = {"offer", "aggregateoffer"}
# These are products only when they have offers.
_SELLABLE_TYPES = {"book", "vehicle", "car", "videogame", "softwareapplication", "drug", "dietarysupplement", "course"}
_BARCODES = ("gtin13", "gtin", "gtin14", "gtin12", "gtin8", "ean", "upc", "isbn")
_VARIANT_IN_URL = re.compile(r"[?&](?:variant|variant_id|variation_id)=(\d+)")
_SIZE = re.compile(r"\d[\d.,x× ]{0,15}[^\W\d]{1,10}")
_OPTIONS = ("color", "size", "material", "pattern")


@dataclass(slots=True)
class _OfferReader:
    """Reads one product's offers, and notes which of their prices are said to be with tax or without."""

    source: PriceSource
    currency: str | None
    country: str | None
    net_prices: set[Decimal] = field(default_factory=set)
    gross_prices: set[Decimal] = field(default_factory=set)

    def listing(self, offer: Thing, aggregate: Thing | None = None) -> Listing:
        """Make a listing of an offer. It takes its currency from the aggregate that holds it, if it states none."""
        currency = self.currency
        is_abroad = is_for_another_country(offer, self.country)
        if aggregate:
            currency = currency_code(aggregate.text("pricecurrency")) or currency
            is_abroad |= is_for_another_country(aggregate, self.country)
        pricing = offer_pricing(offer, currency)
        if pricing.price and pricing.includes_tax:
            self.gross_prices.add(pricing.price)
        elif pricing.price and pricing.includes_tax is False:
            self.net_prices.add(pricing.price)
        listing = _unpriced_listing(offer)
        items = offer.things("itemoffered")
        if items:
            listing = filled(listing, _unpriced_listing(items[0]))
        shipper = aggregate if aggregate and "shippingdetails" not in offer else offer
        shipping = offer_shipping(shipper, price=pricing.price, currency=pricing.currency, country=self.country)
        doubts = pricing.doubts
        if is_abroad:
            doubts += (Doubt.OTHER_COUNTRY,)
        return replace(
            listing,
            seller=offer.text("seller", "offeredby"),
            price=pricing.price,
            was_price=pricing.was_price,
            currency=pricing.currency,
            price_source=self.source if pricing.price else None,
            doubts=doubts,
            other_prices=pricing.other_prices,
            shipping=shipping,
        )

    def described(self, title: str | None, url: str | None, listings: tuple[Listing, ...]) -> Described:
        return Described(
            title, url, listings, net_prices=frozenset(self.net_prices), gross_prices=frozenset(self.gross_prices)
        )


def described_products(
    things: list[Thing], source: PriceSource, *, currency: str | None, country: str | None
) -> list[Described]:
    """Describe the outermost products of the markup. Those that they recommend or list are left out."""
    products = []
    outermost = list(_outermost_products(things))
    variants_by_group = _variants_by_group([product for product, _ in outermost])
    grouped = {variant.identity for variants in variants_by_group.values() for variant in variants}
    for product, outer_offer in outermost:
        if product.identity in grouped:
            continue
        reader = _OfferReader(source, currency, country)
        variants = variants_by_group.get(product.identity) or _listed_variants(product)
        listings = _product_listings(product, variants=variants, outer_offer=outer_offer, reader=reader)
        products.append(reader.described(product.text("name"), product.text("url", "@id"), listings))
    # A theme may close the product's element before its offer, or mark up nothing but the offer.
    loose_offers = [thing for thing in things if "offer" in thing.types and "itemoffered" not in thing]
    if len(loose_offers) == 1 and len(products) < 2 and not any(product.priced for product in products):
        reader = _OfferReader(source, currency, country)
        listing = reader.listing(loose_offers[0])
        if listing.price:
            products.append(reader.described(None, None, (listing,)))
    return products


def _outermost_products(things: list[Thing]) -> Iterator[tuple[Thing, Thing | None]]:
    """Give each product once, with the offer around it where the markup starts from the offer."""
    seen = set()
    for root in things[:MAX_LISTINGS]:
        for thing in (root, *_subjects(root)):
            outer_offer = None
            products = [thing]
            if thing.types & OFFER_TYPES:
                outer_offer = thing
                products = thing.things("itemoffered")
            for product in products:
                if _is_product(product) and product.identity not in seen:
                    seen.add(product.identity)
                    yield product, outer_offer


def _subjects(root: Thing) -> list[Thing]:
    """Return the things that a page, an action or a shop's own kind of wrapper is about."""
    subjects = root.things("mainentity") + root.things("object")
    is_wrapper = "product" in root or "about" in root
    if is_wrapper and all(name.endswith("page") for name in root.types):
        subjects += root.things("product") + [thing for thing in root.things("about") if "offers" in thing]
    return subjects


def _listed_variants(product: Thing) -> list[Thing]:
    return product.things("hasvariant") or [model for model in product.things("model") if "offers" in model]


def _variants_by_group(products: list[Thing]) -> dict[int, list[Thing]]:
    """Find the variants that stand beside their group and name it, for each group that lists none itself."""
    group_by_name: dict[str, int] = {}
    for product in products:
        if "productgroup" in product.types and "hasvariant" not in product:
            for name in (*product.texts("@id"), *product.texts("productgroupid")):
                group_by_name[name] = product.identity
    variants: dict[int, list[Thing]] = {}
    for product in products:
        names = product.texts("inproductgroupwithid") + product.texts("isvariantof")
        for group in product.things("isvariantof"):
            names += group.texts("@id") + group.texts("productgroupid")
        groups = [group_by_name[name] for name in names if name in group_by_name]
        if groups and "offers" in product and "productgroup" not in product.types:
            variants.setdefault(groups[0], []).append(product)
    return variants


def _is_product(thing: Thing) -> bool:
    types = thing.types
    return bool(types & PRODUCT_TYPES or (types & _SELLABLE_TYPES and "offers" in thing))


def _product_listings(
    product: Thing, *, variants: list[Thing], outer_offer: Thing | None, reader: _OfferReader
) -> tuple[Listing, ...]:
    """List the offers of the product's variants, or its own offers if those give no price."""
    parent = _unpriced_listing(product)
    listings: list[Listing] = []
    for variant in variants:
        if len(listings) < MAX_LISTINGS and "offers" in variant:
            offers = variant.things("offers") or [variant]
            listings += _offer_listings(_variant_listing(variant, parent), offers, reader)
    variants_are_priced = any(listing.price for listing in listings)
    if not listings or ("offers" in product and not variants_are_priced):
        offers = product.things("offers") or product.things("offer") or product.things("offerdetails")
        listings = _offer_listings(parent, offers or [outer_offer or product], reader)
        if len(listings) == 1:
            listings = [_with_stated_size(listings[0], product)]
    return tuple(dict.fromkeys(listings))[:MAX_LISTINGS]


def _with_stated_size(listing: Listing, product: Thing) -> Listing:
    """Add to a lone offer's title the one size that the markup gives its product, if the title lacks that figure."""
    sizes = product.texts("size")
    if len(sizes) != 1 or not listing.title or not _SIZE.fullmatch(sizes[0]):
        return listing
    if squash(fold(sizes[0])) in squash(fold(listing.title)):
        return listing
    return replace(listing, title=variant_title(listing.title, sizes[0]))


def _variant_listing(variant: Thing, parent: Listing) -> Listing:
    """Describe a variant, with its options in its title and what it shares with its parent."""
    listing = _unpriced_listing(variant)
    options = filter(None, map(variant.text, _OPTIONS))
    title = variant_title(parent.title, listing.title, *options)
    return filled(replace(listing, title=title), parent, same_variant=False)


def _offer_listings(product: Listing, offers: list[Thing], reader: _OfferReader) -> list[Listing]:
    """Make a listing of each offer, and fill its gaps from the product."""
    listings: list[Listing] = []
    for offer in offers:
        room = MAX_LISTINGS - len(listings)
        if room <= 0:
            break
        held = offer.things("offers")[:room]  # an aggregate offer holds others
        listings += [reader.listing(single, aggregate=offer) for single in held] or [reader.listing(offer)]
    listings = _without_repeats(listings, reader.currency)
    # Offers with codes or names of their own are variants, and the parent's codes belong to one of them at most.
    are_variants = len({(listing.sku, listing.gtin, listing.variant_id, listing.title) for listing in listings}) > 1
    completed = []
    for listing in listings:
        if are_variants:
            title = variant_title(product.title, listing.title)
            is_parent = listing.sku is not None and listing.sku == product.sku
        else:
            title = _title_of_only_variant(product, listing)
            is_parent = True
        completed.append(filled(replace(listing, title=title), product, same_variant=is_parent))
    return completed


def _title_of_only_variant(product: Listing, offer: Listing) -> str | None:
    """Give the product's title, with the offer's name if that is a size such as "50 ml"."""
    if offer.title and _SIZE.fullmatch(offer.title):
        return variant_title(product.title, offer.title)
    return product.title or offer.title


def _without_repeats(listings: list[Listing], usual_currency: str | None) -> list[Listing]:
    """Drop empty offers, and those that repeat another for members, another country or currency. One stays."""
    listings = [listing for listing in listings if listing.price or listing.sku or listing.gtin] or listings[:1]
    listings = [listing for listing in listings if Doubt.OTHER_COUNTRY not in listing.doubts] or listings
    conditional = [listing for listing in listings if Doubt.CONDITIONAL in listing.doubts]
    for_everyone = [listing for listing in listings if Doubt.CONDITIONAL not in listing.doubts]
    if conditional and for_everyone:
        is_alone = len(for_everyone) == 1
        listings = [_with_prices_of(listing, conditional, is_alone=is_alone) for listing in for_everyone]
    currency = listings[0].currency
    if any(listing.currency == usual_currency for listing in listings):
        currency = usual_currency
    return [listing for listing in listings if not currency or listing.currency in (None, currency)]


def _with_prices_of(listing: Listing, conditional: list[Listing], *, is_alone: bool) -> Listing:
    """Give an offer the prices of the conditional offers that are for the same variant, from the same seller."""
    other_prices = listing.other_prices
    for other in conditional:
        codes = (other.sku, other.gtin)
        is_same_variant = codes == (listing.sku, listing.gtin) if any(codes) else is_alone
        if is_same_variant and other.currency == listing.currency and other.seller in (None, listing.seller):
            other_prices += other.other_prices
    return replace(listing, other_prices=other_prices)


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
