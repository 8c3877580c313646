"""The to-do list's view and filter, as they stand in a page's address."""

from pricedawn.jobs.pricing.todo_filter import TodoFilter
from pricedawn.model.todo import Direction, View
from pricedawn.web.call import PageCall

_FILTER_NAMES = ("q", "brand", "category", "tag", "rival", "move")


def view_of(call: PageCall) -> View:
    return call.request.args.get("view", View.OPEN, type=View)


def filter_of(call: PageCall) -> TodoFilter:
    return TodoFilter(
        search=call.query("q"),
        brand=call.query("brand"),
        category=call.query("category"),
        tag=call.query("tag"),
        rival=call.query("rival"),
        move=call.request.args.get("move", type=Direction),
    )


def filter_query(call: PageCall) -> dict[str, str]:
    """Give the filter's part of the address, for links and forms that keep it."""
    return {name: call.query(name) for name in _FILTER_NAMES if call.query(name)}


def view_query(call: PageCall) -> dict[str, str]:
    """Give the filter together with the view."""
    return {"view": call.query("view"), **filter_query(call)}
