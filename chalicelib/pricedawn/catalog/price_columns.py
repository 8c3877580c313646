"""Which column of a catalogue holds our price, and whether that price has VAT."""

from dataclasses import replace
from decimal import Decimal

from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import field_name, missing_column
from pricedawn.formats.table.labels import vat_stated
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vat_rates import read_vat_rate
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.margin import with_vat

_SAMPLE_ROWS = 200
_ROUNDING = Decimal("0.005")  # of a total


def choose_price_column(cells: Cells, *, is_mapped: bool, prices_include_vat: bool) -> None:
    """Leave the column of our price under "price". Raises UserError if there is none, or it contradicts the setting.

    Where there is no plain price, a web or sale price takes its place.
    """
    columns = cells.columns
    cells.drop_hidden_sale_prices()
    if is_mapped:
        columns.pop("web_price", None)
        return
    if not prices_include_vat and "net_price" in columns:
        columns["price"] = columns.pop("net_price")
        return
    for substitute in ("web_price", "sale_price"):
        if "price" not in columns and substitute in columns:
            columns["price"] = columns.pop(substitute)
    if "price" not in columns:
        if cells.currency:
            raise missing_column(cells.table, field_name("price"), _advice_without_price(cells))
        return
    if _total_is_price_and_vat(cells, prices_include_vat=prices_include_vat):
        if prices_include_vat:
            columns["price"] = columns.pop("total")
        return
    _refuse_contradiction(cells, prices_include_vat=prices_include_vat)


def _advice_without_price(cells: Cells) -> Problem:
    if "net_price" in cells.columns:
        return Problem.of("column.lacks_vat", header=cells.header("net_price"))
    return Problem.of("column.rename_or_map")


def _total_is_price_and_vat(cells: Cells, *, prices_include_vat: bool) -> bool:
    """Tell whether price and VAT add up to the total, as on an invoice. If that VAT is an amount, drop its column."""
    if "total" not in cells.columns or "vat" not in cells.columns:
        return False
    # Only fields of money can be read as amounts, so the VAT and the total borrow two such fields.
    as_money = {"price": cells.columns["price"], "cost": cells.columns["vat"], "web_price": cells.columns["total"]}
    trial = replace(cells, columns=as_money, problems=[])
    sample = [row for row in cells.table.rows[:_SAMPLE_ROWS] if trial.money(row, "price") and cells.raw(row, "vat")]
    with_amount = 0
    with_rate = 0
    for row in sample:
        price = trial.money(row, "price") or Decimal(0)
        total = trial.money(row, "web_price") or Decimal(0)
        vat_amount = trial.money(row, "cost") or Decimal(0)
        if abs(price + vat_amount - total) <= total * _ROUNDING:
            with_amount += 1
        if abs(with_vat(price, _rate_or_zero(cells, row)) - total) <= total * _ROUNDING:
            with_rate += 1
    if max(with_amount, with_rate) <= len(sample) / 2:
        return False
    if with_amount > with_rate:
        if not prices_include_vat:  # the shop's rate is added, which may not give this total
            cells.complain_of_column(cells.header("vat"), Problem.of("column.no_vat_rates"))
        del cells.columns["vat"]
    return True


def _rate_or_zero(cells: Cells, row: Row) -> Decimal:
    try:
        return read_vat_rate(cells.raw(row, "vat")) or Decimal(0)
    except BadCell:
        return Decimal(0)


def _refuse_contradiction(cells: Cells, *, prices_include_vat: bool) -> None:
    """Raise UserError if the price's header, or else the title, says the opposite of the setting."""
    stated, label = vat_stated(cells.header("price"), cells.table.title)
    if stated is False and prices_include_vat and cells.currency:
        raise UserError(in_file(cells.table.file, Problem.of("column.says_net", label=label)))
    if stated and not prices_include_vat:
        raise UserError(in_file(cells.table.file, Problem.of("column.says_gross", label=label)))
