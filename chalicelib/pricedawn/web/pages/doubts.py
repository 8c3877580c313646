"""Prices in doubt, which an editor can vouch for."""

from decimal import Decimal, InvalidOperation

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.review.overrides import clear_doubt, cleared_doubts, restore_doubt
from pricedawn.jobs.review.worklists import doubted_prices
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import OFFERS
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response

_DOUBTS_A_PAGE = 20


def show(call: PageCall, problem: str | None = None) -> Response:
    context, vouched = call.context, cleared_doubts(call.context)
    cleared = []
    for key, name in {item.site: name for name, item in vouched}.items():
        prices = {item.external_id: item.price for _, item in vouched if item.site == key}
        offers = context.store.get_many(OFFERS, key, prices).values()
        cleared += [(name, offer) for offer in offers if offer.price == prices[offer.external_id]]
    doubts = call.slice(doubted_prices(context, load_catalog(context).products), _DOUBTS_A_PAGE)
    return call.page("doubts.html", 409 if problem else 200, problem=problem, doubts=doubts, cleared=cleared)


def act(call: PageCall) -> Response:
    form = call.form
    try:
        if form["do"] == "undo":
            restore_doubt(call.context, form["site"], form["offer"])
        else:
            clear_doubt(call.context, form["site"], form["offer"], price=Decimal(form["price"]))
    except StoreUnavailable:
        raise
    except (UserError, InvalidOperation):
        return show(call, call.words("doubts.changed"))
    return call.redirect("doubts", page=call.asked("page"), done="undone" if form["do"] == "undo" else "cleared")
