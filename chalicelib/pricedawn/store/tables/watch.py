"""Watchlists that editors saved, and the daytime reads. Change a site's day only through `Store.update`."""

from datetime import timedelta

from pricedawn.model.watch import Check, ReplacedWatchlist, SavedWatchlist, SiteDay
from pricedawn.store.table import CONTROL, Table

_KEPT_FOR = timedelta(days=3)
UNDONE_WITHIN = timedelta(days=30)

SAVED_WATCHLISTS = Table("saved_watchlist", SavedWatchlist, lambda saved: (CONTROL, saved.key))
REPLACED_WATCHLISTS = Table(
    "replaced_watchlist",
    ReplacedWatchlist,
    lambda replaced: (CONTROL, replaced.saved.key),
    expires=lambda replaced: replaced.replaced_at + UNDONE_WITHIN,
)
CHECKS = Table(
    "watch_check", Check, lambda check: (CONTROL, check.watchlist), expires=lambda check: check.began_at + _KEPT_FOR
)
SITE_DAYS = Table("site_day", SiteDay, lambda day: (CONTROL, day.site), expires=lambda day: day.queued_at + _KEPT_FOR)
