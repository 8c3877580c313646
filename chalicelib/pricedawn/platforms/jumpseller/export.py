"""Jumpseller's product export: a row for each product, followed by a row for each of its variants."""

from collections.abc import Iterator

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import place_of, places_like
from pricedawn.formats.table.entry import ProductRow, cell_at, families, identity_of, inherit, with_fields, with_options
from pricedawn.formats.table.rows import FileTable
from pricedawn.formats.table.vocabulary import means


def wrote(table: FileTable) -> bool:
    its_own = place_of(table, "Stock Unlimited", "Variant 1 Option Value", "Featured", "Digital")
    return None not in (place_of(table, "Permalink"), its_own)


def entries(cells: Cells) -> Iterator[ProductRow]:
    table = cells.table
    permalink, unlimited = place_of(table, "Permalink") or 0, place_of(table, "Stock Unlimited")
    values = places_like(table, r"variant\d+optionvalue")
    names = [cells.columns[field] for field in ("title", "sku") if field in cells.columns]
    identifying = [permalink, *names, *places_like(table, r"variant\d+option(name|type|value)")]
    for name, rows in families(cells, permalink).items():
        parent = next((row for row in rows if cells.raw(row, "title")), rows[0])
        variants = [row for row in rows if any(row.cells[place] for place in values)]
        for own in variants or [row for row in rows if row is parent or cells.raw(row, "sku")]:
            options = [own.cells[place] for place in values if own.cells[place]]
            # A product's one barcode can't be that of each of several variants.
            shared = ("price", "cost") if len(variants) > 1 else ("price", "cost", "gtin")
            places = [cells.columns[field] for field in shared if field in cells.columns]
            row = inherit(cells, own, parent, [permalink, *places])
            identity = identity_of(cells, row, identifying)
            if means("out_of_stock", cells.raw(row, "status")):
                row = with_fields(cells, row, stock="0")
            elif means("in_stock", cell_at(row, unlimited)):
                row = with_fields(cells, row, stock="")
            platform = "jumpseller" if row.cells[permalink] else None  # with no permalink, an import adds a product
            yield ProductRow(with_options(cells, row, options), platform, "/".join([name, *options]), identity)
