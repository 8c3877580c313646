"""The draft order for each supplier, from the rows that buyers have ticked."""

import re
from collections.abc import Sequence

from werkzeug import Response

from pricedawn.compare.draft_orders import draft_orders, suggested_rows
from pricedawn.compare.side_by_side import option_key_of
from pricedawn.jobs.buying import drafts
from pricedawn.jobs.buying.buying_list import BuyingList, load_buying_list
from pricedawn.jobs.buying.stored_products import StoredProducts
from pricedawn.model.draft_order import DraftOrder, TickedOffer
from pricedawn.model.opportunity import Opportunity
from pricedawn.report import supplier_sentences
from pricedawn.report.supplier_workbooks import order_workbook
from pricedawn.web.call import PageCall
from pricedawn.web.pages.buying import no_result

_UNITS = re.compile(r"[0-9]{1,8}")
_CASES = re.compile(r"[0-9]{1,5}")


def show(call: PageCall) -> Response:
    buying_list = load_buying_list(call.context)
    return _page(call, buying_list) if buying_list else no_result(call)


def act(call: PageCall) -> Response:
    """Add the ticks of another view, or else save the quantities and do what the pressed button says."""
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    if call.field("do") == "suggest":
        return _add(call, buying_list, rows=buying_list.rows_at(_suggested_places(buying_list)), options={})
    if call.field("do") == "empty":
        drafts.remove_from_draft(call.context, drafts.load_draft(call.context))
        return call.redirect("draft-order")
    if call.field("seen"):  # only this page's own form has it
        return _edit(call, buying_list)
    return _add(
        call, buying_list, rows=buying_list.rows_with_keys(call.request.form.getlist("row")), options=_ticked(call)
    )


def _ticked(call: PageCall) -> dict[str, int | None]:
    """Give the ticked options' keys, each with its units if the tick is for a certain volume."""
    ticked = {}
    for value in call.request.form.getlist("option"):
        key, _, units = value.partition(":")
        ticked[key] = (int(units) or None) if _UNITS.fullmatch(units) else None
    return ticked


def _page(
    call: PageCall,
    buying_list: BuyingList,
    *,
    problem: str | None = None,
    status: int = 200,
    details: Sequence[str] = (),
) -> Response:
    ticks = drafts.load_draft(call.context)
    orders = _orders(call, buying_list)
    priced = {line.option.key for order in orders for line in order.lines}
    return call.page(
        "draft_order.html",
        status,
        problem=problem,
        details=details,
        buying_list=buying_list,
        orders=orders,
        lapsed={key: tick.title for key, tick in ticks.items() if key not in priced},
        suggested=0 if ticks else len(_suggested_places(buying_list)),
        seen=_version_of(buying_list),
        say=supplier_sentences,
    )


def _orders(call: PageCall, buying_list: BuyingList) -> list[DraftOrder]:
    units = {key: tick.units for key, tick in drafts.load_draft(call.context).items()}
    return draft_orders(StoredProducts(buying_list).with_options(units), units)


def _suggested_places(buying_list: BuyingList) -> list[int]:
    return suggested_rows(buying_list.places_by_view())


def _version_of(buying_list: BuyingList) -> str:
    return buying_list.result.made_at.isoformat()


def _add(
    call: PageCall, buying_list: BuyingList, *, rows: Sequence[Opportunity], options: dict[str, int | None]
) -> Response:
    """Add what can be ordered, and name each row that can't, with the reason."""
    words = call.words
    ticks = _ticks_of_options(buying_list, options)
    some_are_gone = len(ticks) < len(options) or len(rows) < len(set(call.request.form.getlist("row")))
    left_out = []
    for row in rows:
        key = option_key_of(row)
        if key:
            ticks[key] = TickedOffer(title=row.title, row=row.key)
        elif row.obstacle:
            left_out.append(f"{row.title}: {words(f'obstacle.{row.obstacle}', currency=row.supplier_currency)}")
    if not drafts.add_to_draft(call.context, ticks):
        return _page(call, buying_list, problem=words("draft_page.full", drafts.MOST_LINES), status=409)
    if left_out:
        return _page(call, buying_list, problem=words("draft_page.left_out"), details=left_out)
    if some_are_gone:
        return _page(call, buying_list, problem=words("draft_page.gone"), status=409)
    if not ticks:
        return _page(call, buying_list, problem=words("todo.nothing_ticked"), status=400)
    return call.redirect("draft-order", done="draft_added")


def _ticks_of_options(buying_list: BuyingList, units: dict[str, int | None]) -> dict[str, TickedOffer]:
    return {
        option.key: TickedOffer(title=product.title, units=units[option.key])
        for product in StoredProducts(buying_list).with_options(units)
        for option in product.options
        if option.key in units
    }


def _edit(call: PageCall, buying_list: BuyingList) -> Response:
    """Nothing is downloaded or closed unless it is what the buyer saw and typed."""
    words = call.words
    units, unreadable = _typed_units(call, _orders(call, buying_list))
    drafts.set_quantities(call.context, units | dict.fromkeys(call.request.form.getlist("remove"), 0))
    if unreadable:
        return _page(call, buying_list, problem=words("draft_page.not_cases"), status=400, details=unreadable)
    supplier = call.field("download") or call.field("ordered")
    if not supplier:
        return call.redirect("draft-order", done="draft_saved")
    order = next((order for order in _orders(call, buying_list) if order.supplier == supplier), None)
    if not order:
        return call.redirect("draft-order")
    if call.field("seen") != _version_of(buying_list) or any(line.option.key not in units for line in order.lines):
        return _page(call, buying_list, problem=words("draft_page.changed"), status=409)
    if any(line.was_raised for line in order.lines):
        return _page(call, buying_list, problem=words("draft_page.some_raised"), status=409)
    if call.field("ordered"):
        drafts.close_order(call.context, buying_list, order, by=call.buyer)
        return call.redirect("draft-order", done="draft_ordered")
    return call.download(order_workbook(order, shop=buying_list.buying.shop, day=call.context.today, words=words))


def _typed_units(call: PageCall, orders: Sequence[DraftOrder]) -> tuple[dict[str, int], list[str]]:
    """Give the units of each line in the form, and the titles of those whose cases are no whole number."""
    units = {}
    unreadable = []
    for line in (line for order in orders for line in order.lines):
        typed = call.request.form.get(f"cases-{line.option.key}")
        if typed is None:
            continue
        if _CASES.fullmatch(typed.strip()):
            units[line.option.key] = int(typed) * line.purchase.units_per_case
        else:
            unreadable.append(line.product.title)
    return units, unreadable
