"""Turn a page's one listing into the variants that its form prices."""

from collections.abc import Sequence

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Listing
from pricedawn.model.variants import FormVariant
from pricedawn.text.variants import variant_title


def as_variants(listing: Listing, variants: Sequence[FormVariant]) -> list[Listing]:
    """Give a listing for each variant. The product's barcode is that of none of several."""
    listings = []
    for variant in variants:
        its_listing = replace(
            listing,
            title=variant_title(listing.title, variant.label),
            variant_id=variant.variant_id,
            gtin=listing.gtin if len(variants) == 1 else None,
        )
        if variant.surcharge:
            price = listing.price and listing.price + variant.surcharge
            its_listing = replace(
                its_listing,
                price=price if price and price > 0 else None,
                was_price=listing.was_price and listing.was_price + variant.surcharge,
                other_prices=(),  # they were worked out from the product's price
                shown=False,
            )
        listings.append(its_listing)
    return listings
