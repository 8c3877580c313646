"""Watchlists that editors saved, and the daytime reads. Change a site's day only through `Store.update`."""

from datetime import timedelta

from pricedawn.model.watch import Check, SavedWatchlist, SiteDay
from pricedawn.store.table import CONTROL, Table

_KEPT_FOR = timedelta(days=3)

SAVED_WATCHLISTS = Table("saved_watchlist", SavedWatchlist, lambda saved: (CONTROL, saved.key))
CHECKS = Table(
    "watch_check", Check, lambda check: (CONTROL, check.watchlist), expires=lambda check: check.began_at + _KEPT_FOR
)
SITE_DAYS = Table("site_day", SiteDay, lambda day: (CONTROL, day.site), expires=lambda day: day.queued_at + _KEPT_FOR)
