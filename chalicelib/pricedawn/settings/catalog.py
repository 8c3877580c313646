"""[catalog]: how to read the merchant's file."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pricedawn.model.product import Product
from pricedawn.settings.fields import Section, Share, Text, listed
from pricedawn.settings.product_filter import ProductFilter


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
    vat: Text | None = None
    tags: Text | None = None
    rrp: Text | None = None
    supplier: Text | None = None
    order_quantity: Text | None = None

    @property
    def mapped(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class VatRule(ProductFilter):
    """[[catalog.vat_rules]]: the VAT of some products, where the catalogue gives none."""

    vat: Share

    @model_validator(mode="after")
    def _names_its_products(self) -> Self:
        if not self.names_products:
            raise ValueError("name a brand or a category, a tag or a sku. The whole shop's VAT goes under [shop]")
        return self


class CatalogSettings(Section):
    costs: Text | None = None
    sales: Text | None = None
    columns: ColumnSettings = ColumnSettings()
    decimal_separator: Literal[".", ","] | None = None
    max_age_days: int = Field(default=7, ge=1, le=3650)
    min_share: Share = Decimal("0.5")  # of the last good catalogue's priced products
    prices_include_vat: bool = True
    vat_rules: Annotated[tuple[VatRule, ...], BeforeValidator(listed)] = ()
    tax_classes: dict[Text, Share] = Field(default_factory=dict)  # the rate of each class that an export names
    supplier_names: dict[Text, Text] = Field(default_factory=dict)  # the site for each name in the supplier column
    check_vat_gap: bool = True  # withhold the price files when our prices are about one VAT from the rivals'

    def vat_by_rule(self, product: Product) -> Decimal | None:
        """Give the VAT of the narrowest rule that picks the product. Among equals, the later one counts."""
        vat = None
        for rule in sorted(self.vat_rules, key=lambda rule: rule.narrowness):
            if rule.picks(product):
                vat = rule.vat
        return vat
