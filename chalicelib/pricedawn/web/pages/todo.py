"""The to-do list: suggested prices to approve, snooze or dismiss."""

from collections.abc import Sequence

from werkzeug import Response

from pricedawn.jobs.pricing.approving import CheckedChoice, Choice, approve, check_choices
from pricedawn.jobs.pricing.ledger import prices_approved_in
from pricedawn.jobs.pricing.putting_aside import bring_back, dismiss, snooze
from pricedawn.jobs.pricing.stale_suggestions import is_too_old
from pricedawn.jobs.pricing.todo_filter import rows_by_view
from pricedawn.jobs.pricing.todo_list import Todo, load_todo
from pricedawn.model.todo import Suggestion
from pricedawn.store.tables.ledger import APPROVED_PRICES
from pricedawn.text.typed_price import read_typed_price
from pricedawn.web.call import PageCall
from pricedawn.web.headers import todo_headers
from pricedawn.web.menus import commonest, product_menus
from pricedawn.web.todo_address import filter_of, filter_query, view_of, view_query
from pricedawn.web.watchlist_address import way_to_save_filter

_ROWS_PER_PAGE = 100


def show(call: PageCall, problem: str | None = None) -> Response:
    todo = load_todo(call.context)
    if not todo:
        return call.page(
            "notice.html", title=call.words("todo.no_list"), text=call.words("todo.no_list_text"), detail=""
        )
    views = rows_by_view(todo, filter_of(call))
    listed = call.paginate(views[view_of(call)], _ROWS_PER_PAGE)
    approved = prices_approved_in(call.context, todo.answers, [row.sku for row in listed.items])
    response = call.page(
        "todo.html",
        409 if problem else 200,
        problem=problem,
        todo=todo,
        too_old=is_too_old(call.context, todo.list),
        views=views,
        view=view_of(call),
        listed=listed,
        approved_prices={price.sku: price.new_price for price in approved},
        menus=_menus(todo.list.suggestions),
        save_url=way_to_save_filter(call),
        filtered=filter_query(call),
        view_query=view_query(call),
    )
    response.headers.update(todo_headers())
    return response


def act(call: PageCall) -> Response:
    todo = load_todo(call.context)
    choices = _ticked(call)
    if not todo or not choices:
        return show(call, call.words("todo.nothing_ticked"))
    action = call.field("do")
    if action == "approve":
        return _approve(call, todo, choices)
    seen = {choice.sku: choice.version for choice in choices}
    rows = [row for row in todo.list.suggestions if row.sku in seen and row.version == seen[row.sku]]
    if action == "snooze":
        snooze(call.context, todo, rows, by=call.editor)
        done = "snoozed"
    elif action == "dismiss":
        dismiss(call.context, todo, rows, by=call.editor)
        done = "dismissed"
    elif action == "bring_back":
        bring_back(call.context, todo, rows)
        done = "brought_back"
    else:
        return call.notice(400, "not_found")
    other_answers = [row for row in rows if row.sku in todo.answers and todo.answers[row.sku].kind != done]
    if len(rows) < len(seen) or (other_answers and action != "bring_back"):
        return show(call, call.words("todo.partly"))
    return call.redirect("todo", page=call.query("page"), done=done, **view_query(call))


def _ticked(call: PageCall) -> list[Choice]:
    """Read the ticked rows. A tick holds the row's version and its SKU. The version names its other fields."""
    choices = []
    for tick in call.request.form.getlist("row"):
        version, _, sku = tick.partition(":")
        choices.append(Choice(sku=sku, version=version, typed=call.field(f"price-{version}")))
    return choices


def _approve(call: PageCall, todo: Todo, choices: Sequence[Choice]) -> Response:
    """Approve all the ticked rows, or none: if one needs a look, they are all shown again, with the reasons."""
    checked = check_choices(call.context, todo, choices)
    repeated = _batch_already_made(call, todo, checked)
    if repeated:
        return call.redirect("ledger", batch=repeated)
    if not all(_is_ready(call, entry) for entry in checked):
        return _ask_again(call, checked)
    batch = approve(call.context, todo, checked, by=call.editor)
    if not batch:  # the other half of a double tap was faster
        return call.redirect("ledger")
    return call.redirect("ledger", batch=batch.id, done="approved")


def _batch_already_made(call: PageCall, todo: Todo, checked: Sequence[CheckedChoice]) -> str | None:
    """Give the batch that this very form has made already, as after a double tap."""
    answer = todo.answers.get(checked[0].choice.sku)
    if not answer or not answer.batch or answer.by != call.editor:
        return None
    stored = call.context.store.get_many(APPROVED_PRICES, answer.batch, [entry.choice.sku for entry in checked])
    for entry in checked:
        price = stored.get(entry.choice.sku)
        if not price or price.new_price != read_typed_price(
            entry.choice.typed or "", todo.list.currency, near=price.new_price
        ):
            return None
    return answer.batch


def _is_ready(call: PageCall, entry: CheckedChoice) -> bool:
    """Tell whether the row has a price, and the person has seen any warning about that very price."""
    if entry.price is None:
        return False
    return not entry.warning or call.field(f"warned-{entry.choice.version}") == str(entry.price)


def _ask_again(call: PageCall, checked: Sequence[CheckedChoice]) -> Response:
    in_trouble_first = sorted(checked, key=lambda entry: not (entry.refusal or entry.mistake or entry.warning))
    response = call.page("todo_check.html", checked=in_trouble_first, view_query=view_query(call))
    response.headers.update(todo_headers())
    return response


def _menus(rows: Sequence[Suggestion]) -> dict[str, list[str]]:
    """Give the values that each of the filter's menus offers."""
    return product_menus(rows) | {"rival": commonest(row.rival for row in rows)}
