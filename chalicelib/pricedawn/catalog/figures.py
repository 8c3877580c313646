"""Costs, stock and sales from a second file, joined to the products by SKU."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import find_columns, missing_column, place_of, read_known_table
from pricedawn.formats.table.rows import Row
from pricedawn.language.errors import UserError
from pricedawn.model.product import Catalog, CatalogProblem, Product

FIGURES = ("cost", "stock", "units_sold")


def join_figures(
    catalog: Catalog,
    content: bytes,
    file: str,
    currency: str,
    *,
    columns: Mapping[str, str] | None = None,
    decimal_separator: str | None = None,
) -> Catalog:
    """The file's figures win over the catalogue's own. Raises UserError when the whole file is unusable."""
    table = read_known_table(content, file, columns or {})
    mapped = {field: header for field, header in (columns or {}).items() if place_of(table, header) is not None}
    cells = Cells(table, find_columns(table, mapped), currency, decimal_separator)
    if "sku" not in cells.columns:
        raise missing_column(table, "sku", "Rename the column that holds the SKU.")
    if not cells.columns.keys() & set(FIGURES):
        raise missing_column(table, "cost", 'It needs that, "stock" or "units sold".')
    cells.note_gross_costs()
    rows, strays = _rows_by_sku(cells, catalog.products)
    if not rows:
        raise UserError(f"{file}: none of its SKUs is in the catalogue.")
    products = tuple(_with_figures(cells, product, rows.get(product.sku, [])) for product in catalog.products)
    problems = catalog.problems + cells.all_problems()
    if strays:
        message = f'"{cells.raw(strays[0], "sku")}" is not in the catalogue.'
        message += f" Rows like this one: {len(strays)}." if len(strays) > 1 else ""
        problems += (CatalogProblem(file=file, row=strays[0].number, message=message),)
    return replace(catalog, products=products, problems=problems)


def _rows_by_sku(cells: Cells, products: tuple[Product, ...]) -> tuple[dict[str, list[Row]], list[Row]]:
    exact = {product.sku for product in products}
    alike = defaultdict(list)
    for sku in exact:
        alike[_loosely(sku)].append(sku)
    rows: dict[str, list[Row]] = defaultdict(list)
    strays: list[Row] = []
    for row in cells.table.rows:
        if code := cells.code(row, "sku"):
            skus = [code] if code in exact else alike.get(_loosely(code), [])
            (rows[skus[0]] if len(skus) == 1 else strays).append(row)
    return rows, strays


def _loosely(sku: str) -> str:
    """One of the two files may have been through a spreadsheet, which drops leading zeros."""
    return sku.removesuffix(".0").lstrip("0").casefold()


def _with_figures(cells: Cells, product: Product, rows: list[Row]) -> Product:
    """Stock and sales add up over rows, as in a report by warehouse or by month. Costs must agree."""
    if not rows:
        return product
    costs = {cost for row in rows if (cost := cells.money(row, "cost"))}
    if len(costs) > 1:
        message = f'"{product.sku}" has another cost in row {rows[0].number}, so neither is used.'
        cells.complain(rows[-1], "cost", message)
    stock, sold = ([n for row in rows if (n := cells.count(row, name)) is not None] for name in ("stock", "units_sold"))
    return replace(
        product,
        cost=None if len(costs) > 1 else next(iter(costs), product.cost),
        stock=sum(stock) if stock else product.stock,
        units_sold=sum(sold) if sold else product.units_sold,
    )
