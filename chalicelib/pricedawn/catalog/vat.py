"""Each product's VAT, and the shelf price of one whose catalogue is net."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.entry import cell_at
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vat_rates import holds_vat_rates, read_vat_rate
from pricedawn.formats.table.vocabulary import means, phrase_key
from pricedawn.language.problem import Problem
from pricedawn.model.entered_price import shelf_price_of
from pricedawn.model.product import Product


@dataclass(frozen=True, kw_only=True)
class VatTerms:
    """What the settings say of VAT."""

    prices_include_vat: bool = True
    shop_vat: Decimal = Decimal(0)
    rate_by_rule: Callable[[Product], Decimal | None] = lambda product: None
    tax_classes: Mapping[str, Decimal] = field(default_factory=dict)


def with_vat_terms(product: Product, terms: VatTerms, *, price_is_net: bool, currency: str | None) -> Product:
    """Give the product a rule's VAT unless it has its own, and add VAT to its prices if they are net.

    `price_is_net` is about the price that was read. `terms` is about the prices that the shop takes. They differ
    when the catalogue is our own site, whose pages may show VAT that its imports leave out.
    """
    vat = product.vat
    if vat is None:
        vat = terms.rate_by_rule(product)
    if terms.prices_include_vat and not price_is_net:
        return product if vat == product.vat else replace(product, vat=vat)
    product = replace(product, vat=terms.shop_vat if vat is None else vat, entered_net=True)
    if price_is_net and product.price:
        product = _with_shelf_prices(product, product.price, currency)
    return replace(product, entered_net=not terms.prices_include_vat)


def _with_shelf_prices(product: Product, net_price: Decimal, currency: str | None) -> Product:
    """Add VAT to each price of a product that is marked as `entered_net`."""
    row = product.shop_row
    if row and row.regular_price:
        row = replace(row, regular_price=shelf_price_of(product, row.regular_price, currency))
    if row and row.scheduled_sale_price:
        row = replace(row, scheduled_sale_price=shelf_price_of(product, row.scheduled_sale_price, currency))
    return replace(product, price=shelf_price_of(product, net_price, currency), net_price=net_price, shop_row=row)


@dataclass(frozen=True, kw_only=True)
class VatReader:
    """Reads each row's VAT from its rate, its tax status or its tax class, in that order."""

    cells: Cells
    rows: Sequence[Row]
    terms: VatTerms

    @property
    def price_is_net(self) -> bool:
        return not self.terms.prices_include_vat

    def complete(self, product: Product, row: Row) -> Product:
        """Give the product with its VAT and its shelf price. A net price whose VAT can't be told is unknown."""
        try:
            rate = self._stated_rate(product, row)
            if rate is not None:
                product = replace(product, vat=rate)
        except BadCell:
            if self.price_is_net:
                product = replace(product, price=None)
        return with_vat_terms(product, self.terms, price_is_net=self.price_is_net, currency=self.cells.currency)

    def _stated_rate(self, product: Product, row: Row) -> Decimal | None:
        """Give the row's own rate, if it has one. Raises BadCell, having listed the problem."""
        cells = self.cells
        if cells.raw(row, "vat") and self._has_rates:
            try:
                return read_vat_rate(cells.raw(row, "vat"))
            except BadCell as error:
                cells.complain(row, "vat", error.problem)
                raise
        if self._is_untaxed(row) and self._believes_tax_status:
            return Decimal(0)
        tax_class = cells.raw(row, "tax_class")
        if not tax_class:
            return None
        if phrase_key(tax_class) in self._class_rates:
            return self._class_rates[phrase_key(tax_class)]
        try:
            return read_vat_rate(tax_class)  # "zero-rate", or "IVA 10%"
        except BadCell:
            if self.terms.rate_by_rule(product) is not None:
                return None
            cells.complain_of_column(cells.header("tax_class"), Problem.of("column.unknown_tax_class", name=tax_class))
            raise

    def _is_untaxed(self, row: Row) -> bool:
        status = cell_at(row, self.cells.columns.get("tax_status"))  # `raw` would take "none" for a blank
        return means("untaxed", status)

    @cached_property
    def _believes_tax_status(self) -> bool:
        """Tell whether "not taxed" means a VAT of 0.

        It doesn't if half the gross prices are so marked: many shops switch their platform's tax off and still pay VAT.
        """
        return self.price_is_net or sum(map(self._is_untaxed, self.rows)) < len(self.rows) / 2

    @cached_property
    def _has_rates(self) -> bool:
        """Tell whether the VAT column holds rates, and not amounts or codes. List a problem if it doesn't."""
        cells = self.cells
        if holds_vat_rates(cells.raw(row, "vat") for row in self.rows):
            return True
        cells.complain_of_column(cells.header("vat"), Problem.of("column.no_vat_rates"))
        return False

    @cached_property
    def _class_rates(self) -> dict[str, Decimal]:
        return {phrase_key(name): rate for name, rate in self.terms.tax_classes.items()}
