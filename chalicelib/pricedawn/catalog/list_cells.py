"""The cells that a supplier's price list and a file of rivals' prices read alike."""

from decimal import Decimal

from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.model.offer import Availability
from pricedawn.text.tokens import atoms


def price_and_currency(cells: Cells, row: Row, field: str, default_currency: str) -> tuple[Decimal | None, str]:
    """Give the field's amount and its currency. A cell such as "on request" gives no amount, and is listed."""
    if not cells.raw(row, field):
        return None, default_currency
    try:
        currency = cells.currency_of(row, field) or default_currency
    except BadCell as error:
        cells.complain(row, field, error.problem)
        return None, default_currency
    return cells.money(row, field, currency), currency


def price_and_was_price(
    cells: Cells, row: Row, price: Decimal | None, currency: str
) -> tuple[Decimal | None, Decimal | None]:
    """Give what is paid, and the usual price if a sale price is lower. A bad sale price leaves both unknown."""
    try:
        sale_price = cells.money_or_raise(row, "sale_price", currency)
    except BadCell:
        return None, None
    if sale_price and price and sale_price < price:
        return sale_price, price
    return price, None


def title_of(cells: Cells, row: Row) -> str | None:
    """Give the title with its size, which many lists keep in a column of its own."""
    title = cells.text(row, "title")
    size = cells.text(row, "size") or ""
    if not title or not any(map(str.isdigit, size)):
        return title
    if _spaced_atoms(size) in _spaced_atoms(title):
        return title
    return f"{title} {size}"


def _spaced_atoms(text: str) -> str:
    """Give the words and numbers with a space around each, so that `in` finds only whole ones."""
    return f" {' '.join(atoms(text.casefold()))} "


def availability_of(cells: Cells, row: Row, stock: int | None) -> Availability:
    stated = cells.raw(row, "availability") or cells.raw(row, "stock")
    for cell in (stated, cells.raw(row, "status")):
        if means("out_of_stock", cell) or means("discontinued", cell):
            return Availability.OUT_OF_STOCK
    if stock is None and stated.isdecimal():
        stock = int(stated[:9])
    if stock is not None and stock <= 0:
        return Availability.OUT_OF_STOCK
    if stock or means("in_stock", stated):
        return Availability.IN_STOCK
    return Availability.UNKNOWN
