"""A price as the merchant's own shop holds it."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopPrice:
    """One price field of one item. Its amounts are the shop's own figures, which lack VAT in a net shop."""

    item_id: str  # the platform's id of a product or a variant
    parent_id: str | None = None  # of a variant's product
    field: str  # the platform's name for the price
    figure: Decimal | None = None
    regular_price: Decimal | None = None  # set if this is a sale price, which must stay under it
    sale_price: Decimal | None = None  # set if the item has a sale price too, which this must stay above
    sale_ends: datetime | None = None  # once this is past, that sale price is a leftover, and may be erased
    modified: str | None = None  # the shop's stamp of the item's last change, whatever it was
