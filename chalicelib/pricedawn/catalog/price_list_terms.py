"""What one row of a price list costs, and on what terms."""

from dataclasses import dataclass, replace
from decimal import Decimal

from pricedawn.catalog.list_cells import price_and_currency, price_and_was_price
from pricedawn.catalog.price_list_discounts import ROUNDING, discount_in
from pricedawn.catalog.price_list_headings import Heading
from pricedawn.catalog.price_list_sheet import ListSheet, VolumeColumn
from pricedawn.formats.table import labels
from pricedawn.formats.table.amounts import QUOTED_LENGTH, BadCell
from pricedawn.formats.table.rows import NumberWithVatNote, Row
from pricedawn.formats.table.terms import counted_in, lead_days_in, quantity_in, sale_unit_in, says
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.problem import Problem
from pricedawn.model.money import decimals_of
from pricedawn.model.order_terms import Counted, OrderTerms, Quantity, VolumePrice

_DEEPEST_OFFER = 5  # times under the price; a lower figure is more likely a percentage
_DEEPEST_VOLUME_PRICE = 2  # times under the price; a lower one is more likely a unit's beside a case's


@dataclass(frozen=True, slots=True, kw_only=True)
class RowPrice:
    currency: str
    price: Decimal | None = None  # what is paid for the least order
    was_price: Decimal | None = None  # before a discount or an offer
    terms: OrderTerms


def price_of_row(sheet: ListSheet, row: Row, heading: Heading) -> RowPrice:
    """Read the price and the terms. Whatever leaves the cost in doubt is listed, and leaves the row with none."""
    sheet = _from_first_filled_price(sheet, row)
    cells, field = sheet.cells, sheet.price.field
    listed, currency = price_and_currency(cells, row, field, heading.currency or sheet.price.currency)
    terms = OrderTerms(
        least_order=_least_order(sheet, row), lead_days=_lead_days(sheet, row), least_amount=sheet.least_amount
    )
    unpriced = RowPrice(currency=currency, terms=terms)
    if not listed or not _agrees_with_the_sheet(sheet, row, heading, currency):
        return unpriced
    try:
        discount = discount_in(sheet.discounts, row)
    except BadCell:
        return unpriced
    price = _less(listed, discount, currency)
    if sheet.price.has_sale_prices:
        offer, _ = price_and_was_price(cells, row, listed, currency)
        if not offer:
            return unpriced
        if offer * _DEEPEST_OFFER <= listed:
            cell = cells.raw(row, "sale_price")[:QUOTED_LENGTH]
            cells.complain(row, "sale_price", Problem.of("price_list.unclear_offer", cell=cell))
            return unpriced
        if discount and abs(offer / price - 1) <= ROUNDING:  # the list has worked the discount out
            price = offer
        elif offer < price:  # an offer takes the discount's place: nothing says that they add up
            on_offer = replace(unpriced, price=offer, was_price=listed)
            return _with_volumes(sheet, row, on_offer, listed=listed, discount=discount)
    found = RowPrice(
        currency=currency,
        price=price or None,
        was_price=listed if discount else None,
        terms=replace(terms, discount=discount or None),
    )
    return _with_volumes(sheet, row, found, listed=listed, discount=discount)


def _from_first_filled_price(sheet: ListSheet, row: Row) -> ListSheet:
    """Read a row that is priced only from some quantity on as if that column were the sheet's price."""
    if sheet.cells.raw(row, sheet.price.field):
        return sheet
    filled = [column for column in sheet.volumes if not column.discounts and column.cells.raw(row, "price")]
    if not filled:
        return sheet
    first = min(filled, key=lambda column: column.start.rank)
    return replace(sheet, cells=first.cells, price=replace(sheet.price, field="price"), price_start=first.start)


def is_a_volume_price(price: Decimal, usual: Decimal) -> bool:
    return usual / _DEEPEST_VOLUME_PRICE <= price <= usual


def _with_volumes(sheet: ListSheet, row: Row, found: RowPrice, *, listed: Decimal, discount: Decimal) -> RowPrice:
    volume_prices = []
    for column in sheet.volumes:
        price = _volume_price(column, row, listed=listed, discount=discount, currency=found.currency)
        if price and found.price and price < found.price:
            volume_prices.append(VolumePrice(column.start, price))
    return replace(found, terms=replace(found.terms, volume_prices=tuple(volume_prices)))


