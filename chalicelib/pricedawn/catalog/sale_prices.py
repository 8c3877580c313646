"""Whether a sale price is the one that shoppers pay now."""

import re
from datetime import datetime, time, tzinfo
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.cells import Cells
from pricedawn.formats.table.dates import possible_dates
from pricedawn.formats.table.rows import Row
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.problem import Problem

_SAMPLE_ROWS = 200


class CurrentPrice(NamedTuple):
    price: Decimal | None  # what shoppers pay now
    regular_price: Decimal | None = None  # set while a sale is active


def price_now(cells: Cells, row: Row, now: datetime) -> CurrentPrice:
    """Give the row's price at this instant. It is unknown if a sale may be active and we can't tell its price."""
    regular = _regular_price(cells, row)
    if not cells.raw(row, "sale_price"):
        price_before = cells.money(row, "compare_at")
        if regular and price_before and price_before > regular:
            return CurrentPrice(regular, price_before)
        return CurrentPrice(regular)
    is_active = _is_sale_active(cells, row, now)
    if is_active is None:
        return CurrentPrice(None)
    if not is_active:
        return CurrentPrice(regular)
    try:
        sale = cells.money_or_raise(row, "sale_price")
    except BadCell:
        return CurrentPrice(None)
    if not sale or (regular and sale >= regular):
        return CurrentPrice(regular)
    return CurrentPrice(sale, regular)


def scheduled_sale_price(cells: Cells, row: Row, now: datetime) -> Decimal | None:
    """Give the price of a sale that has yet to start."""
    try:
        starts = _possible_instants(cells.raw(row, "sale_starts"), now.tzinfo, default_time=time.min)
    except ValueError:  # `price_now` lists it
        return None
    if starts and now < min(starts):
        return cells.money(row, "sale_price")
    return None


def note_unread_sale_columns(cells: Cells) -> None:
    """List the columns that we don't know, which are headed like a sale and hold amounts a little under the price."""
    if "price" not in cells.columns:
        return
    for place, header in enumerate(cells.table.header):
        if place in cells.columns.values():
            continue
        is_headed_like_a_sale = any(means("on_sale", word) for word in re.split(r"\W+", header))
        if is_headed_like_a_sale and _holds_sale_prices(cells, place):
            cells.complain_of_column(header, Problem.of("column.unread_sale_prices"))


def _holds_sale_prices(cells: Cells, place: int) -> bool:
    """Tell whether most of the column's amounts are between half the price and the price."""
    trial = cells.for_trial().of_column(place, "sale_price")
    filled_rows = (row for row in cells.table.rows if row.cells[place].strip("0"))
    sample = list(islice(filled_rows, _SAMPLE_ROWS))
    like_sales = 0
    for row in sample:
        sale = trial.money(row, "sale_price")
        price = trial.money(row, "price")
        if sale and price and price / 2 <= sale < price:
            like_sales += 1
    return like_sales > len(sample) / 2


def _regular_price(cells: Cells, row: Row) -> Decimal | None:
    """Give the price for the web, since rivals are read online, or else the plain one. A bad web price gives none."""
    try:
        web_price = cells.money_or_raise(row, "web_price")
    except BadCell:
        return None
    return web_price or cells.money(row, "price")


def _is_sale_active(cells: Cells, row: Row, now: datetime) -> bool | None:
    """Tell whether the sale's dates hold now. Give None, and list a problem, if that depends on how they are read."""
    period_start, _, period_end = cells.raw(row, "sale_period").partition("/")
    start_text = period_start or cells.raw(row, "sale_starts")
    end_text = period_end or cells.raw(row, "sale_ends")
    unclear = Problem.of("cell.unclear_sale_dates", start=start_text, end=end_text)
    try:
        starts = _possible_instants(start_text, now.tzinfo, default_time=time.min)
        ends = _possible_instants(end_text, now.tzinfo, default_time=time.max)
    except ValueError:
        cells.complain(row, "sale_price", unclear)
        return None
    cells.sale_dates.update(starts, ends)
    if starts and now < min(starts):
        return False
    if ends and now > max(ends):
        return False
    if all(start <= now for start in starts) and all(now <= end for end in ends):
        return True
    cells.complain(row, "sale_price", unclear)
    return None


def _possible_instants(text: str, zone: tzinfo | None, *, default_time: time) -> list[datetime]:
    """Give every instant that the text can mean: 03/04/2030 is two. Raises ValueError if it is no date."""
    text = text.strip()
    if not text:
        return []
    instants = []
    for when in possible_dates(text):
        instant = when if isinstance(when, datetime) else datetime.combine(when, default_time)
        instants.append(instant.replace(tzinfo=instant.tzinfo or zone))
    return instants
