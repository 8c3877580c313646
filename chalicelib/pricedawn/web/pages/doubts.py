"""Prices in doubt, which an editor can confirm or mark as wrong."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from werkzeug import Response

from pricedawn.compare.still_holds import price_check_holds
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.doubts import find_doubts
from pricedawn.jobs.review.overrides import clear_doubt, cleared_doubts, mark_wrong, restore_doubt
from pricedawn.language.errors import UserError
from pricedawn.model.offer import Offer
from pricedawn.model.override import ClearedDoubt
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import OFFERS
from pricedawn.web.call import PageCall

_DOUBTS_PER_PAGE = 20


@dataclass(frozen=True)
class CheckedPrice:
    site_name: str
    offer: Offer
    wrong: bool


def show(call: PageCall, problem: str | None = None) -> Response:
    doubts = find_doubts(call.context, load_catalog(call.context).products)
    return call.page(
        "doubts.html",
        409 if problem else 200,
        problem=problem,
        doubts=call.paginate(doubts.prices, _DOUBTS_PER_PAGE),
        as_of=doubts.as_of,
        has_more=doubts.has_more,
        checked=_checked_prices(call.context),
    )


def act(call: PageCall) -> Response:
    """Confirm the price that the editor saw, mark it as wrong, or take either back."""
    site_name = call.field("site")
    offer_id = call.field("offer")
    try:
        if call.field("do") == "undo":
            restore_doubt(call.context, site_name, offer_id)
            done = "undone"
        elif call.field("do") == "wrong":
            mark_wrong(call.context, site_name, offer_id, price=Decimal(call.field("price")))
            done = "marked_wrong"
        else:
            clear_doubt(call.context, site_name, offer_id, price=Decimal(call.field("price")))
            done = "cleared"
    except StoreUnavailable:  # no sign that the price has changed
        raise
    except (UserError, InvalidOperation):
        return show(call, call.words("doubts.changed"))
    return call.redirect("doubts", page=call.query("page"), done=done)


def _checked_prices(context: Context) -> list[CheckedPrice]:
    """List the prices that an editor confirmed or marked as wrong, and that have not moved since."""
    checks_by_site: dict[tuple[str, str], dict[str, ClearedDoubt]] = defaultdict(dict)
    for site_name, check in cleared_doubts(context):
        checks_by_site[check.site, site_name][check.external_id] = check
    checked = []
    for (site, site_name), checks in checks_by_site.items():
        for offer in context.store.get_many(OFFERS, site, checks).values():
            check = checks[offer.external_id]
            if price_check_holds(check, offer):
                checked.append(CheckedPrice(site_name, offer, check.wrong))
    return checked
