"""Each product's suppliers side by side."""

from werkzeug import Response

from pricedawn.jobs.buying.buying_list import load_buying_list
from pricedawn.jobs.buying.stored_products import StoredProducts
from pricedawn.report import supplier_sentences
from pricedawn.web.call import PageCall
from pricedawn.web.pages.buying import no_result

_PRODUCTS_PER_PAGE = 20


def show(call: PageCall) -> Response:
    buying_list = load_buying_list(call.context)
    if not buying_list:
        return no_result(call)
    stored = StoredProducts(buying_list)
    listed = call.paginate(stored.with_suppliers(call.query("q")), _PRODUCTS_PER_PAGE)
    products = stored.at(listed.items)
    return call.page(
        "suppliers.html", buying_list=buying_list, listed=listed, products=products, say=supplier_sentences
    )
