"""Nights of a small market, and its history as `export` gives it."""

from datetime import timedelta

from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_exports import ExportScope, changes_table, history_table
from tests.support.clock import START


def day(number):
    return START.date() + timedelta(days=number)


def night(shop, price, **fields):
    """Lila's price is read, the report is made, and the day turns. Gives the report's notices."""
    if price:
        shop.see("lila", price, **fields)
    shop.end_night()
    shop.context.clock.advance(seconds=1)
    notices = shop.report().notices
    shop.next_day()
    return " ".join(notices)


def rows(shop, *columns, table=history_table, **scope):
    """Each row's day, as a number, with these columns."""
    records = table(open_history(shop.context), ExportScope(**scope))
    numbers = {str(day(number)): number for number in range(-400, 800)}
    return [(numbers[record["date"]], *(record[column] for column in columns)) for record in records]


def changes(shop, **scope):
    return rows(shop, "site", "kind", "before", "after", table=changes_table, **scope)
