"""Dates in a table's cells, as people and programs write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from pricedawn.formats.table.amounts import QUOTED_LENGTH, BadCell
from pricedawn.formats.table.vocabulary import means
from pricedawn.language.problem import Problem

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(.+))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:,? +(.+))?")
_DAY_AND_NAME = re.compile(
    r"(?P<day>\d\d?)(?: de |[-/ ])(?P<month>[^\W\d]+)\.?(?: del? |[-/ ]|, )(?P<year>\d{4}|\d\d)(?:,? +(?P<rest>.+))?"
)
_NAME_AND_DAY = re.compile(r"(?P<month>[^\W\d]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})(?:,? +(?P<rest>.+))?")
_SERIAL = re.compile(r"([45]\d{4})(?:[.,](\d+))?")  # a spreadsheet's count of days, from 2009 to 2064
_FIRST_SERIAL_DAY = datetime.combine(date(1899, 12, 30), time.min)
_HALF_OF_THE_DAY = re.compile(r"\s*([ap])\.? ?m\.?$", re.IGNORECASE)
_MONTHS = 12


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """Tell whether a column writes 31/12 or 12/31. Give None if no cell shows which."""
    orders = set()
    for found in filter(None, map(_YEAR_LAST.fullmatch, cells)):
        if int(found[1]) > _MONTHS:
            orders.add(True)
        elif int(found[2]) > _MONTHS:
            orders.add(False)
    return orders.pop() if len(orders) == 1 else None


def possible_dates(text: str) -> list[date | datetime]:
    """Give all that the text can mean, day first: 03/04/2030 is two dates. Raises ValueError if it is none.

    Each is a day, or an instant if the text has a time. That has a zone only if the text names it.
    """
    days, time_text = _days_and_rest(text)
    if not time_text:
        return list(days)
    return [datetime.combine(day, _time_of(time_text)) for day in days]


def read_date(cell: str, *, day_first: bool | None) -> date | datetime:
    """Give the one date that a cell means. Raises BadCell."""
    try:
        dates = possible_dates(cell)
    except ValueError:
        raise BadCell(Problem.of("rival_list.bad_date", cell=cell[:QUOTED_LENGTH])) from None
    if day_first is None and dates[0] != dates[-1]:
        raise BadCell(Problem.of("rival_list.ambiguous_date", cell=cell[:QUOTED_LENGTH]))
    return dates[0] if day_first else dates[-1]


def _days_and_rest(text: str) -> tuple[list[date], str | None]:
    found = _YEAR_FIRST.fullmatch(text)
    if found:
        return [date(int(found[1]), int(found[2]), int(found[3]))], found[4]
    found = _DAY_AND_NAME.fullmatch(text) or _NAME_AND_DAY.fullmatch(text)
    if found:
        return [date(2000 + int(found["year"]) % 2000, _month_named(found["month"]), int(found["day"]))], found["rest"]
    found = _SERIAL.fullmatch(text)
    if found:
        moment = _FIRST_SERIAL_DAY + timedelta(days=float(f"{found[1]}.{found[2] or 0}"))
        return [moment.date()], moment.time().isoformat("seconds") if moment.time() != time.min else None
    found = _YEAR_LAST.fullmatch(text)
    if not found or min(int(found[1]), int(found[2])) > _MONTHS:
        raise ValueError(text)
    first = int(found[1])
    second = int(found[2])
    year = 2000 + int(found[3]) % 2000
    days = [date(year, month, day) for month, day in ((second, first), (first, second)) if month <= _MONTHS]
    return days, found[4]


def _month_named(name: str) -> int:
    for month in range(1, _MONTHS + 1):
        if means(f"month_{month}", name):
            return month
    raise ValueError(name)


def _time_of(text: str) -> time:
    half = _HALF_OF_THE_DAY.search(text)
    digits = _HALF_OF_THE_DAY.sub("", text).replace("UTC", "Z").replace(" ", "")
    moment = time.fromisoformat(re.sub(r"^(\d):", r"0\1:", digits))
    if not half:
        return moment
    return moment.replace(hour=moment.hour % 12 + (12 if half[1].lower() == "p" else 0))
