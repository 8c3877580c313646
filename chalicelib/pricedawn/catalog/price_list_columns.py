"""Which column of a supplier's price list holds what we would pay, and for how much of the product."""

from collections.abc import Mapping
from dataclasses import dataclass

from pricedawn.formats.table import labels
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import COSTS, Columns, bare_header, field_name, find_columns, missing_column
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

# What we would pay comes first: beside a cost, a column headed "price" is the suggested retail price.
_PRICE_FIELDS = ("cost", "supplier_price", "net_price", "case_price", "gross_cost", "price")


@dataclass(frozen=True, slots=True)
class PriceColumn:
    field: str
    currency: str  # of the amounts that name none
    is_per_unit: bool  # even in a row that says how many units a case holds
    has_sale_prices: bool  # a lower amount under "sale_price" takes its place

    @property
    def is_per_case(self) -> bool:
        return self.field == "case_price"


def find_list_columns(table: FileTable, mapped: Mapping[str, str]) -> Columns:
    """Find the column of each field. A retail price counts only when the list has no other amount."""
    if mapped.keys().isdisjoint(_PRICE_FIELDS):
        columns = find_columns(table.without_headers(_retail_places(table)), mapped)
        if not columns.keys().isdisjoint(_PRICE_FIELDS):
            return columns
    return find_columns(table, mapped)


def find_price_column(cells: Cells, mapped: Mapping[str, str], currency: str) -> PriceColumn:
    """Choose the column of what we would pay. Raises UserError if there is none."""
    field = _price_field(cells, mapped)
    is_mapped_unit_cost = field == "cost" and "cost" in mapped and _has_case_sizes(cells)
    return PriceColumn(
        field=field,
        currency=labels.currency_in(cells.header(field)) or currency,
        is_per_unit=is_mapped_unit_cost or cells.is_headed(field, "per_unit"),
        has_sale_prices=_sale_prices_count(cells, mapped, field),
    )


def refuse_wrong_vat(cells: Cells, field: str, *, includes_vat: bool, setting: str = "cost") -> None:
    """Raise UserError if the header, or else the title, contradicts the setting, which would make every figure wrong.

    `setting` is the key of `columns` that takes the column as it is.
    """
    if field == "case_price":
        setting = field
    stated, label = labels.vat_stated(cells.header(field), cells.table.title, of_costs=field in COSTS)
    if field == "net_price":
        stated = False
        label = cells.header(field)
    if includes_vat and stated is False:
        cause = Problem.of("price_list.is_without_vat", header=label, setting=setting)
        raise UserError(in_file(cells.table.file, cause))
    if not includes_vat and stated:
        cause = Problem.of("price_list.is_with_vat", header=label, setting=setting)
        raise UserError(in_file(cells.table.file, cause))


def _sale_prices_count(cells: Cells, mapped: Mapping[str, str], field: str) -> bool:
    """Tell whether the sale prices are cuts of this field's. Beside a retail price, they may be cuts of that."""
    if "sale_price" not in cells.columns:
        return False
    if "sale_price" in mapped:
        return True
    others = [name for name in (*_PRICE_FIELDS, "rrp") if name != field and name in cells.columns]
    has_retail = any(place != cells.columns[field] for place in _retail_places(cells.table))
    is_hidden = cells.columns["sale_price"] in cells.table.hidden
    if not (others or has_retail or is_hidden):
        return True
    if any(cells.raw(row, "sale_price") for row in cells.table.rows):
        cells.complain_of_column(cells.header("sale_price"), Problem.of("price_list.unread_offers"))
    return False


def _retail_places(table: FileTable) -> list[int]:
    return [place for place, header in enumerate(table.header) if means("retail_price", bare_header(header))]


def _price_field(cells: Cells, mapped: Mapping[str, str]) -> str:
    fields = [field for field in _PRICE_FIELDS if field in mapped]
    if not fields:
        fields = [field for field in _PRICE_FIELDS if field in cells.columns]
    if not fields and "sale_price" in cells.columns:  # a list of sale prices alone
        cells.columns["price"] = cells.columns.pop("sale_price")
        return "price"
    if not fields:
        raise missing_column(cells.table, field_name("price"), Problem.of("price_list.name_price_column"))
    if fields[0] == "case_price" and not _has_case_sizes(cells):
        for field in fields:
            if cells.is_headed(field, "per_unit"):
                return field
    return fields[0]


def _has_case_sizes(cells: Cells) -> bool:
    return "units_per_case" in cells.columns or "packaging" in cells.columns
