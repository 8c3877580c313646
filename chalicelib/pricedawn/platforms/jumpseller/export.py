"""Jumpseller's product export: a row for each product, followed by a row for each of its variants."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import ProductRow, cell_at, families, identity_of, inherit, with_fields, with_options
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.model.product import Product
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
    # An import wants all of the columns in their order, and resets the flags that are left out.
    all_columns = [place for place, header in enumerate(table.header) if header]

    for permalink, rows in families(cells, permalink_column).items():
        parent = parent_row(cells, rows)
        variants = [row for row in rows if filled_cells(row, option_value_columns)]
        inherited = [permalink_column, *_columns_of(cells, "price", "cost")]
        if len(variants) <= 1:  # a product's one barcode can't be that of each of several variants
            inherited += _columns_of(cells, "gtin")
        if not variants:
            variants = [row for row in rows if row is parent or cells.raw(row, "sku")]
        row_above = () if parent in variants else identity_of(cells, parent, all_columns)
        for variant in variants:
            options = filled_cells(variant, option_value_columns)
            row = inherit(cells, variant, parent, inherited)
            identity = identity_of(cells, _with_permalink(variant, row, permalink_column), all_columns)
            if means("out_of_stock", cells.raw(row, "status")):
                row = with_fields(cells, row, stock="0")
            elif means("in_stock", cell_at(row, unlimited_column)):
                row = with_fields(cells, row, stock="")
            yield ProductRow(
                row=with_options(cells, row, options),
                platform=NAME if row.cells[permalink_column] else None,  # without one, an import would add a product
                spare_key="/".join([permalink, *options]),
                identity=identity,
                row_above=row_above if variant is variants[0] else (),
                family_size=len(variants),
            )


def family_of(product: Product) -> str:
    """Give the permalink that a variant shares with its siblings, under their product's row."""
    if product.shop_row:
        for header, cell in (*product.shop_row.row_above, *product.shop_row.identity):
            if header.lower() == "permalink":
                return cell
    return product.sku


def _with_permalink(variant: Row, completed: Row, column: int) -> Row:
    """Give the variant's row as it was exported, but never without its product's permalink."""
    cells = list(variant.cells)
    cells[column] = completed.cells[column]
    return Row(variant.number, tuple(cells))


def _columns_of(cells: Cells, *fields: str) -> list[int]:
    """Give the columns of those of these fields that the table has."""
    return [cells.columns[field] for field in fields if field in cells.columns]
