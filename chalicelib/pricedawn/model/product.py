"""What the merchant sells."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.gtin import Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopRow:
    """How the merchant's own platform names a product, so that a file of new prices can be imported there."""

    platform: str  # such as "shopify"; empty for a plain list
    identity: tuple[tuple[str, str], ...]  # the columns that an import needs, as (header, cell)
    price_column: str  # the header of the price that shoppers pay now: the sale price while one is active
    regular_price: Decimal | None = None  # set while a sale is active
    scheduled_sale_price: Decimal | None = None  # of a sale to come, which an import of a price not above it erases
    row_above: tuple[tuple[str, str], ...] = ()  # a product's own row, which an import needs before its first variant
    family_size: int = 1  # how many variants its product has in the export
    net_price: Decimal | None = None  # set if we read the gross price, and `price_column` holds this net one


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
    vat: Decimal | None = None  # a share; None means the shop's
    tags: tuple[str, ...] = ()
    rrp: Decimal | None = None  # the recommended price, with VAT
    entered_net: bool = False  # the shop takes its prices without VAT; `vat` is then always set
    net_price: Decimal | None = None  # `price` as a net catalogue wrote it
    supplier: str | None = None  # whom we buy it from, as the catalogue names them
    order_quantity: int | None = None  # the units that we usually order

    @property
    def searched_text(self) -> str:
        """All that a search for a product looks in."""
        return f"{self.sku} {self.title} {self.brand or ''} {self.gtin or ''}"

    def vat_or(self, shop_vat: Decimal) -> Decimal:
        return shop_vat if self.vat is None else self.vat


@dataclass(frozen=True, slots=True, kw_only=True)
class CatalogProblem:
    """A cell, row or file that could not be used as it stands. Give it a `cause`: `message` follows from that."""

    file: str
    row: int | None = None
    column: str | None = None
    message: str = ""  # the cause in English, which is all that release 0.1 stored
    cause: StoredProblem = ""  # what is wrong, without its place

    def __post_init__(self) -> None:
        cause = self.cause or self.message
        object.__setattr__(self, "cause", cause)
        object.__setattr__(self, "message", str(cause))

    @property
    def problem(self) -> Problem:
        """The cause, with its file, row and column."""
        return in_file(self.file, self.cause, row=self.row, column=self.column)

    def __str__(self) -> str:
        return str(self.problem)


@dataclass(frozen=True, slots=True, kw_only=True)
class Catalog:
    """The merchant's products, and what could not be read."""

    products: tuple[Product, ...]
    problems: tuple[CatalogProblem, ...] = ()
    updated_at: datetime | None = None
    fallback: StoredProblem | None = None  # why the last good catalogue stands in for today's, when it does
    can_be_accepted: bool = False  # today's was read, and only looks spoiled
    old: bool = False  # not updated within the days that the settings allow
    valid_until: datetime | None = None  # when the next sale starts or ends
    file: str = ""  # the name of what it was read from
    ignored_columns: tuple[str, ...] = ()  # the headers of those that have data and were not read
    ends_in_mid_line: bool = False  # its file does, as one that was cut short would
