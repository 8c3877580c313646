"""The opportunities of the last morning, for a buyer to answer."""

from werkzeug import Response

from pricedawn.compare.still_holds import facts_of_opportunity
from pricedawn.jobs.buying.answering import answer_pairing, bring_back, dismiss, mark_ordered
from pricedawn.jobs.buying.buying_list import BuyingList, load_buying_list
from pricedawn.model.address import digest
from pricedawn.model.opportunity import Opportunity
from pricedawn.report import buying, pairings
from pricedawn.web.call import PageCall

_ROWS_PER_PAGE = 25
_ROW_ACTIONS = ("dismiss", "order", "reject", "undo")
_KEPT_IN_THE_ADDRESS = ("view", "q", "supplier")


def show(call: PageCall, problem: str | None = None) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    views = buying_list.places_by_view(search=call.query("q"), supplier=call.query("supplier"))
    view = call.query("view")
    if view not in views:
        view = next((name for name, places in views.items() if places), next(iter(views)))
    listed = call.paginate(views[view], _ROWS_PER_PAGE)
    return call.page(
        "buying.html",
        409 if problem else 200,
        problem=problem,
        buying_list=buying_list,
        views=views,
        view=view,
        listed=listed,
        rows=buying_list.rows_at(listed.items),
        kept=_kept(call) | {"view": view},
        ticked=call.query("ticked").split("."),
        last_answered=_last_answered(call, buying_list),
        version_of=_version_of,
        buying=buying,
        pairings=pairings,
    )


def act(call: PageCall) -> Response:
    """Answer the row of the button that was pressed, or else mark the ticked rows as ordered."""
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    ticked = call.request.form.getlist("row")
    if call.field("do") == "order":
        return _order_ticked(call, buying_list, ticked)
    action = next((name for name in _ROW_ACTIONS if call.field(name)), None)
    if not action:
        return call.notice(400, "not_found")
    key, _, version = call.field(action).partition(":")
    if action == "undo":
        bring_back(call.context, [key])
        return _back(call, done="undone", ticked=ticked)
    row = next(iter(buying_list.rows_with_keys([key])), None)
    if not row and action == "reject":  # as after a double tap
        return _back(call, done="", ticked=ticked)
    if not row or _version_of(row) != version or not _answer(call, row, action):
        return show(call, call.words("buying_page.changed"))
    answered = row.pairing.key if row.pairing and action == "reject" else key
    return _back(call, done=f"buying_{action}", answered=answered, ticked=[tick for tick in ticked if tick != key])


def no_result(call: PageCall) -> Response:
    """Answer for any buying page, when no morning has looked for opportunities."""
    title, text = call.words("buying_page.no_result"), call.words("buying_page.no_result_text")
    return call.page("notice.html", title=title, text=text, detail="")


def _answer(call: PageCall, row: Opportunity, action: str) -> bool:
    """Record the answer, and tell whether it is the one that counts."""
    if action == "dismiss":
        return dismiss(call.context, [row], by=call.buyer)
    if action == "order":
        return bool(row.supplier) and mark_ordered(call.context, [row], by=call.buyer)
    return row.pairing is not None and answer_pairing(call.context, row.pairing, same=False, by=call.buyer)


def _order_ticked(call: PageCall, buying_list: BuyingList, keys: list[str]) -> Response:
    if not keys:
        return show(call, call.words("todo.nothing_ticked"))
    rows = [row for row in buying_list.rows_with_keys(keys) if row.supplier]
    if not mark_ordered(call.context, rows, by=call.buyer) or len(rows) < len(set(keys)):
        return show(call, call.words("buying_page.changed"))
    return _back(call, done="buying_order", ticked=[])


def _version_of(row: Opportunity) -> str:
    """Name what the buyer saw, so that a page from yesterday can't answer about another listing or price."""
    return digest(facts_of_opportunity(row), row.pairing and row.pairing.key)


def _last_answered(call: PageCall, buying_list: BuyingList) -> str | None:
    """Give the title of the row that was just answered, while that answer stands."""
    key = call.query("answered")
    if key in buying_list.pairing_answers:
        return buying_list.pairing_answers[key].pairing.supplied.title
    if key in buying_list.answers:
        return next((row.title for row in buying_list.rows_with_keys([key])), None)
    return None


def _kept(call: PageCall) -> dict[str, str]:
    return {name: call.query(name) for name in _KEPT_IN_THE_ADDRESS}


def _back(call: PageCall, *, done: str, ticked: list[str], answered: str = "") -> Response:
    ticks = ".".join(ticked[:_ROWS_PER_PAGE])
    return call.redirect("buying", page=call.query("page"), done=done, answered=answered, ticked=ticks, **_kept(call))