def _volume_price(
    column: VolumeColumn, row: Row, *, listed: Decimal, discount: Decimal, currency: str
) -> Decimal | None:
    if column.discounts:  # it takes the place of the usual discount
        try:
            return _less(listed, column.discounts.share_in(row), currency)
        except BadCell:
            return None
    price = column.cells.money(row, "price", currency)
    if not price:
        return None
    if not is_a_volume_price(price, listed):
        cell = column.cells.raw(row, "price")[:QUOTED_LENGTH]
        column.cells.complain(row, "price", Problem.of("price_list.unclear_volume_price", cell=cell))
        return None
    return _less(price, discount, currency)


def _less(price: Decimal, share: Decimal, currency: str) -> Decimal:
    """Take a share off. Two more decimals than the currency's are kept, since an order multiplies the price."""
    if not share:
        return price
    exact = round(price * (1 - share), decimals_of(currency) + 2)
    in_coins = round(exact, decimals_of(currency))
    return in_coins if in_coins == exact else exact


def _agrees_with_the_sheet(sheet: ListSheet, row: Row, heading: Heading, currency: str) -> bool:
    cells, field = sheet.cells, sheet.price.field
    cell = cells.raw(row, field)
    if heading.currency not in (None, currency) or _contradicts_vat(sheet, heading.includes_vat):
        cells.complain(row, field, Problem.of("price_list.heading_disagrees", heading=heading.text[:QUOTED_LENGTH]))
        return False
    if isinstance(cell, NumberWithVatNote) and _contradicts_vat(sheet, labels.includes_vat(cell.note)):
        cells.complain(row, field, Problem.of("price_list.format_disagrees", note=cell.note[:QUOTED_LENGTH]))
        return False
    remark = next((text for text in sheet.remarks_of(row) if _changes_the_price(sheet, text, currency)), None)
    if remark:
        cells.complain(row, field, Problem.of("price_list.remark_disagrees", remark=remark[:QUOTED_LENGTH]))
    return not remark


def _changes_the_price(sheet: ListSheet, remark: str, currency: str) -> bool:
    """Tell whether a row's remark gives its price another currency, VAT or quantity than the sheet does."""
    if labels.currencies_mentioned([remark]) - {currency} or _contradicts_vat(
        sheet, labels.title_includes_vat([remark])
    ):
        return True
    sale_unit = sale_unit_in(remark)
    if says(sale_unit, "one_case"):
        return not sheet.price.is_per_case
    if says(sale_unit, "one_unit", "container"):
        return sheet.price.is_per_case or sheet.price.is_assumed_per_case
    return bool(sale_unit)


def _contradicts_vat(sheet: ListSheet, stated: bool | None) -> bool:
    return {stated, sheet.includes_vat} == {True, False}


def _least_order(sheet: ListSheet, row: Row) -> Quantity | None:
    cells = sheet.cells
    cell = cells.raw(row, "least_order")
    least = sheet.price_start
    if cell.strip("0"):
        stated = quantity_in(cell)
        if not stated:
            cells.complain(row, "least_order", Problem.of("price_list.unclear_quantity", cell=cell[:QUOTED_LENGTH]))
        elif stated.of is Counted.AS_PRICED:
            least = replace(stated, of=counted_in(cells.header("least_order")))
        else:
            least = stated
    if least and least.is_a_single_one:
        return None
    return least


def _lead_days(sheet: ListSheet, row: Row) -> int | None:
    cells = sheet.cells
    cell = cells.raw(row, "lead_time")
    if cell:
        days = lead_days_in(cell, cells.header("lead_time"))
        if days is None:
            cells.complain(row, "lead_time", Problem.of("price_list.unclear_lead_time", cell=cell[:QUOTED_LENGTH]))
        return days
    availability = cells.raw(row, "availability")
    if availability and not means("in_stock", availability):  # which says nothing of the delivery
        days = lead_days_in(availability)
        if days is not None:
            return days
    return sheet.lead_days
