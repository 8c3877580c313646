"""[catalog]: how to read the merchant's file."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from pricedawn.settings.fields import Section, Share, Text


class ColumnSettings(Section):
    """[catalog.columns]: the header of each field whose column has a name that we don't know."""

    sku: Text | None = None
    title: Text | None = None
    brand: Text | None = None
    mpn: Text | None = None
    gtin: Text | None = None
    description: Text | None = None
    category: Text | None = None
    price: Text | None = None
    sale_price: Text | None = None
    cost: Text | None = None
    stock: Text | None = None
    units_sold: Text | None = None
    url: Text | None = None
    image_url: Text | None = None
    published: Text | None = None

    @property
    def mapped(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class CatalogSettings(Section):
    costs: Text | None = None
    sales: Text | None = None
    columns: ColumnSettings = ColumnSettings()
    decimal_separator: Literal[".", ","] | None = None
    max_age_days: int = Field(default=7, ge=1, le=3650)
    min_share: Share = Decimal("0.5")  # of the last good catalogue's priced products
