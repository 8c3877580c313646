"""The History page's dates and filters, as they stand in its address."""

from collections.abc import Sequence
from datetime import date

from pricedawn.jobs.history.market_history import MarketHistory
from pricedawn.jobs.history.selection import Selection
from pricedawn.model.period import DAY, Period
from pricedawn.model.product import Product
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.text.names import sku_key
from pricedawn.web.call import PageCall

PRODUCT_FILTERS = ("brand", "category", "tag", "sku")
_USUAL_DAYS = 30
_EARLIEST = date(2000, 1, 1)  # an earlier year is a slip of the finger


class BadAddress(Exception):
    """The address asks for what can't be shown. The text is for the reader."""


def selection_of(call: PageCall, history: MarketHistory, catalog: Sequence[Product]) -> Selection:
    """Read the address, or raise BadAddress. Every view and download gets its products from this one selection."""
    period = _period_of(call, history)
    if history.first_day and history.last_day and not history.known_part(period):
        kept = call.words.period(Period(history.first_day, history.last_day))
        raise BadAddress(call.words("period.outside", period=kept))
    only = _filter_of(call, catalog)
    if call.watchlist:
        only = ProductFilter(sku=tuple(product.sku for product in catalog if only.picks(product)))
        if not only.names_products:  # it would stand for them all
            raise BadAddress(call.words("period.no_products"))
    return Selection(history=history, period=period, only=only, rival=_rival_of(call, history))


def visible_catalog(call: PageCall, history: MarketHistory) -> list[Product]:
    """List the history's products that the link may see. To the link, no other exists."""
    return [product for product in history.catalog() if not call.watchlist or call.watchlist.picks(product)]


def quick_periods(history: MarketHistory, today: date) -> dict[str, Period]:
    latest = _latest_day(history, today)
    return {
        "last_week": Period.week_before(today),
        "last_month": Period.month_before(today),
        "days_30": Period.ending(latest, days=_USUAL_DAYS),
        "days_90": Period.ending(latest, days=90),
        "year": Period.ending(latest, days=365),
    }


def dates_query(period: Period) -> dict[str, str]:
    return {"from": period.first.isoformat(), "to": period.last.isoformat()}


def kept_query(call: PageCall) -> dict[str, str]:
    """Give the dates, the filters and the view, for links that keep them."""
    names = ("view", "from", "to", *PRODUCT_FILTERS, "rival")
    return {name: call.query(name) for name in names if call.query(name).strip()}


def _latest_day(history: MarketHistory, today: date) -> date:
    """Give today once its report is made. Until then it would look like a morning that was missed."""
    return today if history.last_day and history.last_day >= today else today - DAY


def _period_of(call: PageCall, history: MarketHistory) -> Period:
    """Read the dates. Without them a product shows its whole history, and the shop its last days."""
    today = call.context.today
    first = _day_of(call, "from")
    last = _day_of(call, "to") or max(_latest_day(history, today), first or _EARLIEST)
    if not first and call.query("sku"):
        first = min(history.first_day or last, last)
    if not first:
        first = Period.ending(min(last, today), days=_USUAL_DAYS).first
    if first > last:
        raise BadAddress(call.words("period.reversed"))
    if first > today:
        raise BadAddress(call.words("period.future"))
    return Period(first, min(last, today))


def _day_of(call: PageCall, name: str) -> date | None:
    text = call.query(name).strip()
    if not text:
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if day < _EARLIEST:
        raise BadAddress(call.words("period.bad_day", text=text[:40], example=call.context.today.isoformat()))
    return day


def _filter_of(call: PageCall, catalog: Sequence[Product]) -> ProductFilter:
    asked = {name: call.query(name).strip() for name in PRODUCT_FILTERS if call.query(name).strip()}
    if "sku" in asked:
        asked["sku"] = _sku_as_kept(asked["sku"], catalog)
    for name, value in asked.items():
        if not any(map(ProductFilter.model_validate({name: (value,)}).picks, catalog)):
            raise BadAddress(call.words(f"period.no_{name}", name=value[:60]))
    only = ProductFilter.model_validate({name: (value,) for name, value in asked.items()})
    if len(asked) > 1 and not any(map(only.picks, catalog)):
        raise BadAddress(call.words("period.no_products"))
    return only


def _sku_as_kept(typed: str, catalog: Sequence[Product]) -> str:
    """Forgive capitals and leading zeros, if only one product can be meant."""
    key = sku_key(typed)
    alike = [product.sku for product in catalog if sku_key(product.sku) == key]
    return alike[0] if len(alike) == 1 else typed


def _rival_of(call: PageCall, history: MarketHistory) -> str | None:
    """Give the key of the site that the address names, by its key or by its name."""
    asked = call.query("rival")
    if not asked:
        return None
    if asked in history.site_names:
        return asked
    keys = history.sites_called(asked)
    if not keys:
        raise BadAddress(call.words("period.no_rival", name=asked[:60]))
    return keys[0]
