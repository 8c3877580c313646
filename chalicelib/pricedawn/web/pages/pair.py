"""The page behind "Not the same product"."""

from contextlib import suppress

from werkzeug import Response

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.rejections import find_pair, reject_by_link, take_back
from pricedawn.language.errors import UserError
from pricedawn.model.product import Product
from pricedawn.web.call import PageCall


def show(call: PageCall) -> Response:
    record = find_pair(call.context, call.pair)
    if not record:
        return call.notice(404, "no_pair")
    return call.page("pair.html", record=record, product=_our_product(call, record.sku))


def act(call: PageCall) -> Response:
    """Reject the link's own pair, or take back a rejection that came through such a link."""
    record = find_pair(call.context, call.pair)
    if not record:
        return call.notice(404, "no_pair")
    action = call.field("do")
    if action == "undo" and record.rejection:
        take_back(call.context, record)
        return call.redirect("pair", done="pair_restored")
    if action == "reject":
        reject_by_link(call.context, record)
    return call.redirect("pair")


def _our_product(call: PageCall, sku: str) -> Product:
    """Find the product. If it has left the catalogue since the email, its SKU stands in for its title."""
    with suppress(UserError):
        for product in load_catalog(call.context).products:
            if product.sku == sku:
                return product
    return Product(sku=sku, title=sku)
