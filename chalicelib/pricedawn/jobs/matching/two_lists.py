"""Read the two tables of `pricedawn match`, where only a key and a title are required."""

import logging

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.columns import find_columns, missing_column, place_of, read_known_table
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.match.item import Item, without_shop_brand

_MOST_WARNINGS = 10
log = logging.getLogger(__name__)


def read_items(content: bytes, file: str, key: str) -> list[Item]:
    """The key is in the column headed `key`, or else in the one that a catalogue's SKU would be in."""
    table = read_known_table(content, file, {})
    place = place_of(table, key)
    cells = Cells(table, find_columns(table, {} if place is None else {"sku": table.header[place]}), None)
    for field, header in (("sku", key), ("title", "title")):
        if field not in cells.columns:
            raise missing_column(table, header, Problem.of("two_lists.needed_columns", key=key))
    items: dict[str, Item] = {}
    for row in table.rows:
        name, title, gtin = cells.code(row, "sku"), cells.text(row, "title"), cells.gtin(row)
        if not name or not (title or gtin):
            if not cells.is_caption(row):
                cells.complain(row, "title" if name else "sku", Problem.of("two_lists.blank"))
        elif name in items:
            cells.complain(row, "sku", Problem.of("two_lists.repeated_key", key=name))
        else:
            price = cells.money(row, "price")
            items[name] = Item(
                key=name,
                title=title or "",
                brand=cells.text(row, "brand"),
                mpn=cells.code(row, "mpn"),
                description=cells.description(row),
                gtin=gtin,
                price=float(price) if price else None,
            )
    problems = cells.all_problems()
    for problem in problems[:_MOST_WARNINGS]:
        log.warning("%s", problem)
    if len(problems) > _MOST_WARNINGS:
        log.warning("%s: %d more problems.", file, len(problems) - _MOST_WARNINGS)
    if table.rows and not items:
        raise UserError(f'{file}: no row has both "{key}" and "title".')
    return without_shop_brand(list(items.values()))
