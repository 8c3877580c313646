"""The review queue, and the answers given so far."""

from werkzeug import Response

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.decisions import decide, decisions
from pricedawn.jobs.review.rejections import find_pair, take_back
from pricedawn.jobs.review.worklists import open_questions
from pricedawn.model.access import Pair
from pricedawn.web.call import PageCall

_DECISIONS_PER_PAGE = 20


def show(call: PageCall) -> Response:
    """Show one pair at a time, so that the next one appears under the same thumb."""
    made = [decision for _, decision in decisions(call.context)]
    questions = open_questions(call.context, load_catalog(call.context).products, made)
    return call.page("review.html", queue=call.paginate(questions, 1), answered=len(made))


def show_decisions(call: PageCall) -> Response:
    products = {product.sku: product for product in load_catalog(call.context).products}
    listed = call.paginate(decisions(call.context), _DECISIONS_PER_PAGE)
    pairs = [Pair(site.key, decision.offer_id, decision.sku) for site, decision in listed.items]
    records = [find_pair(call.context, pair) for pair in pairs]
    return call.page("decisions.html", listed=listed, records=records, products=products)


def act(call: PageCall) -> Response:
    """Record an answer, or take one back. The next page's address names the pair, for its Undo button."""
    pair = Pair(call.field("site"), call.field("offer"), call.field("sku"))
    record = find_pair(call.context, pair)
    if not record:
        return call.notice(404, "no_pair")
    answer = call.field("do")
    page = call.query("page")
    if answer == "undo":
        take_back(call.context, record)
        return call.redirect(call.here, page=page, done="undone")
    if answer not in ("same", "different"):
        return call.notice(400, "not_found")
    decide(call.context, record.site, pair.offer_id, pair.sku, same=answer == "same")
    return call.redirect("review", page=page, done=answer, site=pair.site, offer=pair.offer_id, sku=pair.sku)
