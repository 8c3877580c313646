"""What the matcher knows of a product or an offer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pricedawn.model.gtin import Gtin, is_global
from pricedawn.model.offer import Listing
from pricedawn.model.product import Product
from pricedawn.text.tokens import squash

DESCRIPTION_LENGTH = 400  # further on, descriptions speak of other products
_FEWEST_TO_GUESS_THE_SHOPS_NAME = 20  # items


@dataclass(slots=True, kw_only=True)
class Item:
    key: str
    title: str
    brand: str | None = None
    mpn: str | None = None
    description: str | None = None
    description_digest: str | None = None  # stands for a description that is loaded only when needed
    gtin: Gtin | None = None
    price: float | None = None  # in any currency: only ratios count
    second_hand: bool = False
    live: bool = True  # a withdrawn offer is matched too, but out-competes no live one
    product: str | None = None  # the id of its product in the market's graph; None if nothing ties it to another

    @property
    def barcode(self) -> Gtin | None:
        """The GTIN, if it means the same in every shop."""
        return self.gtin if self.gtin and is_global(self.gtin) else None


def product_item(product: Product) -> Item:
    return Item(
        key=product.sku,
        title=product.title,
        brand=product.brand,
        mpn=product.mpn,
        description=product.description and product.description[:DESCRIPTION_LENGTH],
        gtin=product.gtin,
        price=float(product.price) if product.price else None,
    )


def listing_item(key: str, listing: Listing, *, description_digest: str | None = None, live: bool = True) -> Item:
    return Item(
        key=key,
        title=with_model(listing.title or "", listing.model),
        brand=listing.brand,
        mpn=listing.mpn,
        description=listing.description and listing.description[:DESCRIPTION_LENGTH],
        description_digest=description_digest,
        gtin=listing.gtin,
        price=float(listing.price) if listing.price else None,
        second_hand=listing.condition.second_hand,
        live=live,
    )


def with_model(title: str, model: str | None) -> str:
    """Add the model to a title that lacks it."""
    return f"{title} {model}" if model and squash(model) not in squash(title) else title


def without_shop_brand(items: Sequence[Item], shop_names: Iterable[str] = ()) -> list[Item]:
    """Clear the brand where it is the shop's own name, which platforms put there unless told otherwise."""
    names = {squash(name) for name in shop_names} - {""}
    brands = Counter(item.brand for item in items if item.brand)
    false_brands = {brand for brand in brands if _is_shop_name(brand, names)}
    if len(items) >= _FEWEST_TO_GUESS_THE_SHOPS_NAME:
        # Whatever the shop is called here: a "brand" on most items, which hardly any title names.
        for brand, count in brands.most_common(1):
            if count > len(items) / 2:
                word = brand.casefold()
                if sum(word in item.title.casefold() for item in items) < count / 10:
                    false_brands.add(brand)
    return [replace(item, brand=None) if item.brand in false_brands else item for item in items]


def _is_shop_name(brand: str, names: set[str]) -> bool:
    # "Perfumería Lila" and "lila.cl" are both the shop called lila.
    return squash(brand) in names or any(
        len(word) > 3 and word in names for word in map(squash, brand.replace(".", " ").split())
    )
