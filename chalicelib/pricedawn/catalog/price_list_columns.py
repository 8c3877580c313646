"""Which column of a supplier's price list holds what we would pay, and for how much of the product."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from pricedawn.formats.table import labels
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import COSTS, Columns, bare_header, field_name, find_columns, missing_column
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.terms import case_size_in, heads_a_price, range_start, sale_unit_in, says
from pricedawn.formats.table.vocabulary import is_blank, means, supplier_column_names
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem

# What we would pay comes first: beside a cost, a column headed "price" is the suggested retail price.
PRICE_FIELDS = ("cost", "supplier_price", "net_price", "case_price", "gross_cost", "price")
_SHARE_OF_NAMES = 0.8  # of the rows that need a text of their own, for a column to be the titles
_LARGEST_LIKELY_CASE = 500  # a greater figure under "Case" is its price
_LEAST_CASE_OVER_UNIT = Decimal("1.7")  # times a unit's price: two units, less a discount
_AMOUNT_OR_SIZE = re.compile(r"[\d$]")
_DATE = re.compile(r"\d[-/]\d|\d\.\d\d?\.\d|\d[- ](?:de )?[^\W\d]{3}|^[45]\d{4}$")  # or a workbook's day number


@dataclass(frozen=True, slots=True)
class PriceColumn:
    field: str
    currency: str  # of the amounts that name none
    is_per_unit: bool  # even in a row that says how many units a case holds
    has_sale_prices: bool  # a lower amount under "sale_price" takes its place
    is_assumed_per_case: bool = False  # the list has cases, and doesn't say what the amount buys
    sale_unit: str = ""  # a weight or a count that the header or the title prices, such as "kg" or "dozen"

    @property
    def is_per_case(self) -> bool:
        return self.field == "case_price"


def find_list_columns(table: FileTable, mapped: Mapping[str, str], *, has_price: bool = False) -> Columns:
    """Find the column of each field. A retail price counts only when the list has no other amount.

    `has_price` says that it has one under a header that names no field, such as "12+".
    """
    if mapped.keys().isdisjoint(PRICE_FIELDS):
        columns = _find_columns(table.without_headers(_retail_places(table)), mapped)
        if has_price or not columns.keys().isdisjoint(PRICE_FIELDS):
            return columns
    return _find_columns(table, mapped)


def _find_columns(table: FileTable, mapped: Mapping[str, str]) -> Columns:
    """Find the columns by their headers, and put right those whose cells show that the header means something else."""
    columns = find_columns(table, mapped, supplier_column_names())

    def filled(field: str) -> list[str]:
        if field in mapped or field not in columns:
            return []
        return [cell for cell in table.column(columns[field]) if not is_blank(cell)]

    for field in ("packaging", "sale_unit"):
        if filled(field) and heads_a_price(table.header[columns[field]]):  # "€/case" differs from "Case" by a sign
            del columns[field]
    if any(map(_is_a_price, filled("packaging"))):
        del columns["packaging"]
    if any(_AMOUNT_OR_SIZE.match(cell) and not _is_a_count(cell) for cell in filled("sale_unit")):
        del columns["sale_unit"]
    offers = filled("sale_price")
    if offers and not any(map(str.isdigit, "".join(offers))):  # marks, such as "yes"
        del columns["sale_price"]
    has_ranges = any(re.search(r"\d ?[-a] ?\d", cell) and range_start(cell) for cell in filled("stock"))
    if has_ranges and "least_order" not in columns and says(table.header[columns["stock"]], "around_count"):
        columns["least_order"] = columns.pop("stock")  # a "Quantity" of "1-11" and "12+"
    if columns.keys().isdisjoint(PRICE_FIELDS):
        columns |= _prices_by_their_words(table, taken=set(columns.values()))
    return columns if "title" in mapped else _with_names_as_title(table, mapped, columns)


def _with_names_as_title(table: FileTable, mapped: Mapping[str, str], columns: Columns) -> Columns:
    """Put right a title that holds codes, and find one whose header is unknown."""
    rows = [row for row in table.rows if "title" in columns and not row.has_one_cell]
    titles = [row.cells[columns["title"]] for row in rows if row.cells[columns["title"]]]
    if titles and all(map(_is_a_code, titles)):  # "Item" may head the codes, and another column the names
        others = _find_columns(table.without_headers([columns["title"]]), mapped)
        if "title" in others:
            return {"sku": columns["title"]} | others
    if "title" not in columns and not columns.keys().isdisjoint(("sku", "gtin")):
        return columns | _title_by_its_cells(table, columns)
    return columns


def _is_a_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdigit, cell))


def _is_a_count(cell: str) -> bool:
    return says(cell, "one_unit") and case_size_in(cell) is not None


def _title_by_its_cells(table: FileTable, columns: Columns) -> Columns:
    """Find names under a header such as "Wine": the one column that has other words in nearly each product's row."""
    code = columns.get("sku", columns.get("gtin", 0))
    rows = [row for row in table.rows if row.cells[code] and not row.has_one_cell]
    places = []
    for place, header in enumerate(table.header):
        names = {row.cells[place] for row in rows if re.search(r"[^\W\d]{3}.* ", row.cells[place])}
        if header and place not in columns.values() and len(names) > len(rows) * _SHARE_OF_NAMES:
            places.append(place)
    return {"title": places[0]} if len(places) == 1 else {}


