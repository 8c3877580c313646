"""What a VTEX seller asks for an item. Its search and its pages hold the same records, so both are read here."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pricedawn.model.offer import Doubt, Listing, PriceSource
from pricedawn.platforms.replies import believable_was_price
from pricedawn.platforms.vtex.teasers import teased_promotions
from pricedawn.text.barcodes import parse_gtin
from pricedawn.text.promotions.terms import with_promotions
from pricedawn.text.shop_json import amount_at, at, stocked, text_at
from pricedawn.text.variants import variant_title

MAX_SELLERS = 10  # of one item


@dataclass(frozen=True, slots=True, kw_only=True)
class SellerRecords:
    """The records that describe one seller's offer. An item is VTEX's word for a variant."""

    product: Any
    item: Any
    seller: Any
    offer: Any  # the seller's `commertialOffer`, as VTEX spells it
    has_siblings: bool  # the product has other items

    def listing(self, *, url: str, currency: str | None, source: PriceSource, image_url: str | None = None) -> Listing:
        """Make the offer's listing. Where a shop keeps the tax apart, add it, as its checkout does."""
        price = amount_at(self.offer, "Price")
        was_price = believable_was_price(amount_at(self.offer, "ListPrice"), price)
        tax = amount_at(self.offer, "Tax")
        if price and tax:
            with_tax = price + tax / _units_in(self.item)
            if was_price:
                was_price = was_price * with_tax / price
            price = with_tax
        item_name = text_at(self.item, "name") if self.has_siblings else None
        listing = Listing(
            url=url,
            title=variant_title(text_at(self.product, "productName"), item_name),
            brand=text_at(self.product, "brand"),
            sku=text_at(self.item, "itemId"),  # as its pages' markup has it
            gtin=parse_gtin(text_at(self.item, "ean")),
            variant_id=text_at(self.item, "itemId"),
            description=text_at(self.product, "description"),
            image_url=image_url,
            seller=text_at(self.seller, "sellerName") or text_at(self.seller, "sellerId"),
            price=price,
            was_price=was_price,
            currency=currency,
            availability=stocked(_is_available(self.offer)),
            price_source=source,
            doubts=(Doubt.CONDITIONAL,) if is_sold_by_measure(self.item) else (),
        )
        return with_promotions(listing, teased_promotions(self.offer, currency))

    @property
    def has_tax_or_measure(self) -> bool:
        """Whether the records know something about the price that a page's markup may leave out."""
        return bool(amount_at(self.offer, "Tax")) or is_sold_by_measure(self.item)


def is_sold_by_measure(item: Any) -> bool:
    """Say whether the price is for a kilo or a square metre, while the item is more or less than one."""
    return _units_in(item) != 1


def _units_in(item: Any) -> Decimal:
    return amount_at(item, "unitMultiplier") or Decimal(1)


def _is_available(offer: Any) -> bool | None:
    stated = at(offer, "IsAvailable")
    if isinstance(stated, bool):
        return stated
    if at(offer, "AvailableQuantity") is None:
        return None
    return bool(amount_at(offer, "AvailableQuantity"))
