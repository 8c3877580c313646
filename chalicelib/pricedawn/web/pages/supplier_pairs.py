"""The review of suppliers' listings: the doubtful pairs with rivals, and the answers given so far."""

from werkzeug import Response

from pricedawn.jobs.buying.answering import answer_pairing, undo_pairing
from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.report import pairings
from pricedawn.web.call import PageCall
from pricedawn.web.pages.buying import no_result

_PAIRS_PER_PAGE = 20


def show(call: PageCall, problem: str | None = None) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    views: dict[str, list[object]] = {
        "waiting": [*buying_list.questions],
        "answered": [*buying_list.pairing_answers.values()],
    }
    view = "answered" if call.query("view") == "answered" else "waiting"
    return call.page(
        "supplier_pairs.html",
        409 if problem else 200,
        problem=problem,
        views=views,
        view=view,
        listed=call.paginate(views[view], _PAIRS_PER_PAGE),
        last_answer=buying_list.pairing_answers.get(call.query("answered")),
        pairings=pairings,
    )


def act(call: PageCall) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    key, action = call.field("pair"), call.field("do")
    if action == "undo":
        if key in buying_list.pairing_answers:
            undo_pairing(call.context, buying_list.pairing_answers[key].pairing)
        page = "buying" if call.field("from") == "buying" else call.here
        return call.redirect(page, view=call.query("view"), page=call.query("page"), done="buying_restored")
    if action not in ("same", "different"):
        return call.notice(400, "not_found")
    pairing = next((pairing for pairing in buying_list.buying.questions if pairing.key == key), None)
    if not pairing or not answer_pairing(call.context, pairing, same=action == "same", by=call.buyer):
        return show(call, call.words("buying_page.changed"))
    return call.redirect(call.here, page=call.query("page"), done=f"buying_{action}", answered=key)
