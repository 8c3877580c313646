"""The form of a saved watchlist: its fields as text, and the settings that they come to."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation

from pydantic import TypeAdapter, ValidationError

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.sites import load_rival_sites
from pricedawn.report.clipping import clip
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.settings.report import Mailboxes
from pricedawn.settings.watch import PICKING_KEYS, Watchlist, WatchSettings
from pricedawn.text.names import name_key
from pricedawn.web.call import PageCall

HOURS_BETWEEN_CHECKS = ("1", "2", "3", "4", "6", "8", "12", "24")
_FIELDS = (*PICKING_KEYS, "name", "to", "language", "show_costs", "every_hours")
_FIELDS_OF_ALERTS = ("percent", "min_change_amount", "quiet_from", "quiet_to")
_MAILBOXES: TypeAdapter[Mailboxes] = TypeAdapter(Mailboxes)

Fields = Mapping[str, str]


class BadForm(Exception):
    """The form can't be saved. The text is for the editor."""


def typed_fields(call: PageCall) -> Fields:
    """Read the form's own fields and no other, so that none can name a webhook's secret."""
    return {name: call.field(name).strip() for name in (*_FIELDS, *_FIELDS_OF_ALERTS)}


def new_fields(call: PageCall, picks: Fields) -> Fields:
    """Fill a new watchlist's form from a page's filter."""
    defaults = Watchlist.model_construct(name="", language=call.context.settings.shop.language)
    filled = {"site" if name == "rival" else name: value for name, value in picks.items()}
    return {**fields_of(defaults), **filled}


def fields_of(watchlist: Watchlist) -> Fields:
    quiet_from, quiet_to = [f"{time:%H:%M}" for time in watchlist.quiet_hours or ()] or ("", "")
    return {
        **{name: "\n".join(getattr(watchlist, name)) for name in (*PICKING_KEYS, "to")},
        "name": watchlist.name,
        "language": watchlist.language,
        "show_costs": "on" if watchlist.show_costs else "",
        "every_hours": f"{watchlist.every_hours:g}" if watchlist.every_hours else "",
        "percent": f"{(watchlist.min_change_share * 100).normalize():f}",
        "min_change_amount": f"{watchlist.min_change_amount:f}",
        "quiet_from": quiet_from,
        "quiet_to": quiet_to,
    }


def settings_of(call: PageCall, fields: Fields, before: Watchlist | None) -> WatchSettings:
    """Give the settings that the fields say, or raise BadForm. `before` is the watchlist that is being edited."""
    picks = {name: _lines(fields[name]) for name in PICKING_KEYS}
    if not any(picks.values()):
        raise BadForm(call.words("watchlist_form.picks_nothing"))
    if fields["every_hours"] not in ("", *HOURS_BETWEEN_CHECKS):
        raise BadForm(call.words("watchlist_form.bad_every_hours"))
    quiet_hours = (fields["quiet_from"], fields["quiet_to"])
    try:
        settings = WatchSettings.model_validate(
            {
                **picks,
                "to": list(_readers(call, fields["to"])),
                "language": fields["language"] or None,
                "show_costs": bool(fields["show_costs"]),
                "every_hours": float(fields["every_hours"]) if fields["every_hours"] else None,
                "min_change_share": _number(call, fields["percent"], "min_change_share") / 100,
                "min_change_amount": _number(call, fields["min_change_amount"], "min_change_amount"),
                "quiet_hours": quiet_hours if any(quiet_hours) else None,
            }
        )
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise BadForm(call.words(f"watchlist_form.bad_{field}")) from None
    _check_picks(call, settings, before)
    return settings


def _lines(text: str) -> list[str]:
    return list(dict.fromkeys(line.strip() for line in text.splitlines() if line.strip()))


def _readers(call: PageCall, text: str) -> Iterator[str]:
    """Read the addresses a line at a time, so that a mistake can be shown."""
    for line in _lines(text):
        try:
            yield from _MAILBOXES.validate_python(line.rstrip(",;"))
        except ValidationError:
            raise BadForm(call.words("watchlist_form.bad_reader", text=clip(line))) from None


def _number(call: PageCall, text: str, field: str) -> Decimal:
    """Read a field of type "number", which a browser sends with a decimal point in any language."""
    try:
        number = Decimal(text or 0)
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite() or abs(number.adjusted()) > 12:
        raise BadForm(call.words(f"watchlist_form.bad_{field}"))
    return number


def _check_picks(call: PageCall, settings: WatchSettings, before: Watchlist | None) -> None:
    """Refuse a new value that fits nothing: a misspelt one would leave products out without a word."""

    def added(name: str) -> Iterable[str]:
        known = getattr(before, name) if before else ()
        return [value for value in getattr(settings, name) if value not in known]

    rivals = {name_key(site.name) for site in load_rival_sites(call.context)}
    for name in added("site"):
        if name_key(name) not in rivals:
            raise BadForm(call.words("watchlist_form.no_site", name=clip(name)))
    products = load_catalog(call.context).products
    skus = {product.sku for product in products}
    for sku in added("sku"):
        if sku not in skus:
            raise BadForm(call.words("watchlist_form.no_sku", name=clip(sku)))
    for field in ("brand", "category", "tag"):
        for value in added(field):
            if not any(map(ProductFilter.model_validate({field: (value,)}).picks, products)):
                raise BadForm(call.words(f"watchlist_form.no_{field}", name=clip(value)))
    if not before and not any(map(settings.picks, products)):
        raise BadForm(call.words("watchlist_form.no_products"))
