"""Jumpseller's product export: a row for each product, followed by a row for each of its variants."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import ProductRow, cell_at, families, identity_of, inherit, with_fields, with_options
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import means
from pricedawn.platforms.export_rows import filled_cells, parent_row
from pricedawn.platforms.jumpseller import NAME

LAYOUT_HEADERS = r"stockunlimited"


def is_export(table: FileTable) -> bool:
    """Tell Jumpseller's export by its permalinks, beside another header of its own."""
    if place_of(table, "Permalink") is None:
        return False
    return place_of(table, "Stock Unlimited", "Variant 1 Option Value", "Featured", "Digital") is not None


def product_rows(cells: Cells) -> Iterator[ProductRow]:
    """Give a row for each variant, completed from its product's row, and for each product that has no variants."""
    table = cells.table
    permalink_column = place_of(table, "Permalink") or 0
    unlimited_column = place_of(table, "Stock Unlimited")
    option_value_columns = places_like(table, r"variant\d+optionvalue")
    option_columns = places_like(table, r"variant\d+option(name|type|value)")
    identifying = [permalink_column, *_columns_of(cells, "title", "sku"), *option_columns]

    for permalink, rows in families(cells, permalink_column).items():
        parent = parent_row(cells, rows)
        variants = [row for row in rows if filled_cells(row, option_value_columns)]
        inherited = [permalink_column, *_columns_of(cells, "price", "cost")]
        if len(variants) <= 1:  # a product's one barcode can't be that of each of several variants
            inherited += _columns_of(cells, "gtin")
        if not variants:
            variants = [row for row in rows if row is parent or cells.raw(row, "sku")]
        for variant in variants:
            options = filled_cells(variant, option_value_columns)
            row = inherit(cells, variant, parent, inherited)
            identity = identity_of(cells, row, identifying)
            if means("out_of_stock", cells.raw(row, "status")):
                row = with_fields(cells, row, stock="0")
            elif means("in_stock", cell_at(row, unlimited_column)):
                row = with_fields(cells, row, stock="")
            yield ProductRow(
                row=with_options(cells, row, options),
                platform=NAME if row.cells[permalink_column] else None,  # without one, an import would add a product
                spare_key="/".join([permalink, *options]),
                identity=identity,
            )


def _columns_of(cells: Cells, *fields: str) -> list[int]:
    """Give the columns of those of these fields that the table has."""
    return [cells.columns[field] for field in fields if field in cells.columns]
