"""Shopify's product export, with its older or its newer headers: a row for each variant and each further image."""

from collections.abc import Iterator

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
from pricedawn.formats.table.rows import FileTable

_HANDLE = ("Handle", "URL handle")
_NO_OPTION = "default title"


def wrote(table: FileTable) -> bool:
    return None not in (place_of(table, *_HANDLE), place_of(table, "Option1 Value", "Variant Price", "Vendor"))


def entries(cells: Cells) -> Iterator[ProductRow]:
    table = cells.table
    prefer_column(cells, "brand", "Vendor")
    prefer_column(cells, "category", "Type")
    prefer_column(cells, "mpn", "Google Shopping / MPN", "Google Shopping / Manufacturer part number (MPN)")
    handle = place_of(table, *_HANDLE) or 0
    names, values = places_like(table, r"option\dname"), places_like(table, r"option\dvalue")
    tracker = place_of(table, "Variant Inventory Tracker", "Inventory tracker")
    main_image = place_of(table, "Image Src", "Product image URL")
    # An import needs the title too, and without the option columns it deletes the product's variants.
    identifying = [handle, cells.columns["title"], *sorted(names + values)]
    for name, rows in families(cells, handle).items():
        parent = next((row for row in rows if cells.raw(row, "title")), rows[0])
        for own in rows:
            options = [own.cells[place] for place in values if own.cells[place]]
            if not (options or cells.raw(own, "sku") or cells.raw(own, "price")):
                continue
            options = [option for option in options if option.lower() != _NO_OPTION]
            row = inherit(cells, own, parent, [handle, *names])
            identity = identity_of(cells, row, identifying)
            row = with_fields(cells, row, image_url=cells.raw(own, "image_url") or cell_at(parent, main_image))
            if tracker is not None and not row.cells[tracker]:
                row = with_fields(cells, row, stock="")
            platform = "shopify" if row.cells[handle] else None  # with no handle, an import would add a product
            yield ProductRow(with_options(cells, row, options), platform, "/".join([name, *options]), identity)
