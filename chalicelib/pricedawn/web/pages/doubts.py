"""Prices in doubt, which an editor can confirm."""

from collections import defaultdict
from decimal import Decimal, InvalidOperation

from werkzeug import Response

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.overrides import clear_doubt, cleared_doubts, restore_doubt
from pricedawn.jobs.review.worklists import doubted_prices
from pricedawn.language.errors import UserError
from pricedawn.model.offer import Offer
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import OFFERS
from pricedawn.web.call import PageCall

_DOUBTS_PER_PAGE = 20


def show(call: PageCall, problem: str | None = None) -> Response:
    doubts = doubted_prices(call.context, load_catalog(call.context).products)
    return call.page(
        "doubts.html",
        409 if problem else 200,
        problem=problem,
        doubts=call.paginate(doubts, _DOUBTS_PER_PAGE),
        cleared=_confirmed_offers(call.context),
    )


def act(call: PageCall) -> Response:
    """Confirm the price that the editor saw, or take a confirmation back."""
    site_name = call.field("site")
    offer_id = call.field("offer")
    try:
        if call.field("do") == "undo":
            restore_doubt(call.context, site_name, offer_id)
            done = "undone"
        else:
            clear_doubt(call.context, site_name, offer_id, price=Decimal(call.field("price")))
            done = "cleared"
    except StoreUnavailable:  # no sign that the price has changed
        raise
    except (UserError, InvalidOperation):
        return show(call, call.words("doubts.changed"))
    return call.redirect("doubts", page=call.query("page"), done=done)


def _confirmed_offers(context: Context) -> list[tuple[str, Offer]]:
    """List the offers that still ask the price which an editor confirmed, each with its site's name."""
    prices_by_site: dict[tuple[str, str], dict[str, Decimal]] = defaultdict(dict)
    for site_name, cleared in cleared_doubts(context):
        prices_by_site[cleared.site, site_name][cleared.external_id] = cleared.price
    confirmed = []
    for (site, site_name), prices in prices_by_site.items():
        for offer in context.store.get_many(OFFERS, site, prices).values():
            if offer.price == prices[offer.external_id]:
                confirmed.append((site_name, offer))
    return confirmed
