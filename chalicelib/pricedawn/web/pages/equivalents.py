"""Rivals' listings that are other products, and are compared with ours per unit."""

from werkzeug import Response

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.equivalents import declare_equivalent, declared_equivalents, undo_equivalent
from pricedawn.language.errors import UserError
from pricedawn.web.call import PageCall

_DECLARED_PER_PAGE = 100


def show(call: PageCall, problem: str | None = None) -> Response:
    products = load_catalog(call.context).products
    return call.page(
        "equivalents.html",
        400 if problem else 200,
        problem=problem,
        products={product.sku: product for product in products},
        declared=call.paginate(declared_equivalents(call.context, products), _DECLARED_PER_PAGE),
    )


def act(call: PageCall) -> Response:
    """Declare a listing equivalent, or undo that."""
    products = load_catalog(call.context).products
    named = {name: call.field(name) for name in ("product", "listing", "site")}
    try:
        if call.field("do") == "undo":
            undo_equivalent(call.context, products, **named)
            return call.redirect("equivalents", done="equivalent_undone")
        declare_equivalent(call.context, products, ratio=call.field("ratio"), **named)
    except UserError as error:
        return show(call, call.words.cause(error.problem))
    return call.redirect("equivalents", done="equivalent")
