"""Shopify's product export, with its older or its newer headers: a row for each variant and each further image."""

from collections.abc import Iterable, Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import (
    ProductRow,
    cell_at,
    families,
    identity_of,
    inherit,
    prefer_column,
    with_fields,
    with_options,
)
from pricedawn.formats.table.rows import FileTable, Row
from pricedawn.model.product import Product, ShopRow
from pricedawn.platforms.export_rows import filled_cells, parent_row
from pricedawn.platforms.shopify import NAME

LAYOUT_HEADERS = r"(variant)?inventorytracker|imagesrc|productimageurl"

_HANDLE_HEADERS = ("Handle", "URL handle")
_NO_OPTION = "default title"  # the option of a product that has no variants


def is_export(table: FileTable) -> bool:
    """Tell Shopify's export by its handles, beside another header of its own."""
    has_handles = place_of(table, *_HANDLE_HEADERS) is not None
    return has_handles and place_of(table, "Option1 Value", "Variant Price", "Vendor") is not None


def product_rows(cells: Cells) -> Iterator[ProductRow]:
    """Give a row for each variant, completed from the first row of its product."""
    table = cells.table
    prefer_column(cells, "brand", "Vendor")
    prefer_column(cells, "category", "Type")
    prefer_column(cells, "mpn", "Google Shopping / MPN", "Google Shopping / Manufacturer part number (MPN)")
    handle_column = place_of(table, *_HANDLE_HEADERS) or 0
    option_name_columns = places_like(table, r"option\dname")
    option_value_columns = places_like(table, r"option\dvalue")
    tracker_column = place_of(table, "Variant Inventory Tracker", "Inventory tracker")
    main_image_column = place_of(table, "Image Src", "Product image URL")
    # An import needs the title too, and without the option columns it deletes the product's variants.
    identifying = [handle_column, cells.columns["title"], *sorted(option_name_columns + option_value_columns)]
    identifying += _columns_of_linked_options(table)

    for handle, rows in families(cells, handle_column).items():
        parent = parent_row(cells, rows)
        variants = [row for row in rows if not _is_only_an_image(cells, row, option_value_columns)]
        for variant in variants:
            options = filled_cells(variant, option_value_columns)
            options = [option for option in options if option.lower() != _NO_OPTION]
            row = inherit(cells, variant, parent, [handle_column, *option_name_columns])
            identity = identity_of(cells, row, identifying)
            image_url = cells.raw(variant, "image_url") or cell_at(parent, main_image_column)
            row = with_fields(cells, row, image_url=image_url)
            if tracker_column is not None and not row.cells[tracker_column]:  # the shop does not count its stock
                row = with_fields(cells, row, stock="")
            yield ProductRow(
                row=with_options(cells, row, options),
                platform=NAME if row.cells[handle_column] else None,  # with no handle, an import would add a product
                spare_key=spare_key(handle, options),
                identity=identity,
                family_size=len(variants),
            )


def _is_only_an_image(cells: Cells, row: Row, option_value_columns: list[int]) -> bool:
    return not (filled_cells(row, option_value_columns) or cells.raw(row, "sku") or cells.raw(row, "price"))


def _columns_of_linked_options(table: FileTable) -> list[int]:
    """Give what an option that is linked to a metafield needs: the link, that metafield, and the product's category."""
    link_columns = places_like(table, r"option\dlinkedto")
    metafields = {f"({link})" for row in table.rows for link in filled_cells(row, link_columns)}
    if not metafields:
        return []
    metafield_columns = [place for place, header in enumerate(table.header) if header.endswith(tuple(metafields))]
    return [*link_columns, *metafield_columns, *places_like(table, "productcategory")]


def family_of(product: Product) -> str:
    """Give the handle that a variant shares with its siblings. An import deletes those that its file leaves out."""
    return _handle_in(product.shop_row) or product.sku


def spare_key(handle: str, options: Iterable[str]) -> str:
    """Name a variant whose SKU is missing or shared."""
    return "/".join([handle, *(option for option in options if option.lower() != _NO_OPTION)])


def handle_if_keyed_by_it(key: str, row: ShopRow | None) -> str | None:
    """Give the product's handle if our key for the variant is its `spare_key`, and so no SKU."""
    handle = _handle_in(row)
    if not row or not handle:
        return None
    options = [cell for header, cell in row.identity if cell and header.lower().endswith("value")]
    return handle if spare_key(handle, options) == key else None


def _handle_in(row: ShopRow | None) -> str | None:
    if row and row.platform == NAME:
        for header, cell in row.identity:
            if "handle" in header.lower():
                return cell
    return None
