"""Whether a sale price is the one that shoppers pay now."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from itertools import islice

from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.model.product import CatalogProblem

_SAMPLE = 200  # rows
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?: (\d\d?):(\d\d)(?::\d\d)?)?")


def price_now(cells: Cells, row: Row, now: datetime) -> tuple[Decimal | None, Decimal | None]:
    """The price that shoppers pay, and the regular one while a sale is active."""
    regular = _regular_price(cells, row)
    if not cells.raw(row, "sale_price"):
        before = cells.money(row, "compare_at")
        return regular, before if regular and before and before > regular else None
    starts, _, ends = cells.raw(row, "sale_period").partition("/")
    starts, ends = starts or cells.raw(row, "sale_starts"), ends or cells.raw(row, "sale_ends")
    try:
        first, last = _readings(starts, now, time.min), _readings(ends, now, time.max)
        cells.sale_dates.update(first, last)
        begun = {start <= now for start in first} or {True}
        running = {now <= end for end in last} or {True}
    except ValueError:
        begun = running = {True, False}
    if {False} in (begun, running):
        return regular, None
    if False in begun | running:
        message = f'the sale\'s dates ("{starts}" to "{ends}") are unclear. Write them as YYYY-MM-DD.'
        cells.complain(row, "sale_price", message)
        return None, None
    listed = len(cells.problems)
    sale = cells.money(row, "sale_price")
    if len(cells.problems) > listed:
        return None, None
    return (regular, None) if not sale or (regular and sale >= regular) else (sale, regular)


def _regular_price(cells: Cells, row: Row) -> Decimal | None:
    """Rivals are read online, so a price for the web wins over the one beside it. A bad one leaves none."""
    listed = len(cells.problems)
    online = cells.money(row, "web_price")
    return online if online or len(cells.problems) > listed else cells.money(row, "price")


def unread_sale_columns(cells: Cells) -> Iterator[CatalogProblem]:
    """Columns that we don't know, which are headed like a sale and hold amounts a little under the price."""
    table = cells.table
    for place, header in enumerate(table.header if "price" in cells.columns else ()):
        if place in cells.columns.values() or not any(means("on_sale", word) for word in re.split(r"\W+", header)):
            continue
        trial = Cells(table, {**cells.columns, "sale_price": place}, cells.currency, cells.decimal_separator)
        filled = islice((row for row in table.rows if row.cells[place].strip("0")), _SAMPLE)
        pairs = [(trial.money(row, "sale_price"), trial.money(row, "price")) for row in filled]
        if 2 * sum(bool(sale and price and price / 2 <= sale < price) for sale, price in pairs) > len(pairs):
            message = 'it may hold sale prices, but is not read. If shoppers pay these, head it "Sale price".'
            yield CatalogProblem(file=table.file, column=header, message=message)


def _readings(text: str, now: datetime, hour: time) -> list[datetime]:
    """Every instant that the text can mean: 03/04/2030 is two."""
    if not (text := text.strip()):
        return []
    if found := _DAY_AND_MONTH.fullmatch(text):
        first, second, year = int(found[1]), int(found[2]), int(found[3]) % 2000 + 2000
        hour = time(int(found[4]), int(found[5])) if found[4] else hour
        days = [(month, day) for month, day in ((first, second), (second, first)) if month <= 12] or [(first, second)]
        return [datetime.combine(datetime(year, *day, tzinfo=now.tzinfo), hour, now.tzinfo) for day in days]
    instant = datetime.fromisoformat(re.sub(r" (\d):", r" 0\1:", text))  # WooCommerce writes "0:00:00"
    if ":" not in text:
        instant = datetime.combine(instant, hour)
    return [instant if instant.tzinfo else instant.replace(tzinfo=now.tzinfo)]
