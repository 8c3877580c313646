"""The way from a page's filter to the form of a new watchlist."""

from pricedawn.model.access import Role
from pricedawn.web.call import PageCall

_PICKS = ("brand", "category", "tag", "sku", "rival")


def picks_query(call: PageCall) -> dict[str, str]:
    """Give the parts of the address's filter that a watchlist can hold."""
    return {name: call.query(name).strip() for name in _PICKS if call.query(name).strip()}


def way_to_form(call: PageCall, picks: dict[str, str]) -> str | None:
    """Link an editor to the form, and a reader to the page that mails an editor a link to it. Others get no link."""
    if call.role is Role.EDITOR:
        return call.href("watchlist", **picks)
    if call.role is Role.READER and call.context.settings.web.editors:
        return call.href("access", next="watchlist", **picks)
    return None


def way_to_save_filter(call: PageCall, **instead: str) -> str | None:
    """Give that link if the page is filtered. `instead` replaces parts of the address."""
    picks = picks_query(call) | instead
    return way_to_form(call, picks) if any(picks.values()) else None