def _prices_by_their_words(table: FileTable, *, taken: set[int]) -> Columns:
    """Find prices under headers that no list of names could hold, such as "Unit price ex VAT" or "$ per case"."""
    found: Columns = {}
    for place, header in enumerate(table.header):
        if place in taken or place in table.hidden or not heads_a_price(header):
            continue
        if says(header, "one_case"):
            found.setdefault("case_price", place)
        else:
            found.setdefault("net_price" if labels.includes_vat(header) is False else "price", place)
    return found


def _is_a_price(cell: str) -> bool:
    if cell.isdecimal():
        return Decimal(cell) > _LARGEST_LIKELY_CASE
    return re.fullmatch(r"\W*\d[\d.,]*\W*", cell) is not None and not re.fullmatch(r"\d+[.,]00?", cell)


def find_price_column(cells: Cells, mapped: Mapping[str, str], currency: str) -> PriceColumn:
    """Choose the column of what we would pay. Raises UserError if there is none."""
    field = _price_field(cells, mapped)
    header = cells.header(field)
    title = cells.table.title
    is_mapped_unit_cost = field == "cost" and "cost" in mapped and _has_case_sizes(cells)
    is_per_unit = is_mapped_unit_cost or cells.is_headed(field, "per_unit")
    is_per_case = field == "case_price" or says(header, "one_case")
    if not is_per_unit and not is_per_case and _has_case_sizes(cells):
        is_per_case = any(says(line, "case_prices") for line in title)
        is_stated = says(header, "one_unit") or any(says(line, "unit_prices") for line in title)
        is_shown = _is_far_under_the_cases_price(cells, field) or _is_within_a_units_price(cells, field)
        is_per_unit = not is_per_case and (is_stated or is_shown)
    sale_unit = "" if field in mapped else sale_unit_in(header)
    if field not in mapped and not (sale_unit or is_per_unit or is_per_case):
        stated = set(map(sale_unit_in, title)) - {""}
        sale_unit = stated.pop() if len(stated) == 1 else ""
    if says(sale_unit, "one_unit", "container"):
        is_per_unit = True
        sale_unit = ""
    elif case_size_in(sale_unit):
        is_per_unit = False
    is_unstated = not (is_per_unit or is_per_case or sale_unit or "sale_unit" in cells.columns)
    may_be_a_volume = sale_unit.isdecimal() and int(sale_unit) not in (1, 100, 1000)  # "x12" may mean from 12 on
    return PriceColumn(
        field=field,
        currency=labels.currency_in(header) or currency,
        is_per_unit=is_per_unit,
        has_sale_prices=_sale_prices_count(cells, mapped, field),
        is_assumed_per_case=may_be_a_volume or (is_unstated and _has_bare_case_sizes(cells)),
        sale_unit=sale_unit,
    )


