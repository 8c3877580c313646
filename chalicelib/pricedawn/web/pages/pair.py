"""The page behind "Not the same product"."""

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.rejections import find_pair, reject_by_link, take_back
from pricedawn.language.errors import UserError
from pricedawn.model.product import Product
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response


def show(call: PageCall) -> Response:
    if not (record := find_pair(call.context, call.pair)):
        return call.notice(404, "no_pair")
    return call.page("pair.html", record=record, product=_product(call, record.sku))


def act(call: PageCall) -> Response:
    if not (record := find_pair(call.context, call.pair)):
        return call.notice(404, "no_pair")
    if call.form["do"] == "reject":
        reject_by_link(call.context, record)
    elif call.form["do"] == "undo" and record.rejection:
        take_back(call.context, record)
        return call.redirect("pair", done="pair_restored")
    return call.redirect("pair")


def _product(call: PageCall, sku: str) -> Product:
    """It may have left the catalogue since the email."""
    try:
        products = load_catalog(call.context).products
    except UserError:
        products = ()
    return next((product for product in products if product.sku == sku), Product(sku=sku, title=sku))
