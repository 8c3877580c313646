"""Work out how one sheet of a price list is laid out: its price, volume prices, currency and lead time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pricedawn.catalog.price_list_amounts import name_unused_money
from pricedawn.catalog.price_list_columns import (
    PRICE_FIELDS,
    PriceColumn,
    find_list_columns,
    find_price_column,
    refuse_wrong_vat,
)
from pricedawn.catalog.price_list_discounts import (
    DiscountColumn,
    discounts_to_take,
    find_discount_places,
    holds_percentages,
    name_discounts_in_notes,
)
from pricedawn.catalog.price_list_headings import notes_below
from pricedawn.catalog.price_list_least_amount import least_amount_of
from pricedawn.formats.table import labels
from pricedawn.formats.table.amounts import QUOTED_NOTE
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import MONEY_FIELDS, field_name, missing_column, place_of
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.terms import heads_a_price, lead_days_in, range_start, says
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.money import Money
from pricedawn.model.order_terms import Counted, Quantity


@dataclass(frozen=True, slots=True)
class VolumeColumn:
    start: Quantity
    cells: Cells  # has the column as the field "price"
    discounts: DiscountColumn | None  # if it holds shares off, and not prices


@dataclass(frozen=True, kw_only=True)
class ListSheet:
    cells: Cells
    price: PriceColumn
    includes_vat: bool | None  # as the settings say; None when it makes no difference, or the column is named
    price_start: Quantity | None  # when the price is itself the first of the prices by volume
    volumes: tuple[VolumeColumn, ...]  # the others
    discounts: tuple[DiscountColumn, ...]  # those still to be taken off
    lead_days: int | None  # that the title or a note gives for the whole sheet
    least_amount: Money | None  # of a whole order, likewise
    unused_money: tuple[str, ...]  # the headers, those of retail prices too
    remark_places: tuple[int, ...]

    def remarks_of(self, row: Row) -> list[str]:
        return [row.cells[place] for place in self.remark_places if row.cells[place]]


def read_layout(
    table: FileTable,
    mapped: Mapping[str, str],
    currency: str,
    *,
    decimal_separator: str | None,
    includes_vat: bool | None,
) -> ListSheet:
    """Find the sheet's price, volume prices and discounts. Raises UserError if it can't be used."""
    table = _with_second_header(table)
    table = replace(table, title=(*table.title, *notes_below(table.rows)))
    starts = _volume_starts(table, mapped)
    discount_places = find_discount_places(table, mapped, skip=starts)
    named = {place_of(table, header) for header in mapped.values()}
    others = table.without_headers({*starts, *discount_places} - named)
    columns = find_list_columns(others, mapped, has_price=bool(starts))
    cells = Cells(table, columns, currency, decimal_separator=decimal_separator, is_price_list=True)
    if "title" not in columns:
        raise missing_column(table, field_name("title"), Problem.of("price_list.name_title_column"))
    price_start = _take_first_volume_as_price(cells, starts, mapped)
    price = find_price_column(cells, mapped, currency)
    if price_start and price_start.of is Counted.UNITS and not says(cells.header(price.field), "one_case"):
        price = replace(price, is_per_unit=True, is_assumed_per_case=False)
    price = replace(price, currency=_currency_of_sheet(cells, price))
    cells.currency = price.currency
    _refuse_thousands(cells, price)
    if price.field in mapped:
        includes_vat = None
    if includes_vat is not None:
        refuse_wrong_vat(cells, price.field, includes_vat=includes_vat)
    if price.is_assumed_per_case:
        cells.complain_of_column(cells.header(price.field), Problem.of("price_list.unit_or_case"))

    volumes = {place: _volume_column(cells, place, start) for place, start in starts.items()}
    volumes = {place: volume for place, volume in volumes.items() if _is_like_the_price(cells, price, volume)}
    discounts, explained = discounts_to_take(cells, price, discount_places, is_named="discount" in mapped)
    used = {place for field, place in columns.items() if field not in MONEY_FIELDS or field == "sale_price"}
    used |= {columns[price.field], *volumes, *discount_places}
    name_discounts_in_notes(cells)
    return ListSheet(
        cells=cells,
        price=price,
        includes_vat=includes_vat,
        price_start=price_start,
        volumes=tuple(volumes.values()),
        discounts=discounts,
        lead_days=_lead_days_of_sheet(table),
        least_amount=least_amount_of(cells, includes_vat=includes_vat),
        remark_places=tuple(place for place, header in enumerate(table.header) if means("remarks", header)),
        unused_money=name_unused_money(cells, price, used=used, explained=explained),
    )


def _with_second_header(table: FileTable) -> FileTable:
    """Join a row such as "1-11" and "12+", or "Unit" and "Case", to the header above it, where "Price" spans them."""
    if not table.rows:
        return table
    second = table.rows[0].cells
    if sum(map(bool, second)) < 2:
        return table
    header, spanning = [], ""
    for above, below in zip(table.header, second, strict=True):
        spanning = above or spanning
        joined = f"{spanning} {below}"
        if not below:
            header.append(above)
        elif range_start(below):
            header.append(joined if range_start(joined) else below)
        elif heads_a_price(joined) and any(map(str.isalpha, below)):
            header.append(joined)
        else:
            return table
    return replace(table, header=tuple(header), rows=table.rows[1:])


def _volume_starts(table: FileTable, mapped: Mapping[str, str]) -> dict[int, Quantity]:
    """Give the quantity from which each column of prices by volume holds, by its place."""
    named = {place_of(table, header) for field, header in mapped.items() if field not in PRICE_FIELDS}
    starts = {place: range_start(header) for place, header in enumerate(table.header) if place not in table.hidden}
    return {place: start for place, start in starts.items() if start and place not in named}


def _take_first_volume_as_price(
    cells: Cells, starts: dict[int, Quantity], mapped: Mapping[str, str]
) -> Quantity | None:
    """Move the column of the fewest units out of `starts`, if it is the price: it starts at one, or is all there is."""
    for field in PRICE_FIELDS:
        if field in mapped:
            return starts.pop(cells.columns[field], None)
    of_prices = [place for place in starts if not _holds_discounts(cells.table, place)]
    if not of_prices:
        return None
    first = min(of_prices, key=lambda place: starts[place].rank)
    if not starts[first].is_a_single_one and not cells.columns.keys().isdisjoint(PRICE_FIELDS):
        return None
    for field in PRICE_FIELDS:
        cells.columns.pop(field, None)
    cells.columns["price"] = first
    return starts.pop(first)


def _volume_column(cells: Cells, place: int, start: Quantity) -> VolumeColumn:
    discounts = None
    if _holds_discounts(cells.table, place):
        discounts = DiscountColumn(cells.of_column(place, "discount"))
    return VolumeColumn(start, cells.of_column(place, "price"), discounts)


def _is_like_the_price(cells: Cells, price: PriceColumn, volume: VolumeColumn) -> bool:
    """Tell whether a volume's header agrees with the price's on VAT."""
    stated = labels.includes_vat(volume.cells.header("price"))
    return stated is None or labels.includes_vat(cells.header(price.field)) in (None, stated)


def _holds_discounts(table: FileTable, place: int) -> bool:
    header = table.header[place]
    is_headed_so = says(header, "discount") and not says(header, "money")
    return is_headed_so or holds_percentages(table.column(place))


def _currency_of_sheet(cells: Cells, price: PriceColumn) -> str:
    """Give the currency of the amounts that name none. Raises UserError if the sheet states several."""
    table = cells.table
    if labels.currency_in(cells.header(price.field)):
        return price.currency
    stated = labels.currency_of_title(table.title, of_costs=True)
    mentioned = {stated} if stated else labels.currencies_mentioned(table.title)
    mentioned |= labels.currencies_mentioned([table.sheet if " " in table.sheet else f"prices {table.sheet}"])
    if len(mentioned) < 2:
        return mentioned.pop() if mentioned else price.currency
    if "currency" in cells.columns:
        return price.currency
    cause = Problem.of("price_list.several_currencies", currencies=", ".join(sorted(mentioned)))
    raise UserError(in_file(table.file, cause))


def _refuse_thousands(cells: Cells, price: PriceColumn) -> None:
    header = cells.header(price.field)
    notes = [line for line in cells.table.title if says(line, "amounts") and says(line, "in_thousands")]
    if says(header, "in_thousands") or re.search(r"\bM\$", header):
        notes.append(header)
    if notes:
        raise UserError(in_file(cells.table.file, Problem.of("price_list.in_thousands", note=notes[0][:QUOTED_NOTE])))


def _lead_days_of_sheet(table: FileTable) -> int | None:
    clauses = (clause for line in table.title for clause in re.split(r"[;|]|[.,]\s", line))
    stated = {lead_days_in(clause) for clause in clauses if says(clause, "lead_time")} - {None}
    return stated.pop() if len(stated) == 1 else None
