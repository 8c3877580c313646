"""The losses that only a lower cost can win, and the sheet to send to each supplier."""

from werkzeug import Response

from pricedawn.compare.renegotiation import requests_by_supplier
from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.buying.stored_products import StoredProducts
from pricedawn.report import supplier_sentences
from pricedawn.report.supplier_workbooks import MOST_REQUESTS, request_workbook
from pricedawn.web.call import PageCall
from pricedawn.web.pages.buying import no_result

_PRODUCTS_PER_PAGE = 25
_MOST_SHEETS_SHOWN = 100


def show(call: PageCall) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    stored = StoredProducts(buying_list)
    kept = {"q": call.query("q"), "supplier": call.query("supplier")}
    listed = call.paginate(stored.losses(search=kept["q"], supplier=kept["supplier"]), _PRODUCTS_PER_PAGE)
    return call.page(
        "renegotiate.html",
        buying_list=buying_list,
        listed=listed,
        products=stored.at(listed.items),
        sheets=stored.requests_by_supplier().most_common(_MOST_SHEETS_SHOWN),
        most_requests=MOST_REQUESTS,
        kept=kept,
        say=supplier_sentences,
    )


def download(call: PageCall) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    stored = StoredProducts(buying_list)
    supplier = call.query("supplier")
    places = stored.losses(supplier=supplier)[:MOST_REQUESTS]
    requests = requests_by_supplier(stored.at(places)).get(supplier)
    if not requests:  # a later morning has nothing to ask of them
        return call.redirect("renegotiate")
    found = buying_list.buying
    return call.download(
        request_workbook(requests, supplier=supplier, shop=found.shop, day=found.day, words=call.words)
    )