def _is_far_under_the_cases_price(cells: Cells, field: str) -> bool:
    if "case_price" not in cells.columns:
        return False
    trial = cells.for_trial()
    pairs = [(trial.money(row, field), trial.money(row, "case_price")) for row in cells.table.rows]
    is_under = [amount * _LEAST_CASE_OVER_UNIT < of_case for amount, of_case in pairs if amount and of_case]
    return sum(is_under) > len(is_under) / 2


def _is_within_a_units_price(cells: Cells, field: str) -> bool:
    """Tell whether the amounts are at most a retail price, or one headed as a unit's, as a case's would not be."""
    if "sale_unit" in cells.columns:  # which says what each row's amount buys
        return False
    trial = cells.for_trial()
    sizes = "units_per_case" if "units_per_case" in cells.columns else "packaging"
    rows = [row for row in cells.table.rows if (case_size_in(cells.raw(row, sizes)) or 0) > 1]
    headers = enumerate(cells.table.header)
    unit_places = [place for place, header in headers if heads_a_price(header) and says(header, "one_unit")]
    for place in {*unit_places, *_retail_places(cells.table), cells.columns.get("rrp")} - {cells.columns[field]}:
        if place is None or says(cells.table.header[place], "one_case"):
            continue
        of_unit = trial.of_column(place, "price")
        pairs = [(trial.money(row, field), of_unit.money(row, "price")) for row in rows]
        is_within = [amount <= for_one for amount, for_one in pairs if amount and for_one]
        if is_within and all(is_within):
            return True
    return False


def _has_bare_case_sizes(cells: Cells) -> bool:
    sizes = (cells.raw(row, field) for field in ("units_per_case", "packaging") for row in cells.table.rows)
    return any((case_size_in(cell) or 0) > 1 for cell in set(sizes))


def refuse_wrong_vat(cells: Cells, field: str, *, includes_vat: bool, setting: str = "cost") -> None:
    """Raise UserError if the header, or else the title, contradicts the setting, which would make every figure wrong.

    `setting` is the key of `columns` that takes the column as it is.
    """
    if field == "case_price":
        setting = field
    stated, label = labels.vat_stated(cells.header(field), cells.table.title, of_costs=field in COSTS)
    if stated is None and cells.table.sheet:
        stated, label = labels.includes_vat(cells.table.sheet), cells.table.sheet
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
    if _offers_have_dates(cells):
        cells.complain_of_column(cells.header("sale_price"), Problem.of("price_list.dated_offers"))
        return False
    others = [name for name in (*PRICE_FIELDS, "rrp") if name != field and name in cells.columns]
    has_retail = any(place != cells.columns[field] for place in _retail_places(cells.table))
    is_hidden = cells.columns["sale_price"] in cells.table.hidden
    if not (others or has_retail or is_hidden):
        return True
    if any(cells.raw(row, "sale_price") for row in cells.table.rows):
        cells.complain_of_column(cells.header("sale_price"), Problem.of("price_list.unread_offers"))
    return False


def _offers_have_dates(cells: Cells) -> bool:
    """Tell whether a column, the offers' own header or a note limits them in time."""
    table = cells.table
    if not any(cells.raw(row, "sale_price") for row in table.rows):
        return False
    if any(cells.raw(row, "sale_starts") or cells.raw(row, "sale_ends") for row in table.rows):
        return True
    header = cells.header("sale_price")
    if says(header, "time_limit") or _DATE.search(header):
        return True
    if any(says(line, "on_sale", "offers") and says(line, "time_limit") for line in table.title):
        return True
    limits = [place for place, name in enumerate(table.header) if says(name, "time_limit") and not range_start(name)]
    return any(_DATE.search(row.cells[place]) for place in limits for row in table.rows)


def _retail_places(table: FileTable) -> list[int]:
    return [place for place, header in enumerate(table.header) if means("retail_price", bare_header(header))]


def _price_field(cells: Cells, mapped: Mapping[str, str]) -> str:
    fields = [field for field in PRICE_FIELDS if field in mapped]
    if not fields:
        fields = [field for field in PRICE_FIELDS if field in cells.columns]
    priced_places = {place for place, header in enumerate(cells.table.header) if says(header, "money")}
    priced_places -= {*cells.columns.values(), *_retail_places(cells.table)}
    if not fields and "sale_price" in cells.columns and not priced_places:  # a list of sale prices alone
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
