"""What the merchant sells."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pricedawn.model.gtin import Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopRow:
    """How the merchant's own platform names a product, so that a file of new prices can be imported there."""

    platform: str  # "shopify", "woocommerce" or "jumpseller"; empty for a plain list
    identity: tuple[tuple[str, str], ...]  # the identifying and option columns, as (header, cell)
    price_column: str  # the header of the price that shoppers pay now: the sale price while one is active
    regular_price: Decimal | None = None  # set while a sale is active


@dataclass(frozen=True, slots=True, kw_only=True)
class Product:
    sku: str
    title: str
    brand: str | None = None
    mpn: str | None = None
    gtin: Gtin | None = None
    description: str | None = None
    category: str | None = None
    price: Decimal | None = None  # with VAT
    cost: Decimal | None = None  # without VAT
    stock: int | None = None
    units_sold: int | None = None
    url: str | None = None
    image_url: str | None = None
    shop_row: ShopRow | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CatalogProblem:
    """A cell, row or file that could not be used as it stands."""

    file: str
    row: int | None = None
    column: str | None = None
    message: str

    def __str__(self) -> str:
        place = [self.file, self.row and f"row {self.row}", self.column and f'column "{self.column}"']
        return f"{', '.join(part for part in place if part)}: {self.message}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Catalog:
    products: tuple[Product, ...]
    problems: tuple[CatalogProblem, ...] = ()
    updated_at: datetime | None = None
    fallback: str | None = None  # why the last good catalogue stands in for today's, when it does
    old: bool = False  # not updated within the days that the settings allow
    valid_until: datetime | None = None  # when the next sale starts or ends
