"""The market over any period: the dates and filters, and under them one view.

To add a view, give it a line in `VIEWS`, a template `period_NAME.html`, and a name under `[period_view]` in the words.
"""

from collections.abc import Callable, Mapping, Sequence

from werkzeug import Response

from pricedawn.jobs.history.market_history import MarketHistory, open_history
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.product import Product
from pricedawn.web import period_habits, period_views
from pricedawn.web.call import PageCall
from pricedawn.web.menus import product_menus
from pricedawn.web.pages.period_files import TABLES
from pricedawn.web.period_address import (
    BadAddress,
    dates_query,
    kept_query,
    quick_periods,
    selection_of,
    visible_catalog,
)
from pricedawn.web.watchlist_address import way_to_save_filter

View = Callable[[PageCall, Selection], Mapping[str, object]]
"""Works out what a view's template shows. Only the view that is asked for runs."""

VIEWS: dict[str, View] = {
    "summary": period_views.summary,
    "changes": period_views.changes,
    "product": period_views.product,
    "habits": period_habits.habits,
    "outcomes": period_habits.outcomes,
    "discounts": period_habits.discounts,
    "recommended": period_habits.recommended,
    "missing": period_habits.missing,
}
_VIEWS_OF_WATCHLISTS = ("summary", "changes", "product")  # the others tell of margins, or of the whole market


def show(call: PageCall) -> Response:
    if not call.opens_period:
        return call.notice(403, "not_for_watchlist")
    history = open_history(call.context)
    if not history.last_day:
        return call.notice(200, "no_history")
    view = call.query("view") if call.query("view") in _views_of(call) else "summary"
    catalog = visible_catalog(call, history)
    frame = _frame(call, history, catalog, view)
    try:
        selection = selection_of(call, history, catalog)
    except BadAddress as error:
        return call.page("period.html", 400, problem=str(error), selection=None, **frame)
    values = VIEWS[view](call, selection)
    skus = selection.only.sku if call.query("sku").strip() else ()
    the_product = next((product for product in catalog if product.sku in skus), None)
    rival = history.site_names[selection.rival] if selection.rival else ""
    save_url = way_to_save_filter(call, rival=rival, sku=the_product.sku if the_product else "")
    return call.page(
        "period.html",
        200,
        problem=None,
        selection=selection,
        the_product=the_product,
        save_url=save_url,
        **frame,
        **values,
    )


def _views_of(call: PageCall) -> Sequence[str]:
    return _VIEWS_OF_WATCHLISTS if call.watchlist else list(VIEWS)


def _frame(call: PageCall, history: MarketHistory, catalog: Sequence[Product], view: str) -> dict[str, object]:
    """Give what stands above every view."""
    quick = quick_periods(history, call.context.today)
    return {
        "view": view,
        "views": _views_of(call),
        "kept": kept_query(call),
        "quick": {name: dates_query(period) for name, period in quick.items()},
        "menus": product_menus(catalog),
        "tables": () if call.watchlist else TABLES,
        "rivals": history.site_names,
    }
