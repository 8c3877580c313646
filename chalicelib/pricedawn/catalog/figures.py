"""Costs, suppliers, stock and sales from a second file, joined to the products by SKU."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import TypeVar

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import field_name, find_columns, missing_column, place_of, read_known_table
from pricedawn.formats.table.rows import Row
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog, CatalogProblem, Product
from pricedawn.text.names import sku_key

T = TypeVar("T")

FIGURES = ("cost", "stock", "units_sold", "supplier", "order_quantity")


def join_figures(
    catalog: Catalog,
    content: bytes,
    file: str,
    currency: str,
    *,
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
) -> Catalog:
    """Give the catalogue with the file's figures, which win over its own. Raises UserError if the file is unusable."""
    columns = columns or {}
    table = read_known_table(content, file, columns)
    mapped = {field: header for field, header in columns.items() if place_of(table, header) is not None}
    cells = Cells(table, find_columns(table, mapped), currency, decimal_separator=decimal_separator)
    if "sku" not in cells.columns:
        raise missing_column(table, field_name("sku"), Problem.of("column.rename_sku"))
    if cells.columns.keys().isdisjoint(FIGURES):
        raise missing_column(table, field_name("cost"), Problem.of("column.needs_a_figure"))
    cells.note_gross_costs()
    rows_by_sku, unknown_rows = _rows_by_sku(cells, catalog.products)
    if not rows_by_sku:
        raise UserError(in_file(file, Problem.of("catalog.no_sku_in_common")))
    products = tuple(_with_figures(cells, product, rows_by_sku.get(product.sku, [])) for product in catalog.products)
    problems = catalog.problems + cells.all_problems()
    if unknown_rows:
        problems += (_unknown_skus(cells, unknown_rows),)
    return replace(catalog, products=products, problems=problems)


def _rows_by_sku(cells: Cells, products: tuple[Product, ...]) -> tuple[dict[str, list[Row]], list[Row]]:
    """Give the rows of each of our SKUs, and the rows that name no single product."""
    our_skus = {product.sku for product in products}
    skus_by_key = defaultdict(list)
    for sku in our_skus:
        skus_by_key[sku_key(sku)].append(sku)
    rows_by_sku: dict[str, list[Row]] = defaultdict(list)
    unknown_rows = []
    for row in cells.table.rows:
        written = cells.code(row, "sku")
        if not written:
            continue
        alike = skus_by_key.get(sku_key(written), [])
        if written in our_skus:
            rows_by_sku[written].append(row)
        elif len(alike) == 1:
            rows_by_sku[alike[0]].append(row)
        else:
            unknown_rows.append(row)
    return rows_by_sku, unknown_rows


def _unknown_skus(cells: Cells, rows: list[Row]) -> CatalogProblem:
    """Make one problem for all the rows: a sales report names many products that are no longer sold."""
    cause = Problem.of("row.unknown_sku", sku=cells.raw(rows[0], "sku"))
    if len(rows) > 1:
        cause = Problem.of("row.and_others", cause=cause, count=len(rows))
    return CatalogProblem(file=cells.table.file, row=rows[0].number, cause=cause)


def _with_figures(cells: Cells, product: Product, rows: list[Row]) -> Product:
    if not rows:
        return product
    return replace(
        product,
        cost=_agreed_cost(cells, product, rows),
        stock=_total(cells, rows, "stock", default=product.stock),
        units_sold=_total(cells, rows, "units_sold", default=product.units_sold),
        supplier=_agreed([cells.text(row, "supplier") for row in rows], default=product.supplier),
        order_quantity=_agreed([order_quantity(cells, row) for row in rows], default=product.order_quantity),
    )


def order_quantity(cells: Cells, row: Row) -> int | None:
    """Give the units that we usually order. Systems write 0 or -1 where nobody has set any."""
    units = cells.count(row, "order_quantity")
    return units if units and units > 0 else None


def _agreed(values: list[T | None], *, default: T | None) -> T | None:
    """Give the rows' value, or the default if they have none. Rows that disagree leave it unknown."""
    known = set(values) - {None}
    if len(known) > 1:
        return None
    return next(iter(known), default)


def _agreed_cost(cells: Cells, product: Product, rows: list[Row]) -> Decimal | None:
    """Give the rows' cost, or the product's own if they have none. Rows that disagree leave it unknown."""
    costs = {cells.money(row, "cost") for row in rows} - {None}
    if not costs:
        return product.cost
    if len(costs) > 1:
        cells.complain(rows[-1], "cost", Problem.of("row.two_costs", sku=product.sku, row=rows[0].number))
        return None
    return costs.pop()


def _total(cells: Cells, rows: list[Row], field: str, *, default: int | None) -> int | None:
    """Add up a count over the rows, as a report by warehouse or by month needs."""
    counts = [cells.count(row, field) for row in rows]
    known = [count for count in counts if count is not None]
    if not known:
        return default
    return sum(known)
