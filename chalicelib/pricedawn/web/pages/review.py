"""The review queue, and the answers given so far."""

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.decisions import decide, decisions
from pricedawn.jobs.review.rejections import find_pair, take_back
from pricedawn.jobs.review.worklists import open_questions
from pricedawn.model.access import Pair
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response

_DECISIONS_A_PAGE = 20


def show(call: PageCall) -> Response:
    """One pair at a time, so that the next one appears under the same thumb."""
    made = [decision for _, decision in decisions(call.context)]
    questions = open_questions(call.context, load_catalog(call.context).products, made)
    return call.page("review.html", queue=call.slice(questions, 1), answered=len(made))


def show_decisions(call: PageCall) -> Response:
    products = {product.sku: product for product in load_catalog(call.context).products}
    listed = call.slice(decisions(call.context), _DECISIONS_A_PAGE)
    records = [find_pair(call.context, Pair(site.key, made.offer_id, made.sku)) for site, made in listed.items]
    return call.page("decisions.html", listed=listed, records=records, products=products)


def act(call: PageCall) -> Response:
    form, page = call.form, call.asked("page")
    if not (record := find_pair(call.context, Pair(form["site"], form["offer"], form["sku"]))):
        return call.notice(404, "no_pair")
    if form["do"] == "undo":
        take_back(call.context, record)
        return call.redirect(call.here, page=page, done="undone")
    if form["do"] not in ("same", "different"):
        return call.notice(400, "not_found")
    decide(call.context, record.site, form["offer"], form["sku"], form["do"] == "same")
    return call.redirect("review", page=page, done=form["do"], site=form["site"], offer=form["offer"], sku=form["sku"])
