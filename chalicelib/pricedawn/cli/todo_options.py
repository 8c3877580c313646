"""How the commands of the to-do list name their rows, and who is answering."""

import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.language.errors import UserError
from pricedawn.model.todo import Direction, Suggestion, View

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.jobs.pricing.approving import Choice
    from pricedawn.jobs.pricing.todo_list import Todo

_TEXT_KEYS = ("search", "brand", "category", "tag", "rival")
_WHERE_HELP = f"{', '.join(_TEXT_KEYS)}; move ({', '.join(Direction)}); or view ({', '.join(View)})."

Skus = Annotated[list[str] | None, typer.Argument(metavar="[SKU]...", show_default=False)]
All = Annotated[bool, typer.Option("--all", help="Every row that `todo` lists with the same --where.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help=f"Repeat it to narrow. KEY is {_WHERE_HELP}")
]
By = Annotated[str | None, typer.Option(metavar="NAME", help="For the ledger. Your login name unless given.")]


def person(by: str | None) -> str | None:
    """Give the name for the ledger."""
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None


def open_todo(context: "Context") -> "Todo":
    from pricedawn.jobs.pricing.todo_list import load_todo

    todo = load_todo(context)
    if not todo:
        raise UserError("There is no list yet. `pricedawn report` makes it.")
    return todo


def filtered_rows(todo: "Todo", where: list[str] | None) -> tuple[View, dict[View, list[Suggestion]]]:
    """Give the view that --where names, and every view's rows that fit the rest of it."""
    from pricedawn.jobs.pricing.todo_filter import TodoFilter, rows_by_view

    allowed: dict[str, list[str]] = {"move": list(Direction), "view": list(View)}
    values: dict[str, str] = {}
    for condition in where or ():
        key, _, value = condition.partition("=")
        is_known = bool(value.strip()) if key in _TEXT_KEYS else value in allowed.get(key, ())
        if not is_known:
            raise UserError(f'--where "{condition}": write KEY=VALUE, where KEY is {_WHERE_HELP}')
        if key in values:
            raise UserError(f'--where names "{key}" twice. A row has to fit every condition.')
        values[key] = value
    view = View(values.pop("view", View.OPEN))
    move = values.pop("move", None)
    return view, rows_by_view(todo, TodoFilter(move=Direction(move) if move else None, **values))


def named_choices(todo: "Todo", skus: list[str] | None, *, everything: bool, where: list[str] | None) -> list["Choice"]:
    """Give the rows that the arguments name, each with the price that follows its "=", if any."""
    from pricedawn.jobs.pricing.approving import Choice

    if bool(skus) == everything or (skus and where):
        raise UserError("Either name SKUs, or give --all, which --where can narrow.")
    if not skus:
        view, views = filtered_rows(todo, where)
        return [Choice(sku=row.sku) for row in views[view]]
    listed = {row.sku for row in todo.list.suggestions}
    choices: dict[str, Choice] = {}
    for text in skus:
        choice = Choice(sku=text)
        if "=" in text and text not in listed:
            sku, _, typed = text.rpartition("=")
            choice = Choice(sku=sku, typed=typed)
        if choices.setdefault(choice.sku, choice) != choice:
            raise UserError(f"{choice.sku} is named twice, with different prices.")
    return list(choices.values())


def choose_rows(todo: "Todo", skus: list[str] | None, *, everything: bool, where: list[str] | None) -> list[Suggestion]:
    """Give the rows that the arguments name. Raises UserError if a SKU is not on the list."""
    rows = {row.sku: row for row in todo.list.suggestions}
    for sku in skus or ():
        if sku not in rows:
            raise UserError(f'The latest list suggests no price for "{sku}". Nothing was changed.')
    return [rows[choice.sku] for choice in named_choices(todo, skus, everything=everything, where=where)]
