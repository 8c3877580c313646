"""The review queue, and the answers given so far."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from werkzeug import Response

from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.decisions import decide_unless_answered, decisions
from pricedawn.jobs.review.questions import by_product
from pricedawn.jobs.review.rejections import PairRecord, find_pair, take_back
from pricedawn.jobs.review.worklists import open_questions
from pricedawn.model.access import Pair
from pricedawn.model.review import PairQuestion, QuestionList
from pricedawn.report.clipping import clip
from pricedawn.web.call import PageCall
from pricedawn.web.headers import PRIVATE_HEADERS, review_headers

_DECISIONS_PER_PAGE = 20
_PRODUCTS_PER_SCREEN = 12
_MOST_PRODUCTS_PER_VISIT = 1000  # that the script brings in before the page must be opened again
_OUTCOMES = ("same", "different", "undone", "already_same", "already_different")


@dataclass(frozen=True)
class ProductCard:
    """One of our products with all its open questions."""

    number: int  # its place among the products that wait, from 1
    questions: list[PairQuestion]


def show(call: PageCall) -> Response:
    """Show several products, from the one whose number is `page`. The script asks for more by their SKUs."""
    made = [decision for _, decision in decisions(call.context)]
    text_matches = call.query("list") == QuestionList.TEXT_MATCHES
    name = QuestionList.TEXT_MATCHES if text_matches else QuestionList.WAITING
    questions = open_questions(call.context, load_catalog(call.context).products, made, name=name)
    groups = by_product(questions)
    skus = _skus_from_here_on(call, groups)
    first_number = len(groups) - len(skus) + 1
    shown = skus[:_PRODUCTS_PER_SCREEN]
    record = find_pair(call.context, call.pair)
    response = call.page(
        "review.html",
        cards=[ProductCard(number, groups[sku]) for number, sku in enumerate(shown, first_number)],
        later_skus=skus[_PRODUCTS_PER_SCREEN:_MOST_PRODUCTS_PER_VISIT],
        screen_size=_PRODUCTS_PER_SCREEN,
        pair_count=len(questions),
        product_count=len(groups),
        text_matches=text_matches,
        answered=len(made),
        supplier_pairs=_supplier_pairs_waiting(call),
        record=record,
        banner=_banner(call, record, call.query("done")),
    )
    response.headers.update(review_headers())
    return response


def show_decisions(call: PageCall) -> Response:
    products = {product.sku: product for product in load_catalog(call.context).products}
    listed = call.paginate(decisions(call.context), _DECISIONS_PER_PAGE)
    pairs = [Pair(site.key, decision.offer_id, decision.sku) for site, decision in listed.items]
    records = [find_pair(call.context, pair) for pair in pairs]
    banner = _banner(call, find_pair(call.context, call.pair), call.query("done"))
    return call.page("decisions.html", listed=listed, records=records, products=products, banner=banner)


def act(call: PageCall) -> Response:
    """Record an answer, or take one back. It reads only that pair, so it is quick with any catalogue."""
    pair = Pair(call.field("site"), call.field("offer"), call.field("sku"))
    record = find_pair(call.context, pair)
    if not record:
        return call.notice(404, "no_pair")
    action = call.field("do")
    if action == "undo":
        outcome = _undo(call, record)
    elif action in ("same", "different"):
        outcome = _answer(call, record, action)
    else:
        return call.notice(400, "not_found")
    if call.request.accept_mimetypes.best == "application/json":
        return _reply_to_script(call, pair, outcome)
    return call.redirect(
        call.here if action == "undo" else "review",
        page=call.query("page"),
        list=call.query("list"),
        done=outcome,
        site=pair.site,
        offer=pair.offer_id,
        sku=pair.sku,
    )


def _supplier_pairs_waiting(call: PageCall) -> int:
    """Count the doubtful pairs between suppliers and rivals. A shop with no supplier reads nothing for it."""
    if not any(site.role == "supplier" for site in call.context.settings.sites.values()):
        return 0
    buying_list = load_buying_list(call.context)
    return len(buying_list.questions) if buying_list else 0


def _skus_from_here_on(call: PageCall, groups: Mapping[str, list[PairQuestion]]) -> list[str]:
    """Give the products to show, in order. One that was just answered about comes first while it has questions left."""
    asked_for = call.request.args.getlist("product")
    if asked_for:
        return [sku for sku in asked_for if sku in groups]
    start = call.paginate(list(groups), 1).number - 1
    current = call.query("sku")
    if current not in groups:
        return list(groups)[start:]
    others = [sku for sku in groups if sku != current]
    return [current, *others[start:]]


def _answer(call: PageCall, record: PairRecord, answer: str) -> str:
    """Record the answer unless the pair has one, and name the outcome."""
    earlier = decide_unless_answered(call.context, record.offer, record.sku, same=answer == "same")
    if earlier:
        return _already(earlier.same)
    return answer


def _undo(call: PageCall, record: PairRecord) -> str:
    """Take back the pair's answer, unless it is another than the one that the form showed, and name the outcome."""
    decision = record.decision
    shown = call.field("decided_at")
    if decision and shown and shown != decision.decided_at.isoformat():
        return _already(decision.same)
    take_back(call.context, record)
    return "undone"


def _already(same: bool) -> str:
    return "already_same" if same else "already_different"


def _banner(call: PageCall, record: PairRecord | None, outcome: str) -> str | None:
    """Say what happened, and to which pair."""
    if not record or outcome not in _OUTCOMES:
        return None
    words = call.words
    title = clip(record.offer.title or record.offer.url, 80)
    pair = words("review.pair", title=title, site=record.site.name, sku=clip(record.sku, 40))
    return f"{words(f'done.{outcome}')} {pair}"


def _reply_to_script(call: PageCall, pair: Pair, outcome: str) -> Response:
    """Give the outcome and the pair's answer as it is now stored."""
    record = find_pair(call.context, pair)
    reply = {"outcome": outcome, "banner": _banner(call, record, outcome), "answer": "", "decidedAt": ""}
    if record and record.decision:
        reply["answer"] = "same" if record.decision.same else "different"
        reply["decidedAt"] = record.decision.decided_at.isoformat()
    return Response(json.dumps(reply), headers=PRIVATE_HEADERS, content_type="application/json")
