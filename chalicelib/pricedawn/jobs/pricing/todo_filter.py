"""Choose rows of the to-do list, alike for the page and the commands."""

from collections.abc import Sequence
from dataclasses import dataclass

from pricedawn.jobs.pricing.todo_list import Todo
from pricedawn.model.todo import Direction, Suggestion, View
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.text.names import name_key, search_for


@dataclass(frozen=True, kw_only=True)
class TodoFilter:
    """A row must fit every field that is set. Brands, categories and tags are read as a pricing rule reads them."""

    search: str = ""  # every word must be in the SKU, the title, the brand or the barcode
    brand: str = ""
    category: str = ""
    tag: str = ""
    rival: str = ""
    move: Direction | None = None


def rows_by_view(todo: Todo, wanted: TodoFilter) -> dict[View, list[Suggestion]]:
    """Sort the rows that fit the filter into the list's views, keeping their order."""
    views: dict[View, list[Suggestion]] = {view: [] for view in View}
    for row in _fitting(todo.list.suggestions, wanted):
        answer = todo.answers.get(row.sku)
        if answer:
            views[View(answer.kind)].append(row)
        elif row.cannot_win:
            views[View.CANNOT_WIN].append(row)
        else:
            views[View.OPEN].append(row)
    return views


def _fitting(rows: Sequence[Suggestion], wanted: TodoFilter) -> Sequence[Suggestion]:
    if wanted.search:
        is_found = search_for(wanted.search)
        rows = [row for row in rows if is_found(row.search_text)]
    if wanted.brand:
        rows = [row for row in rows if name_key(row.brand) == name_key(wanted.brand)]
    if wanted.category:
        rule = ProductFilter(category=(wanted.category,))
        categories = {category for category in {row.category for row in rows} if rule.covers(None, category)}
        rows = [row for row in rows if row.category in categories]
    if wanted.tag:
        rows = [row for row in rows if name_key(wanted.tag) in map(name_key, row.tags)]
    if wanted.rival:
        rows = [row for row in rows if name_key(row.rival) == name_key(wanted.rival)]
    if wanted.move:
        rows = [row for row in rows if (row.price < row.our_price) == (wanted.move is Direction.LOWER)]
    return rows
